package host

import (
	"net/http"
	"os/exec"
	"strings"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/driver"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/rules"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/version"
)

// start starts a run, unless it has it already.
func (h *Host) start(start protocol.Start) (state protocol.Run, err error) {
	s := h.hold(start.Label.Session.ID)
	defer s.release()
	err = fault.Conflict("the session could not be started; the server's log has the cause") // if it panics
	s.do(func() {
		if s.state.Run.ID == start.Run {
			err = nil
		} else {
			err = s.start(start)
		}
		state = s.state.Run
	})
	return state, err
}

// start spawns a process, and makes it the session's run. It runs in the session's goroutine.
func (s *session) start(start protocol.Start) error {
	if s.state.IsLive() {
		return fault.Conflict("the session already has a process")
	}
	row := start.Label.Session
	if registry.Launched(row.Agent, start.Launch) == nil {
		return fault.Conflict("this host has no agent %q", row.Agent).WithCode(protocol.SpawnFailed)
	}
	if cols, rows := s.state.Wish(); cols > 0 {
		row.Cols, row.Rows = cols, rows
	}
	r := s.newRun(start)
	if err := s.host.enlist(r); err != nil {
		return err
	}
	defer close(r.spawned)
	if err := r.spawn(row, start.Past); err != nil {
		s.host.drop(r)
		return err
	}

	if earlier := s.run.Swap(r); earlier != nil {
		s.host.drop(earlier)
	}
	s.label = start.Label
	s.host.lastTypist.Store(nil)
	r.guard(r.process.Begin)
	started := rules.Started{Run: r.stateAtStart(row)}
	if r.keys == "" { // otherwise the prompt waits for the keys
		started.Prompt = r.launch.Prompt
	}
	s.step(started)

	r.attend(start.Command.TypesPrompt)
	return nil
}

// attend starts the goroutines that look after a new process.
func (r *run) attend(typesPrompt bool) {
	go r.await()
	if r.keys != "" {
		go r.guard(r.setUp)
	}
	if typesPrompt && strings.TrimSpace(r.launch.Prompt) != "" {
		go r.guard(r.typeFirstPrompt)
	}
	if r.converses() {
		go r.guard(r.follow)
	}
}

func (s *session) newRun(start protocol.Start) *run {
	command := start.Command
	a := registry.Launched(start.Label.Session.Agent, start.Launch)
	marker := protocol.Marker(s.host.Instance, s.host.ID, s.id.String()) + start.Run.String()
	env := agent.Environment(command.Env).With("PWD", start.Launch.Dir)
	return &run{
		session:  s,
		id:       start.Run,
		agent:    a,
		launch:   start.Launch.Resuming(command.Fork),
		keys:     command.Keys,
		stamp:    command.Stamp,
		cmd:      &exec.Cmd{Path: command.Path, Args: command.Argv, Env: append(env, marker), Dir: start.Launch.Dir},
		family:   proc.Family{Marker: marker, Spared: s.host.daemons},
		settings: newFollower(a, start),
		drawn:    make(chan struct{}, 1),
		spawned:  make(chan struct{}),
		exited:   make(chan struct{}),
		ended:    make(chan struct{}),
	}
}

func (r *run) spawn(row model.Session, past surface.Past) (err error) {
	r.process, err = r.session.host.surfaces[row.Surface].Start(surface.Spec{
		Cmd:     r.cmd,
		Session: row,
		Title:   r.agent.Traits().Title,
		Drive:   r.drive(),
		Prompt:  r.launch.Prompt,
		Past:    past,
		Hub:     r.session.hub,
		Report:  r.hear,
		Drawn:   r.drawn,
		Pending: r.pending,
		Guard:   r.guard,
	})
	// An error that is no fault comes from the system, and so does not name the program.
	if err != nil && fault.From(err).Status == http.StatusInternalServerError {
		return fault.Invalid("cannot start %s: %v", r.cmd.Args[0], err).WithCode(protocol.SpawnFailed)
	}
	if err != nil {
		return err
	}
	r.started = time.Now()
	r.family.Leader = r.cmd.Process.Pid
	r.family = r.family.Followed()
	proc.PreferForOOM(r.family.Leader)
	// The host is stopped first, so that it parks the session rather than see it fail.
	scope := "commander-session-" + r.id.String() + ".scope"
	if err := proc.GiveScope(scope, r.family.Leader, r.session.host.scope()); err != nil {
		r.session.host.log.Warn("a session shares the service's memory", "session", row.ID, "err", err)
	}
	return nil
}

func (r *run) converses() bool { return r.agent.Traits().ConversesOn(r.launch.Surface) }

// drive returns nil for an agent that has no chat.
func (r *run) drive() func(driver.Chat) driver.Driver {
	chatter, ok := r.agent.(agent.Chatter)
	if !ok {
		return nil
	}
	return func(c driver.Chat) driver.Driver { return chatter.Drive(c, r.launch) }
}

func (r *run) stateAtStart(row model.Session) protocol.Run {
	return protocol.Run{
		ID:          r.id,
		Session:     row.ID,
		PID:         r.family.Leader,
		Program:     r.cmd.Args[0],
		Stamp:       r.stamp,
		Surface:     row.Surface,
		Converses:   r.converses(),
		IsCustom:    r.agent.Traits().IsCustom,
		HostVersion: version.Version,
		Facts:       protocol.FactsAtStart(row, r.launch.Tuning),
		IsSetUp:     r.keys == "",
	}
}

// enlist counts a run before it is spawned, so that a host which is closing either refuses it or ends it.
// The run holds its session until it is dropped.
func (h *Host) enlist(r *run) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing {
		return errClosing
	}
	h.runs[r.id] = r
	r.session.holds++
	return nil
}

// drop undoes enlist. It may be called twice.
func (h *Host) drop(r *run) {
	h.mu.Lock()
	_, isListed := h.runs[r.id]
	delete(h.runs, r.id)
	delete(h.states, r.id)
	if h.server != nil {
		delete(h.server.changed, r.id)
	}
	h.noteChange()
	h.mu.Unlock()
	if isListed {
		r.session.release()
	}
}
