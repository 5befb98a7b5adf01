package terminal

import (
	"context"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
)

// stepLimit is how long a dialog may take to react to one key.
const stepLimit = 5 * time.Second

// answer is one answer on its way into a dialog.
type answer struct {
	choice  screen.Choice
	text    string
	dialog  *screen.Dialog // as last seen
	subject string
	// The dialog is no longer the same if the agent has worked since, or somebody else has pressed a key.
	turns   int
	lastKey time.Time
}

var errDialogChanged = fault.Conflict("the dialog changed while it was being answered, so nothing was confirmed; " +
	"read it again").WithCode(codeNotConfirmed)

func (t *terminal) Answer(ctx context.Context, a model.Answer) error {
	return t.act(ctx, func(ctx context.Context) error { return t.answer(ctx, a) })
}

// answerByKey returns the answer that a key stands for, at a dialog that the agent reports.
func (t *terminal) answerByKey(key string) (model.Answer, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	told := t.watch.told
	view, _ := t.viewLocked()
	if told.Request == nil || view.Dialog == nil || !reportsDialog(told.WaitingFor) {
		return model.Answer{}, false
	}
	for _, c := range view.Dialog.Choices {
		if c.Steps != nil && (c.ID == key || c.Shortcut == key) {
			return model.Answer{RequestID: told.Request.ID, OptionID: c.ID}, true
		}
	}
	return model.Answer{}, false
}

func (t *terminal) answer(ctx context.Context, given model.Answer) error {
	a, err := t.claimDialog(ctx, given)
	if err != nil {
		t.lookNow()
		return err
	}
	ctx, cancel := keepingDeadline(ctx) // a caller that hangs up must not leave the dialog half answered
	defer cancel()

	steps := a.choice.Steps
	if a.text != "" {
		steps = a.choice.TextSteps
	}
	endsAtPrompt := steps[len(steps)-1].Action == screen.Say
	if endsAtPrompt {
		steps = steps[:len(steps)-1]
	}
	err = t.walk(ctx, a, steps)
	t.closeRequest(ctx, a, err == nil)
	if err != nil || !endsAtPrompt {
		return err
	}
	return t.sayWhy(ctx, a.text)
}

// claimDialog checks an answer against the open request and against the screen, and closes the request to others.
func (t *terminal) claimDialog(ctx context.Context, given model.Answer) (a *answer, err error) {
	// This comes before any wait, so that a late answer is refused at once.
	t.mu.Lock()
	_, err = t.chooseLocked(given)
	t.mu.Unlock()
	if err != nil {
		return nil, err
	}

	w := &t.watch
	t.awaitListening(ctx)
	t.await(ctx, stepLimit, func(v screen.View) bool {
		var option model.Option
		option, err = t.chooseLocked(given)
		if err != nil {
			return true
		}
		dialog := t.dialogLocked(v)
		switch {
		case dialog.Signature() != w.signature:
			err = model.ErrAlreadyAnswered
			return true
		case v.Prompt != nil && v.Prompt.Draft != "":
			err = fault.Conflict("the agent takes no answer while its prompt holds a draft, so nothing was pressed; " +
				"send or clear the draft in the terminal first").WithCode(codeDraft)
			return true
		case v.Prompt != nil, !t.keysSettledLocked(), ctx.Err() != nil:
			err = fault.Conflict("the dialog is not taking keys yet, so nothing was pressed").WithCode(codeNotReady)
			return false
		}
		a, err = newAnswer(dialog, option, given)
		if err == nil {
			a.turns, a.lastKey = w.turns, w.lastKey
			w.signature = ""
			w.answering = true
		}
		return true
	})
	if a == nil && err == nil {
		err = model.ErrAlreadyAnswered
	}
	return a, err
}

// chooseLocked returns the option of the open request that an answer means.
func (t *terminal) chooseLocked(given model.Answer) (model.Option, error) {
	w := &t.watch
	if w.signature == "" || w.ended {
		return model.Option{}, model.ErrAlreadyAnswered
	}
	return w.told.Request.Choose(given)
}

func newAnswer(dialog *screen.Dialog, option model.Option, given model.Answer) (*answer, error) {
	a := &answer{dialog: dialog, subject: dialog.Subject()}
	a.choice, _ = dialog.Choice(option.ID) // the signature holds the ids
	if given.HasText() {
		a.text, _ = surface.Pasted(given.Text)
	}
	switch {
	case a.text != "" && a.choice.TextSteps == nil:
		return nil, errDialogChanged
	case a.text == "" && a.choice.Steps == nil:
		return nil, model.ErrNeedsText(option)
	case a.text != "" && dialog.Field != nil && *dialog.Field != "":
		refused := fault.Conflict("the dialog's field already holds some text, so nothing was pressed")
		return nil, refused.WithCode(codeDraft)
	}
	return a, nil
}

// walk takes each step only while the screen still shows the dialog that the answer is for.
func (t *terminal) walk(ctx context.Context, a *answer, steps []screen.Step) error {
	for i, step := range steps {
		var err error
		isLast := i == len(steps)-1
		switch step.Action {
		case screen.Focus:
			err = t.focus(ctx, a, step.Row)
			if err == nil && !isLast && !a.isStillOffered() {
				err = errDialogChanged
			}
		case screen.Scroll:
			err = t.focus(ctx, a, step.Row)
		case screen.Fill:
			err = t.fill(ctx, a)
		case screen.Press:
			err = t.press(ctx, a, step.Key, isLast)
		case screen.Order:
			err = t.press(ctx, a, paste(step.Key+a.text), isLast)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isStillOffered reports whether the choice has the label that it had. A list that scrolls may have put another option
// in its place. Either label may be cut off.
func (a *answer) isStillOffered() bool {
	now, _ := a.dialog.Choice(a.choice.ID)
	was := a.choice
	return now.Label != "" && (strings.HasPrefix(now.Label, was.Label) || strings.HasPrefix(was.Label, now.Label))
}

// press sends keys that must change the dialog.
func (t *terminal) press(ctx context.Context, a *answer, keys string, mayClose bool) error {
	before := a.dialog
	if before.IsWary {
		time.Sleep(pasteGuard)
	}
	return t.step(ctx, a, keys, mayClose, func(d *screen.Dialog) bool { return !d.LooksLike(before) })
}

// focus moves the highlight to a row. It gives up if the highlight comes back to where it has been.
func (t *terminal) focus(ctx context.Context, a *answer, row int) error {
	var visited []int
	for a.dialog.Focus != row {
		from := a.dialog.Focus
		if from == screen.NoFocus || slices.Contains(visited, from) {
			return errDialogChanged
		}
		visited = append(visited, from)
		key := screen.Down
		if from > row {
			key = screen.Up
		}
		hasMoved := func(d *screen.Dialog) bool { return d.Focus != from }
		if err := t.step(ctx, a, key, false, hasMoved); err != nil {
			return err
		}
	}
	return nil
}

// fill pastes the answer's text into the dialog's field, which must be empty.
func (t *terminal) fill(ctx context.Context, a *answer) error {
	if field := a.dialog.Field; field == nil || *field != "" {
		return errDialogChanged
	}
	return t.step(ctx, a, paste(a.text), false, func(d *screen.Dialog) bool {
		return d.Field != nil && screen.Shows(*d.Field, a.text)
	})
}

// step sends keys to the dialog, and waits until they have had their effect. Only the last step may close it.
func (t *terminal) step(
	ctx context.Context,
	a *answer,
	keys string,
	mayClose bool,
	done func(*screen.Dialog) bool,
) error {
	w := &t.watch
	isSameDialog := func(v screen.View) bool {
		return v.Prompt == nil && w.turns == a.turns && t.dialogLocked(v).Subject() == a.subject
	}
	var err error = errDialogChanged
	t.await(ctx, stepLimit, func(v screen.View) bool {
		if isSameDialog(v) && w.lastKey.Equal(a.lastKey) {
			err = t.inbox.Send([]byte(keys))
		}
		return true
	})
	if err != nil {
		return err
	}

	closed := false
	reacted := t.await(ctx, stepLimit, func(v screen.View) bool {
		closed = !isSameDialog(v)
		if closed {
			return true
		}
		a.dialog = t.dialogLocked(v)
		return done(a.dialog)
	})
	closed = closed || t.hasEnded()
	switch {
	case closed && !mayClose:
		return errDialogChanged
	case !closed && !reacted:
		return fault.Conflict("the dialog did not take the answer; look at the screen").WithCode(codeNotConfirmed)
	}
	return nil
}

// dialogLocked returns the dialog of a view, or what stands for one that is not understood.
func (t *terminal) dialogLocked(v screen.View) *screen.Dialog {
	if v.Dialog != nil {
		return v.Dialog
	}
	return unknownDialog(evidence{hint: t.watch.status.hint, view: v})
}

// closeRequest tells the session what has followed the answer: work, the prompt, or the next request.
func (t *terminal) closeRequest(ctx context.Context, a *answer, taken bool) {
	w := &t.watch
	if taken {
		t.await(ctx, drawLimit, func(v screen.View) bool {
			if w.turns > a.turns {
				return true
			}
			hasMovedOn := w.said.Activity != model.Waiting || v.Dialog != nil
			// An answer between turns may begin one, as that to a plan does.
			mayBeginTurn := w.told.WaitingFor == surface.ForPlan && a.choice.Kind != model.Deny
			return hasMovedOn && !mayBeginTurn && time.Since(t.lastOutput) > lookAfter
		})
	}
	t.mu.Lock()
	w.answering = false
	t.mu.Unlock()
	t.lookNow()
}

// sayWhy gives the reason for a refusal to an agent that takes it only at its prompt.
func (t *terminal) sayWhy(ctx context.Context, reason string) error {
	t.await(ctx, stepLimit, func(v screen.View) bool { return v.Prompt != nil && t.watch.said.Activity == model.Idle })
	if screen.Command(reason) != "" {
		reason = " " + reason // so that it stays text
	}
	if err := t.deliver(ctx, reason); err != nil {
		why := fault.From(err).Message
		refused := fault.Conflict("the request was denied, but the reason was not delivered: %s", why)
		return refused.WithCode(codeNotConfirmed)
	}
	return nil
}
