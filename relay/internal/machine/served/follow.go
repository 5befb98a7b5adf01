package served

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/machine/line"
	"commander/relay/internal/machine/remote"
	"commander/shared/model"
)

// follower is the link that hears of the runs. It is sent states, so one that falls behind costs no memory.
type follower struct {
	line    *line.Line
	changed map[uuid.UUID]bool // guarded by Machine.mu
	wake    chan struct{}
}

func (m *Machine) noteChange(session uuid.UUID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f := m.follower; f != nil {
		f.changed[session] = true
		surface.Signal(f.wake)
	}
}

func (m *Machine) stateOf(session uuid.UUID) remote.State {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stamp++
	return remote.State{Session: session, Stamp: m.stamp, Runs: m.local.Processes().Runs(session), Clock: time.Now()}
}

// follow makes l the only link, and returns once no other can start a run.
func (m *Machine) follow(l *line.Line) *follower {
	f := &follower{line: l, changed: map[uuid.UUID]bool{}, wake: make(chan struct{}, 1)}
	m.mu.Lock()
	earlier := m.follower
	m.follower, m.screens = f, nil
	m.mu.Unlock()
	if earlier != nil && earlier.line != l {
		earlier.line.Close()
	}
	// Taking the lock waits for the starts that the earlier link has begun.
	m.starting.Lock()
	defer m.starting.Unlock()
	return f
}

func (m *Machine) unfollow(f *follower) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.follower == f {
		m.follower = nil
	}
}

func (m *Machine) takeChanged(f *follower) []uuid.UUID {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer clear(f.changed)
	return slices.Collect(maps.Keys(f.changed))
}

// endAllBut ends and forgets the runs of all other sessions.
func (m *Machine) endAllBut(kept []uuid.UUID) {
	processes, ctx := m.local.Processes(), context.Background()
	var ending sync.WaitGroup
	for _, session := range processes.Sessions() {
		if slices.Contains(kept, session) {
			continue
		}
		for _, run := range processes.Runs(session) {
			ending.Go(func() {
				// If either call fails, the next link tries again.
				ended, err := processes.End(ctx, protocol.End{Run: run.ID, Reason: model.Parked})
				if err == nil {
					_ = processes.Forget(ctx, protocol.Forget{Run: run.ID, Ending: ended.Ending})
				}
			})
		}
	}
	ending.Wait()
}
