package session

import (
	"context"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// carryOnPrompt is what an agent is told about a turn that was cut short.
const carryOnPrompt = "Your last turn was cut short by a restart. Check what was left unfinished, and carry on."

// again is how a session that has run before is to start. Its zero value starts it as it was.
type again struct {
	surface string
	account string
	carryOn bool
}

// Revive implements [live.Sessions].
func (m *Manager) Revive(ctx context.Context, id uuid.UUID) error {
	err := m.operate(id, func(s *session) error {
		if m.isLive(id) {
			return nil
		}
		if err := s.startAs(ctx, again{}); err != nil {
			return err
		}
		return s.dismiss(ctx)
	})
	m.awaitSetUp(ctx, id)
	return err
}

// dismiss clears the mark of an interrupted turn, once the user has acted on the session.
func (s *session) dismiss(ctx context.Context) error {
	_, err := s.m.Store.EditSession(ctx, s.id, store.SessionEdit{Dismiss: true})
	return err
}

// Restart implements [live.Sessions]. The session stays live throughout, and so keeps its conversation.
func (m *Manager) Restart(ctx context.Context, id uuid.UUID) error {
	return m.operateAndConfirm(ctx, id, crashLimit, func(s *session) error {
		if !m.isLive(id) {
			return model.ErrNotLive
		}
		return s.replace(ctx, again{})
	})
}

// CarryOn implements [live.Starts]. The prompt is an argument of a new process, so no dialog can take it for an answer.
func (m *Manager) CarryOn(ctx context.Context, id uuid.UUID) error {
	return m.operateAndConfirm(ctx, id, startLimit, func(s *session) error {
		row, err := s.reconcile(ctx)
		if err != nil || !row.IsInterrupted() {
			return err
		}
		// An agent that is busy needs no telling, and one without a conversation cannot be told.
		run, isLive := m.liveRun(id)
		canBeTold := run.Converses && !run.IsBusy()
		if !isLive || canBeTold {
			if err := s.replace(ctx, again{carryOn: true}); err != nil {
				return err
			}
		}
		return s.dismiss(ctx)
	})
}

// Move implements [live.Starts].
func (m *Manager) Move(ctx context.Context, id uuid.UUID, surface string) error {
	return m.operateAndConfirm(ctx, id, crashLimit, func(s *session) error {
		row, err := s.reconcile(ctx)
		if err != nil {
			return err
		}
		if row.Surface == surface && isLiveOn(row, m.Node) {
			return nil
		}
		if _, err := m.agentFor(model.Options{Agent: row.Agent, Surface: surface}); err != nil {
			return err
		}
		if m.isAtWork(ctx, id) {
			return fault.Conflict("the session has a turn or a command running, which the move would cut short; " +
				"wait for it, or stop the session first").WithCode("busy")
		}
		return s.replace(ctx, again{surface: surface})
	})
}

// operateAndConfirm is operate for a change that may start a process. It fails if that exits at once.
func (m *Manager) operateAndConfirm(
	ctx context.Context,
	id uuid.UUID,
	limit time.Duration,
	change func(*session) error,
) error {
	s := m.hold(id)
	defer s.release()
	s.op.Lock()
	before := s.lastStarted.ID
	err := change(s)
	started := s.lastStarted
	s.op.Unlock()
	if err != nil || started.ID == before {
		return err
	}
	defer s.flush(ctx)
	return s.confirmStart(ctx, started, limit)
}

// replace gives the session a new process, in place of the one that it has, if any. It needs s.op.
func (s *session) replace(ctx context.Context, how again) error {
	m := s.m
	row, err := s.catchUp(ctx)
	if err != nil {
		return err
	}
	old, isLive := m.liveRun(s.id)
	if !isLive {
		return s.startAs(ctx, how)
	}
	if err := m.checkReplacement(ctx, row, old, how); err != nil {
		return err
	}

	// Once the old process has ended, the start is decided anew, because the CLI writes as it exits.
	ctx = context.WithoutCancel(ctx)
	if how.surface != "" && how.surface != old.Surface {
		// A viewer that knows only the old surface learns that it is over.
		if err := s.endRun(ctx, old, model.Stopped); err != nil {
			return err
		}
		return s.startAs(ctx, how)
	}
	// If the server dies from here on, the session is found parked.
	if old, err = m.processes.End(ctx, protocol.End{Run: old.ID, Reason: model.Parked, Replace: true}); err != nil {
		return err
	}
	err = s.startSuccessor(ctx, old, how)
	if err != nil && m.checkLinked() == nil { // otherwise the next link finds out what there is
		ending := model.Ending{Reason: model.Exited, Message: store.Explain(err).Message}
		if old.Ending != nil {
			ending.ExitCode = old.Ending.ExitCode
		}
		_ = s.conclude(ctx, old, ending) // otherwise it is found parked
	}
	return err
}

// checkReplacement keeps a start that is bound to fail from costing the running process.
func (m *Manager) checkReplacement(ctx context.Context, row model.Session, old protocol.Run, how again) error {
	next, err := m.decide(ctx, row, how)
	if err != nil {
		return err
	}
	p, err := m.prepare(ctx, next)
	if err != nil {
		return err
	}
	isUpgraded := p.command.Stamp != old.Stamp
	isBuiltInAgent := old.Converses && p.launch.Definition == nil
	if !isUpgraded || !isBuiltInAgent {
		return nil
	}
	return m.processes.Try(ctx, p.command, p.launch.Dir)
}

// startSuccessor starts the run that follows one which has just been ended. The row stays live in between.
func (s *session) startSuccessor(ctx context.Context, old protocol.Run, how again) error {
	last := old
	last.Ending = nil
	last.Marks = s.recorded.Marks // a turn that the user has cut short is not one to carry on
	if err := s.record(ctx, last, nil); err != nil {
		return err
	}
	row, err := s.read(ctx)
	if err != nil {
		return err
	}
	if err := s.startFrom(ctx, row, how); err != nil {
		return err
	}
	_ = s.forget(ctx, old, nil) // otherwise it is discarded
	return nil
}
