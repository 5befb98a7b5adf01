package session

import (
	"context"
	"errors"
	"net/http"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// Stop implements [live.Sessions].
func (m *Manager) Stop(ctx context.Context, id uuid.UUID) error {
	return m.operate(id, func(s *session) error {
		err := s.end(ctx, model.Stopped)
		if !errors.Is(err, model.ErrNotLive) {
			return err
		}
		// A plan to carry on would start a process, so it is what there is to stop.
		row, readErr := s.read(ctx)
		if readErr == nil && row.CarryOnAt != nil {
			return m.Store.CancelCarryOn(ctx, id)
		}
		return err
	})
}

// end ends the session's process, or returns [model.ErrNotLive]. It needs s.op.
// A failure to record that is no failure, because it is recorded once the database is back.
func (s *session) end(ctx context.Context, reason string) error {
	ctx = context.WithoutCancel(ctx)
	run, isLive := s.m.liveRun(s.id)
	if !isLive {
		_, _ = s.reconcile(ctx) // so that the caller reads how it ended; a failure is retried
		return model.ErrNotLive
	}
	run, err := s.m.processes.End(ctx, protocol.End{Run: run.ID, Reason: reason})
	if err != nil || run.Ending == nil {
		return err
	}
	if s.conclude(ctx, run, *run.Ending) != nil {
		s.m.reconcileSoon(s.id)
	}
	return nil
}

// park ends the session's process, if it has one, so that it can be resumed. It needs s.op.
func (s *session) park(ctx context.Context) error {
	if err := s.end(ctx, model.Parked); !errors.Is(err, model.ErrNotLive) {
		return err
	}
	return nil
}

// endRun ends one run, and records that. It needs s.op.
func (s *session) endRun(ctx context.Context, run protocol.Run, reason string) error {
	run, err := s.m.processes.End(ctx, protocol.End{Run: run.ID, Reason: reason})
	if err != nil && !errors.Is(err, model.ErrNotLive) {
		return err
	}
	if err != nil || run.Ending == nil { // it has been forgotten meanwhile
		return nil //nolint:nilerr // so it has ended
	}
	return s.conclude(ctx, run, *run.Ending)
}

// conclude records that a run has ended and has no successor. Only then are its viewers told. It needs s.op.
func (s *session) conclude(ctx context.Context, run protocol.Run, ending model.Ending) error {
	m := s.m
	saving, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	switch err := s.saveScreen(saving, run.ID); {
	case err == nil || fault.IsNotFound(err) || errors.Is(err, model.ErrNotLive):
	case store.Explain(err).Status == http.StatusServiceUnavailable:
		return err
	default:
		m.Log.Warn("cannot save a session's last screen", "session", s.id, "err", err)
	}
	// The link first, and then the last bytes of its conversation, before another node may resume that.
	if err := s.recordLink(ctx, run); err != nil {
		return err
	}
	s.stage(saving, run.Conversation)
	if err := s.record(ctx, run, &ending); err != nil {
		return err
	}
	m.Log.Info("session ended", "session", s.id, "reason", ending.Reason, "exitCode", exitCode(ending))
	return s.forget(ctx, run, &ending)
}

// recordLink records a run that has ended as if it were live, if it had moved to another conversation.
func (s *session) recordLink(ctx context.Context, run protocol.Run) error {
	if s.recorded.ID == run.ID && s.recorded.Conversation == run.Conversation {
		return nil
	}
	run.Ending = nil
	return s.record(ctx, run, nil)
}

// exitCode is for the log, which would show a pointer as an address.
func exitCode(ending model.Ending) any {
	if ending.ExitCode == nil {
		return nil
	}
	return *ending.ExitCode
}

// discard ends and forgets a run that no row has. It needs s.op.
func (s *session) discard(ctx context.Context, run protocol.Run, row model.Session) error {
	reason := model.Parked
	if row.ID == uuid.Nil || row.State == model.StateTrashed {
		reason = model.Trashed
	}
	run, err := s.m.processes.End(ctx, protocol.End{Run: run.ID, Reason: reason})
	if err != nil && !errors.Is(err, model.ErrNotLive) {
		return err
	}
	return s.forget(ctx, run, run.Ending)
}

func (s *session) forget(ctx context.Context, run protocol.Run, ending *model.Ending) error {
	s.m.mu.Lock()
	s.lastEnded = run
	s.m.mu.Unlock()
	return s.m.processes.Forget(ctx, protocol.Forget{Run: run.ID, Ending: ending})
}

func (s *session) saveScreen(ctx context.Context, run uuid.UUID) error {
	screen, err := s.m.processes.Screen(ctx, run)
	if err != nil {
		return err
	}
	return s.m.Store.SaveScreen(ctx, s.id, screen)
}
