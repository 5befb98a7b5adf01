package served

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
	"commander/relay/internal/machine/remote"
	"commander/shared/model"
)

// launcher is the part of [machine.Starter] that changes no run.
type launcher interface {
	CheckLaunch(agentName string, launch agent.Launch) error
	CheckSurface(surface string) error
	Prepare(ctx context.Context, agentName string, launch agent.Launch) (protocol.Command, error)
	Try(ctx context.Context, command protocol.Command, dir string) error
}

// runs is the calls of [machine.Processes]. Those that change a run also answer with its session's state.
type runs struct {
	m         *Machine
	line      *line.Line
	processes machine.Processes
}

// Watch answers with the states of the sessions that the server has recorded as live, and then sends each change.
func (r runs) Watch(s *line.Stream, live []uuid.UUID) {
	m := r.m
	f := m.follow(r.line)
	defer m.unfollow(f)
	m.endAllBut(live)
	states := make([]remote.State, len(live))
	for i, session := range live {
		states[i] = m.stateOf(session)
	}
	err := s.Reply(states, nil)
	for err == nil {
		select {
		case <-r.line.Lost():
			return
		case <-f.wake:
		}
		for _, session := range m.takeChanged(f) {
			err = errors.Join(err, s.Send(m.stateOf(session)))
		}
	}
}

func (r runs) outcome(session uuid.UUID, run protocol.Run, err error) (remote.Outcome, error) {
	return remote.Outcome{Run: run, State: r.m.stateOf(session)}, err
}

func (r runs) Start(ctx context.Context, session uuid.UUID, start protocol.Start) (remote.Outcome, error) {
	r.m.starting.RLock()
	defer r.m.starting.RUnlock()
	if r.line.IsLost() { // the next link may have found the session without a run, and parked it
		return remote.Outcome{}, line.ErrBroken
	}
	run, err := r.processes.Start(ctx, start)
	return r.outcome(session, run, err)
}

func (r runs) Refresh(ctx context.Context, session, id uuid.UUID) (remote.Outcome, error) {
	run, err := r.processes.Refresh(ctx, id)
	return r.outcome(session, run, err)
}

func (r runs) End(ctx context.Context, session uuid.UUID, end protocol.End) (remote.Outcome, error) {
	run, err := r.processes.End(ctx, end)
	return r.outcome(session, run, err)
}

func (r runs) Input(ctx context.Context, session uuid.UUID, input protocol.Input) (remote.Outcome, error) {
	return r.outcome(session, protocol.Run{}, r.processes.Input(ctx, input))
}

func (r runs) Answer(ctx context.Context, session uuid.UUID, answer protocol.Answer) (remote.Outcome, error) {
	return r.outcome(session, protocol.Run{}, r.processes.Answer(ctx, answer))
}

func (r runs) Forget(ctx context.Context, session uuid.UUID, forget protocol.Forget) (remote.Outcome, error) {
	return r.outcome(session, protocol.Run{}, r.processes.Forget(ctx, forget))
}

func (r runs) Screen(ctx context.Context, run uuid.UUID) (model.Screen, error) {
	return r.processes.Screen(ctx, run)
}

func (r runs) Text(ctx context.Context, run uuid.UUID) (string, error) {
	return r.processes.Text(ctx, run)
}

func (r runs) Use(ctx context.Context, query protocol.UseQuery) (protocol.Use, error) {
	return r.processes.Use(ctx, query)
}

func (r runs) Describe(ctx context.Context, label protocol.Label) error {
	return r.processes.Describe(ctx, label)
}

func (r runs) NoteViewed(ctx context.Context) { r.processes.NoteViewed(ctx) }

func (r runs) Holders() remote.Holders {
	holders, troubles := r.processes.Holders()
	answer := remote.Holders{Holders: holders, Troubles: map[string]string{}}
	for root, trouble := range troubles {
		answer.Troubles[root] = trouble.Error()
	}
	return answer
}
