package files

import (
	"os"
	"sync"
	"time"

	"commander/relay/internal/machine"
)

// openFilesBudget is how many files may be held open where a watch opens every file in its directory, as on macOS.
const openFilesBudget = 2000

// notifier is the system's way to watch directories.
type notifier interface {
	Add(dir string) error
	Remove(dir string) error
}

// watcher is the directories being watched. It is safe for concurrent use.
type watcher struct {
	notify     notifier      // nil if the system gave none
	opensFiles bool          // a watch holds every file in its directory open
	pollWanted chan struct{} // gets a value when needsPoll is set

	mu        sync.Mutex
	watched   map[string]watched
	cost      int  // how many files the watches hold open
	needsPoll bool // a directory that changed lately is not watched
	// refused is the directories that did not fit, so that they are not counted again at every poll.
	refused map[string]watched
}

// watched is a directory as it was when its cost was counted.
type watched struct {
	machine.FileStatus
	cost int
}

func isRecent(dir machine.FileStatus) bool { return time.Since(dir.Written) < machine.QuietAfter }

func newWatcher(notify notifier, opensFiles bool) *watcher {
	return &watcher{
		notify:     notify,
		opensFiles: opensFiles,
		pollWanted: make(chan struct{}, 1),
		watched:    map[string]watched{},
		refused:    map[string]watched{},
	}
}

// add watches a directory. If it cannot, and the directory changed lately, it asks for a poll.
func (w *watcher) add(dir string, status machine.FileStatus) {
	isWatched := w.addIfPossible(dir, status)
	if isWatched || !isRecent(status) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.needsPoll = true
	select {
	case w.pollWanted <- struct{}{}:
	default:
	}
}

// takeNeedsPoll reports whether a poll has been asked for since the last call.
func (w *watcher) takeNeedsPoll() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	wasNeeded := w.needsPoll
	w.needsPoll = false
	return wasNeeded
}

// addIfPossible reports whether a directory is watched now. If it was already, its cost is counted anew.
func (w *watcher) addIfPossible(dir string, status machine.FileStatus) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	old, isWatched := w.watched[dir]
	if isWatched && old.Inode != status.Inode { // another directory has taken its path
		w.dropLocked(dir)
		old, isWatched = watched{}, false
	}
	if w.opensFiles && !isWatched && !isRecent(status) {
		return false
	}
	now := watched{status, w.costLocked(dir, status)}
	if w.opensFiles && !w.makeRoomLocked(dir, now.cost-old.cost) {
		w.removeLocked(dir)
		w.refused[dir] = now
		return false
	}
	delete(w.refused, dir)
	if w.notify == nil {
		return false
	}
	if !isWatched {
		if err := w.notify.Add(dir); err != nil {
			return false
		}
	}
	w.watched[dir] = now
	w.cost += now.cost - old.cost
	return true
}

// costLocked returns how many files a watch on the directory holds open: itself and every entry, staged or not.
func (w *watcher) costLocked(dir string, status machine.FileStatus) int {
	if !w.opensFiles {
		return 0
	}
	for _, known := range []watched{w.watched[dir], w.refused[dir]} {
		if known.cost > 0 && known.Stamp() == status.Stamp() {
			return known.cost
		}
	}
	entries, _ := os.ReadDir(dir) // List reports a directory that cannot be read
	return 1 + len(entries)
}

// makeRoomLocked reports whether dir may hold more files open. To make room, it stops watching quiet directories.
func (w *watcher) makeRoomLocked(dir string, more int) bool {
	for name, other := range w.watched {
		if w.cost+more <= openFilesBudget {
			break
		}
		if name != dir && !isRecent(other.FileStatus) {
			w.removeLocked(name)
		}
	}
	return w.cost+more <= openFilesBudget
}

// drop stops watching a directory, and those in it, whose events would otherwise go on coming under their old names.
func (w *watcher) drop(dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dropLocked(dir)
}

func (w *watcher) dropLocked(dir string) {
	delete(w.refused, dir)
	if _, ok := w.watched[dir]; !ok {
		return
	}
	for name := range w.watched {
		if within(name, dir) {
			w.removeLocked(name)
		}
	}
}

func (w *watcher) removeLocked(dir string) {
	if old, ok := w.watched[dir]; ok {
		_ = w.notify.Remove(dir) // it may have gone with the directory
		delete(w.watched, dir)
		w.cost -= old.cost
	}
}
