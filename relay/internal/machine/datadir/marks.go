package datadir

import (
	"os"
	"path/filepath"
)

// Marks is a folder of entries whose names are all that counts. They are not synced, so they outlive a process but
// perhaps not a power cut. On a full disk none is set.
type Marks string

// Set makes a mark.
func (m Marks) Set(name string) {
	if os.MkdirAll(string(m), 0o700) == nil {
		_ = os.Symlink("set", filepath.Join(string(m), name)) // one system call, where a file takes three
	}
}

// IsSet reports whether there is such a mark.
func (m Marks) IsSet(name string) bool {
	_, err := os.Lstat(filepath.Join(string(m), name))
	return err == nil
}

// Clear removes a mark, if it is there.
func (m Marks) Clear(name string) { os.Remove(filepath.Join(string(m), name)) }
