package files

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"commander/relay/internal/machine"
)

// kqueue keeps the directories whose every file it would hold open.
type kqueue map[string]bool

func (q kqueue) Add(dir string) error {
	q[dir] = true
	return nil
}

func (q kqueue) Remove(dir string) error {
	delete(q, dir)
	return nil
}

func TestWatchesThatOpenFilesStayWithinTheirBudget(t *testing.T) {
	t.Parallel()
	queue := kqueue{}
	w := newWatcher(queue, true)
	top, made := t.TempDir(), 0
	// grow adds files to a directory, dates it, and reports whether it is watched after a walk has met it.
	grow := func(name string, files int, age time.Duration) bool {
		dir := filepath.Join(top, name)
		err := os.MkdirAll(dir, 0o700)
		for ; files > 0 && err == nil; files-- {
			made++
			err = os.WriteFile(filepath.Join(dir, fmt.Sprint(made)), nil, 0o600)
		}
		if err == nil {
			err = os.Chtimes(dir, time.Time{}, time.Now().Add(-age))
		}
		if err != nil {
			t.Fatal(err)
		}
		w.add(dir, stat(dir))
		return queue[dir]
	}

	if !grow("first", 1200, 0) || w.needsPoll {
		t.Fatal("a directory that fits is not watched")
	}
	if grow("second", 900, 0) || !w.needsPoll {
		t.Fatal("a directory that does not fit at its first listing is watched, or not polled")
	}
	if !grow("first", 0, 2*machine.QuietAfter) || !grow("second", 0, 0) || len(queue) != 1 {
		t.Fatalf("a directory that fell quiet did not make room: %v", queue)
	}
	if grow("second", 1100, 0) || w.cost != 0 {
		t.Fatalf("a directory that outgrew the budget is still watched, at a cost of %d", w.cost)
	}
}
