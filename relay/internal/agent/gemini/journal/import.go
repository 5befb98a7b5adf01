package journal

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	format "commander/shared/transcript/gemini"
)

// Importer hands conversations to Gemini, which finds one only among those of its working directory.
type Importer struct {
	Root    string
	Dir     string // has the journals
	WorkDir string
}

// conversation is all that there is of one.
type conversation struct {
	journal string
	chats   string   // the working directory's folder
	files   []string // its own in there, which may have more than the journal has yet
}

func (im Importer) find(id string) (conversation, error) {
	project, err := claimProject(im.Root, realPath(im.WorkDir))
	if err != nil {
		return conversation{}, err
	}
	c := conversation{
		journal: filepath.Join(im.Dir, format.Path(key(id), "")),
		chats:   filepath.Join(project, chatsFolder),
	}
	for _, path := range namesakes(c.chats, id) {
		o, err := readOpening(path)
		if err != nil {
			return c, err
		}
		if o.id == id || o.id == "" {
			c.files = append(c.files, path)
		}
	}
	if _, err := os.Stat(c.journal); err != nil && c.files == nil {
		return c, fmt.Errorf("conversation %s is neither in %s nor in Commander's journal: %w", id, c.chats, err)
	}
	return c, os.MkdirAll(c.chats, 0o700)
}

// PutBack sees to it that a conversation is in one file that has all of it. Any second file, empty or without a
// header, would make the next launch delete both.
func (im Importer) PutBack(id string) error {
	c, err := im.find(id)
	if err != nil {
		return err
	}
	isWhole, err := c.isWhole()
	if err != nil {
		return err
	}
	if isWhole {
		return renew(c.files[0])
	}
	path := filepath.Join(c.chats, newFileName(id))
	err = writeFile(path, func(w io.Writer) error {
		if err := c.eachLine(func(line []byte) error { return writeLine(w, line) }); err != nil {
			return err
		}
		return writeRenewal(w)
	})
	for _, old := range c.files {
		if err == nil && old != path {
			err = remove(old)
		}
	}
	return err
}

// writeRenewal keeps a launch from deleting a conversation for its age before it has been read. A chat's own launch
// would, since that is told its conversation only later.
func writeRenewal(w io.Writer) error {
	return writeJSON(w, map[string]any{"$set": map[string]any{"lastUpdated": time.Now().UTC()}})
}

func renew(path string) error {
	file, err := openToAppend(path)
	if err != nil {
		return err
	}
	return errors.Join(writeRenewal(file), file.Close())
}

func (c conversation) isWhole() (bool, error) {
	if len(c.files) != 1 || isDocument(c.files[0]) {
		return false, nil
	}
	has, err := tallyOf(c.files[0])
	if err != nil {
		return false, err
	}
	isWhole := true
	_, err = eachLine(c.journal, 0, func(line []byte) error {
		isWhole = isWhole && (isNote(line) || has.take(line))
		return nil
	})
	return isWhole, err
}

// eachLine passes on Gemini's lines in the journal, and then those that only its own files have.
func (c conversation) eachLine(take func(line []byte) error) error {
	passed := tally{}
	pass := func(line []byte) error {
		if isNote(line) {
			return nil
		}
		passed.add(line)
		return take(line)
	}
	_, err := eachLine(c.journal, 0, pass)
	for _, path := range c.files {
		if err != nil {
			break
		}
		had := maps.Clone(passed)
		_, err = eachLine(path, 0, func(line []byte) error {
			if had.take(line) {
				return nil
			}
			return pass(line)
		})
	}
	return err
}

// Fork writes a copy of a conversation under a new id, which it returns. Gemini's own fork would name its source only
// by a path, and cannot be had in a chat.
func (im Importer) Fork(source string) (string, error) {
	c, err := im.find(source)
	if err != nil {
		return "", err
	}
	h := newHeader(uuid.NewString(), realPath(im.WorkDir), time.Now())
	h.ForkedFrom = key(source)
	return h.ID, writeFile(filepath.Join(c.chats, newFileName(h.ID)), func(w io.Writer) error {
		if err := writeJSON(w, h); err != nil {
			return err
		}
		return c.eachLine(func(line []byte) error {
			if isAboutItsFile(line) {
				return nil
			}
			return writeLine(w, line)
		})
	})
}

// isAboutItsFile reports whether a line has a conversation's id, title, age or source, which a fork does not share.
func isAboutItsFile(line []byte) bool {
	fields := gjson.ParseBytes(line)
	if set := fields.Get("$set"); set.Exists() {
		return !set.Get("messages").Exists()
	}
	return isHeader(line) || strings.HasPrefix(fields.Get("id").Str, format.ImportPrefix)
}

// writeFile makes a file appear whole, or not at all.
func writeFile(path string, write func(io.Writer) error) error {
	beside := renameio.WithTempDir(filepath.Dir(path))
	pending, err := renameio.NewPendingFile(path, beside, renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }() // it does nothing after a success
	out := bufio.NewWriter(pending)
	if err := cmp.Or(write(out), out.Flush()); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}
