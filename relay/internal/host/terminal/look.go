package terminal

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

const (
	// An agent's screen is looked at once it has been still for lookAfter, and within lookLimit in any case.
	lookAfter = 30 * time.Millisecond
	lookLimit = 150 * time.Millisecond
	// frameLimit is how long a frame may stay unfinished before it is read as it is.
	frameLimit = time.Second
)

// screenChangedLocked wakes whoever waits for the screen, and has an agent's screen looked at.
func (t *terminal) screenChangedLocked() {
	w := &t.watch
	if w.changed != nil {
		close(w.changed)
		w.changed = nil
	}
	if w.reader != nil {
		t.lookSoonLocked()
	}
}

// lookSoonLocked schedules a look, unless one is due already.
func (t *terminal) lookSoonLocked() {
	w := &t.watch
	if w.dueSince.IsZero() && !w.ended {
		w.dueSince = time.Now()
		t.lookAgainIn(lookAfter)
	}
}

func (t *terminal) lookAgainIn(delay time.Duration) {
	time.AfterFunc(delay, func() {
		t.guard(func() {
			t.lookIfStill()
			t.flushReports()
		})
	})
}

// lookIfStill does the look that is due, or puts it off while the agent is still drawing.
func (t *terminal) lookIfStill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	w := &t.watch
	still := time.Since(t.lastOutput)
	if still < lookAfter && time.Since(w.dueSince) < lookLimit {
		t.lookAgainIn(lookAfter - still)
		return
	}
	w.dueSince = time.Time{}
	t.lookLocked()
}

// lookNow brings the session up to date, for a caller that is about to return.
func (t *terminal) lookNow() {
	t.mu.Lock()
	t.lookLocked()
	t.mu.Unlock()
	t.flushReports()
}

// lookLocked reads the screen, and tells the session what the agent is doing.
func (t *terminal) lookLocked() {
	t.dismissGuestLocked()
	w := &t.watch
	if w.reader == nil || w.ended || w.answering || t.kept {
		return
	}
	view, drawn := t.viewLocked()
	if !drawn {
		t.lookSoonLocked()
		return
	}
	if view.Suspended && w.guest == 0 {
		resumeForeground(t.master) // no shell is there to bring it back
	}
	if view.Prompt != nil && view.Prompt.Draft == "" && time.Since(w.lastKey) > echoLimit {
		w.composed = false
	}
	t.tidySoonLocked(view)
	t.tellActivityLocked(view)
}

// tellActivityLocked tells the session what the agent's last word and its screen amount to.
func (t *terminal) tellActivityLocked(view screen.View) {
	w := &t.watch
	if view.Dialog != nil {
		w.dialogSeen = time.Now()
	}
	e := evidence{said: w.said, hint: w.status.hint, started: w.status.started, view: view}
	e.unseen = min(time.Since(w.saidAt), time.Since(w.dialogSeen))
	if w.said.Activity == model.Waiting && view.Dialog == nil {
		e.text = t.screen.Text()
	}
	report, dialog, final := judge(e)
	if !final {
		t.lookSoonLocked()
	}
	if report.Activity == "" && w.told.Activity != "" { // a CLI that reports nothing has left its dialog
		report.Activity = surface.Unknown
	}
	if dialog != nil {
		report.Request = t.requestLocked(dialog)
	}
	isNewWait := report.Activity == model.Waiting && w.told.Activity != model.Waiting
	if isNewWait && report.Request == nil {
		// The wait is told together with its request, at a later look. Meanwhile the turn must not seem to be over.
		if w.told.Activity == model.Idle && surface.InTurn(report.Activity, report.WaitingFor) {
			t.tellLocked(surface.Report{Activity: model.Working})
		}
		return
	}
	w.said.Outcome, w.said.Trouble = "", ""
	t.tellLocked(report)
}

// requestLocked returns the request for a dialog: the open one while the dialog is the same, else a new one.
// It returns nil while the rest of a dialog that is cut is being read.
func (t *terminal) requestLocked(d *screen.Dialog) *model.Request {
	w := &t.watch
	if w.told.Activity != model.Waiting {
		w.dialogSince = time.Now()
	}
	if d.Signature() == w.signature {
		return w.told.Request
	}
	request := d.Request(strings.ToLower(rand.Text()))
	if d.Cut {
		request.Detail = t.wholeDetailLocked(d)
		if request.Detail == "" {
			return nil
		}
	}
	w.signature, w.whole = d.Signature(), nil
	return request
}

// viewLocked reads the screen, unless the agent is in the middle of drawing it.
func (t *terminal) viewLocked() (view screen.View, drawn bool) {
	w := &t.watch
	picture := t.screen.Picture()
	if picture.Unfinished && time.Since(t.lastOutput) < frameLimit {
		return view, false
	}
	if w.reader == nil {
		return view, true
	}
	view = w.reader.Read(picture, cmp.Or(w.status.view, w.status.hint))
	if w.said.Activity == surface.Unknown { // it has left its conversation, whatever it draws
		return screen.View{Suspended: view.Suspended}, true
	}
	return view, true
}

// await waits until done, which runs under t.mu, accepts the screen. It gives up at the limit, with
// ctx, or when the process ends.
func (t *terminal) await(ctx context.Context, limit time.Duration, done func(screen.View) bool) bool {
	const tick = 20 * time.Millisecond // for conditions that time alone fulfils
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	isLastLook := false
	for {
		t.mu.Lock()
		view, drawn := t.viewLocked()
		accepted := drawn && done(view)
		if t.watch.changed == nil {
			t.watch.changed = make(chan struct{})
		}
		changed, ended := t.watch.changed, t.watch.ended
		t.mu.Unlock()
		if accepted || ended || isLastLook {
			return accepted
		}
		select {
		case <-changed:
		case <-time.After(tick):
		case <-ctx.Done():
			isLastLook = true
		}
	}
}
