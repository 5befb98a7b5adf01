package codex

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// decoder's state is saved with the index and in cursors, so its JSON names stay.
type decoder struct {
	Started  bool `json:"started,omitempty"` // the file's own session_meta has been read
	Subagent bool `json:"subagent,omitempty"`
	Bare     bool `json:"bare,omitempty"` // records have no envelope, and there are no events

	// Old records have no ids, and a fork's copies of them have new times, so ids are made from these two.
	Scope string `json:"scope,omitempty"` // the turn's id, or else the id of the thread being copied or written
	Count int    `json:"count,omitempty"` // messages so far in the scope

	Copying bool `json:"copying,omitempty"` // inside an old fork's copy of its parent

	Goal       string `json:"goal,omitempty"` // a digest of the latest objective
	GoalStatus string `json:"goalStatus,omitempty"`

	// Only for indexing.
	Speed    string             `json:"speed,omitempty"`    // the service tier that the user chose
	Itemised bool               `json:"itemised,omitempty"` // usage comes in records of its own
	Total    *transcript.Tokens `json:"total,omitempty"`    // the latest running total
}

func (d *decoder) Decode(r *transcript.Record) bool {
	if d.Subagent {
		r.Info.Kind = transcript.KindSubagent // a Reader that starts from a cursor has not seen the first line
	}
	kind := r.Get("type").Word()
	switch payload := r.Get("payload"); {
	case payload == "" && kind == "" && r.Get("id") != "" && !d.Started:
		d.Bare = true
		d.meta(r, r.Object)
	case payload == "":
		if !d.Bare && !r.Alone {
			return false
		}
		return r.Get("record_type") != "" || d.response(r, raw.Value(r.Line))
	case kind == "session_meta":
		d.meta(r, payload.Object())
	case kind == "turn_context":
		fields := payload.Object()
		d.turn(r, fields.Get("turn_id"))
		r.MoveTo(fields.Get("cwd"))
		d.Speed = cmp.Or(fields.Get("service_tier").Name(), d.Speed)
		r.Info.Model = cmp.Or(fields.Get("model").Name(), r.Info.Model)
	case kind == "event_msg":
		return d.event(r, payload.Object())
	case kind == "response_item":
		return d.response(r, payload)
	case kind == "token_usage_record":
		d.usageRecord(r, payload.Object())
	case kind == "compacted":
		d.emit(r, systemMessage(transcript.EventCompaction, payload.Get("message").Text()))
	case kind == "retained_context":
		return payload.Get("type").Word() == "verified_answer" // the question's result has it too
	default:
		return kind == "world_state" || kind == "dynamic_tools_updated" || kind == "security_risk_score"
	}
	return true
}

// meta reads the record that a thread begins with.
func (d *decoder) meta(r *transcript.Record, meta raw.Object) {
	info := r.Info
	id := conversation(meta.Get("id"))
	d.Scope, d.Count = id, 0
	if d.Started {
		// An old fork copies its parent whole, from this record on.
		d.Copying = id != r.File.Conversation
		if d.Copying {
			info.ForkedFrom = cmp.Or(info.ForkedFrom, id)
		}
		return
	}
	d.Started = true
	info.Conversation = cmp.Or(info.Conversation, id)
	info.Ordinal = r.Get("ordinal").Count()
	info.GitBranch = meta.Get("git").Get("branch").Name()
	info.ForkedFrom = conversation(meta.Get("forked_from_id"))
	r.SetCwd(meta.Get("cwd"))
	if base := meta.Get("history_base"); conversation(base.Get("thread_id")) != "" {
		info.Base = &transcript.Base{
			ID:      conversation(base.Get("thread_id")),
			Ordinal: base.Get("end_ordinal_exclusive").Count(),
			Offset:  base.Get("end_byte_offset").Count(),
		}
	}
	source := meta.Get("source")
	d.Subagent = source.Get("subagent") != "" || meta.Get("thread_source").Word() == "subagent"
	if d.Subagent {
		info.Kind, info.Subagent = transcript.KindSubagent, info.Conversation
		info.Conversation = cmp.Or(parentOf(meta), info.Conversation)
		return
	}
	info.Resumable = true
	info.Interactive = source.Word() != "exec" && source.Word() != "mcp"
}

// parentOf returns the thread that a subagent works for: for preference, the one that a person began.
func parentOf(meta raw.Object) string {
	top := conversation(meta.Get("session_id"))
	if top == conversation(meta.Get("id")) {
		top = ""
	}
	spawner := meta.Get("source").Get("subagent").Get("thread_spawn").Get("parent_thread_id")
	return cmp.Or(top, conversation(meta.Get("parent_thread_id")), conversation(spawner))
}

// turn notes the start of a turn, which may be the first of an old fork's own.
func (d *decoder) turn(r *transcript.Record, v raw.Value) {
	id := v.Name()
	if id != "" && id != d.Scope {
		d.Scope, d.Count = id, 0
	}
	if !d.Copying {
		return
	}
	const versionDigit = 14 // of a UUID
	if transcript.ConversationID(id) != "" && id[versionDigit] == '7' {
		d.Copying = id < r.File.Conversation // version 7 ids sort by time
	} else {
		d.Copying = r.Time.Sub(r.Info.First) < time.Second // the copy is written in one go
	}
}

func (d *decoder) emit(r *transcript.Record, m transcript.Message) {
	if m.Role == transcript.RoleUser {
		r.Link(transcript.Link{Opens: true})
		// The editor extension puts the open files first.
		_, request, ok := strings.Cut(m.Text, "## My request for Codex:")
		if ok && strings.HasPrefix(strings.TrimSpace(m.Text), "# ") {
			m.Text = strings.TrimSpace(request)
		}
	}
	if m.Role == transcript.RoleAssistant && m.Text != "" {
		r.Info.AssistantMsgs++
	}
	r.Emit(d.identify(m))
}

// identify gives a message an id that is the same in a fork's copy of it.
func (d *decoder) identify(m transcript.Message) transcript.Message {
	// Some providers number their items from 1 in every turn.
	const shortestUnique = 16
	if len(m.ID) < shortestUnique {
		m.ID = transcript.Digest(d.Scope, strconv.Itoa(d.Count), m.ID, string(m.Role), m.Text, m.Thinking)
	}
	if m.Role != transcript.RoleTool && m.Thinking == "" { // what only the full view has must not shift the rest
		d.Count++
	}
	m.Copied = d.Copying
	return m
}

// aside emits a message without moving Count. Links hold the ids of old files' messages, so a kind of message that the
// first version left out must not shift them.
func (d *decoder) aside(r *transcript.Record, m transcript.Message) {
	count := d.Count
	d.emit(r, m)
	d.Count = count
}

func systemMessage(event transcript.Event, text string) transcript.Message {
	return transcript.Message{Role: transcript.RoleSystem, Event: event, Text: text}
}
