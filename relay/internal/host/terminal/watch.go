package terminal

import (
	"cmp"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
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
