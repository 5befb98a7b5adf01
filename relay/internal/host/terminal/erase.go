package terminal

import (
	"context"
	"slices"
	"time"

	"commander/relay/internal/agent/screen"
)

const (
	// eraseLine is Ctrl+E and Ctrl+U, then Backspace and Delete for the line ends on either side.
	eraseLine = "\x05\x15\x7f\x1b[3~"
	// eraseAgain is how long that is given to show, which it never does for a blank line.
	eraseAgain = 400 * time.Millisecond
	eraseLimit = 3 * time.Second
)

// takeBack removes the text of a failed delivery, so that nobody submits it by mistake. If the prompt does not show
// the text yet, that happens once it does.
func (t *terminal) takeBack(ctx context.Context, d *delivery) {
	t.mu.Lock()
	w := &t.watch
	if d.before == "" {
		w.leftover = d.text
	}
	w.queued = slices.DeleteFunc(w.queued, func(text string) bool { return text == d.whole() })
	t.mu.Unlock()
	_ = t.eraseLeftover(ctx) // it is tried again when the prompt shows the text
}

// fieldOf returns what the prompt or the dialog's field holds, whichever has the keyboard.
func fieldOf(v screen.View) (text string, found bool) {
	switch {
	case v.Prompt != nil:
		return v.Prompt.Draft, true
	case v.Dialog != nil && v.Dialog.Field != nil:
		return *v.Dialog.Field, true
	}
	return "", false
}

// eraseLeftover empties the field with the keyboard, if it holds the text of a failed delivery and nothing else.
func (t *terminal) eraseLeftover(ctx context.Context) error {
	t.mu.Lock()
	w := &t.watch
	var field string
	if w.leftover != "" {
		view, _ := t.viewLocked()
		field, _ = fieldOf(view)
	}
	if !screen.Shows(field, w.leftover) {
		t.mu.Unlock()
		return nil
	}
	w.leftover = ""
	if !w.holding {
		release := t.holdKeysLocked()
		defer release()
	}
	t.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), eraseLimit)
	defer cancel()
	for field != "" && ctx.Err() == nil {
		if err := t.inbox.Send([]byte(eraseLine)); err != nil {
			return err
		}
		was := field
		t.await(ctx, eraseAgain, func(v screen.View) bool {
			field, _ = fieldOf(v)
			return field != was
		})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	w.lastKey = time.Now() // more of them may be on their way
	return nil
}
