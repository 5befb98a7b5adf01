package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
)

// tempPrefix starts the name of a file that has yet to be put in its place.
const tempPrefix = ".commander-restore-"

// ownTempPrefix starts those of this process.
var ownTempPrefix = tempPrefix + uuid.NewString() + "-"

// Create implements [machine.Files].
func (*Disk) Create(_ context.Context, root, path string, content io.Reader) error {
	return writeWhole(root, path, content, func(temp, final string) error {
		// Unlike a rename, a link never replaces a file.
		if err := os.Link(temp, final); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
}

// Replace implements [machine.Files].
func (*Disk) Replace(_ context.Context, root, path string, stamp int64, content io.Reader) error {
	return writeWhole(root, path, content, func(temp, final string) error {
		if !hasStamp(final, stamp) {
			return machine.ErrFileChanged
		}
		return os.Rename(temp, final)
	})
}

func hasStamp(path string, stamp int64) bool {
	status := stat(path)
	return status.Err == nil && status.Stamp() == stamp
}

// writeWhole writes content beside path, and has place put it there.
func writeWhole(root, path string, content io.Reader, place func(temp, final string) error) error {
	final, err := under(root, path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(final), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(final), ownTempPrefix+"*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, content)
	if err == nil {
		err = temp.Sync()
	}
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	err = place(temp.Name(), final)
	if refusal, ok := errors.AsType[*os.LinkError](err); ok {
		return &fs.PathError{Op: refusal.Op, Path: final, Err: refusal.Err}
	}
	return err
}

// discardIfAbandoned removes the unfinished file of a process that was killed while it wrote.
func discardIfAbandoned(temp string) {
	if !strings.HasPrefix(filepath.Base(temp), ownTempPrefix) {
		_ = os.Remove(temp) // if it stays, nothing reads it
	}
}

// Remove implements [machine.Files].
func (*Disk) Remove(_ context.Context, root string, removal machine.Removal) error {
	files := append(slices.Clone(removal.Twins), removal.Path)
	for _, path := range slices.Concat(files, removal.Folders) {
		if !filepath.IsLocal(path) {
			return &fs.PathError{Op: "remove", Path: path, Err: errOutsideRoot}
		}
	}
	if !hasStamp(root+"/"+removal.Path, removal.Stamp) {
		return machine.ErrFileChanged
	}
	for _, path := range files {
		err := os.Remove(root + "/" + path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, folder := range removal.Folders {
		if os.Remove(root+"/"+folder) != nil {
			break // it is not empty
		}
	}
	return nil
}
