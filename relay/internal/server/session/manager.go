// Package session decides about a node's sessions and remembers what becomes of them: which conversation each starts
// on, what its row says, and when it is parked. The processes themselves are the machine's, and outlive this one.
//
// Make a [Manager] with [New], and call [Manager.Close] at the end. It implements [live.Sessions], and sockets
// reach it through [Manager.Join].
//
// A session has at most one process, and a conversation at most one session that is live on it. Whatever has
// happened, and however long the server or the database was away, one step puts things right: it compares a
// session's row with its runs, and acts on the difference. See [judge].
package session

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/custom"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/machine"
	"commander/shared/model"
	"commander/shared/store"
)

// Config is what a Manager runs on.
type Config struct {
	Store   *store.Store
	Machine machine.Machine
	Log     *slog.Logger
	Node    string

	// Lost is closed once a remote machine's link has ended. What is known of its runs may then be out of date.
	Lost <-chan struct{}

	Agents machine.Catalog
	// Roots are the accounts. An agent's first is its default.
	Roots       []agent.Root
	Transcripts Transcripts
	// JournalRoot returns the root that keeps the chats of a user's own agent.
	JournalRoot func(ctx context.Context, agent string) (agent.Root, error)
	// ChatPast returns the end of a conversation, as a chat shows it.
	ChatPast func(ctx context.Context, conversation uuid.UUID) surface.Past

	// ParkAfter is how long an archived session may be idle before a sweep ends its process.
	ParkAfter time.Duration
	// Alerted hears that there are new pending alerts. It must not block.
	Alerted func()
}

// Manager looks after the sessions of one node.
type Manager struct {
	Config
	processes machine.Processes
	life      context.Context // of background work; ends in Close
	endLife   context.CancelFunc
	work      sync.WaitGroup
	holders   holderLog
	lastTyped atomic.Pointer[session]
	saving    sync.Map // the sessions for which saveScreenSoon is under way

	mu       sync.Mutex
	sessions map[uuid.UUID]*session
	creating map[uuid.UUID]*sync.Mutex // by project
	stopping bool                      // no process is started
	closed   bool                      // nor any background work
}

// New takes up the agents that an earlier server left running, records what became of them meanwhile, and parks the
// sessions whose processes are gone.
func New(ctx context.Context, cfg Config) (*Manager, error) {
	m := &Manager{
		Config:    cfg,
		processes: cfg.Machine.Processes(),
		sessions:  map[uuid.UUID]*session{},
		creating:  map[uuid.UUID]*sync.Mutex{},
	}
	m.life, m.endLife = context.WithCancel(context.WithoutCancel(ctx))
	if err := m.adopt(ctx); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// adopt reconciles every session that has a run, or whose row says that it has.
func (m *Manager) adopt(ctx context.Context) error {
	if err := m.processes.Watch(ctx, m.noteChange); err != nil {
		return err
	}
	recorded, err := m.Store.LiveSessions(ctx, m.Node)
	if err != nil {
		return err
	}
	m.forEach(append(recorded, m.processes.Sessions()...), func(s *session) error {
		_, err := s.reconcile(ctx)
		return err
	})
	return nil
}

// forEach runs a change on many sessions at once. Those that it fails for are reconciled in the background.
func (m *Manager) forEach(ids []uuid.UUID, change func(*session) error) {
	var wg sync.WaitGroup
	for _, id := range ids {
		wg.Go(func() {
			if m.operate(id, change) != nil {
				m.reconcileSoon(id)
			}
		})
	}
	wg.Wait()
}

// ParkAll parks every live session, and refuses to start any more.
func (m *Manager) ParkAll() {
	m.mu.Lock()
	m.stopping = true
	known := slices.Collect(maps.Keys(m.sessions)) // among them, those that are starting
	m.mu.Unlock()
	m.forEach(append(known, m.processes.Sessions()...), func(s *session) error {
		return s.park(m.life)
	})
}

// Close ends the background work. The processes go on.
func (m *Manager) Close() {
	m.mu.Lock()
	m.stopping, m.closed = true, true
	m.mu.Unlock()
	m.endLife()
	m.work.Wait()
}

func (m *Manager) isStopping() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stopping
}

// checkLinked refuses to act on what a machine has said, once it can say no more.
func (m *Manager) checkLinked() error {
	select {
	case <-m.Lost:
		return model.ErrUnreachable(m.Node)
	default:
		return nil
	}
}

// background runs work that Close waits for, unless that has been called.
func (m *Manager) background(work func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.closed {
		m.work.Go(work)
	}
}

// agent is never nil, because a session may outlast its agent's table in agents.toml.
func (m *Manager) agent(name string) agent.Agent {
	if a := m.Agents.Named(name); a != nil {
		return a
	}
	return custom.Undefined(name)
}

// liveRun returns a session's process as last heard, if it has one.
func (m *Manager) liveRun(id uuid.UUID) (protocol.Run, bool) {
	for _, run := range m.processes.Runs(id) {
		if run.Ending == nil {
			return run, true
		}
	}
	return protocol.Run{}, false
}

// isLive reports whether a session has a process, as last heard.
func (m *Manager) isLive(id uuid.UUID) bool {
	_, isLive := m.liveRun(id)
	return isLive
}

// Live counts the sessions that have a process.
func (m *Manager) Live() (count int) {
	for _, id := range m.processes.Sessions() {
		if m.isLive(id) {
			count++
		}
	}
	return count
}
