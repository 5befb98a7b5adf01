package journal

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"commander/shared/transcript/opencode"
)

// export is a session as `opencode import` takes it.
type export struct {
	Info     sessionInfo `json:"info"`
	Messages []*exported `json:"messages"`

	byID    map[string]*exported
	removed map[string]bool
}

type fields = map[string]json.RawMessage

type exported struct {
	Info  fields   `json:"info"`
	Parts []fields `json:"parts"`

	id    string
	parts map[string]fields
}

// readExport returns the last state of all that a journal holds, apart from what was removed or is broken.
func readExport(file string) (*export, error) {
	e := newExport()
	_, err := eachRecord(file, e.take)
	e.finish()
	return e, err
}

func newExport() *export {
	return &export{Messages: []*exported{}, byID: map[string]*exported{}, removed: map[string]bool{}}
}

// take adds one record of a journal.
func (e *export) take(record gjson.Result) {
	switch record.Get("type").Str {
	case opencode.TypeSession:
		e.Info = sessionInfo{Time: e.Info.Time}
		_ = json.Unmarshal([]byte(record.Get("info").Raw), &e.Info) // without an ID, it is not imported
	case opencode.TypeMessage:
		id := record.Get("id").Str
		if e.byID[id] == nil {
			e.byID[id] = &exported{id: id, parts: map[string]fields{}}
			e.Messages = append(e.Messages, e.byID[id])
		}
		e.byID[id].take(record, e.Info.ID)
		e.Info.Time.Updated = max(e.Info.Time.Updated, record.Get("info.time.created").Int())
	case opencode.TypeRemoved:
		for _, id := range record.Get("ids").Array() {
			e.removed[id.Str] = true
		}
	}
}

// finish drops the messages that are removed or broken, and puts the parts of the rest in order.
func (e *export) finish() {
	e.Info.Time.Updated = max(e.Info.Time.Updated, e.Info.Time.Created)
	e.Messages = slices.DeleteFunc(e.Messages, func(m *exported) bool { return e.removed[m.id] || m.Info == nil })
	for _, m := range e.Messages {
		m.Parts = []fields{}
		for _, id := range slices.Sorted(maps.Keys(m.parts)) {
			m.Parts = append(m.Parts, m.parts[id])
		}
	}
}

// take adds one record of a message.
func (m *exported) take(record gjson.Result, session string) {
	withIDs := func(data gjson.Result, id string) (f fields) {
		if json.Unmarshal([]byte(data.Raw), &f) != nil || f == nil {
			return nil
		}
		f["id"], f["sessionID"] = marshal(id), marshal(session)
		return f
	}
	m.Info = withIDs(record.Get("info"), m.id)
	for _, p := range record.Get("parts").Array() {
		if f := withIDs(p.Get("data"), p.Get("id").Str); f != nil {
			f["messageID"] = marshal(m.id)
			m.parts[p.Get("id").Str] = f
		}
	}
}

// isIn reports whether the database has all of its messages.
func (e *export) isIn(have stored) bool {
	slices.Sort(have.messages)
	isMissing := func(m *exported) bool {
		_, isFound := slices.BinarySearch(have.messages, m.id)
		return !isFound
	}
	return have.info.ID != "" && !slices.ContainsFunc(e.Messages, isMissing)
}

// hasUndone reports whether the database has messages that the journal has removed, and none that the journal lacks.
func (e *export) hasUndone(have stored) bool {
	known := maps.Clone(e.removed)
	for _, m := range e.Messages {
		known[m.id] = true
	}
	hasRemoved := slices.ContainsFunc(have.messages, func(id string) bool { return e.removed[id] })
	hasUnknown := slices.ContainsFunc(have.messages, func(id string) bool { return !known[id] })
	return hasRemoved && !hasUnknown
}

// An id is a prefix, 12 digits that order it in time, and 14 random characters.
const (
	orderedLength = len("msg_") + 12
	randomLength  = 14
)

// becomeFork gives everything a new id, and keeps the times and the order, as OpenCode's own fork does.
func (e *export) becomeFork(now time.Time) {
	random := func() string { return rand.Text()[:randomLength] }
	renamed := func(id string) json.RawMessage { return marshal(id[:min(len(id), orderedLength)] + random()) }
	// An id has the last 48 bits of the time and a counter of 12 bits, inverted so that newer sessions sort first.
	order := ^(now.UnixMilli() << 12) & (1<<48 - 1)
	e.Info.ID = fmt.Sprintf("ses_%012x%s", order, random())
	e.Info.Title += " (fork #1)"
	e.Info.Time.Created, e.Info.Time.Updated = now.UnixMilli(), now.UnixMilli()
	e.Info.Permission, e.Info.Revert = nil, nil

	newIDs := map[string]json.RawMessage{}
	for _, m := range e.Messages {
		newIDs[string(m.Info["id"])] = renamed(m.id)
	}
	move := func(f fields, references ...string) {
		f["sessionID"] = marshal(e.Info.ID)
		for _, name := range references {
			if id := newIDs[string(f[name])]; id != nil {
				f[name] = id
			}
		}
	}
	for _, m := range e.Messages {
		move(m.Info, "id", "parentID")
		m.id = gjson.ParseBytes(m.Info["id"]).Str
		for id, p := range m.parts {
			p["id"] = renamed(id)
			move(p, "messageID", "tail_start_id")
		}
	}
}
