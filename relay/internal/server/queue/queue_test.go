package queue_test

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/server/queue"
	"commander/relay/internal/testing/apitest"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/postgres/pgtest"
	"commander/shared/store"
	"commander/shared/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// rig is a real database and Sender, with an agent that the test plays.
type rig struct {
	*testing.T
	db      *store.Store
	session model.Session
	given   chan string
	results chan error
	revival error
	// unsettled has the work on the session that is still under way, if there is any.
	unsettled chan func()
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, db: storetest.New(t), given: make(chan string), results: make(chan error)}
	r.unsettled = make(chan func(), 1)
	storetest.Node(t, r.db, "one", "")
	r.session = storetest.Row(storetest.Project(t, r.db, "one", "/work"), nil)
	r.session.Run = new(uuid.New())
	r.check(r.startProcess(t.Context()))
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) startProcess(ctx context.Context) error {
	if _, err := r.db.ClaimRun(ctx, r.session, []byte("{}")); err != nil {
		return err
	}
	return r.db.RecordProgress(ctx, "one", r.session.ID, store.Progress{Activity: new(model.Idle)})
}

func (r *rig) Revive(ctx context.Context, _ uuid.UUID) error {
	if r.revival != nil {
		return r.revival
	}
	return r.startProcess(ctx)
}

func (r *rig) Settle(context.Context, uuid.UUID) error {
	select {
	case finish := <-r.unsettled:
		finish()
	default:
	}
	return nil
}

func (r *rig) RetryAsPlanned(ctx context.Context, id uuid.UUID) error {
	return r.db.CancelCarryOn(ctx, id)
}

func (r *rig) Input(_ context.Context, _ uuid.UUID, text string, _ bool) error {
	select {
	case r.given <- text:
	case <-r.Context().Done():
	}
	select {
	case err := <-r.results:
		return err
	case <-r.Context().Done():
		return model.ErrNotLive
	}
}

// serve runs a Sender until the test ends.
func (r *rig) serve() {
	sender := queue.New(r.db, r, slog.New(slog.DiscardHandler), "one")
	var listening sync.WaitGroup
	listening.Go(func() { r.db.Listen(r.Context(), sender.Notice) })
	r.Cleanup(func() {
		listening.Wait()
		sender.Close()
	})
}

func (r *rig) add(texts ...string) (last uuid.UUID) {
	r.Helper()
	for _, text := range texts {
		queued, err := r.db.Enqueue(r.Context(), r.session.ID, text)
		r.check(err)
		last = queued.ID
	}
	return last
}

func (r *rig) record(p store.Progress) {
	r.Helper()
	r.check(r.db.RecordProgress(r.Context(), "one", r.session.ID, p))
}

func (r *rig) endTurn(outcome string) {
	r.Helper()
	r.record(store.Progress{Activity: new(model.Idle), Turns: 1, LastOutcome: outcome})
}

// isGiven waits for the next delivery, which must be of text, and leaves it under way.
func (r *rig) isGiven(text string) {
	r.Helper()
	select {
	case got := <-r.given:
		if got != text {
			r.Fatalf("the agent was given %q, want %q", got, text)
		}
	case <-time.After(apitest.Patience):
		r.Fatalf("the agent was never given %q", text)
	}
}

// takes has the agent accept the next delivery, and begin its turn.
func (r *rig) takes(text string) {
	r.Helper()
	r.isGiven(text)
	r.record(store.Progress{Activity: new(model.Working)})
	r.results <- nil
}

// holds waits until the queue stands still for that reason with first at its head, and returns that item.
func (r *rig) holds(reason, first string) (item model.QueueItem) {
	r.Helper()
	apitest.Eventually(r, func() string {
		q, err := r.db.Queue(r.Context(), r.session.ID)
		r.check(err)
		if q.Hold == nil || q.Hold.Reason != reason || q.Items[0].Text != first {
			return "the queue does not stand at " + first + " as " + reason
		}
		item = q.Items[0]
		return ""
	})
	return item
}

func (r *rig) edit(item uuid.UUID, e model.QueueEdit) {
	r.Helper()
	_, err := r.db.EditQueueItem(r.Context(), r.session.ID, item, e)
	r.check(err)
}

func TestPromptsAreSentOneToATurnInTheOrderOfThatMoment(t *testing.T) {
	r := newRig(t)
	r.serve()
	third := r.add("first", "second", "third")
	r.takes("first")
	r.edit(third, model.QueueEdit{Text: new("urgent"), Position: new(0)})
	r.endTurn(model.Done)
	r.takes("urgent")
	r.endTurn(model.Done)
	r.takes("second")
}

func TestAPromptThatIsBeingSentCannotBeChanged(t *testing.T) {
	r := newRig(t)
	r.serve()
	id := r.add("first")
	r.isGiven("first")
	_, editErr := r.db.EditQueueItem(t.Context(), r.session.ID, id, model.QueueEdit{Text: new("other")})
	_, removeErr := r.db.RemoveQueueItem(t.Context(), r.session.ID, id)
	for _, err := range []error{editErr, removeErr} {
		if err == nil || fault.From(err).Code != "sending" {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}

func TestATurnThatEndsBadlyPausesTheQueue(t *testing.T) {
	r := newRig(t)
	r.endTurn(model.Failed) // before the queue began, so it does not count
	r.serve()
	r.add("first", "second", "third")
	r.takes("first")
	r.endTurn(model.Failed)
	r.holds(model.HoldFailed, "second")

	_, err := r.db.PauseQueue(t.Context(), r.session.ID, false)
	r.check(err)
	r.takes("second")
	r.endTurn(model.Interrupted)
	r.holds(model.HoldInterrupted, "third")

	r.endTurn(model.Done) // of a prompt that the user has typed
	r.takes("third")
}

func TestAPromptThatWasRefusedIsTriedAgain(t *testing.T) {
	r := newRig(t)
	r.serve()
	r.add("first", "second")
	r.isGiven("first")
	r.results <- fault.Conflict("the prompt holds a draft").WithCode("draft")
	r.takes("first")
}

func TestAnUnconfirmedPromptIsSentAgainOnlyOnRequest(t *testing.T) {
	r := newRig(t)
	r.serve()
	r.add("first", "second")
	r.isGiven("first")
	r.results <- fault.Conflict("the agent did not confirm").WithCode("not_confirmed")
	item := r.holds(model.HoldUnconfirmed, "first")
	if item.Problem != "the agent did not confirm" {
		t.Errorf("the problem is %q", item.Problem)
	}
	r.edit(item.ID, model.QueueEdit{Text: new("first again"), Resend: true})
	r.takes("first again")
}

func TestAPromptThatACrashLeftInDoubtIsNeverSentTwice(t *testing.T) {
	r := newRig(t)
	r.add("first", "second")
	_, err := r.db.ClaimQueueItem(t.Context(), r.session.ID, func(store.SessionQueue) bool { return true })
	r.check(err)
	r.serve()
	item := r.holds(model.HoldUnconfirmed, "first")

	_, err = r.db.PauseQueue(t.Context(), r.session.ID, false)
	r.check(err)
	r.holds(model.HoldUnconfirmed, "first")
	_, err = r.db.RemoveQueueItem(t.Context(), r.session.ID, item.ID)
	r.check(err)
	r.takes("second")
}

func TestAParkedSessionIsResumedForItsQueueButAStoppedOneIsNot(t *testing.T) {
	r := newRig(t)
	r.record(store.Progress{Ending: &model.Ending{Reason: model.Stopped}})
	r.serve()
	r.add("first")
	r.holds(model.HoldEnded, "first")
	r.record(store.Progress{Ending: &model.Ending{Reason: model.Parked}})
	r.takes("first")
}

func TestASessionThatCannotBeResumedPausesItsQueue(t *testing.T) {
	r := newRig(t)
	r.revival = fault.Conflict("the folder is gone")
	r.record(store.Progress{Ending: &model.Ending{Reason: model.Parked}})
	r.serve()
	r.add("first")
	if item := r.holds(model.HoldPaused, "first"); item.Problem != "the folder is gone" {
		t.Errorf("the problem is %q", item.Problem)
	}
}

// hitLimit ends a turn at a usage limit that has yet to reset.
func (r *rig) hitLimit(at time.Time) error {
	failure := &model.TurnError{Kind: model.UsageLimit, At: at, ResetsAt: at.Add(time.Hour)}
	progress := store.Progress{Turns: 1, LastOutcome: model.Failed, Trouble: &store.Trouble{Error: failure}}
	return r.db.RecordRun(r.Context(), "one", *r.session.Run, func(facts []byte) (store.RunProgress, error) {
		return store.RunProgress{Progress: progress, Facts: facts}, nil
	})
}

func TestNoPromptOvertakesACarryOnThatIsUnderWay(t *testing.T) {
	r := newRig(t)
	carryOn := store.CarryOn{Prompt: "carry on", FailedAt: time.Now()}
	r.check(r.hitLimit(carryOn.FailedAt))
	r.add("next")
	r.unsettled <- func() {
		if err := r.db.QueueCarryOn(t.Context(), r.session.ID, carryOn); err != nil {
			t.Error(err)
		}
	}
	r.serve()
	r.takes("carry on")
	r.endTurn(model.Done)
	r.takes("next")
}

func TestNoPromptIsSentPastALimitThatTheRowHasYetToShow(t *testing.T) {
	r := newRig(t)
	r.check(r.db.SetAutoCarryOn(t.Context(), r.session.ID, 1))
	r.add("next")
	r.unsettled <- func() {
		if err := r.hitLimit(time.Now()); err != nil {
			t.Error(err)
		}
	}
	r.serve()
	if item := r.holds(model.HoldLimit, "next"); item.State != model.ItemWaiting {
		t.Errorf("the prompt is %s", item.State)
	}
}
