package cli

import (
	"context"
	"strings"

	"rsc.io/qr"

	"commander/relay/internal/cli/client"
)

type pairCommand struct {
	Session string `arg:"" optional:"" complete:"sessions" help:"The session to show."`
	remote
}

// outsideRecipe is the short form of what docs/use-a-phone.md says.
const outsideRecipe = "put HTTPS in front of it, as `tailscale serve --bg 7420` does, " +
	"and give that address to `commander serve --public-url`"

func (c *pairCommand) Run(ctx context.Context, api *client.Client) error {
	link, err := newLink(ctx, api, c.Session)
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(link)
	} else {
		err = printPairing(link)
	}
	if client.IsLoopback(link.URL) {
		tell("%s This address works only on this machine. For a phone, %s.",
			stderr.paint(marked, "Not yet reachable."), outsideRecipe)
	}
	return err
}

func printPairing(link signInLink) error {
	if err := printQR(link.URL); err != nil {
		return err
	}
	stdout.line("%s", inline(link.URL))
	note("Scan it with the phone's camera. %s", link.terms())
	tell("In the app on an iPhone's home screen, type this code instead: %s", inline(link.Code))
	return nil
}

// qrMargin is the light border that a scanner needs, in modules.
const qrMargin = 4

// whiteOnBlack is from the palette of 256 colours, which a terminal's theme leaves alone.
const whiteOnBlack style = "38;5;231;48;5;16"

// qrBlocks has the character for two modules, by whether the upper and the lower one are dark.
var qrBlocks = map[[2]bool]string{{false, false}: "█", {false, true}: "▀", {true, false}: "▄", {true, true}: " "}

// printQR draws two rows of modules to a line. It draws the light ones, so without colours it needs a dark background.
func printQR(text string) error {
	code, err := qr.Encode(text, qr.L)
	if err != nil {
		return err
	}
	for y := -qrMargin; y < code.Size+qrMargin; y += 2 {
		var row strings.Builder
		for x := -qrMargin; x < code.Size+qrMargin; x++ {
			upper, lower := code.Black(x, y), code.Black(x, y+1)
			row.WriteString(qrBlocks[[2]bool{upper, lower}])
		}
		stdout.line("%s", stdout.paint(whiteOnBlack, row.String()))
	}
	return nil
}
