package terminal

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/frame"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
)

// keyboard is what is known about the keys that an agent has been sent.
type keyboard struct {
	lastKey time.Time // of a viewer or a script, whose effect nobody waited for
	// composed says that the draft in the prompt came from a script, and from nobody else.
	composed bool
	// leftover is the text of a failed delivery, which is erased when it shows up in the prompt.
	leftover string
	// queued are the prompts that the agent has taken during this turn.
	queued  []string
	tidying bool

	submitted bool   // a prompt has had its Enter, and is not yet confirmed
	holding   bool   // a delivery is between its paste and its Enter
	held      []byte // the viewers' keys meanwhile
}

func (t *terminal) Handle(f frame.Client) error {
	if f.Type != frame.Input {
		return frame.ErrMalformed
	}
	if IsTyping(f.Data) && t.holdOrNote(f.Data) {
		return nil
	}
	return t.sendKeys(f.Data)
}

// holdOrNote keeps a viewer's keys out of the middle of a delivery, and reports whether it did.
func (t *terminal) holdOrNote(keys string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	w := &t.watch
	if w.holding && len(w.held)+len(keys) <= maxInput {
		w.held = append(w.held, keys...)
		return true
	}
	t.noteKeysLocked(keys)
	return false
}

// noteKeysLocked forgets what keys that are pressed blind may have changed.
func (t *terminal) noteKeysLocked(keys string) {
	w := &t.watch
	if w.reader == nil {
		return
	}
	w.lastKey, w.composed = time.Now(), false
	if w.told.Request == nil {
		w.leftover = ""
	} else if !arrows.MatchString(keys) {
		// They may have answered the request, and the next may look just the same.
		w.signature = ""
		t.lookSoonLocked()
	}
}

// holdKeysLocked holds the viewers' keys back until release is called, which may be done twice.
func (t *terminal) holdKeysLocked() (release func()) {
	w := &t.watch
	w.holding = true
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(w.held) > 0 {
			t.noteKeysLocked(string(w.held))
			_ = t.inbox.Send(w.held) // fails only for a child that reads nothing
		}
		w.holding, w.held = false, nil
	}
}

// act runs one delivery or answer, after any other has finished.
func (t *terminal) act(ctx context.Context, action func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, model.InputLimit)
	defer cancel()
	select {
	case t.acting <- struct{}{}:
	case <-ctx.Done():
		return fault.Conflict("the session is still taking earlier input, so nothing was sent").WithCode(codeNotReady)
	}
	defer func() { <-t.acting }()
	defer t.flushReports()
	return action(ctx)
}

// keepingDeadline returns a context that ends at the deadline which act has given ctx, and no sooner.
func keepingDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithDeadline(context.WithoutCancel(ctx), deadline)
}

func (t *terminal) Input(ctx context.Context, text string, submit bool) error {
	t.mu.Lock()
	t.dismissGuestLocked()
	isAgent, bracketed := t.watch.reader != nil, t.screen.BracketedPaste()
	t.mu.Unlock()
	if !isAgent {
		t.flushReports()
		return t.sendKeys(keystrokes(text, submit, bracketed))
	}

	return t.act(ctx, func(ctx context.Context) error {
		switch {
		case submit && text == "":
			return t.pressEnter(ctx)
		case submit && strings.TrimSpace(text) == "": // blank text, which must not come down to an Enter
			return t.deliver(ctx, "")
		case controlKeys.MatchString(text):
			return t.pressKeys(ctx, keystrokes(text, submit, false))
		}
		pasted, enter := surface.Pasted(text)
		if submit || enter {
			return t.submit(ctx, pasted)
		}
		return t.compose(ctx, pasted)
	})
}

// submit delivers text. Only one character that a reported dialog shows as an option's key is an answer instead.
func (t *terminal) submit(ctx context.Context, text string) error {
	if utf8.RuneCountInString(text) == 1 {
		if answer, ok := t.answerByKey(text); ok {
			return t.answer(ctx, answer)
		}
	}
	return t.deliver(ctx, text)
}

// pressKeys presses keys as a viewer would, once the agent would take them.
func (t *terminal) pressKeys(ctx context.Context, keys string) error {
	t.awaitStart(ctx)
	t.awaitListening(ctx)
	if ctx.Err() != nil || t.hasEnded() {
		return model.ErrNotLive
	}
	t.mu.Lock()
	stillComposed := t.watch.composed && editingKeys.MatchString(keys)
	t.noteKeysLocked(keys)
	t.watch.composed = stillComposed
	wasWaiting, turns := t.watch.told.Request, t.watch.turns
	t.mu.Unlock()

	if err := t.inbox.Send([]byte(keys)); err != nil {
		return err
	}
	if wasWaiting != nil && !arrows.MatchString(keys) {
		// So that a script which then waits does not find the session still at this dialog.
		t.await(ctx, commandLimit, func(v screen.View) bool { return v.Dialog == nil || t.watch.turns > turns })
		t.lookNow()
	}
	return nil
}

// pressEnter submits what a script has composed. At a dialog it is the key, which the script has asked for by name.
func (t *terminal) pressEnter(ctx context.Context) error {
	t.awaitStart(ctx)
	t.mu.Lock()
	atDialog := t.watch.told.Request != nil && reportsDialog(t.watch.told.WaitingFor)
	t.mu.Unlock()
	if atDialog {
		return t.pressKeys(ctx, screen.Enter)
	}
	return t.deliver(ctx, "")
}

// compose adds text to whatever has the keyboard, and presses no Enter. One character is typed as a key.
func (t *terminal) compose(ctx context.Context, text string) error {
	t.awaitStart(ctx)
	var before *screen.Prompt
	t.await(ctx, keyLimit, func(v screen.View) bool {
		before = v.Prompt
		// A key may be about to clear a draft that is somebody else's.
		isForeign := before != nil && before.Draft != "" && !t.watch.composed
		return t.keysSettledLocked() && (!isForeign || time.Since(t.watch.lastKey) > keyLimit)
	})
	isKey := utf8.RuneCountInString(text) == 1
	if before == nil && isKey {
		return t.pressKeys(ctx, text)
	}

	t.mu.Lock()
	isOwnDraft := before != nil && (before.Draft == "" || t.watch.composed)
	if before != nil && before.Draft == "" && !isKey {
		text = screen.Opened(text)
	}
	keys := keystrokes(text, false, t.screen.BracketedPaste())
	t.noteKeysLocked(keys)
	noted := t.watch.lastKey
	t.mu.Unlock()
	if err := t.inbox.Send([]byte(keys)); err != nil || !isOwnDraft {
		return err
	}

	isBlank := strings.TrimSpace(text) == ""
	t.await(ctx, keyLimit, func(v screen.View) bool {
		return isBlank || (v.Prompt != nil && screen.Continues(before.Draft, v.Prompt.Draft, text))
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch.composed = t.watch.lastKey.Equal(noted) // unless a viewer typed meanwhile
	return nil
}
