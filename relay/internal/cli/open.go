package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"commander/relay/internal/cli/client"
)

type signInLink struct {
	URL       string    `json:"url"`
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// newLink returns a link to the console, or to a session's page if one is named.
func newLink(ctx context.Context, api *client.Client, session string) (link signInLink, err error) {
	page := "/"
	if session != "" {
		s, err := findSession(ctx, api, session)
		if err != nil {
			return link, err
		}
		page = "/sessions/" + s.ID.String()
	}
	err = api.Do(ctx, "POST /api/sign-in-links", nil, &link)
	link.URL = strings.Replace(link.URL, "/#", page+"#", 1)
	return link, err
}

// terms says what the link does, and for how long.
func (l signInLink) terms() string {
	return "It signs one browser in with your rights, until " + l.ExpiresAt.Local().Format("15:04") + "."
}

type openCommand struct {
	Session string `arg:"" optional:"" complete:"sessions" help:"The session to show."`
	Print   bool   `help:"Only print the link, as it does when the output is no terminal."`
	remote
}

func (c *openCommand) Run(ctx context.Context, api *client.Client) error {
	link, err := newLink(ctx, api, c.Session)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(link)
	}
	stdout.line("%s", inline(link.URL))
	switch {
	case !stdout.terminal():
	case !c.Print && browse(link.URL):
		note("Opening it in your browser. %s", link.terms())
	default:
		note("Open this link in a browser. %s", link.terms())
	}
	return nil
}

// browse reports whether it could start a browser.
func browse(link string) bool {
	isOnTheWeb := strings.HasPrefix(link, "http://") || strings.HasPrefix(link, "https://")
	return isOnTheWeb && openInBrowser(link)
}

// openInBrowser is browse for any address or file. It must not be given one that a server chose.
func openInBrowser(link string) bool {
	command := strings.Fields(os.Getenv("BROWSER"))
	switch {
	case len(command) > 0:
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case cmp.Or(os.Getenv("DISPLAY"), os.Getenv("WAYLAND_DISPLAY")) != "":
		command = []string{"xdg-open"}
	default:
		return false
	}
	browser := exec.Command(command[0], append(command[1:], link)...)
	browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // it is to outlive this terminal
	return browser.Start() == nil
}
