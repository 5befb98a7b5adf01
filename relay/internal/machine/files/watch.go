package files

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"commander/relay/internal/machine"
)

const (
	// pollEvery is how often what cannot be watched is looked at.
	pollEvery = 500 * time.Millisecond
	// How many events may wait: those from the system, and those for the caller of [Disk.Watch].
	systemBacklog, callerBacklog = 1024, 64
)

// watch turns the system's events into those of [Disk.Watch]. It sleeps for as long as everything is watched.
type watch struct {
	*watcher
	roots  []string
	inodes []uint64 // of the roots; 0 for one that does not exist
	events chan<- machine.FileEvent
	poll   <-chan time.Time // nil unless a poll is due
}

// Watch implements [machine.Files].
func (d *Disk) Watch(ctx context.Context, roots []string) <-chan machine.FileEvent {
	var system notifier
	notify, err := fsnotify.NewBufferedWatcher(systemBacklog)
	if err == nil {
		system = notify
	} else {
		slog.Warn("files cannot be watched, so they are polled", "err", err)
		notify = &fsnotify.Watcher{} // whose channels never deliver
	}
	events := make(chan machine.FileEvent, callerBacklog)
	w := &watch{
		watcher: newWatcher(system, runtime.GOOS != "linux"),
		roots:   roots,
		inodes:  make([]uint64, len(roots)),
		events:  events,
	}
	w.checkRoots()
	d.watcher.Store(w.watcher)
	go func() {
		defer close(events)
		w.run(ctx, notify)
		d.watcher.CompareAndSwap(w.watcher, nil)
		if system != nil {
			_ = notify.Close()
		}
	}()
	return events
}

func (w *watch) run(ctx context.Context, notify *fsnotify.Watcher) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-notify.Errors: // events were lost
			w.checkRoots()
			w.send(ctx, machine.FileEvent{})
		case event := <-notify.Events:
			w.forward(ctx, event)
		case <-w.pollWanted:
			w.pollSoon()
		case <-w.poll:
			w.poll = nil
			needsPoll := w.takeNeedsPoll()
			haveRootsChanged := w.checkRoots()
			if haveRootsChanged || needsPoll {
				w.send(ctx, machine.FileEvent{})
			}
		}
	}
}

func (w *watch) send(ctx context.Context, event machine.FileEvent) {
	select {
	case w.events <- event:
	case <-ctx.Done():
	}
}

func (w *watch) pollSoon() {
	if w.poll == nil {
		w.poll = time.After(pollEvery)
	}
}

func (w *watch) forward(ctx context.Context, event fsnotify.Event) {
	name := filepath.Clean(event.Name)
	if event.Has(fsnotify.Remove | fsnotify.Rename) {
		w.drop(name)
	}
	for _, root := range w.roots {
		if within(root, name) {
			// The event is about the root itself, or a directory above it.
			haveRootsChanged := w.checkRoots()
			if haveRootsChanged || name == root {
				w.send(ctx, machine.FileEvent{})
			}
		} else if path, ok := strings.CutPrefix(name, root+"/"); ok {
			w.send(ctx, machine.FileEvent{Root: root, Path: path})
		}
	}
}

// checkRoots reports whether a root has appeared, as at an agent's first start, or has gone, or is a link that now
// leads elsewhere. It sees to it that it is called again when that happens.
func (w *watch) checkRoots() (changed bool) {
	for i, root := range w.roots {
		isWatched := w.watchAbove(root)
		status := stat(root)
		isCertain := status.Err == nil || errors.Is(status.Err, fs.ErrNotExist)
		if isCertain && status.Inode != w.inodes[i] {
			w.inodes[i] = status.Inode
			changed = true
		}
		// Nothing changes beside a link when its target appears.
		mayAppearUnseen := status.Err != nil && (!isWatched || isLink(root))
		if mayAppearUnseen {
			w.pollSoon()
		}
	}
	return changed
}

// watchAbove watches the nearest directory above a root that exists, and reports whether it could.
func (w *watch) watchAbove(root string) bool {
	if w.opensFiles {
		return false // it would open all that the home directory holds
	}
	// A deeper directory may appear before the watch is in place.
	for watched := ""; watched != nearestAbove(root); {
		watched = nearestAbove(root)
		if !w.addIfPossible(watched, stat(watched)) {
			return false
		}
	}
	return true
}

func nearestAbove(path string) string {
	dir := filepath.Dir(path)
	for !stat(dir).IsDir && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// within reports whether path is dir, or lies under it.
func within(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
