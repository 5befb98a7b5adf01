package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	format "commander/shared/transcript/gemini"
)

// errEnough ends a reading early.
var errEnough = errors.New("enough has been read")

// eachLine passes on a file's lines from an offset, without their ends, and returns where the next will begin. It
// leaves a last line that is still being written. A file that has gone has no lines. take must not keep a line.
func eachLine(path string, from int64, take func(line []byte) error) (end int64, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return from, nil
	} else if err != nil {
		return from, err
	}
	defer file.Close()
	if isDocument(path) {
		return 0, eachOfDocument(file, take)
	}
	if _, err := file.Seek(from, io.SeekStart); err != nil {
		return from, err
	}
	length, err := eachOfLines(file, take)
	return from + length, err
}

// eachOfLines is [eachLine] for any content. It returns the length of the lines that it has passed on.
func eachOfLines(content io.Reader, take func(line []byte) error) (end int64, err error) {
	lines := bufio.NewScanner(content)
	lines.Buffer(make([]byte, 16<<10), math.MaxInt)
	lines.Split(scanWithEnd)
	for lines.Scan() {
		read := lines.Bytes()
		line := bytes.TrimSpace(bytes.TrimPrefix(read, []byte("\ufeff")))
		isUnfinished := !bytes.HasSuffix(read, []byte("\n")) && !json.Valid(line)
		if isUnfinished {
			break
		}
		if len(line) > 0 {
			if err := take(line); err != nil {
				return end, err
			}
		}
		end += int64(len(read))
	}
	return end, lines.Err()
}

// scanWithEnd is [bufio.ScanLines], but leaves each line its end.
func scanWithEnd(data []byte, atEOF bool) (length int, line []byte, err error) {
	length, _, err = bufio.ScanLines(data, atEOF)
	if length > 0 {
		line = data[:length]
	}
	return length, line, err
}

func isDocument(path string) bool { return strings.HasSuffix(path, ".json") }

// eachOfDocument passes on an older version's document as the lines that Gemini would convert it to.
func eachOfDocument(file io.Reader, take func(line []byte) error) error {
	content, err := io.ReadAll(file)
	if err != nil || !gjson.ValidBytes(content) { // an invalid one is still being written
		return err
	}
	document := gjson.ParseBytes(content)
	err = take([]byte(document.Get("{sessionId,projectHash,startTime,kind,summary}|@ugly").Raw))
	for _, message := range document.Get("messages|@ugly").Array() {
		if err == nil {
			err = take([]byte(message.Raw))
		}
	}
	return err
}

// tally counts lines by their text. Gemini's have times or ids, so one that a journal has already is the same step.
type tally map[uint64]int

var seed = maphash.MakeSeed()

func (t tally) add(line []byte) { t[maphash.Bytes(seed, line)]++ }

// take counts off a line, and reports whether there was one left.
func (t tally) take(line []byte) bool {
	if len(t) == 0 {
		return false
	}
	key := maphash.Bytes(seed, line)
	if t[key] == 0 {
		return false
	}
	t[key]--
	return true
}

func tallyOf(path string) (tally, error) {
	t := tally{}
	_, err := eachLine(path, 0, func(line []byte) error {
		t.add(line)
		return nil
	})
	return t, err
}

func isNote(line []byte) bool { return bytes.HasPrefix(line, []byte(`{"`+format.NoteKey+`"`)) }

func isHeader(line []byte) bool { return gjson.GetBytes(line, "sessionId").Str != "" }

// isMessage reports whether a line is a prompt or a reply. Every launch writes a file that has neither.
func isMessage(line []byte) bool {
	switch gjson.GetBytes(line, "type").Str {
	case "gemini":
		return true
	case "user":
		return !strings.HasPrefix(gjson.GetBytes(line, "content.0.text").Str, "<session_context>")
	}
	return false
}

// opening is what a file says before its first prompt or reply.
type opening struct {
	id         string // "" without a header
	forkOf     string // the file that Gemini has copied it from
	hasMessage bool
	began      time.Time // the time of its first message
}

func readOpening(path string) (o opening, err error) {
	_, err = eachLine(path, 0, func(line []byte) error {
		fields := gjson.ParseBytes(line)
		switch {
		case isMessage(line):
			o.hasMessage, o.began = true, fields.Get("timestamp").Time()
			return errEnough
		case o.id == "" && isHeader(line):
			o.id = fields.Get("sessionId").Str
		case strings.HasPrefix(fields.Get("id").Str, format.ImportPrefix):
			o.forkOf = strings.TrimPrefix(fields.Get("content").Str, "Imported session from ")
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return o, err
}

// openToAppend ends a last line that a crash has left open.
func openToAppend(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil || !endsMidLine(file) {
		return file, err
	}
	if _, err := file.WriteString("\n"); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

func writeLine(w io.Writer, line []byte) error {
	if _, err := w.Write(line); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// header is the first line of a conversation's file.
type header struct {
	ID          string    `json:"sessionId"`
	ProjectHash string    `json:"projectHash"`
	Began       time.Time `json:"startTime"`
	Kind        string    `json:"kind"`
	ForkedFrom  string    `json:"forkedFrom,omitempty"` // which Gemini ignores
}

func newHeader(id, dir string, began time.Time) header {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(dir)))
	return header{ID: id, ProjectHash: hash, Began: began.UTC().Truncate(time.Millisecond), Kind: "main"}
}
