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

// watch is what a terminal knows about the agent in it. It is guarded by terminal.mu.
type watch struct {
	// reader is nil for a shell, unless an agent is running in that. Its process group is then the guest.
	reader screen.Reader
	guest  int
	began  time.Time
	ended  bool
	// settled says that the CLI has finished starting.
	settled bool

	status      statusReader
	said        surface.Report // the agent's last word on what it is doing
	saidAt      time.Time
	firstSaidAt time.Time
	unblockedAt time.Time // when it last stopped waiting
	turns       int       // how often it has said that it is working

	told        surface.Report // what the session has been told
	signature   string         // of told.Request; "" once that can no longer be answered
	dialogSince time.Time      // when the prompt gave way to a dialog
	dialogSeen  time.Time
	whole       *wholeDetail
	answering   bool // the dialog is in the middle of an answer, and so no new request

	dueSince time.Time     // when a look became due; zero while none is
	changed  chan struct{} // closed at the next output; nil while nobody waits for it
	keyboard
}

// hearStatusLocked takes a status report. The start of work is passed on at once.
// Any other state may go with a dialog, so it waits for a look at the screen.
func (t *terminal) hearStatusLocked(payload string) {
	w := &t.watch
	news := w.status.read(payload)
	if news.Activity == "" {
		return
	}
	if w.reader == nil {
		t.admitGuestLocked()
	}
	if w.reader == nil {
		t.reports = append(t.reports, news)
		return
	}

	if w.submitted && w.said.Activity == model.Idle && news.Outcome != "" {
		// Claude Code reports only the end of a turn that is over at once.
		w.turns++
		t.tellLocked(surface.Report{Activity: model.Working})
	}
	earlier := w.said
	if earlier.Activity == "" {
		w.firstSaidAt = time.Now()
	}
	w.said, w.saidAt = news, time.Now()
	if earlier.Activity == model.Waiting {
		w.unblockedAt = w.saidAt
	}
	if news.Outcome != "" {
		w.queued = nil
	}
	if news.Activity == model.Idle && earlier.Activity == model.Idle {
		w.said.Outcome = cmp.Or(news.Outcome, earlier.Outcome)
		w.said.Trouble = cmp.Or(news.Trouble, earlier.Trouble)
		return
	}
	if earlier.Outcome != "" { // a turn's end that no look has passed on yet
		t.tellLocked(earlier)
	}
	if news.Activity == model.Working {
		w.turns++
		w.whole = nil
	}
	if news.Activity == model.Working || news.Activity == surface.Unknown {
		t.tellLocked(news)
	}
}

// tellLocked queues a report for the session, if it is news.
func (t *terminal) tellLocked(report surface.Report) {
	w := &t.watch
	if report.Request == nil {
		w.signature = ""
	}
	if report != w.told {
		t.reports = append(t.reports, report)
	}
	w.told = report
	if report.Outcome != "" {
		w.told.Outcome, w.told.Trouble = "", ""
	}
}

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

func (t *terminal) lookSoonLocked() {
	if w := &t.watch; w.dueSince.IsZero() && !w.ended {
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

func (t *terminal) lookIfStill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	w := &t.watch
	if still := time.Since(t.lastOutput); still < lookAfter && time.Since(w.dueSince) < lookLimit {
		t.lookAgainIn(lookAfter - still)
		return
	}
	w.dueSince = time.Time{}
	t.lookLocked()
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
	if report.Activity == model.Waiting && report.Request == nil && w.told.Activity != model.Waiting {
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
		if request.Detail = t.wholeDetailLocked(d); request.Detail == "" {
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
	for last := false; ; {
		t.mu.Lock()
		view, drawn := t.viewLocked()
		accepted := drawn && done(view)
		if t.watch.changed == nil {
			t.watch.changed = make(chan struct{})
		}
		changed, ended := t.watch.changed, t.watch.ended
		t.mu.Unlock()
		if accepted || ended || last {
			return accepted
		}
		select {
		case <-changed:
		case <-time.After(tick):
		case <-ctx.Done():
			last = true
		}
	}
}

// lookNow brings the session up to date, for a caller that is about to return.
func (t *terminal) lookNow() {
	t.mu.Lock()
	t.lookLocked()
	t.mu.Unlock()
	t.flushReports()
}

func (t *terminal) hasEnded() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.watch.ended
}

// endWatch passes on the end of a turn that came just before the end of the process.
func (t *terminal) endWatch() {
	t.mu.Lock()
	if t.watch.said.Outcome != "" {
		t.tellLocked(t.watch.said)
	}
	t.watch.ended = true
	t.mu.Unlock()
	t.flushReports()
}
