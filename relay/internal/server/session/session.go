package session

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/server/metrics"
	"commander/shared/fault"
)

// session is what is kept in memory while a session has a run or a viewer, or is being worked on.
// None of it has to survive: it only spares work.
type session struct {
	m  *Manager
	id uuid.UUID

	// op is held for the whole of a start, an end or a write to the row. It guards the fields below it.
	op          sync.Mutex
	recorded    protocol.Run // as last written to the row
	lastStarted protocol.Run
	described   string    // see describe
	savedOutput time.Time // of the screen that was last saved

	// Guarded by Manager.mu.
	holds     int
	isLive    bool          // as counted in the metrics
	isDue     bool          // it is to be reconciled
	isWorking bool          // a goroutine is doing that
	changed   chan struct{} // closed and replaced whenever its runs change
	lastEnded protocol.Run  // the last run that was forgotten
	written   uuid.UUID     // the last of its conversations that is known to have a transcript
}

// hold returns a session, which is kept until each hold is released and it has no run.
func (m *Manager) hold(id uuid.UUID) *session {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sessions[id]
	if s == nil {
		s = &session{m: m, id: id, changed: make(chan struct{})}
		m.sessions[id] = s
	}
	s.holds++
	return s
}

func (s *session) release() {
	m := s.m
	m.mu.Lock()
	defer m.mu.Unlock()
	s.holds--
	wasLive := s.isLive
	s.isLive = m.isLive(s.id)
	switch {
	case s.isLive && !wasLive:
		metrics.Sessions.Inc()
	case wasLive && !s.isLive:
		metrics.Sessions.Dec()
	}
	if s.holds == 0 && !s.isLive {
		delete(m.sessions, s.id)
	}
}

// operate runs a change to a session, after any other has finished.
func (m *Manager) operate(id uuid.UUID, change func(*session) error) error {
	s := m.hold(id)
	defer s.release()
	s.op.Lock()
	defer s.op.Unlock()
	return change(s)
}

// noteChange hears from the machine that a session's runs have changed.
func (m *Manager) noteChange(id uuid.UUID) {
	s := m.hold(id)
	defer s.release()
	m.mu.Lock()
	close(s.changed)
	s.changed = make(chan struct{})
	m.mu.Unlock()
	m.reconcileSoon(id)
}

// await waits until done accepts the run with that id. It reports false if the run or ctx ends first.
func (s *session) await(ctx context.Context, id uuid.UUID, done func(protocol.Run) bool) bool {
	for {
		s.m.mu.Lock()
		changed := s.changed
		s.m.mu.Unlock()
		run, isLive := s.m.liveRun(s.id)
		if !isLive || run.ID != id {
			return false
		}
		if done(run) {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// retryAfter is the pause after a failure to reconcile. The heartbeat reports a database that is away.
const retryAfter = time.Second

// reconcileSoon has a session reconciled in the background, for as long as that takes. It does not block.
func (m *Manager) reconcileSoon(id uuid.UUID) {
	s := m.hold(id)
	m.mu.Lock()
	s.isDue = true
	isNeeded := !s.isWorking && !m.closed
	if isNeeded {
		s.isWorking = true
		m.work.Go(s.keepReconciling)
	}
	m.mu.Unlock()
	if !isNeeded {
		s.release()
	}
}

// keepReconciling reconciles until nothing more is due. It takes over the hold of reconcileSoon.
func (s *session) keepReconciling() {
	defer s.release()
	for s.takeDue() {
		s.op.Lock()
		_, err := s.reconcile(s.m.life)
		s.op.Unlock()
		if err == nil || fault.IsNotFound(err) {
			continue
		}
		select {
		case <-s.m.life.Done():
			return
		case <-time.After(retryAfter):
			s.m.reconcileSoon(s.id)
		}
	}
}

// takeDue reports whether the session is to be reconciled once more. If not, the goroutine that asks must end.
func (s *session) takeDue() bool {
	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	s.isWorking = s.isDue
	s.isDue = false
	return s.isWorking
}
