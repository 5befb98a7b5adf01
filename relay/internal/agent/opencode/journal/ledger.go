package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"commander/shared/transcript/opencode"
)

// ledger is what one journal holds, as far as is needed to add to it.
type ledger struct {
	file  string
	stamp stamp
	whole int64 // how many of its bytes are whole lines

	session    string // the last such record
	forkedFrom string
	messages   map[string]*entry
	prompts    []string // the user's messages that have not been removed, in order

	unwritten []byte
}

// entry is what a journal holds of a message.
type entry struct {
	isDone    bool
	isRemoved bool
	// parts says of each whether it is final, unlike a call that is running. It is nil once no more can come.
	parts map[string]bool
}

// eachRecord reads a journal's whole lines, and returns their size. A journal that is not there has none.
func eachRecord(file string, read func(record gjson.Result)) (whole int64, err error) {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer f.Close()
	for lines := bufio.NewReaderSize(f, 64<<10); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return whole, nil
		} else if err != nil {
			return whole, err
		}
		whole += int64(len(line))
		read(gjson.Parse(line))
	}
}

func readLedger(file string) (l *ledger, err error) {
	l = &ledger{file: file, stamp: stampOf(file), messages: map[string]*entry{}}
	l.whole, err = eachRecord(file, l.note)
	return l, err
}

// note takes in a record that is in the file. What it keeps is copied, as a part of a line would keep all of it alive.
func (l *ledger) note(record gjson.Result) {
	switch record.Get("type").Str {
	case opencode.TypeSession:
		l.session = strings.TrimSpace(record.Raw)
		l.forkedFrom = record.Get("forkedFrom").Str
	case opencode.TypeMessage:
		id := strings.Clone(record.Get("id").Str)
		e := l.entryOf(id)
		for _, part := range record.Get("parts").Array() {
			id := strings.Clone(part.Get("id").Str)
			e.parts[id] = !part.Get("running").Bool()
		}
		if record.Get("done").Bool() {
			l.finish(id, record.Get("info.role").Str)
		}
	case opencode.TypeRemoved:
		for _, id := range record.Get("ids").Array() {
			l.remove(strings.Clone(id.Str))
		}
	}
}

func (l *ledger) entryOf(message string) *entry {
	if l.messages[message] == nil {
		l.messages[message] = &entry{parts: map[string]bool{}}
	}
	return l.messages[message]
}

func (l *ledger) finish(message, role string) {
	l.messages[message].isDone = true
	if role == "user" {
		l.prompts = append(l.prompts, message)
	}
}

func (l *ledger) remove(message string) {
	l.entryOf(message).isRemoved = true
	l.prompts = slices.DeleteFunc(l.prompts, func(id string) bool { return id == message })
}

func (l *ledger) isRemoved(message string) bool {
	return l.messages[message] != nil && l.messages[message].isRemoved
}

// add appends a record.
func (l *ledger) add(line []byte) { l.unwritten = append(append(l.unwritten, line...), '\n') }

// flush writes the records that were added, in place of any line that a crash has cut short.
func (l *ledger) flush() error {
	if len(l.unwritten) == 0 {
		return nil
	}
	if l.whole == 0 {
		if err := os.MkdirAll(filepath.Dir(l.file), 0o700); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(l.file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if l.stamp.size > l.whole {
		err = f.Truncate(l.whole)
	}
	if err == nil {
		_, err = f.Write(l.unwritten)
	}
	l.whole += int64(len(l.unwritten))
	l.unwritten = nil
	l.stamp = stampOf(l.file)
	return errors.Join(err, f.Close())
}

// marshal is for values that always have a JSON form.
func marshal(v any) []byte {
	text, _ := json.Marshal(v)
	return text
}
