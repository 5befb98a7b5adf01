package protocol

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"commander/relay/internal/machine/datadir"
)

// Dir is one host's folder in a data directory. Its name is random, and has no version in it, so that every server
// finds every host. Only the owner can enter it.
type Dir string

// The entries of a host's folder.
const (
	lockFile    = "lock" // has the [Identity], and is locked for as long as the host runs
	socketFile  = "socket"
	RootsFile   = "roots.json"   // those of the last [Hello]
	RemainsFile = "remains.json" // a list of [Remains]
)

// DirOf returns the folder of the host with that id.
func DirOf(data datadir.Dir, id string) Dir { return Dir(filepath.Join(data.Path(datadir.Hosts), id)) }

// Dirs lists the folders of the hosts that run, and of those that have ended since a server last looked.
func Dirs(data datadir.Dir) (dirs []Dir) {
	entries, _ := os.ReadDir(data.Path(datadir.Hosts)) // it is made with the first host
	for _, e := range entries {
		if e.IsDir() {
			dirs = append(dirs, DirOf(data, e.Name()))
		}
	}
	return dirs
}

// ID returns the host's id.
func (d Dir) ID() string { return filepath.Base(string(d)) }

func (d Dir) path(entry string) string { return filepath.Join(string(d), entry) }

// Take makes the folder, and holds it for as long as the returned file is open.
func (d Dir) Take(self Identity) (*os.File, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(d.path(lockFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	// The identity is written first, so that whoever finds the file locked can read it.
	err = json.NewEncoder(lock).Encode(self)
	if err == nil {
		err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		lock.Close()
		return nil, err
	}
	return lock, nil
}

// IsRunning reports whether the host still holds its folder.
func (d Dir) IsRunning() bool {
	lock, err := os.Open(d.path(lockFile))
	if err != nil {
		return false
	}
	defer lock.Close()
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// AwaitExit reports whether the host has ended within limit.
func (d Dir) AwaitExit(limit time.Duration) bool {
	const poll = 5 * time.Millisecond
	deadline := time.Now().Add(limit)
	for d.IsRunning() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(poll)
	}
	return true
}

// IsDeleted reports whether the folder is gone, as it is with its data directory.
func (d Dir) IsDeleted() bool {
	_, err := os.Stat(d.path(lockFile))
	return errors.Is(err, os.ErrNotExist)
}

// Identity says which host has the folder.
func (d Dir) Identity() (self Identity, err error) {
	err = d.Load(lockFile, &self)
	return self, err
}

// Load reads an entry.
func (d Dir) Load(entry string, into any) error {
	data, err := os.ReadFile(d.path(entry))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// Save replaces an entry, all at once.
func (d Dir) Save(entry string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return renameio.WriteFile(d.path(entry), data, 0o600, renameio.WithTempDir(string(d)))
}
