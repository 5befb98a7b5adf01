// Package files is [machine.Files] on this computer's disks.
package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"commander/relay/internal/machine"
)

const (
	// clockTick is how coarse a file's times may be on a local disk.
	clockTick = 10 * time.Millisecond
	// coarsestClock is the same for any disk: some file systems keep times to the second or two.
	coarsestClock = 2 * time.Second
)

var errOutsideRoot = errors.New("the path leads out of the root")

// Disk is this computer's files. The zero value is ready, and is safe for concurrent use.
type Disk struct {
	watcher atomic.Pointer[watcher] // nil unless Watch is running
}

var _ machine.Files = (*Disk)(nil)

// under joins a root and a path in it.
func under(root, path string) (string, error) {
	if path == "" {
		return root, nil
	}
	if !filepath.IsLocal(path) {
		return "", &fs.PathError{Op: "reach", Path: path, Err: errOutsideRoot}
	}
	return root + "/" + path, nil
}

// Stat implements [machine.Files].
func (*Disk) Stat(ctx context.Context, root string, paths []string) ([]machine.FileStatus, error) {
	statuses := make([]machine.FileStatus, len(paths))
	for i, path := range paths {
		if abs, err := under(root, path); err != nil {
			statuses[i].Err = err
		} else {
			statuses[i] = stat(abs)
		}
	}
	return statuses, ctx.Err()
}

func stat(path string) machine.FileStatus {
	var st unix.Stat_t
	err := unix.Stat(path, &st)
	for errors.Is(err, unix.EINTR) {
		err = unix.Stat(path, &st)
	}
	if err != nil {
		return machine.FileStatus{Err: &fs.PathError{Op: "stat", Path: path, Err: err}}
	}
	return statusOf(&st)
}

func statusOf(st *unix.Stat_t) machine.FileStatus {
	kind := st.Mode & unix.S_IFMT
	return machine.FileStatus{
		Size:      st.Size,
		Inode:     st.Ino,
		Written:   time.Unix(st.Mtim.Unix()),
		Changed:   time.Unix(st.Ctim.Unix()),
		IsDir:     kind == unix.S_IFDIR,
		IsRegular: kind == unix.S_IFREG,
	}
}

// List implements [machine.Files].
func (d *Disk) List(ctx context.Context, root string, requests []machine.ListRequest) ([]machine.Directory, error) {
	directories := make([]machine.Directory, len(requests))
	for i, request := range requests {
		if abs, err := under(root, request.Path); err != nil {
			directories[i].Err = err
		} else {
			directories[i] = d.list(abs, request)
		}
	}
	return directories, ctx.Err()
}

func (d *Disk) list(path string, request machine.ListRequest) machine.Directory {
	dir := machine.Directory{FileStatus: stat(path)}
	if dir.Err != nil {
		dir.IsBrokenLink = errors.Is(dir.Err, fs.ErrNotExist) && isLink(path)
		return dir
	}
	if !dir.IsDir {
		dir.Err = &fs.PathError{Op: "open", Path: path, Err: unix.ENOTDIR}
		return dir
	}
	// The watch comes before the reading, so that nothing falls between them.
	needsWatch := !request.UnwatchedIfQuiet || isRecent(dir.FileStatus)
	if w := d.watcher.Load(); w != nil && needsWatch {
		w.add(path, dir.FileStatus)
	}
	if time.Since(dir.Changed) > coarsestClock {
		dir.Version = dir.Stamp()
	}
	dir.Unchanged = dir.Version != 0 && dir.Version == request.Version
	if !dir.Unchanged {
		dir.Entries, dir.Err = readEntries(path)
	}
	return dir
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func readEntries(dir string) ([]machine.DirectoryEntry, error) {
	found, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	entries := make([]machine.DirectoryEntry, 0, len(found))
	for _, f := range found {
		if strings.HasPrefix(f.Name(), tempPrefix) {
			discardIfAbandoned(dir + "/" + f.Name())
			continue
		}
		entry := machine.DirectoryEntry{Name: f.Name(), IsDir: f.IsDir(), IsLink: f.Type()&fs.ModeSymlink != 0}
		if entry.IsLink {
			entry.IsDir = stat(dir + "/" + f.Name()).IsDir
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

type openFile struct {
	*os.File
	status machine.FileStatus
}

func (f openFile) Status() machine.FileStatus { return f.status }

func (f openFile) Digest(size int64) ([]byte, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, io.NewSectionReader(f, 0, size))
	return sum.Sum(nil), err
}

// Open implements [machine.Files].
func (*Disk) Open(_ context.Context, root, path string) (machine.File, error) {
	abs, err := under(root, path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(abs, os.O_RDONLY|unix.O_NONBLOCK, 0) // a named pipe must not hang the scan
	if err != nil {
		return nil, err
	}
	var st unix.Stat_t
	err = unix.Fstat(int(file.Fd()), &st)
	status := statusOf(&st)
	if err == nil && !status.IsRegular {
		err = machine.ErrNotRegular
	}
	if err != nil {
		return nil, errors.Join(&fs.PathError{Op: "open", Path: abs, Err: err}, file.Close())
	}
	// A write within the same tick of the disk's clock could leave the stamp as it is.
	nextTick := status.Changed.Add(clockTick)
	time.Sleep(min(time.Until(nextTick), clockTick))
	return openFile{file, status}, nil
}
