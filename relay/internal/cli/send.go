package cli

import (
	"context"
	"os"
	"strings"
	"unicode/utf8"

	"commander/relay/internal/cli/attach"
	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type sendCommand struct {
	Session string   `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	Text    []string `arg:"" optional:"" text:"" help:"What to send. With - or nothing, standard input."`
	Submit  bool     `default:"true" negatable:"" help:"Press Enter after the text, which is the default."`
	Queue   bool     `short:"q" help:"Line the prompt up, to be sent when the agent is idle."`
	Key     []string `short:"k" placeholder:"KEY" help:"Press keys instead: enter, esc, tab, shift-tab, up, down, left, right, space, comma, backspace, delete, ctrl-c and the like, or one character."`
	waitFlags
	remote
}

func (*sendCommand) Help() string {
	return "Text goes only to an empty prompt. " +
		"It returns once the agent has it, so a `wait` after it waits for that turn. A parked session is resumed.\n\n" +
		"    commander send api \"Run the tests\" --wait\n" +
		"    git diff | commander send review\n" +
		"    commander send api --key down,enter"
}

var namedKeys = map[string]string{
	"enter":     "\r",
	"return":    "\r",
	"esc":       "\x1b",
	"escape":    "\x1b",
	"tab":       "\t",
	"shift-tab": "\x1b[Z",
	"space":     " ",
	"backspace": "\x7f",
	"up":        "\x1b[A",
	"down":      "\x1b[B",
	"right":     "\x1b[C",
	"left":      "\x1b[D",
	"home":      "\x1b[H",
	"end":       "\x1b[F",
	"pageup":    "\x1b[5~",
	"pagedown":  "\x1b[6~",
	"delete":    "\x1b[3~",
	"comma":     ",",
}

// input is the body of POST …/input.
type input struct {
	Text   string `json:"text"`
	Submit bool   `json:"submit"`
}

func (c *sendCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	if s.Process == model.Exited {
		return errEnded(s)
	}
	if c.Queue && (len(c.Key) > 0 || !c.Submit) {
		return fault.Invalid("only whole prompts can be queued; leave out --key and --no-submit")
	}
	inputs, err := c.inputs(ctx)
	if err != nil {
		return err
	}
	if c.Queue {
		return c.enqueue(ctx, api, s, inputs[0].Text)
	}
	err = deliver(ctx, api, s, inputs)
	if hasCode(err, "waiting") {
		return exit(exitWaiting, "%s: %s. `commander answer %s` shows the request.",
			label(s), fault.From(err).Message, shortID(s.ID))
	}
	if err != nil {
		return err
	}
	return c.finish(ctx, api, s, c.JSON)
}

func (c *sendCommand) enqueue(ctx context.Context, api *client.Client, s model.Session, text string) error {
	var queued model.Queued
	if err := api.Do(ctx, "POST "+queuePath(s), map[string]string{"text": text}, &queued); err != nil {
		return err
	}
	return c.finishQueued(ctx, api, s, queued, c.JSON)
}

// deliver resumes a session that is parked, and gives it each input in turn.
func deliver(ctx context.Context, api *client.Client, s model.Session, inputs []input) error {
	defer busy("Sending to %s", label(s))()
	if s.Process == model.Parked {
		if err := api.Do(ctx, "POST "+sessionPath(s)+"/revive", nil, nil); err != nil {
			return err
		}
	}
	for _, in := range inputs {
		if err := api.Do(ctx, "POST "+sessionPath(s)+"/input", in, nil); err != nil {
			return err
		}
	}
	return nil
}

// inputs returns the keys to press, or else the one text.
func (c *sendCommand) inputs(ctx context.Context) ([]input, error) {
	var presses []input
	for _, name := range c.Key {
		stroke, err := strokeOf(name)
		if err != nil {
			return nil, err
		}
		presses = append(presses, input{Text: stroke})
	}
	hasText := len(c.Text) > 0
	switch {
	case len(presses) > 0 && hasText:
		return nil, fault.Invalid("give either text or --key, and send the other afterwards")
	case len(presses) > 0:
		return presses, nil
	case !hasText && isTerminal(os.Stdin):
		return nil, fault.Invalid("there is nothing to send; give text or --key, or pipe the text in")
	case !hasText:
		c.Text = []string{"-"}
	}
	text, err := textOf(ctx, c.Text)
	if err != nil {
		return nil, err
	}
	if c.Submit && strings.TrimSpace(text) == "" { // as from a variable that is not set
		return nil, fault.Invalid("the text is empty, so nothing was sent; --key enter presses Enter alone")
	}
	return []input{{text, c.Submit}}, nil
}

// strokeOf returns what a terminal sends for a named key, a control key or one character.
func strokeOf(name string) (string, error) {
	name = strings.TrimSpace(name)
	if control, isControl := attach.ControlKey(name); isControl {
		return string(control.Byte()), nil
	}
	if utf8.RuneCountInString(name) == 1 && utf8.ValidString(name) {
		return name, nil
	}
	if stroke, isNamed := namedKeys[strings.ToLower(strings.ReplaceAll(name, "+", "-"))]; isNamed {
		return stroke, nil
	}
	return "", fault.Invalid("there is no key %q; `commander send --help` lists them", name)
}
