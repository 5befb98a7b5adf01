package journals

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
)

const (
	// gather lets the writes of one step arrive together.
	gather = 100 * time.Millisecond
	// lookAgain is how soon an update that was unsure is repeated.
	lookAgain = 500 * time.Millisecond
	// More changed files than this are announced as a change to anything.
	mostAnnounced = 32
)

// mirror keeps one root's journal up to date.
type mirror struct {
	Root
	disk     machine.Files
	watched  map[string]int64 // the versions of the root's folders that are watched; guarded by turn
	turn     chan struct{}    // full while the journal is in use
	touched  chan struct{}    // gets a value when the root has changed
	news     chan struct{}    // gets a value when changed has grown
	isBroken atomic.Bool      // the last update failed

	mu      sync.Mutex
	changed []string // have not been announced
}

func newMirror(root Root, disk machine.Files) *mirror {
	signal := func() chan struct{} { return make(chan struct{}, 1) }
	return &mirror{Root: root, disk: disk, turn: signal(), touched: signal(), news: signal()}
}

func raise(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// alone runs work while nothing else uses the journal.
func (m *mirror) alone(ctx context.Context, work func() error) error {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// update runs one update, and has its changes announced.
func (m *mirror) update(ctx context.Context) (progress agent.Progress, err error) {
	err = m.alone(ctx, func() error {
		progress, err = m.Journal.Update(ctx)
		m.watch(ctx, progress.Folders)
		return err
	})
	if ctx.Err() == nil {
		m.isBroken.Store(err != nil)
	}
	if len(progress.Changed) > 0 {
		m.mu.Lock()
		defer m.mu.Unlock()
		all := append(m.changed, progress.Changed...)
		m.changed = all[:min(len(all), mostAnnounced+1)]
		raise(m.news)
	}
	return progress, err
}

// watch has changes reported in the root's folders. What came before a new watch is found by one more update.
func (m *mirror) watch(ctx context.Context, folders []string) {
	requests := make([]machine.ListRequest, len(folders))
	for i, folder := range folders {
		requests[i] = machine.ListRequest{Path: folder, Version: m.watched[folder]}
	}
	directories, _ := m.disk.List(ctx, m.Path, requests) // the next update tries again
	watched := map[string]int64{}
	for i, directory := range directories {
		if _, isOld := m.watched[folders[i]]; !isOld {
			raise(m.touched)
		}
		watched[folders[i]] = directory.Version
	}
	m.watched = watched
}

// catchUp updates until nothing is left to add.
func (m *mirror) catchUp(ctx context.Context) error {
	for {
		if progress, err := m.update(ctx); err != nil || !progress.IsBehind {
			return err
		}
	}
}

// glance is for a walk that wants only a few files, perhaps of another agent. It waits for no backlog and at no lock,
// and leaves it to a full scan to say what is wrong.
func (m *mirror) glance(ctx context.Context) {
	if !m.isBroken.Load() {
		_, _ = m.update(ctx)
	}
}

// follow updates whenever the root is touched, and announces every change, until ctx ends.
func (m *mirror) follow(ctx context.Context, announce func(machine.FileEvent)) {
	var due <-chan time.Time // nil unless an update is planned
	isGathering := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.touched:
			if !isGathering {
				due, isGathering = time.After(gather), true
			}
		case <-due:
			due, isGathering = nil, false
			wasBroken := m.isBroken.Load()
			progress, err := m.update(ctx)
			if progress.IsUnsure || progress.IsBehind {
				due = time.After(lookAgain)
			}
			if isBroken := err != nil; isBroken != wasBroken {
				announce(machine.FileEvent{}) // a full scan records the root's state
			}
		case <-m.news:
			m.announceChanges(announce)
		}
	}
}

func (m *mirror) announceChanges(announce func(machine.FileEvent)) {
	m.mu.Lock()
	changed := m.changed
	m.changed = nil
	m.mu.Unlock()
	if len(changed) > mostAnnounced {
		announce(machine.FileEvent{})
		return
	}
	for _, path := range changed {
		announce(machine.FileEvent{Root: m.Path, Path: path})
	}
}

// Watch implements [machine.Files].
func (f *Files) Watch(ctx context.Context, roots []string) <-chan machine.FileEvent {
	events := make(chan machine.FileEvent)
	announce := func(event machine.FileEvent) {
		select {
		case events <- event:
		case <-ctx.Done():
		}
	}
	var following sync.WaitGroup
	for _, m := range f.mirrors {
		following.Go(func() { m.follow(ctx, announce) })
	}
	ofDisk := f.Files.Watch(ctx, roots)
	go func() {
		defer close(events)
		defer following.Wait()
		for event := range ofDisk {
			if m := f.mirrors[event.Root]; m == nil {
				announce(event)
			} else if m.Journal.Concerns(event.Path) {
				raise(m.touched)
			}
		}
	}()
	return events
}
