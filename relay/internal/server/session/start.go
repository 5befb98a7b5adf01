package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/machine"
	"commander/relay/internal/server/birth"
	"commander/relay/internal/server/metrics"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/version"
)

// startTimeout bounds the claim and the start of the process, which no caller can cut short.
const startTimeout = 20 * time.Second

// plan is a start that has been decided on.
type plan struct {
	row      model.Session
	before   *model.Session // the row as it is recorded; nil for a new session
	decision birth.Start
	prompt   string
	oldArgs  bool // the row's extra arguments were not given for this start
}

// start carries out a plan. It needs s.op. If it fails, no process is left and the row is as it was.
//
// The claim is committed before the process starts, so a server that is killed in between leaves a row alone,
// which the next one parks, and never a second process on a conversation.
func (s *session) start(ctx context.Context, next plan) (model.Session, error) {
	m := s.m
	p, err := m.prepare(ctx, next)
	if err != nil {
		return model.Session{}, err
	}
	start := protocol.Start{Run: uuid.New(), Launch: p.launch, Command: p.command, ProjectDir: p.row.Dir}
	if start.Past, err = m.pastFor(ctx, p); err != nil {
		return model.Session{}, err
	}
	if start.Label, err = s.label(ctx, p.row); err != nil {
		return model.Session{}, err
	}

	// A caller that hangs up must not leave it in doubt whether the commit happened.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	defer m.reconcileSoon(s.id) // for whatever is left in doubt all the same
	row, err := m.claim(ctx, p.row, start.Run)
	if err != nil {
		return model.Session{}, err
	}
	start.Label.Session, start.Label.Marks = row, 0
	run, err := m.processes.Start(ctx, start)
	if errors.Is(err, machine.ErrUnanswered) { // the process may be alive, so its claim stands
		return model.Session{}, err
	}
	if err != nil {
		_ = m.Store.UndoClaim(ctx, s.id, start.Run, next.before) // otherwise it is parked
		return model.Session{}, err
	}
	s.lastStarted = run
	metrics.Starts.WithLabelValues(p.launch.Kind).Inc()
	m.Log.Info("session started", "session", row.ID, "agent", row.Agent, "kind", p.launch.Kind, "pid", run.PID)
	return row, nil
}

// claim records that a session is live with a run that is about to start.
func (m *Manager) claim(ctx context.Context, row model.Session, run uuid.UUID) (model.Session, error) {
	facts, err := json.Marshal(protocol.FactsAtStart(row, row.Tuning))
	if err != nil {
		return row, err
	}
	row.Run, row.HostVersion = &run, version.Version
	row.Opaque = row.Surface == model.Terminal && !m.agent(row.Agent).Traits().Can.State
	return m.Store.ClaimRun(ctx, row, facts)
}

// pastFor returns what is to stay above a new process's output.
func (m *Manager) pastFor(ctx context.Context, p preparation) (past surface.Past, err error) {
	// An agent redraws its conversation. A shell's scrollback is all the history that it has.
	isParkedShell := p.row.Process == model.Parked && !m.converses(p.row)
	switch {
	case isParkedShell:
		past.Screen, err = m.Store.Screen(ctx, p.row.ID)
	case p.row.Surface == model.Chat && p.launch.From != uuid.Nil:
		past = m.ChatPast(ctx, p.launch.From)
	}
	return past, err
}

// decide says how a session that has run before, and has this row, would start now.
func (m *Manager) decide(ctx context.Context, recorded model.Session, how again) (plan, error) {
	row := recorded
	row.Surface = cmp.Or(how.surface, row.Surface)
	switch {
	case row.State == model.StateTrashed:
		return plan{}, store.ErrTrashed
	case row.Node != m.Node:
		return plan{}, fault.Conflict("the session's project has moved to node %q; open it there", row.Node)
	case !m.converses(row):
		return plan{row: row, before: &recorded, decision: birth.Start{Kind: model.Blank}}, nil
	}
	decision, err := birth.Again(row, m.history(ctx, row))
	if err != nil {
		return plan{}, err
	}
	a, isAdjustable := m.agent(row.Agent).(agent.Adjustable)
	if isAdjustable && decision.Kind == model.Resume {
		row = row.With(m.settingsInForce(ctx, a, row, decision))
	}
	if how.account != "" {
		if decision.Kind == model.Attach {
			return plan{}, fault.Conflict("the conversation runs in a background worker, which keeps its account; " +
				"stop the worker first")
		}
		row.Account, decision.Account = how.account, how.account
	}
	next := plan{row: row, before: &recorded, decision: decision, oldArgs: true}
	if decision.Kind == model.Blank && row.Turns == 0 {
		if next.prompt, err = m.promptOfTask(ctx, row); err != nil {
			return plan{}, err
		}
	}
	switch {
	case next.prompt != "": // there is no turn to carry on with
	case !how.carryOn || decision.Kind == model.Attach: // a background worker has carried on by itself
	case decision.Kind == model.Resume:
		next.prompt = carryOnPrompt
	default:
		return plan{}, fault.Conflict("the turn was cut short before the agent had recorded it; send its prompt again")
	}
	return next, nil
}

// promptOfTask returns "" unless the session is an attempt. Its agent may have ended before it took the prompt, as
// when it was told not to trust the folder.
func (m *Manager) promptOfTask(ctx context.Context, row model.Session) (string, error) {
	attempt, err := m.Store.Attempt(ctx, row.ID)
	if fault.IsNotFound(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	task, err := m.Store.Task(ctx, attempt.TaskID)
	return task.Prompt, err
}

// startAs gives a session that has no process a new one on its conversation. It needs s.op.
func (s *session) startAs(ctx context.Context, how again) error {
	row, err := s.reconcile(ctx)
	if err != nil {
		return err
	}
	return s.startFrom(ctx, row, how)
}

// startFrom is startAs for a row that is up to date.
func (s *session) startFrom(ctx context.Context, row model.Session, how again) error {
	next, err := s.m.decide(ctx, row, how)
	if err != nil {
		return err
	}
	_, err = s.start(ctx, next)
	return err
}
