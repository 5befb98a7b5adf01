package terminal

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/shared/fault"
	"commander/shared/model"
)

const (
	// echoLimit is how long an agent may take to draw what it was sent.
	echoLimit = 6 * time.Second
	// commandLimit is how long a slash or shell command is given to start a turn, which it may never do.
	commandLimit = 2 * time.Second
	// heldBack is how long after a paste an agent is sure to hold its dialogs back.
	heldBack = 400 * time.Millisecond
	// pasteGuard is how long after it has shown a paste a wary agent takes Enter for a key again.
	pasteGuard = 100 * time.Millisecond
)

// delivery is one text on its way to an agent.
type delivery struct {
	before string // the draft that a script has composed
	text   string // what is added to it
	pasted time.Time
	shown  time.Time // when the prompt first had it
	// exchange is the last that the screen showed before.
	exchange screen.Exchange
	command  string // the slash command that it is, or "!" for a shell command

	// As they were at the moment of the Enter.
	key      string
	pressed  time.Time
	turns    int
	wasIdle  bool
	receipts int
	rejected bool // the screen still had an earlier refusal of the command

	isOrdered bool // the key is a [screen.Prompt.Order]
	isWary    bool
	emptied   bool // the prompt has since been seen empty
}

// deliver pastes text into the empty prompt, checks that it is there whole and alone, submits it,
// and returns once the agent has taken it.
func (t *terminal) deliver(ctx context.Context, text string) error {
	t.tidy(ctx)
	prompt, release, err := t.claimPrompt(ctx)
	if err != nil {
		t.lookNow()
		return err
	}
	defer release()

	ctx, cancel := keepingDeadline(ctx) // a caller that hangs up must not leave its text in the prompt
	defer cancel()
	d, err := t.prepare(prompt, text)
	if err != nil {
		return err
	}
	if err := t.pasteAndSubmit(ctx, d); err != nil {
		return err
	}
	release()
	if d.command != "" {
		return t.confirmCommand(ctx, d)
	}
	return t.confirmPrompt(ctx, d)
}

// prepare refuses a text that the prompt cannot take, and adds the spaces that keep any other as it was meant.
func (t *terminal) prepare(prompt *screen.Prompt, text string) (*delivery, error) {
	draft := prompt.Draft
	t.mu.Lock()
	reader := t.watch.reader
	t.mu.Unlock()
	if reader == nil {
		return nil, model.ErrNotLive
	}
	if strings.TrimSpace(draft+text) == "" {
		return nil, fault.Conflict("there is no text to submit, so nothing was sent").WithCode(codeNotReady)
	}
	if objection := reader.Objection(draft + text); objection != "" {
		return nil, fault.Conflict("nothing was sent: %s", objection).WithCode(codeNotReady)
	}

	d := &delivery{before: draft, text: text, exchange: prompt.Exchange, command: screen.Command(draft + text)}
	if strings.HasPrefix(draft, "!") {
		d.command = "!"
	}
	if draft == "" {
		d.text = screen.Opened(d.text)
	}
	// A wary agent offers completions for a command's arguments too.
	completesArguments := prompt.IsWary && d.command != ""
	if screen.EndsOpen(draft+text) || completesArguments {
		d.text += " "
	}
	return d, nil
}

// pasteAndSubmit presses the key only while the prompt shows the text.
func (t *terminal) pasteAndSubmit(ctx context.Context, d *delivery) error {
	d.pasted = time.Now()
	if d.text != "" {
		if err := t.inbox.Send([]byte(paste(d.text))); err != nil {
			return err
		}
	}
	var err error
	var dialog *screen.Dialog
	var isUnknownCommand bool
	t.await(ctx, echoLimit, func(v screen.View) bool {
		if v.Prompt == nil {
			dialog = v.Dialog
			return dialog != nil && time.Since(d.pasted) > keyLimit
		}
		if !d.isShownBy(v.Prompt.Draft) {
			return false
		}
		d.shown = cmp.Or(d.shown, time.Now())
		if d.isTooEarly(v.Prompt, time.Since(t.lastOutput)) {
			return false
		}
		isUnknownCommand = d.isUnknownCommand(v.Prompt)
		if !isUnknownCommand {
			err = t.submitLocked(d, v)
		}
		return true
	})
	if d.key != "" {
		return err
	}

	t.takeBack(ctx, d)
	switch {
	case t.hasEnded():
		return model.ErrNotLive
	case isUnknownCommand:
		return errNoCommand(d.command)
	case dialog != nil:
		return errOvertaken(dialog)
	}
	return fault.Conflict("the prompt did not show the text whole and alone, so it was not submitted; " +
		"look at the screen").WithCode(codeNotConfirmed)
}

// submitLocked presses the key that submits the text, and notes how things stood at that moment.
func (t *terminal) submitLocked(d *delivery, v screen.View) error {
	w := &t.watch
	d.turns = w.turns
	d.wasIdle = w.said.Activity == model.Idle
	d.receipts = v.Receipts
	d.isWary = v.Prompt.IsWary
	d.rejected = t.rejectsLocked(d)
	d.key = d.submitKey(v.Prompt, time.Since(d.pasted))
	if v.Prompt.Order != "" {
		d.key = paste(v.Prompt.Order)
		d.isOrdered = true
	}

	w.composed = false
	w.leftover = ""
	w.submitted = d.command == ""
	if w.submitted && !d.wasIdle {
		t.noteQueuedLocked(d.whole())
	}
	d.pressed = time.Now()
	return t.inbox.Send([]byte(d.key))
}

// whole returns all that the prompt is to hold.
func (d *delivery) whole() string { return d.before + d.text }

// isBareCommand reports whether the text is a command without arguments.
func (d *delivery) isBareCommand() bool { return strings.TrimSpace(d.whole()) == d.command }

// isTooEarly reports whether the key must wait, although the prompt shows the text. The screen has not changed for
// the time still.
func (d *delivery) isTooEarly(prompt *screen.Prompt, still time.Duration) bool {
	if prompt.IsWary && time.Since(d.shown) < d.guard() {
		return true
	}
	if !d.isBareCommand() {
		return false
	}
	// The list of completions may still come.
	sincePaste := time.Since(d.pasted)
	isDrawing := still < lookAfter && sincePaste < keyLimit
	return isDrawing || sincePaste < keyQuiet
}

// isUnknownCommand reports whether the prompt offers only other commands, of which Enter would run the first.
func (d *delivery) isUnknownCommand(prompt *screen.Prompt) bool {
	return d.isBareCommand() && len(prompt.Completions) > 0 && !slices.Contains(prompt.Completions, d.command)
}

// guard is how long a wary agent is given to be ready for Enter. It may still offer an earlier command's completions.
func (d *delivery) guard() time.Duration {
	if d.command != "" {
		return keyLimit
	}
	return pasteGuard
}

// isShownBy reports whether a draft is the text, whole and alone.
func (d *delivery) isShownBy(draft string) bool {
	if strings.TrimSpace(d.text) == "" {
		return draft != ""
	}
	// After a command, the prompt may hint at its arguments.
	isHinted := d.command != "" && strings.HasPrefix(draft, d.whole())
	return isHinted || screen.Continues(d.before, draft, d.text)
}

// submitKey avoids Enter where a dialog could open just before it.
func (d *delivery) submitKey(prompt *screen.Prompt, sincePaste time.Duration) string {
	holdsDialogsBack := d.text != "" && sincePaste <= heldBack && !prompt.IsWary
	mayOpen := prompt.Exposed || (!d.wasIdle && !holdsDialogsBack)
	if mayOpen && d.command == "" {
		return cmp.Or(prompt.QueueKey, screen.Enter)
	}
	return screen.Enter
}

func errOvertaken(by *screen.Dialog) error {
	return fault.Conflict("%s opened before the text could be submitted, so it was not; answer that first",
		describeKind(by.Kind)).WithCode(codeWaiting)
}

func errNoCommand(command string) error {
	return fault.Conflict("the agent has no command %s, or not at the moment; to send it as text, begin with a space",
		command).WithCode(codeNotConfirmed)
}
