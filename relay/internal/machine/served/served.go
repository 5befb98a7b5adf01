// Package served offers this computer's [machine.Machine] to a server, which reaches it through package remote.
//
//	m, err := served.New(ctx, local, instance)
//	m.Serve(line.New(conn, line.Config{}))
//
// A Machine outlasts its links. It is the server of this computer's hosts, so to them a lost link is nothing.
package served

import (
	"context"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/shirou/gopsutil/v4/load"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/custom"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
	"commander/relay/internal/machine/remote"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/version"
)

// callsAtOnce leaves room for every viewer, forwarded connection and open file.
const callsAtOnce = 4096

// Machine answers one server at a time.
type Machine struct {
	local     machine.Machine
	instance  uuid.UUID
	dismissal atomic.Pointer[remote.Dismissal]
	// starting is held by each start, so that a new link can wait for those that an old one has begun.
	starting sync.RWMutex

	mu       sync.Mutex
	follower *follower // hears of the runs; nil without a link
	stamp    int64     // of the last [remote.State]
	screens  map[uuid.UUID]screenState

	worktreeLocks sync.Map // see [git]

	watching  sync.Mutex // guards stopWatch
	stopWatch func()     // ends the watch on the files, and waits for that
}

// New takes up the runs that an earlier process left.
func New(ctx context.Context, local machine.Machine, instance uuid.UUID) (*Machine, error) {
	m := &Machine{local: local, instance: instance, stopWatch: func() {}}
	return m, local.Processes().Watch(ctx, m.noteChange)
}

// Serve answers a server until the line ends.
func (m *Machine) Serve(l *line.Line) {
	calls := line.Calls{}
	line.Offer(calls, "Link", link{m, l})
	line.Offer(calls, "Machine", general{m.local})
	line.Offer(calls, "Runs", runs{m, l, m.local.Processes()})
	line.Offer[launcher](calls, "Starter", m.local.Processes())
	line.Offer(calls, "Files", files{m, m.local.Files()})
	line.Offer(calls, "Ports", ports{m.local.Ports()})
	line.Offer(calls, "Folders", m.local.Folders())
	line.Offer[machine.Git](calls, "Git", git{m.local.Git(), &m.worktreeLocks})
	line.Offer(calls, "Sources", m.local.Sources())
	line.Offer(calls, "Uploads", m.local.Uploads())
	line.Offer(calls, "Briefs", m.local.Briefs())
	line.Offer(calls, "Attachments", attachments{m.local.Uploads(), m.local.Briefs()})
	l.Serve(context.Background(), calls, callsAtOnce)
	if why := m.Dismissal(); why != nil && why.IsRemoved {
		m.endAllBut(nil)
	}
}

// Dismissal returns why the server wants this process to end once the link has, or nil.
func (m *Machine) Dismissal() *remote.Dismissal { return m.dismissal.Load() }

// Line returns the link to the server, or nil.
func (m *Machine) Line() *line.Line {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.follower == nil {
		return nil
	}
	return m.follower.line
}

// link is the calls that are about the link itself.
type link struct {
	m    *Machine
	line *line.Line
}

func (k link) Greet(serverProtocol int, serverVersion string) (remote.Greeting, error) {
	if serverProtocol < remote.OldestProtocol {
		return remote.Greeting{}, fault.Conflict("the server has Commander %s, which is too old for the machine's %s; "+
			"upgrade the server", serverVersion, version.Version)
	}
	hostname, _ := os.Hostname() // it only suggests a name
	return remote.Greeting{
		Protocol: remote.Protocol,
		Version:  version.Version,
		Instance: k.m.instance,
		Hostname: hostname,
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Clock:    time.Now(),
		Layout:   k.m.local.Layout(),
	}, nil
}

func (k link) Status(ctx context.Context) remote.Status {
	status := remote.Status{CPUs: runtime.NumCPU(), Redrawn: k.m.redrawn(ctx)}
	if average, err := load.AvgWithContext(ctx); err == nil {
		status.Load = average.Load1
	}
	for _, a := range k.m.local.Agents(ctx, false).Agents {
		if a.Installed {
			status.Agents = append(status.Agents, a.Name)
		}
	}
	return status
}

func (k link) Dismiss(why remote.Dismissal) { k.m.dismissal.Store(&why) }

// general is the calls that belong to none of a machine's parts.
type general struct{ local machine.Machine }

func (g general) Agents(ctx context.Context, withVersions bool) model.Agents {
	return g.local.Agents(ctx, withVersions)
}

func (g general) CheckUp(ctx context.Context) (model.Checkup, error) { return g.local.CheckUp(ctx) }

func (g general) JournalRoot(ctx context.Context, agentName string) (string, error) {
	return g.local.JournalRoot(ctx, agentName)
}

func (g general) Definitions() (defined remote.Definitions) {
	var agents []agent.Agent
	agents, defined.Problems = g.local.Catalog().All()
	for _, a := range agents {
		if own, isOwn := a.(custom.Agent); isOwn {
			defined.Agents = append(defined.Agents, own.Definition)
		}
	}
	return defined
}

type ports struct{ machine.Ports }

func (p ports) Dial(ctx context.Context, s *line.Stream, port int) error {
	conn, err := p.Ports.Dial(ctx, port)
	if err != nil {
		return err
	}
	_ = s.Reply(nil, nil) // if it fails, so does the splice
	machine.Splice(conn, s)
	return nil
}
