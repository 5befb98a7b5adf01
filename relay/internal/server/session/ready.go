package session

import (
	"context"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/fault"
	"commander/shared/model"
)

const (
	// startLimit bounds a caller's wait for an agent. A request that was sent on to this node may take 25 s.
	startLimit = 15 * time.Second
	// crashLimit is how long a restart watches an agent that reports nothing. A broken one is gone well before.
	crashLimit = 3 * time.Second
)

// awaitSetUp returns once the process has its settings, or waits at a dialog, so that no prompt overtakes them.
func (m *Manager) awaitSetUp(ctx context.Context, id uuid.UUID) {
	s := m.hold(id)
	defer s.release()
	run, _ := m.liveRun(id)
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	s.await(ctx, run.ID, func(run protocol.Run) bool { return run.IsSetUp || run.Activity == model.Waiting })
}

// confirmStart watches a new process until it reports something, or for limit. It fails if the process exits first.
func (s *session) confirmStart(ctx context.Context, run protocol.Run, limit time.Duration) error {
	if !run.Converses {
		return nil
	}
	s.m.awaitSetUp(ctx, s.id)
	watching, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if s.await(watching, run.ID, func(run protocol.Run) bool { return run.Activity != "" }) {
		return nil
	}

	s.op.Lock()
	defer s.op.Unlock()
	if s.m.isLive(s.id) { // it says nothing, or another restart has replaced it
		return nil
	}
	if _, err := s.reconcile(ctx); err != nil {
		return err
	}
	s.m.mu.Lock()
	ended := s.lastEnded
	s.m.mu.Unlock()
	if ended.Ending == nil || ended.Ending.ExitCode == nil {
		return model.ErrNotLive
	}
	code := *ended.Ending.ExitCode
	return fault.Conflict("%s exited with code %d as it started: %s", run.Program, code, ended.LastWords).
		WithCode(protocol.SpawnFailed)
}
