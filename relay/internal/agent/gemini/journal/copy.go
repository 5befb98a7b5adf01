package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"commander/shared/transcript"
	format "commander/shared/transcript/gemini"
)

// source is how far one of Gemini's files has been copied.
type source struct {
	Journal string `json:"journal"` // "" until something has been said in it
	Stamp   stamp  `json:"stamp"`
	Copied  int64  `json:"copied"`
	// Tail is a checksum of the last bytes that were copied. It tells a file that has grown from one that was replaced.
	Tail uint32 `json:"tail"`
	// IsNoted says that the journal has named the file's working directory.
	IsNoted bool `json:"isNoted"`
}

// copy adds to a journal the lines that it lacks of a file. It returns the journal's path if that has grown.
func (j *Journal) copy(f file) (grown string, err error) {
	path := filepath.Join(j.root, f.path)
	c := &copying{dir: ownerOf(projectOf(f, path))}
	if known := j.Sources[f.path]; known != nil && j.hasOnlyGrown(known, f) {
		c.source = *known
	} else if err := j.begin(c, f); err != nil {
		return "", err
	}
	c.Stamp = f.stamp
	if c.Journal == "" {
		j.Sources[f.path] = new(c.source)
		return "", nil
	}

	c.path = filepath.Join(j.dir, c.Journal)
	c.Copied, err = eachLine(path, c.Copied, c.add)
	size, closeErr := c.close()
	if c.out != nil {
		grown = c.Journal
	}
	if err := cmp.Or(err, closeErr); err != nil {
		delete(j.Sources, f.path) // so the next update compares them
		return grown, fmt.Errorf("copy %s: %w", path, err)
	}
	c.Tail = tailOf(path, c.Copied)
	j.Sources[f.path] = new(c.source) // a pointer into c would keep its buffer and its tally for ever
	j.Sizes[c.Journal] = size
	return grown, nil
}

func projectOf(f file, path string) string {
	chats := filepath.Dir(path)
	if f.parent != "" {
		chats = filepath.Dir(chats)
	}
	return filepath.Dir(chats)
}

func (j *Journal) hasOnlyGrown(known *source, f file) bool {
	isLonger := known.Copied > 0 && f.stamp.Size > known.Stamp.Size
	if !isLonger || !j.isAsLeft(known.Journal) {
		return false
	}
	return known.Tail == tailOf(filepath.Join(j.root, f.path), known.Copied)
}

func tailOf(path string, end int64) uint32 {
	const length = 1024
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	tail := make([]byte, min(end, length))
	n, _ := file.ReadAt(tail, end-int64(len(tail))) // a short one differs anyway
	return crc32.ChecksumIEEE(tail[:n])
}

// begin finds the journal of a file that is new, or is not as it was, and what that has of it already.
func (j *Journal) begin(c *copying, f file) error {
	path := filepath.Join(j.root, f.path)
	o, err := readOpening(path)
	if err != nil {
		return err
	}
	if o.id != "" && f.parent == "" {
		j.ids[namesakeKey(path)] = o.id
	}
	if !o.hasMessage {
		return nil
	}

	id := o.id
	if f.parent != "" {
		subagent := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		c.Journal = format.Path(key(f.parent), key(subagent))
	} else {
		id = cmp.Or(id, j.knownID(path), madeUpID(f.path))
		c.Journal = format.Path(key(id), "")
	}
	c.had, err = tallyOf(filepath.Join(j.dir, c.Journal))
	if err != nil || len(c.had) > 0 {
		return err
	}
	if o.id == "" && f.parent == "" {
		c.header = new(newHeader(id, c.dir, o.began))
	}
	if o.forkOf != "" {
		parent, _ := readOpening(o.forkOf) // it may have gone
		beside := filepath.Join(filepath.Dir(path), filepath.Base(o.forkOf))
		if id := cmp.Or(parent.id, j.knownID(beside)); id != "" {
			c.forkedFrom = key(id)
		}
	}
	return nil
}

func key(id string) string { return transcript.ConversationKey(id).String() }

func namesakeKey(path string) string { return filepath.Join(filepath.Dir(path), shortIn(path)) }

// knownID returns the conversation that a file is named after, or "" unless there is exactly one.
func (j *Journal) knownID(path string) string {
	short := shortIn(path)
	if short == "" {
		return ""
	}
	if id := j.ids[namesakeKey(path)]; id != "" {
		return id
	}
	for _, namesake := range namesakes(filepath.Dir(path), short) {
		if o, _ := readOpening(namesake); o.id != "" {
			return o.id
		}
	}
	var ids []string
	journals, _ := os.ReadDir(filepath.Join(j.dir, format.Folder))
	for _, journal := range journals {
		if id, isJournal := strings.CutSuffix(journal.Name(), ".jsonl"); isJournal && strings.HasPrefix(id, short) {
			ids = append(ids, id)
		}
	}
	if len(ids) != 1 {
		return ""
	}
	return ids[0]
}

// madeUpID is for a conversation whose header was deleted before it was seen. It begins as the lost one did.
func madeUpID(path string) string {
	id := key(path)
	return cmp.Or(transcript.ConversationID(shortIn(path)+id[shortLength:]), id)
}

// copying appends one file's lines to its journal.
type copying struct {
	source
	path string // of the journal
	had  tally  // nil if every line is new

	header     *header // to begin with, for a file that has none
	dir        string
	forkedFrom string

	file *os.File
	out  *bufio.Writer // nil until there is something to write
}

func (c *copying) add(line []byte) error {
	if c.had.take(line) {
		return nil
	}
	if c.out == nil {
		if err := c.open(); err != nil {
			return err
		}
	}
	// A copy that was left behind in another folder may still get a title. That does not move the conversation back.
	isAllNew := len(c.had) == 0 && c.Copied == 0
	if !c.IsNoted && (isAllNew || bytes.HasPrefix(line, []byte(`{"id"`))) {
		c.IsNoted = true
		note := map[string]format.Note{format.NoteKey: {Cwd: c.dir, ForkedFrom: c.forkedFrom}}
		if err := writeJSON(c.out, note); err != nil {
			return err
		}
	}
	return writeLine(c.out, line)
}

func (c *copying) open() (err error) {
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	if c.file, err = openToAppend(c.path); err != nil {
		return err
	}
	c.out = bufio.NewWriterSize(c.file, 64<<10)
	if c.header != nil {
		return writeJSON(c.out, c.header)
	}
	return nil
}

// close returns the journal's size.
func (c *copying) close() (int64, error) {
	if c.out != nil {
		if err := errors.Join(c.out.Flush(), c.file.Close()); err != nil {
			return 0, err
		}
	}
	info, err := os.Stat(c.path)
	if err != nil { // the file went before a line of it was read
		return 0, nil
	}
	return info.Size(), nil
}
