// Package queue gives a node's agents the prompts that are lined up for them.
//
// Make a [Sender] with [New], pass it every change with [Sender.Notice], and
// close it before the sessions.
//
// The queues are in Postgres, where any host may change them. An item is marked
// as being sent before the agent is given it, and deleted once the agent has
// it. One that is found marked, as after a crash, becomes unconfirmed: it is
// shown to the user, and never sent again unasked.
//
// A session carries on after a failed turn through its queue too: when the time
// comes, a prompt that says so is put first.
package queue

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/shared/store"
)

// Sessions is what a Sender needs of [live.Sessions].
type Sessions interface {
	Revive(ctx context.Context, id uuid.UUID) error
	Input(ctx context.Context, id uuid.UUID, text string, submit bool) error
	// Settle waits for whatever is being done to a session, and brings its row up to date with its process.
	Settle(ctx context.Context, id uuid.UUID) error
	// RetryAsPlanned carries out a session's plan to carry on, if that is due.
	RetryAsPlanned(ctx context.Context, id uuid.UUID) error
}

// Sender sends the queued prompts of one node's sessions.
type Sender struct {
	store    *store.Store
	sessions Sessions
	log      *slog.Logger
	node     string
	life     context.Context
	endLife  context.CancelFunc
	work     sync.WaitGroup

	mu sync.Mutex
	// workers has each session that is being looked after, with the channel that says it has changed.
	workers map[uuid.UUID]chan struct{}
}

// New returns a Sender for the node of that name.
func New(db *store.Store, sessions Sessions, log *slog.Logger, node string) *Sender {
	s := &Sender{store: db, sessions: sessions, log: log, node: node, workers: map[uuid.UUID]chan struct{}{}}
	s.life, s.endLife = context.WithCancel(context.Background())
	return s
}

// Close lets the deliveries that are under way finish, and begins no other. Nothing may be noticed after it.
func (s *Sender) Close() {
	s.endLife()
	s.work.Wait()
}

// Notice looks at the queues that a change may have made due. It does not block.
func (s *Sender) Notice(change store.Change) {
	if change.Kind == store.SessionChanged || change.Kind == store.AnythingChanged {
		s.work.Go(func() { s.wakeQueued(change.ID) })
	}
}

// wakeQueued wakes one session if it has a queue, or for a zero id all that have one.
func (s *Sender) wakeQueued(only uuid.UUID) {
	for {
		sessions, err := s.store.QueuedSessions(s.life, s.node, only)
		for _, id := range sessions {
			s.wake(id)
		}
		if err == nil || !s.sleep(longestRetry) { // the heartbeat reports a database that is away
			return
		}
	}
}

// wake has a session's queue looked at again, by the one worker that it has at a time.
func (s *Sender) wake(session uuid.UUID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if changed, ok := s.workers[session]; ok {
		select {
		case changed <- struct{}{}:
		default:
		}
		return
	}
	w := &worker{Sender: s, session: session, changed: make(chan struct{}, 1)}
	s.workers[session] = w.changed
	s.work.Go(w.run)
}

// retire ends a worker that has nothing to do, unless its session has changed meanwhile.
func (s *Sender) retire(w *worker) (retired bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-w.changed:
		return false
	default:
		delete(s.workers, w.session)
		return true
	}
}

// sleep reports whether the time passed before the Sender was closed.
func (s *Sender) sleep(d time.Duration) bool {
	select {
	case <-s.life.Done():
		return false
	case <-time.After(d):
		return true
	}
}
