package host

import (
	"fmt"
	"os/exec"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/rules"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

const (
	// Grace is how long processes have to end by themselves. Claude Code uses it to write its last records.
	Grace = 3 * time.Second
	// recordLimit is how long the viewers' news of an end waits for the server to record it.
	recordLimit = 5 * time.Second
)

// run is one process of a session.
type run struct {
	session  *session
	id       uuid.UUID
	agent    agent.Agent
	launch   agent.Launch
	keys     string // see [agent.Command]
	stamp    string // see [protocol.Command]
	cmd      *exec.Cmd
	settings *follower // nil for an agent that has none

	// Set once spawned is closed. If the spawn failed, process is nil.
	process surface.Process
	family  proc.Family
	started time.Time

	drawn   chan struct{} // signalled when the process shows something new
	spawned chan struct{}
	exited  chan struct{} // closed once cmd has been waited for
	ended   chan struct{} // closed once its ending is in its state
	ending  sync.Once

	explained time.Time // when the last failure that was read from its transcript was recorded

	title     atomic.Pointer[string]
	observing sync.Mutex  // held while the agent's files are read and applied, so that old news cannot overtake new
	isBroken  atomic.Bool // it has panicked, and its process may hold a lock for good
}

// state returns the run as it was last published.
func (r *run) state() protocol.Run {
	h := r.session.host
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.states[r.id]
}

// awaitSpawn reports whether the run has had a process.
func (r *run) awaitSpawn() bool {
	<-r.spawned
	return r.process != nil
}

func (r *run) hasEnded() bool { return isClosed(r.ended) }

// guard runs work that uses the process. A panic in it ends this run, and no other.
func (r *run) guard(work func()) {
	if r.isBroken.Load() {
		return
	}
	defer func() {
		if panicked := recover(); panicked != nil {
			r.session.host.logPanic(r.session.id, panicked)
			r.abandon()
		}
	}()
	work()
}

func (h *Host) logPanic(session uuid.UUID, panicked any) {
	h.log.Error("a session panicked, and is ended",
		"session", session, "panic", fmt.Sprint(panicked), "stack", string(debug.Stack()))
}

// abandon parks a run that has panicked, so that it can be resumed.
func (r *run) abandon() {
	r.isBroken.Store(true)
	go r.end(model.Parked, false)
}

// await ends the run when its process exits by itself.
func (r *run) await() {
	_ = r.cmd.Wait() // the state has the exit code
	close(r.exited)
	if r.session.host.isClosing() { // the machine is going down, and has signalled everything at once
		r.end(model.Parked, false)
	} else {
		r.end(model.Exited, false)
	}
}

// end ends the process and all that it started, and returns once that is so. Only the first reason counts.
func (r *run) end(reason string, willBeReplaced bool) {
	<-r.spawned
	r.ending.Do(func() {
		defer close(r.ended)
		r.guard(r.refresh) // its files go with it
		if reason != model.Exited && !willBeReplaced {
			r.guard(r.process.Keep)
		}
		if reason != model.Exited {
			r.session.send(rules.Leaving{Run: r.id})
		}
		r.family.End(Grace)
		<-r.exited
		r.closeProcess()
		r.guard(func() { r.readSettings(0) }) // a CLI records its mode as it exits

		r.session.send(r.endedBy(reason))
		if !willBeReplaced {
			r.announceSoon()
		}
	})
}

// endedBy returns the news that the process has gone.
func (r *run) endedBy(reason string) rules.Ended {
	exitCode := proc.ExitCode(r.cmd.ProcessState)
	ended := rules.Ended{Run: r.id, Ending: model.Ending{Reason: reason, ExitCode: &exitCode}}
	r.guard(func() { ended.LastWords = surface.LastWords(r.process.LastWords()) })
	if r.isBroken.Load() {
		ended.Ending.Message = "a fault in Commander ended this session; its log has the cause"
	}
	return ended
}

// closeProcess passes on the last of the output. After a panic, that may never return.
func (r *run) closeProcess() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		defer func() { r.session.survive(recover()) }()
		r.process.Close()
	}()
	for {
		select {
		case <-closed:
			return
		case <-time.After(Grace):
			if r.isBroken.Load() {
				return
			}
		}
	}
}

// announceSoon tells the viewers of the end, unless the server does so first.
func (r *run) announceSoon() {
	ending := r.state().Ending
	if ending == nil { // the server has forgotten it already
		return
	}
	announced := rules.Announced{Run: r.id, Ending: *ending}
	if r.session.host.hasServer() {
		time.AfterFunc(recordLimit, func() { r.session.send(announced) })
	} else {
		r.session.send(announced)
	}
}

// forget frees a run that has ended, and tells its viewers the ending, if one is given.
func (r *run) forget(ending *model.Ending) {
	s := r.session
	s.do(func() {
		if ending != nil {
			s.step(rules.Announced{Run: r.id, Ending: *ending})
		}
		s.step(rules.Forgotten{Run: r.id})
		s.run.CompareAndSwap(r, nil)
	})
	s.host.drop(r)
}

func (r *run) screen() (screen model.Screen) {
	state := r.state()
	screen.Cols, screen.Rows = state.Cols, state.Rows
	r.guard(func() { screen = r.process.Screen() })
	return screen
}

func (r *run) text() (text string) {
	r.guard(func() { text = r.process.Text() })
	return text
}

// use says how much the run is needed, apart from its commands.
func (r *run) use() protocol.Use {
	state := r.session.read()
	use := protocol.Use{Viewers: state.Viewers()}
	r.guard(func() { use.LastOutput = r.process.LastOutput() })
	uses := []time.Time{r.started, state.Run.WorkedAt, state.UsedAt, use.LastOutput}
	use.Unused = time.Since(slices.MaxFunc(uses, time.Time.Compare))
	return use
}

// runsCommand reports whether something that the process started is still at
// work. An agent puts each command in a session of its own, and keeps helpers
// such as MCP servers in its own. For a shell, any other process is a command.
func (r *run) runsCommand() bool {
	return slices.ContainsFunc(r.family.Members(), func(p proc.Process) bool {
		if r.converses() {
			return p.Session != r.family.Leader
		}
		return p.PID != r.family.Leader
	})
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
