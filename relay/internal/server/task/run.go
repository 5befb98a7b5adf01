package task

import (
	"context"
	"sync"

	"github.com/google/uuid"

	"commander/shared/model"
	"commander/shared/store"
)

// jobKey names one kind of work in one worktree. No two jobs with the same key run at once.
type jobKey struct {
	worktree uuid.UUID
	kind     string
}

// The kinds of job.
const (
	preparation = "preparation"
	measurement = "measurement"
	check       = "check"
)

type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	again  bool // it was wanted once more while it ran
}

// Notice has the Manager look for work after a change that any node announced. It does not block.
func (m *Manager) Notice(change store.Change) {
	switch change.Kind {
	case store.SessionChanged, store.AnythingChanged:
		m.mu.Lock()
		close(m.changed)
		m.changed = make(chan struct{})
		m.mu.Unlock()
	case store.TaskChanged:
	default:
		return
	}
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// nextChange returns a channel that is closed when a session next changes.
func (m *Manager) nextChange() <-chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.changed
}

// Run does the work that the rows call for, until ctx ends. It sleeps while nothing changes.
func (m *Manager) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.wake:
			m.dispatch(ctx, &running)
		}
	}
}

// dispatch ignores a database that is away: its return is announced as a change of anything.
func (m *Manager) dispatch(ctx context.Context, running *sync.WaitGroup) {
	preparing, _ := m.Store.PreparingAttempts(ctx, m.Node)
	for _, a := range preparing {
		prepare := func(ctx context.Context) { m.prepare(ctx, a.SessionID) }
		m.launch(ctx, running, jobKey{a.ProjectID, preparation}, prepare)
	}
	pastTurn, _ := m.Store.AttemptsPastTurn(ctx, m.Node)
	for _, a := range pastTurn {
		measure := func(ctx context.Context) { m.afterTurn(ctx, a.SessionID) }
		m.launch(ctx, running, jobKey{a.ProjectID, measurement}, measure)
	}
	unchecked, _ := m.Store.DueChecks(ctx, m.Node, uuid.Nil)
	for _, worktree := range unchecked {
		runCheck := func(ctx context.Context) { m.checkIfDue(ctx, worktree.ID) }
		m.launch(ctx, running, jobKey{worktree.ID, check}, runCheck)
	}
}

// launch starts work or, if a job with that key is under way, has that run once more.
func (m *Manager) launch(ctx context.Context, running *sync.WaitGroup, key jobKey, work func(context.Context)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if j := m.jobs[key]; j != nil {
		j.again = true
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	j := &job{cancel: cancel, done: make(chan struct{})}
	m.jobs[key] = j
	running.Go(func() {
		defer close(j.done)
		defer cancel()
		work(ctx)
		for m.goesOn(key, j) {
			work(ctx)
		}
	})
}

// goesOn reports whether a job was wanted again, and otherwise takes it off the list.
func (m *Manager) goesOn(key jobKey, j *job) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !j.again {
		delete(m.jobs, key)
		return false
	}
	j.again = false
	return true
}

// cancel ends a job, if it is under way, and waits for it.
func (m *Manager) cancel(key jobKey) {
	m.mu.Lock()
	j := m.jobs[key]
	m.mu.Unlock()
	if j != nil {
		j.cancel()
		<-j.done
	}
}

func (m *Manager) checkIfDue(ctx context.Context, worktree uuid.UUID) {
	due, err := m.Store.DueChecks(ctx, m.Node, worktree)
	if len(due) > 0 {
		_, err = m.Scripts.Start(ctx, due[0], model.CheckScript)
	}
	if err != nil && ctx.Err() == nil {
		m.Log.Warn("cannot start the check after a turn", "project", worktree, "err", err)
	}
}
