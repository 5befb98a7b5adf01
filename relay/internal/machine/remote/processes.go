package remote

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
	"commander/shared/fault"
	"commander/shared/model"
)

// runLimit is a little beyond the machine's own limit for a call to a host.
const runLimit = 45 * time.Second

// processes keeps a copy of the machine's runs, since the server reads them without asking.
type processes struct {
	m       *Machine
	changed func(session uuid.UUID)

	mu sync.Mutex
	// states has every session that may have a run there, and no other.
	states  map[uuid.UUID]State
	holders []model.Holder // as last heard
}

func newProcesses(m *Machine, sessions []uuid.UUID) *processes {
	p := &processes{m: m, states: map[uuid.UUID]State{}}
	for _, id := range sessions {
		p.states[id] = State{}
	}
	return p
}

func (p *processes) isAdopted(session uuid.UUID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, isAdopted := p.states[session]
	return isAdopted
}

// adopted lists the sessions that may have a run on the machine.
func (p *processes) adopted() []uuid.UUID {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.states))
}

// Watch also makes this the machine's only link.
func (p *processes) Watch(ctx context.Context, changed func(session uuid.UUID)) error {
	p.changed = changed
	defer context.AfterFunc(ctx, p.m.line.Close)()
	var first []State
	s, release, err := p.m.begin(context.Background(), &first, "Runs.Watch", p.adopted())
	if err != nil {
		return err
	}
	// These are taken before any change is reported, or a session could be parked for a run that is yet to be taken.
	for _, state := range first {
		p.take(state)
	}
	go func() {
		defer p.m.line.Close() // without news, nothing that is known of the runs can be trusted
		defer release()
		for {
			var state State
			if s.Receive(&state) != nil {
				return
			}
			p.note(state)
		}
	}()
	return nil
}

func (p *processes) note(state State) {
	if p.take(state) {
		p.changed(state.Session)
	}
}

// take keeps a session's state, and reports whether that was news.
func (p *processes) take(state State) bool {
	state.Runs = keepFirst(state.Runs, mostRuns, func(r protocol.Run) bool { return r.Session == state.Session })
	for i, run := range state.Runs {
		state.Runs[i] = checkRun(run, state.Clock)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	known, isAdopted := p.states[state.Session]
	isNews := isAdopted && state.Stamp > known.Stamp
	if isNews {
		p.states[state.Session] = state
	}
	return isNews
}

func (p *processes) Sessions() (sessions []uuid.UUID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, state := range p.states {
		if len(state.Runs) > 0 {
			sessions = append(sessions, id)
		}
	}
	return sessions
}

func (p *processes) Runs(session uuid.UUID) []protocol.Run {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.states[session].Runs)
}

// sessionOf returns [uuid.Nil] for a run that is not known.
func (p *processes) sessionOf(run uuid.UUID) uuid.UUID {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, state := range p.states {
		if slices.ContainsFunc(state.Runs, func(r protocol.Run) bool { return r.ID == run }) {
			return id
		}
	}
	return uuid.Nil
}

// change makes a call that changes a run, and takes its session's state from the answer.
func (p *processes) change(ctx context.Context, call string, session, run uuid.UUID, order any) (protocol.Run, error) {
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	outcome, err := ask[Outcome](ctx, p.m, "Runs."+call, session, order)
	p.note(outcome.State)
	outcome.Run.ID, outcome.Run.Session = run, session
	return checkRun(outcome.Run, outcome.State.Clock), err
}

func (p *processes) Start(ctx context.Context, start protocol.Start) (protocol.Run, error) {
	session := start.Label.Session.ID
	p.mu.Lock()
	if _, isAdopted := p.states[session]; !isAdopted {
		p.states[session] = State{}
	}
	p.mu.Unlock()
	return p.change(ctx, "Start", session, start.Run, start)
}

func (p *processes) Refresh(ctx context.Context, run uuid.UUID) (protocol.Run, error) {
	return p.change(ctx, "Refresh", p.sessionOf(run), run, run)
}

func (p *processes) Input(ctx context.Context, input protocol.Input) error {
	_, err := p.change(ctx, "Input", p.sessionOf(input.Run), input.Run, input)
	return p.inDoubt(err)
}

func (p *processes) Answer(ctx context.Context, answer protocol.Answer) error {
	_, err := p.change(ctx, "Answer", p.sessionOf(answer.Run), answer.Run, answer)
	return p.inDoubt(err)
}

// inDoubt keeps a caller from simply trying again what the agent may have been given.
func (p *processes) inDoubt(err error) error {
	if !errors.Is(err, machine.ErrUnanswered) {
		return err
	}
	return fault.Conflict("the machine %q did not answer, so it is not known whether the agent got this; "+
		"look at the session before you send it again", p.m.name).WithCode("not_confirmed").WithCause(err)
}

func (p *processes) End(ctx context.Context, end protocol.End) (protocol.Run, error) {
	run, err := p.change(ctx, "End", p.sessionOf(end.Run), end.Run, end)
	// An answer without an ending means that the run is gone. If it is still listed, the server would ask for ever.
	hasNoEnding := err == nil && run.Ending == nil
	isSaidGone := hasNoEnding || errors.Is(err, model.ErrNotLive)
	if isSaidGone && p.sessionOf(end.Run) != uuid.Nil {
		return run, p.m.errNonsense(errors.New("a run was not ended"))
	}
	return run, err
}

func (p *processes) Forget(ctx context.Context, forget protocol.Forget) error {
	session := p.sessionOf(forget.Run)
	_, err := p.change(ctx, "Forget", session, forget.Run, forget)
	if err == nil && p.sessionOf(forget.Run) != uuid.Nil { // as in End
		return p.m.errNonsense(errors.New("a run was not forgotten"))
	}
	return err
}

func (p *processes) CheckLaunch(agentName string, launch agent.Launch) error {
	return p.m.tellQuickly("Starter.CheckLaunch", agentName, launch)
}

func (p *processes) CheckSurface(surface string) error {
	return p.m.tellQuickly("Starter.CheckSurface", surface)
}

func (p *processes) Prepare(ctx context.Context, agentName string, launch agent.Launch) (protocol.Command, error) {
	return ask[protocol.Command](ctx, p.m, "Starter.Prepare", agentName, launch)
}

func (p *processes) Try(ctx context.Context, command protocol.Command, dir string) error {
	return p.m.tell(ctx, "Starter.Try", command, dir)
}

func (p *processes) Screen(ctx context.Context, run uuid.UUID) (model.Screen, error) {
	screen, err := ask[model.Screen](ctx, p.m, "Runs.Screen", run)
	return checkScreen(screen), err
}

func (p *processes) Text(ctx context.Context, run uuid.UUID) (string, error) {
	return ask[string](ctx, p.m, "Runs.Text", run)
}

func (p *processes) Use(ctx context.Context, query protocol.UseQuery) (protocol.Use, error) {
	return ask[protocol.Use](ctx, p.m, "Runs.Use", query)
}

func (p *processes) Describe(ctx context.Context, label protocol.Label) error {
	return p.m.tell(ctx, "Runs.Describe", label)
}

func (p *processes) NoteViewed(ctx context.Context) {
	_ = p.m.tell(ctx, "Runs.NoteViewed") // a host that misses this reports typing again within seconds anyway
}

// Holders gives the last that it heard of, if the machine does not answer. Those may well be running still.
func (p *processes) Holders() ([]model.Holder, map[string]error) {
	sent, err := askQuickly[Holders](p.m, "Runs.Holders")
	holders := checkHolders(sent.Holders, p.isAdopted)
	troubles := map[string]error{}
	for _, root := range p.m.Layout().Roots {
		if trouble, has := sent.Troubles[root.Path]; has {
			troubles[root.Path] = errors.New(line.Text(trouble, longestText))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.holders = holders
	}
	return notNil(p.holders), troubles
}
