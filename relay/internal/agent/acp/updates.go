package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

// maxReply is the size at which a reply that is still being written becomes a message.
const maxReply = 4 << 20

// update is news from the agent. Each kind sets only its own fields.
type update struct {
	Kind      string `json:"sessionUpdate"`
	MessageID string `json:"messageId"`
	Entries   []struct{ Content, Status string }
	Mode      string `json:"currentModeId"`
	callNews
	offer
}

// block is a piece of content.
type block struct {
	Type, Text, URI string
	Resource        struct{ Text, URI string }
}

func (b block) words() string {
	switch b.Type {
	case "image", "audio":
		return "[" + b.Type + "]"
	}
	return cmp.Or(b.Text, b.URI, b.Resource.Text, b.Resource.URI)
}

// reply is what the agent is writing.
type reply struct {
	id             string // the agent's own, if it gives any
	text, thinking strings.Builder
}

func (s *session) update(params json.RawMessage) error {
	var news struct {
		Session string `json:"sessionId"`
		Update  update
	}
	if driver.Decode(params, &news) != nil || news.Update.Kind == "" {
		return driver.ErrBroken
	}
	if s.id == "" || news.Session != s.id { // a replay, or a subagent's
		return nil
	}
	switch u := s.asIntended(news.Update); u.Kind {
	case "agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update", "plan":
		if s.isReady && !s.isReplaying {
			s.confirm()
			return s.work(u)
		}
	case "current_mode_update":
		s.adjusted(func() { s.options.mode.current = cmp.Or(u.Mode, s.options.mode.current) })
	case "config_option_update":
		s.adjusted(func() { s.options.take(u.offer) })
	case "session_info_update":
		s.record(func(j Journal) error { return j.Describe(u.Title, "") })
	case "user_message_chunk", "available_commands_update", "usage_update":
	default:
		return driver.UnknownError(u.Kind)
	}
	return nil
}

// asIntended turns a [Config.ModeNotice] into the update that the protocol has for it.
func (s *session) asIntended(u update) update {
	var content block
	if s.config.ModeNotice == "" || u.Kind != "agent_message_chunk" || driver.Decode(u.Content, &content) != nil {
		return u
	}
	mode, isNotice := strings.CutPrefix(content.Text, s.config.ModeNotice)
	isOffered := slices.ContainsFunc(s.options.mode.choices, func(c wire.ModelChoice) bool { return c.Value == mode })
	if !isNotice || !isOffered {
		return u
	}
	// A model could write the same, but not while a call runs. A change that the chat has asked for is known already.
	isRunning := func(c *call) bool { return c.tool.Result == nil && !c.isDeclined }
	if !slices.ContainsFunc(s.calls, isRunning) {
		mode = ""
	}
	return update{Kind: "current_mode_update", Mode: mode}
}

// work shows what the agent says and does.
func (s *session) work(u update) error {
	switch u.Kind {
	case "tool_call", "tool_call_update":
		_, err := s.takeCall(u.callNews)
		return err
	case "plan":
		plan := []transcript.Todo{}
		for _, entry := range u.Entries {
			plan = append(plan, transcript.Todo{Text: entry.Content, Status: entry.Status})
		}
		s.endReply()
		s.add(driver.Plan(plan))
		return nil
	}
	var content block
	if driver.Decode(u.Content, &content) != nil {
		return driver.ErrBroken
	}
	if u.Kind == "agent_thought_chunk" {
		s.stream(u.MessageID, "", content.words())
	} else {
		s.stream(u.MessageID, content.words(), "")
	}
	return nil
}

// stream adds a chunk to the reply. Once a reply has text, another id or more thinking begins the next.
func (s *session) stream(id, text, thinking string) {
	r := &s.reply
	beginsNext := r.text.Len() > 0 && (id != r.id || thinking != "")
	isFull := r.text.Len()+r.thinking.Len() > maxReply
	if beginsNext || isFull {
		s.endReply()
	}
	r.id = id
	r.text.WriteString(text)
	r.thinking.WriteString(thinking)
	s.chat.Stream(text, thinking)
}

// endReply makes a message of what has been streamed. It gets an id of its own, as an agent's may come again.
func (s *session) endReply() {
	m := driver.Reply(uuid.NewString())
	m.Text, m.Thinking = s.reply.text.String(), s.reply.thinking.String()
	s.reply = reply{}
	if strings.TrimSpace(m.Text+m.Thinking) != "" {
		s.add(m)
	}
}
