// Package furnish reads the two files in which a repository says what its worktrees need, and copies the ignored
// files that one of them asks for. It runs no script: .commander.toml only proposes them.
//
// Both files come with a clone, so neither is trusted. Everything is read and written through an [os.Root].
package furnish

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"commander/relay/internal/machine"
)

const (
	scriptsFile = ".commander.toml"
	includeFile = ".worktreeinclude"

	maxFileBytes = 256 << 10
	// mostMessages bounds a list of problems or warnings.
	mostMessages = 20
)

// Place is a project's folder: the root of its working tree, and the way from there.
type Place struct{ Top, Prefix string }

// ReadWishes reads both files. One that cannot be read is a problem, and one that is absent asks for nothing.
func ReadWishes(place Place) machine.Wishes {
	var wishes machine.Wishes
	text, _, err := place.read(scriptsFile)
	if err != nil {
		wishes.Problems = []string{err.Error()}
	} else {
		wishes.Scripts, wishes.Problems = parseScripts(text)
	}
	_, problems := place.includes()
	wishes.Problems = capped(append(wishes.Problems, problems...))
	return wishes
}

// includes returns the patterns of .worktreeinclude, as they would be written at the top.
func (p Place) includes() (patterns, problems []string) {
	text, dir, err := p.read(includeFile)
	if err != nil {
		return nil, []string{err.Error()}
	}
	return parseIncludes(text, dir)
}

// read returns the text of a file in the project's folder or else at the top, and the way to the folder that has it.
func (p Place) read(name string) (text, dir string, err error) {
	for _, dir = range []string{p.Prefix, "."} {
		text, err = readText(p.Top, path.Join(dir, name))
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return text, dir, nil
	}
	return "", dir, fmt.Errorf("%s cannot be read: %w", name, cause(err))
}

// readText reads a file as editors save it: in UTF-8 or UTF-16, with or without a byte order mark, with any line ends.
func readText(top, name string) (string, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file, info, err := openRegular(root, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info.Size() > maxFileBytes {
		return "", fmt.Errorf("it is larger than %d KiB", maxFileBytes>>10)
	}
	decoder := unicode.BOMOverride(transform.Nop)
	data, err := io.ReadAll(transform.NewReader(file, decoder))
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), err
}

var errNotRegular = errors.New("it is not a plain file")

// openRegular opens a file for reading, and does not wait at a named pipe.
func openRegular(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// cause returns why an operation on a file failed, without the operation and the path.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func problemAt(file string, line int, format string, args ...any) string {
	return fmt.Sprintf("%s, line %d: %s", file, line, fmt.Sprintf(format, args...))
}

// capped cuts a long list of messages short, and says so.
func capped(messages []string) []string {
	if len(messages) <= mostMessages {
		return messages
	}
	return append(messages[:mostMessages], fmt.Sprintf("and %d more", len(messages)-mostMessages))
}
