package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"commander/relay/internal/machine"
	"commander/relay/internal/testing/must"
)

func expectContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Fatalf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestAWriteNeverReplacesWhatTheCallerHasNotSeen(t *testing.T) {
	t.Parallel()
	disk, root, ctx := &Disk{}, t.TempDir(), t.Context()
	must.Succeed(t, disk.Create(ctx, root, "a/b", strings.NewReader("first")))
	must.Succeed(t, disk.Create(ctx, root, "a/b", strings.NewReader("second")))
	expectContent(t, root+"/a/b", "first")

	stamp := stat(root + "/a/b").Stamp()
	must.Succeed(t, disk.Replace(ctx, root, "a/b", stamp, strings.NewReader("the third")))
	replacing := disk.Replace(ctx, root, "a/b", stamp, strings.NewReader("fourth"))
	removing := disk.Remove(ctx, root, machine.Removal{Path: "a/b", Stamp: stamp})
	if !errors.Is(replacing, machine.ErrFileChanged) || !errors.Is(removing, machine.ErrFileChanged) {
		t.Fatalf("an old stamp gave %v and %v", replacing, removing)
	}
	expectContent(t, root+"/a/b", "the third")
}

func TestAWriteThatIsCutShortLeavesNothing(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	content := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))
	err := new(Disk).Create(t.Context(), root, "a", content)
	if left, _ := os.ReadDir(root); !errors.Is(err, io.ErrUnexpectedEOF) || len(left) > 0 {
		t.Fatalf("it gave %v and left %v", err, left)
	}
}

func TestAListingRemovesOnlyAnotherProcesssUnfinishedFile(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for _, name := range []string{ownTempPrefix + "1", tempPrefix + "earlier", "kept"} {
		must.Succeed(t, os.WriteFile(filepath.Join(root, name), nil, 0o600))
	}
	listed, err := new(Disk).List(t.Context(), root, []machine.ListRequest{{}})
	must.Succeed(t, err)
	if left, _ := os.ReadDir(root); len(listed[0].Entries) != 1 || len(left) != 2 {
		t.Fatalf("it listed %v and left %v", listed[0].Entries, left)
	}
	expectContent(t, filepath.Join(root, ownTempPrefix+"1"), "")
}

func TestNoPathLeadsOutOfItsRoot(t *testing.T) {
	t.Parallel()
	disk, top, ctx := &Disk{}, t.TempDir(), t.Context()
	root := top + "/root"
	must.Succeed(t, os.Mkdir(root, 0o700))
	must.Succeed(t, os.WriteFile(top+"/outside", []byte("mine"), 0o600))
	stamp := stat(top + "/outside").Stamp()
	_, opening := disk.Open(ctx, root, "../outside")
	statuses, _ := disk.Stat(ctx, root, []string{"../outside"})
	listed, _ := disk.List(ctx, root, []machine.ListRequest{{Path: ".."}})
	for i, err := range []error{
		opening,
		statuses[0].Err,
		listed[0].Err,
		disk.Replace(ctx, root, "../outside", stamp, strings.NewReader("")),
		disk.Remove(ctx, root, machine.Removal{Path: "../outside", Stamp: stamp}),
	} {
		if _, ok := errors.AsType[*fs.PathError](err); !ok || !errors.Is(err, errOutsideRoot) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
	expectContent(t, top+"/outside", "mine")
}

func TestAWatchReportsARootThatAppearsAndThenItsFiles(t *testing.T) {
	t.Parallel()
	disk, root := &Disk{}, t.TempDir()+"/not/yet/there"
	events := disk.Watch(t.Context(), []string{root})
	await := func(want machine.FileEvent) {
		t.Helper()
		for patience := time.After(time.Minute); ; {
			select {
			case event := <-events:
				if event == want {
					return
				}
			case <-patience:
				t.Fatalf("no event %+v", want)
			}
		}
	}
	must.Succeed(t, os.MkdirAll(root+"/projects", 0o700))
	await(machine.FileEvent{})
	_, err := disk.List(t.Context(), root, []machine.ListRequest{{Path: "projects"}})
	must.Succeed(t, err)
	must.Succeed(t, os.WriteFile(root+"/projects/a", nil, 0o600))
	await(machine.FileEvent{Root: root, Path: "projects/a"})
}
