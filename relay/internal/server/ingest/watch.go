package ingest

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"commander/relay/internal/machine"
)

const (
	// gather lets the lines of one write arrive together.
	gather = 20 * time.Millisecond
	// More paths than this at once are left to a full scan.
	maxPending = 64
)

// watch yields the files that the machine's events name, until ctx ends. The timer catches what it misses.
func (t *tracker) watch(ctx context.Context, wg *sync.WaitGroup, files machine.Files) <-chan selection {
	events := t.watchRoots(ctx, wg, files)
	changes := make(chan selection)
	wg.Go(func() {
		defer close(changes)
		t.collect(events, changes)
		for ctx.Err() == nil { // a root has been added
			events = t.watchRoots(ctx, wg, files)
			t.askForScan()
			t.collect(events, changes)
		}
	})
	return changes
}

// watchRoots yields the events of all roots, until ctx ends or there is another root.
func (t *tracker) watchRoots(ctx context.Context, wg *sync.WaitGroup, files machine.Files) <-chan machine.FileEvent {
	var paths []string
	for _, r := range t.allRoots() {
		paths = append(paths, r.Path)
	}
	ctx, stop := context.WithCancel(ctx)
	wg.Go(func() {
		defer stop()
		select {
		case <-t.rootAdded:
		case <-ctx.Done():
		}
	})
	return files.Watch(ctx, paths)
}

// collect gathers events into selections, and goes on doing so while the last one is being scanned.
func (t *tracker) collect(events <-chan machine.FileEvent, changes chan<- selection) {
	var (
		pending selection
		count   int
		due     <-chan time.Time // nil unless events are being gathered
		send    chan<- selection // nil until they have been
	)
	for {
		select {
		case event, isOpen := <-events:
			if !isOpen {
				return
			}
			if event.Path == "" {
				t.askForScan()
				continue
			}
			for _, r := range t.allRoots() {
				switch {
				case r.Path != event.Root, !t.matters(r, event.Path), pending.under(r, event.Path):
				case count == maxPending:
					t.askForScan()
				default:
					pending.addPath(r, event.Path)
					count++
				}
			}
			if count > 0 && due == nil && send == nil {
				due = time.After(gather)
			}
		case <-due:
			due, send = nil, changes
		case send <- pending:
			pending, count, send = selection{}, 0, nil
		}
	}
}

// matters reports whether a path is that of something which is staged.
func (t *tracker) matters(r *root, path string) bool {
	top, _, _ := strings.Cut(path, "/")
	if !slices.Contains(r.format.Folders(), top) && !slices.Contains(r.format.NameFiles(), path) {
		return false
	}
	e := r.entryAt(path)
	return !t.excluding().cover(r.placeOf(&e))
}

// addPath selects a path. Its conversation's other files come along, which gets that folder watched again.
func (sel *selection) addPath(r *root, path string) {
	if sel.paths == nil {
		sel.paths = map[*root][]string{}
		sel.conversations = map[string]bool{}
	}
	sel.paths[r] = append(sel.paths[r], path)
	if id := r.entryAt(path).file.Conversation; id != "" {
		sel.conversations[id] = true
	}
}
