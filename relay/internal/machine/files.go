package machine

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"time"
)

// Files reaches the files under the roots in which agents keep their conversations. A root is an absolute path, and
// every other path is relative to its root. The calls that a walk makes take many paths at once, so that it needs a few
// round trips however many files there are. What the disk refuses is an [io/fs.PathError].
type Files interface {
	// List answers each of the requests, in order.
	List(ctx context.Context, root string, requests []ListRequest) ([]Directory, error)
	// Stat looks at each of the paths, in order, following links.
	Stat(ctx context.Context, root string, paths []string) ([]FileStatus, error)
	// Watch reports changes to the roots, and in the directories that List is then asked to watch. The channel is
	// closed when ctx ends. A machine has one watch at a time.
	Watch(ctx context.Context, roots []string) <-chan FileEvent
	// Open opens a regular file. It returns once any further write is sure to change the file's stamp.
	Open(ctx context.Context, root, path string) (File, error)
	// Create makes a file, which appears whole or not at all. It leaves alone one that is already there.
	Create(ctx context.Context, root, path string, content io.Reader) error
	// Replace puts content in the place of the file that has the stamp, or returns [ErrFileChanged].
	Replace(ctx context.Context, root, path string, stamp int64, content io.Reader) error
	// Remove deletes a file, or returns [ErrFileChanged].
	Remove(ctx context.Context, root string, removal Removal) error
}

var (
	// ErrFileChanged means that a file has been written to or has gone since the caller saw it. It was left alone.
	ErrFileChanged = errors.New("the file has changed")
	// ErrNotRegular is the cause when a directory, a pipe or the like is opened as a file.
	ErrNotRegular = errors.New("not a regular file")
)

// QuietAfter is how long after its last change a directory counts as quiet.
const QuietAfter = 24 * time.Hour

// ListRequest asks what a directory holds, and has it watched.
type ListRequest struct {
	Path string // "" for the root itself
	// Version is that of the entries which the caller has already, or 0.
	Version int64
	// UnwatchedIfQuiet spares a watch on a directory that is unlikely to change.
	UnwatchedIfQuiet bool
	// IsThorough is for the root itself. If the machine keeps a journal there, it waits until that is current.
	IsThorough bool
}

// Directory is the answer to a [ListRequest].
type Directory struct {
	FileStatus
	// Version changes whenever the entries do. It is 0 for a directory that changed too lately to be sure of that.
	Version int64
	// Unchanged is true if the request's Version still holds. Entries is then left out.
	Unchanged bool
	Entries   []DirectoryEntry // by name
	// IsBrokenLink is true if the path is a link to something that does not exist.
	IsBrokenLink bool
	// Problem says why a root's files may lag behind what it holds. They can still be read.
	Problem error
}

// DirectoryEntry is one name in a directory.
type DirectoryEntry struct {
	Name   string
	IsDir  bool // of a link, what it leads to
	IsLink bool
}

// FileStatus is what the disk says of a path.
type FileStatus struct {
	Size             int64
	Inode            uint64
	Written          time.Time // when its content last changed
	Changed          time.Time // when its content, or anything else about it, last changed
	IsDir, IsRegular bool
	Err              error // why the path could not be read
}

// Stamp changes whenever the file does, even if its size and its time of writing are put back.
func (s FileStatus) Stamp() int64 {
	var fields [32]byte
	numbers := [...]int64{s.Size, int64(s.Inode), s.Written.UnixNano(), s.Changed.UnixNano()}
	for i, n := range numbers {
		binary.BigEndian.PutUint64(fields[8*i:], uint64(n))
	}
	sum := fnv.New64a()
	_, _ = sum.Write(fields[:])
	return int64(sum.Sum64())
}

// File is an open file. It stays the same file if its path is given to another.
type File interface {
	io.ReaderAt
	io.Closer
	// Status describes the file as it was when it was opened.
	Status() FileStatus
	// Digest returns the SHA-256 of its first size bytes, which spares them a trip over the network.
	Digest(size int64) ([]byte, error)
}

// FileEvent says that something has changed at a path under a root. Without a Path, anything may have.
type FileEvent struct {
	Root, Path string
}

// Removal is a file to delete, if it still has the Stamp.
type Removal struct {
	Path  string
	Stamp int64
	// Twins are other names of the same content, which go first if they exist.
	Twins []string
	// Folders are deleted afterwards, in order, for as long as they are empty.
	Folders []string
}
