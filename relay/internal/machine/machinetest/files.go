package machinetest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"commander/relay/internal/machine"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func reading(t *testing.T, s Subject) {
	ctx, files, root := t.Context(), s.Files(), t.TempDir()
	name := "a é\n"
	if runtime.GOOS == "linux" { // macOS has no name that is not UTF-8
		name += "\xff"
	}
	content := slices.Concat(bytes.Repeat([]byte("a line of text\n"), 50_000), noise(600_000))
	apitest.WriteFile(t, filepath.Join(root, "dir", name), string(content))

	requests := []machine.ListRequest{{}, {Path: "dir"}, {Path: "gone"}, {Path: "../x"}}
	listed := must.Get(files.List(ctx, root, requests))
	same(t, listed[0].Entries, []machine.DirectoryEntry{{Name: "dir", IsDir: true}})
	same(t, listed[1].Entries, []machine.DirectoryEntry{{Name: name}})
	is(t, listed[2].Err, fs.ErrNotExist)
	same(t, strings.Contains(listed[3].Err.Error(), "out of the root"), true)

	// More than one call takes.
	paths := append(slices.Repeat([]string{"gone"}, 6000), "dir/"+name+"/below", "dir/"+name)
	statuses := must.Get(files.Stat(ctx, root, paths))
	is(t, statuses[5999].Err, fs.ErrNotExist)
	is(t, statuses[6000].Err, syscall.ENOTDIR)

	file := must.Get(files.Open(ctx, root, "dir/"+name))
	defer file.Close()
	same(t, file.Status().Stamp(), statuses[6001].Stamp())
	must.Succeed(t, os.RemoveAll(filepath.Join(root, "dir"))) // it stays the same file
	whole := make([]byte, len(content)+1)
	n, err := file.ReadAt(whole, 0)
	is(t, err, io.EOF)
	same(t, whole[:n], content)
	same(t, whole[:must.Get(file.ReadAt(whole[:4], 2))], []byte("line"))
	sum := sha256.Sum256(content[:1000])
	same(t, must.Get(file.Digest(1000)), sum[:])

	_, err = files.Open(ctx, root, "")
	is(t, err, machine.ErrNotRegular)
	_, err = files.Open(ctx, root, "gone")
	ofDisk, _ := errors.AsType[*fs.PathError](err)
	same(t, ofDisk.Path, root+"/gone")
}

func writing(t *testing.T, s Subject) {
	ctx, files, root := t.Context(), s.Files(), t.TempDir()
	path, content := filepath.Join(root, "a", "b"), noise(3<<20)
	lost := errors.New("the blob is lost")
	cutShort := io.MultiReader(bytes.NewReader(content), iotest.ErrReader(lost))
	is(t, files.Create(ctx, root, "a/b", cutShort), lost)
	same(t, exists(path), false)
	must.Succeed(t, files.Create(ctx, root, "a/b", bytes.NewReader(content)))
	must.Succeed(t, files.Create(ctx, root, "a/b", strings.NewReader("a second")))
	same(t, must.Get(os.ReadFile(path)), content)
	is(t, files.Create(ctx, root, "a/b/c", bytes.NewReader(content)), syscall.ENOTDIR)

	stamp := func() int64 { return must.Get(files.Stat(ctx, root, []string{"a/b"}))[0].Stamp() }
	first := stamp()
	must.Succeed(t, files.Replace(ctx, root, "a/b", first, strings.NewReader("new")))
	is(t, files.Replace(ctx, root, "a/b", first, strings.NewReader("late")), machine.ErrFileChanged)
	is(t, files.Remove(ctx, root, machine.Removal{Path: "a/b", Stamp: first}), machine.ErrFileChanged)
	same(t, apitest.ReadFile(t, path), "new")
	must.Succeed(t, files.Remove(ctx, root, machine.Removal{Path: "a/b", Stamp: stamp(), Folders: []string{"a"}}))
	same(t, exists(filepath.Dir(path)), false)
}

func watching(t *testing.T, s Subject) {
	for _, name := range []string{"first", "second"} { // one watch follows another
		root := t.TempDir()
		ctx, cancel := context.WithTimeout(t.Context(), apitest.Patience)
		events := s.Files().Watch(ctx, []string{root})
		must.Get(s.Files().List(ctx, root, []machine.ListRequest{{}}))
		apitest.WriteFile(t, filepath.Join(root, name), "x")
		isHeard := false
		for event := range events {
			if event == (machine.FileEvent{Root: root, Path: name}) {
				isHeard = true
				cancel()
			}
		}
		cancel()
		same(t, isHeard, true)
	}
}
