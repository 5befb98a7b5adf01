// Package hosts is the [machine.Processes] of this computer. It finds the hosts of a data directory, starts one when
// it is needed, and sends each call to the host that has the run.
//
// New sessions go to the host of this build. Any other is drained: it keeps its sessions, and exits with the last.
package hosts

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host"
	"commander/relay/internal/host/link"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/datadir"
	"commander/shared/model"
)

// Config is what the hosts run with.
type Config struct {
	DataDir  datadir.Dir
	Instance uuid.UUID
	Roots    []agent.Root
	Env      agent.Environment // of every child
	Log      *slog.Logger

	// KeepAgents is how long they wait for another server, once this one is gone.
	KeepAgents time.Duration
	PingEvery  time.Duration
	// Launch starts a host, and returns once it listens. It defaults to a detached process of this binary.
	Launch func(host.Config) error
}

// Hosts are the hosts of one data directory.
type Hosts struct {
	Config
	build     string
	changed   func(session uuid.UUID)
	life      context.Context
	endLife   context.CancelFunc
	following sync.WaitGroup
	launching sync.Mutex

	mu      sync.Mutex
	linked  map[*linkedHost]bool
	current *linkedHost // takes the new sessions; nil until one is needed
	runs    map[uuid.UUID]*heldRun
	viewers map[*viewer]bool
	// forgotten has the runs that were last forgotten, since news of one may still be on its way.
	forgotten []uuid.UUID
}

var _ machine.Processes = (*Hosts)(nil)

// linkedHost is a host that this server is connected to.
type linkedHost struct {
	*link.Client
	identity protocol.Identity
	stream   *link.Stream
}

// heldRun is a run, and where it is.
type heldRun struct {
	protocol.Run
	dir  protocol.Dir
	host *linkedHost // nil once that has ended
	// screen is what the host saved of it on exiting. It is nil while the host runs, and if the host died.
	screen *model.Screen
}

// New returns Hosts that have done nothing yet.
func New(cfg Config) *Hosts {
	h := &Hosts{
		Config:  cfg,
		build:   Build(),
		linked:  map[*linkedHost]bool{},
		runs:    map[uuid.UUID]*heldRun{},
		viewers: map[*viewer]bool{},
	}
	if h.Launch == nil {
		h.Launch = h.detach
	}
	h.life, h.endLife = context.WithCancel(context.Background())
	return h
}

// exitLimit is beyond what a host takes to end its sessions.
const exitLimit = 20 * time.Second

// Close leaves the hosts without a server. It waits for those that have nothing to stay for.
func (h *Hosts) Close() {
	h.launching.Lock()
	h.endLife()
	h.launching.Unlock()

	h.mu.Lock()
	all := slices.Collect(maps.Keys(h.linked))
	stays := map[*linkedHost]bool{}
	for _, r := range h.runs {
		if r.Ending == nil && h.KeepAgents > 0 {
			stays[r.host] = true
		}
	}
	h.mu.Unlock()

	for _, l := range all {
		l.stream.Close()
		l.Close()
	}
	h.following.Wait()
	for _, l := range all {
		if !stays[l] && !l.Dir.AwaitExit(exitLimit) {
			h.Log.Warn("a host has not exited", "pid", l.identity.PID)
		}
	}
}

// List says which hosts are running, and what each holds.
func (h *Hosts) List() []model.Host {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := []model.Host{}
	for l := range h.linked {
		described := model.Host{PID: l.identity.PID, Version: l.identity.Version, Draining: l != h.current}
		described.Sessions = []uuid.UUID{}
		for _, r := range h.runs {
			if r.host == l && r.Ending == nil {
				described.Sessions = append(described.Sessions, r.Session)
			}
		}
		all = append(all, described)
	}
	slices.SortFunc(all, func(a, b model.Host) int { return a.PID - b.PID })
	return all
}

// Sessions implements [machine.Processes].
func (h *Hosts) Sessions() []uuid.UUID {
	h.mu.Lock()
	defer h.mu.Unlock()
	sessions := map[uuid.UUID]bool{}
	for _, r := range h.runs {
		sessions[r.Session] = true
	}
	return slices.Collect(maps.Keys(sessions))
}

// Runs implements [machine.Processes].
func (h *Hosts) Runs(session uuid.UUID) (runs []protocol.Run) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.runs {
		if r.Session == session {
			runs = append(runs, r.Run)
		}
	}
	return runs
}

// note takes a run's state from a host, unless a later one has overtaken it, and returns the later.
func (h *Hosts) note(from *linkedHost, run protocol.Run) protocol.Run {
	h.mu.Lock()
	known := h.runs[run.ID]
	isNew := known == nil && run.ID != uuid.Nil && !slices.Contains(h.forgotten, run.ID)
	isLater := known != nil && known.Seq < run.Seq
	isNews := h.linked[from] && (isNew || isLater)
	if isNews {
		h.runs[run.ID] = &heldRun{Run: run, dir: from.Dir, host: from}
	}
	h.mu.Unlock()
	if isNews {
		h.changed(run.Session)
	} else if known != nil {
		return known.Run
	}
	return run
}
