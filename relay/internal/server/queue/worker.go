package queue

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/idle"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

const (
	// settleTime outlasts the moment in which an agent is idle between a turn and a prompt that was typed behind it.
	settleTime = 300 * time.Millisecond
	// turnLimit is how long the session's row is given to show the turn of a prompt. A command may start none.
	turnLimit = 2 * time.Second
	// Some obstacles, such as a draft in the prompt, go away without a change to the row.
	firstRetry, longestRetry = time.Second, 8 * time.Second
	saveTimeout              = 5 * time.Second
)

// nothingSentCodes are the codes of the refusals that promise that the agent was given nothing.
var nothingSentCodes = []string{"not_live", "not_ready", "waiting", "draft", "input_full", model.CodeNodeDown}

// worker sends one session's prompts. It ends when none is due.
type worker struct {
	*Sender
	session uuid.UUID
	changed chan struct{}
}

func (w *worker) run() {
	retry := firstRetry
	for w.life.Err() == nil {
		acted, err := w.step()
		switch {
		case err != nil:
			w.sleep(retry)
			retry = min(2*retry, longestRetry)
		case acted:
			retry = firstRetry
		case w.retire(w):
			return
		}
	}
}

// step does the next thing that the queue needs, and reports whether there was one.
func (w *worker) step() (acted bool, err error) {
	q, err := w.store.Queue(w.life, w.session)
	if fault.IsNotFound(err) {
		return false, nil
	}
	if err != nil || q.Session.Node != w.node {
		return false, err
	}
	if at := q.Session.CarryOnAt; at != nil {
		return true, w.carryOnAt(*at)
	}
	if len(q.Items) == 0 {
		return false, nil
	}
	switch first := q.Items[0]; {
	case first.State == model.ItemSending: // by an earlier life of this node, since this worker is not sending it
		const problem = "the server stopped while it was sending this"
		return true, w.store.ReportQueueItem(w.life, w.session, first.ID, model.ItemUnconfirmed, problem)
	case q.Hold == nil && q.Session.Process == model.Parked:
		return true, w.revive(first)
	case isDue(q):
		return true, w.sendFirst(q.Session.Turns)
	}
	return false, nil
}

// carryOnAt has the session carry on if the time has come, and otherwise waits for a part of it.
func (w *worker) carryOnAt(at time.Time) error {
	const longestWait = 30 * time.Second // a timer stands still while the machine sleeps
	wait := time.Until(at)
	if wait <= 0 {
		return w.sessions.RetryAsPlanned(w.life, w.session)
	}
	ctx, cancel := context.WithCancel(w.life)
	defer cancel()
	select {
	case <-idle.After(ctx, min(wait, longestWait)):
	case <-w.changed:
	case <-ctx.Done():
	}
	return nil
}

// isDue reports whether nothing holds the queue, and its agent is idle.
func isDue(q store.SessionQueue) bool {
	s := q.Session
	return q.Hold == nil && s.Process == model.Live && s.Activity != nil && *s.Activity == model.Idle
}

// revive starts a parked session's process. If that fails it pauses the queue, lest it start one for ever.
func (w *worker) revive(first model.QueueItem) error {
	failure := w.sessions.Revive(w.life, w.session)
	if failure == nil || w.life.Err() != nil {
		return nil
	}
	explained := store.Explain(failure)
	if err := w.store.ReportQueueItem(w.life, w.session, first.ID, model.ItemWaiting, explained.Message); err != nil {
		return err
	}
	if explained.Status >= http.StatusInternalServerError { // something is away, and may come back
		return failure
	}
	_, err := w.store.PauseQueue(w.life, w.session, true)
	return err
}

// sendFirst sends the first item, if the agent stays idle for a moment after that many turns.
func (w *worker) sendFirst(turns int) error {
	if !w.sleep(settleTime) {
		return nil
	}
	// The row may not yet show a turn that has failed, or the prompt that carries on may be about to be put first.
	// An item that was claimed now would wait for either, and then be sent ahead of that prompt.
	if err := w.sessions.Settle(w.life, w.session); err != nil {
		return err
	}

	// From the claim on, stopping would leave the item in doubt.
	ctx := context.WithoutCancel(w.life)
	claiming, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	item, err := w.store.ClaimQueueItem(claiming, w.session, func(q store.SessionQueue) bool {
		return isDue(q) && q.Session.Turns == turns
	})
	if item == nil {
		return err
	}

	if refusal := w.sessions.Input(ctx, w.session, item.Text, true); refusal != nil {
		return w.recordRefusal(item.ID, refusal)
	}
	w.save(func(ctx context.Context) error { return w.store.FinishQueueItem(ctx, w.session, item.ID) })
	w.awaitTurn(turns)
	return nil
}

// recordRefusal notes with an item why its delivery failed. It returns the refusal if the item is to be tried again.
func (w *worker) recordRefusal(item uuid.UUID, refusal error) error {
	explained := fault.From(refusal)
	report := func(state string) {
		w.save(func(ctx context.Context) error {
			return w.store.ReportQueueItem(ctx, w.session, item, state, explained.Message)
		})
	}
	if slices.Contains(nothingSentCodes, explained.Code) {
		report(model.ItemWaiting)
		return refusal
	}
	w.log.Warn("a queued prompt was not confirmed",
		"session", w.session, "code", explained.Code, "err", explained.Cause)
	report(model.ItemUnconfirmed)
	return nil
}

// save records how a delivery went, for as long as that takes. It tries at least once, even while the node stops.
func (w *worker) save(write func(context.Context) error) {
	for {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(w.life), saveTimeout)
		err := write(ctx)
		cancel()
		if err == nil || fault.IsNotFound(err) || !w.sleep(firstRetry) {
			return
		}
	}
}

// awaitTurn keeps a row that still says idle from making the next item due.
func (w *worker) awaitTurn(turnsBefore int) {
	limit := time.After(turnLimit)
	for {
		s, err := w.store.Session(w.life, w.session)
		if err == nil && (s.Turns > turnsBefore || s.Activity == nil || *s.Activity != model.Idle) {
			return
		}
		select {
		case <-w.changed:
		case <-limit:
			return
		case <-w.life.Done():
			return
		}
	}
}
