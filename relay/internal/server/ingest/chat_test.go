package ingest

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/testing/must"
	"commander/shared/transcript"
)

// chat writes the records of a Claude conversation.
type chat struct {
	id     uuid.UUID
	cwd    string
	at     time.Time
	parent any
}

const shop = "/srv/shop"

var clock atomic.Int64 // keeps later conversations later

func newChat(cwd string) *chat {
	return &chat{
		id:  uuid.New(),
		cwd: cwd,
		at:  time.Now().Add(time.Duration(clock.Add(1))*time.Second - 48*time.Hour).Truncate(time.Second),
	}
}

type fields = map[string]any

func (c *chat) record(kind string, message fields, more ...fields) string {
	c.at = c.at.Add(time.Millisecond)
	record := fields{
		"type":       kind,
		"uuid":       uuid.NewString(),
		"parentUuid": c.parent,
		"sessionId":  c.id,
		"cwd":        c.cwd,
		"timestamp":  c.at.UTC(),
		"message":    message,
	}
	for _, m := range more {
		for name, value := range m {
			record[name] = value
		}
	}
	c.parent = record["uuid"]
	return string(must.Get(json.Marshal(record))) + "\n"
}

func (c *chat) user(text string, more ...fields) string {
	return c.record("user", fields{"role": "user", "content": text}, more...)
}

func (c *chat) replyAs(id, text string, usage fields, more ...fields) string {
	return c.record("assistant", fields{
		"id":      id,
		"role":    "assistant",
		"model":   "claude-sonnet-4-5",
		"content": []fields{{"type": "text", "text": text}},
		"usage":   usage,
	}, more...)
}

func (c *chat) reply(text string, more ...fields) string {
	return c.replyAs("msg_"+uuid.NewString(), text, fields{"input_tokens": 100, "output_tokens": 10}, more...)
}

func (c *chat) turn(text string) string { return c.user(text) + c.reply("Done.") }

// name is the transcript's path under a root.
func (c *chat) name() string {
	return "projects/" + transcript.Population(c.cwd) + "/" + c.id.String() + ".jsonl"
}

func (c *chat) folder() string { return strings.TrimSuffix(c.name(), ".jsonl") }

func (c *chat) route() string { return "/api/claude-sessions/" + c.id.String() }

func (r *rig) path(c *chat) string { return r.claude + "/" + c.name() }

// say appends to c's transcript.
func (r *rig) say(c *chat, content ...string) { appendTo(r.path(c), strings.Join(content, "")) }

// start makes a conversation of one turn.
func (r *rig) start(cwd, prompt string) *chat {
	c := newChat(cwd)
	r.say(c, c.turn(prompt))
	return c
}
