package journal

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"commander/shared/transcript/opencode"
)

// partsLag is how long after a message its parts may still be coming, when they are copied or imported one by one.
const partsLag = 2 * time.Second

// message is a row with those of its parts. Each data is JSON.
type message struct {
	data    string
	updated time.Time
	parts   []part
}

type part struct{ id, data string }

func (w *writer) readMessage(id string) (m message) {
	w.db.each("select data, time_updated from message where id = ?", func(r row) {
		m.data, m.updated = r.ColumnText(0), time.UnixMilli(r.ColumnInt64(1))
	}, id)
	w.db.each("select id, data from part where message_id = ? order by id", func(r row) {
		m.parts = append(m.parts, part{r.ColumnText(0), r.ColumnText(1)})
	}, id)
	return m
}

// addMessage adds what is final of a message, and not yet in the journal.
func (w *writer) addMessage(item listed, isLast bool) {
	known := w.messages[item.id]
	if known != nil && (known.parts == nil || known.isRemoved) {
		return
	}
	m := item.undone
	if m == nil {
		m = new(w.readMessage(item.id))
	}
	role := gjson.Get(m.data, "role").Str
	mayGrow := isLast && time.Since(m.updated).Abs() < partsLag
	isDone := item.undone != nil || gjson.Get(m.data, "time.completed").Exists() || role != "assistant"
	if !isDone && !isLast {
		isDone = w.isSuperseded(item)
	}
	if mayGrow && (role == "user" || isDone) {
		w.isHeld = true
		if role == "user" { // a prompt must be one record
			return
		}
	}

	e := w.entryOf(item.id)
	parts := e.takeNew(m.parts, isDone)
	finishes := isDone && !e.isDone
	if len(parts) > 0 || finishes {
		w.addRecord(item, m.data, parts, finishes)
	}
	if finishes {
		w.finish(item.id, role)
	}
	if isDone && !isLast {
		e.parts = nil
	}
}

// isSuperseded reports whether a reply has been followed by another, as after its process was killed.
// A prompt may be queued behind one that goes on.
func (w *writer) isSuperseded(item listed) bool {
	isFound := false
	const query = "select data from message where session_id = ? and time_created > ? order by time_created limit 50"
	w.db.each(query, func(r row) {
		isFound = isFound || gjson.Get(r.ColumnText(0), "role").Str == "assistant"
	}, w.record.Info.ID, item.created)
	return isFound
}

// takeNew returns the JSON of each part that is due to be recorded, and notes it.
func (e *entry) takeNew(parts []part, isDone bool) (due []string) {
	for _, p := range parts {
		wasFinal, isKnown := e.parts[p.id]
		if wasFinal {
			continue
		}
		isFinal, isRunning := isDone, false
		if !isDone {
			isFinal, isRunning = progressOf(p.data)
		}
		mark := ""
		switch {
		case isFinal && isKnown:
			mark = `"again":true,`
		case isRunning && !isKnown:
			mark = `"running":true,`
		case !isFinal:
			continue
		}
		e.parts[p.id] = isFinal
		due = append(due, `{"id":`+string(marshal(p.id))+`,`+mark+`"data":`+oneLine(p.data)+`}`)
	}
	return due
}

// progressOf says how far a part of an unfinished reply has come. A call that is running has all of its input.
func progressOf(data string) (isFinal, isRunning bool) {
	switch gjson.Get(data, "type").Str {
	case "text", "reasoning":
		return gjson.Get(data, "time.end").Exists(), false
	case "tool":
		status := gjson.Get(data, "state.status").Str
		return status == "completed" || status == "error", status == "running"
	}
	return true, false
}

func (w *writer) addRecord(item listed, info string, parts []string, isDone bool) {
	line := fmt.Appendf(w.unwritten, `{"type":%q,"timestamp":%q,"id":%s,`,
		opencode.TypeMessage, timestamp(item.created), marshal(item.id))
	if w.isCopied(item) {
		line = append(line, `"copied":true,`...)
	}
	if isDone {
		line = append(line, `"done":true,`...)
	}
	line = fmt.Appendf(line, `"info":%s,"parts":[`, oneLine(withoutDiffs(info)))
	for i, p := range parts {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, p...)
	}
	w.unwritten = append(line, "]}\n"...)
}

// withoutDiffs drops what OpenCode adds to a prompt after each step: every file that has changed since.
func withoutDiffs(info string) string {
	var fields map[string]json.RawMessage
	if !strings.Contains(info, `"diffs"`) || json.Unmarshal([]byte(info), &fields) != nil {
		return info
	}
	delete(fields, "summary")
	return string(marshal(fields))
}

// oneLine makes a row's data fit for a record. Broken JSON is kept as a string, which the reader counts as unknown.
func oneLine(data string) string {
	if !gjson.Valid(data) {
		return string(marshal(data))
	}
	return strings.ReplaceAll(data, "\n", " ")
}
