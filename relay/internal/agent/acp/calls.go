package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/transcript"
)

// callNews is a tool call, or the fields of one that have changed.
type callNews struct {
	CallID    string `json:"toolCallId"`
	Title     string
	ToolKind  string `json:"kind"`
	Status    string
	Content   json.RawMessage
	Locations []struct{ Path string }
	RawInput  any
	RawOutput any
}

// output is an item of a call's content.
type output struct {
	Type                   string
	Content                block
	Path, OldText, NewText string
}

// call is all that is known of one.
type call struct {
	message transcript.Message // without its tool
	tool    transcript.Tool
	kind    string
	text    string // of its content: first what it is about to do, and then its result
	images  int

	isDeclined, isRecorded bool
}

var toolNames = map[string]string{
	"read": "Read", "edit": "Edit", "delete": "Delete", "move": "Move", "search": "Search", "execute": "Shell",
	"think": "Think", "fetch": "Fetch", "switch_mode": "Switch mode",
}

// takeCall shows a new call, or a change to one.
func (s *session) takeCall(news callNews) (*call, error) {
	if news.CallID == "" {
		return nil, driver.ErrBroken
	}
	i := slices.IndexFunc(s.calls, func(c *call) bool { return c.tool.ID == news.CallID })
	if i < 0 && news.Title == "" { // late news of an earlier turn's
		return nil, nil
	}
	if i < 0 {
		s.endReply()
		i = len(s.calls)
		added := &call{message: driver.Reply(uuid.NewString()), tool: transcript.Tool{ID: news.CallID}}
		s.calls = append(s.calls, added)
	}
	c := s.calls[i]
	if c.tool.Result != nil {
		return c, nil
	}
	c.take(news)
	if news.Status == "completed" || news.Status == "failed" {
		s.finish(c, c.result(news))
	} else {
		s.chat.Show(c.shown())
	}
	return c, nil
}

// take applies the fields that news has.
func (c *call) take(news callNews) {
	c.kind = cmp.Or(news.ToolKind, c.kind)
	title := transcript.CleanTitle(news.Title)
	c.tool.Name = cmp.Or(toolNames[c.kind], c.tool.Name, transcript.Headline(title, 60), "Tool")
	c.tool.Summary = cmp.Or(title, c.tool.Summary)
	if news.RawInput != nil {
		c.tool.Input = news.RawInput
	} else if c.tool.Input == nil && c.kind != "execute" && len(news.Locations) > 0 {
		c.tool.Input = object{"path": news.Locations[0].Path}
	}
	if c.kind == "execute" {
		input, _ := c.tool.Input.(object)
		command, _ := input["command"].(string)
		c.tool.Command = cmp.Or(command, news.Title, c.tool.Command)
	}

	var outputs []output
	if err := driver.Decode(news.Content, &outputs); err == nil && outputs != nil {
		c.takeOutputs(outputs)
	}
}

// takeOutputs replaces the call's content. Its edits stay, unless there are new ones.
func (c *call) takeOutputs(outputs []output) {
	var texts []string
	var edits []transcript.Edit
	c.images = 0
	for _, o := range outputs {
		switch {
		case o.Type == "diff":
			edit := transcript.Edit{Path: o.Path, Old: o.OldText, New: o.NewText, Deleted: c.kind == "delete"}
			edits = append(edits, edit)
		case o.Content.Type == "image":
			c.images++
		default:
			texts = append(texts, o.Content.words())
		}
	}
	c.text = strings.Join(texts, "\n")
	if edits != nil {
		c.tool.Edits = edits
	}
}

func (c *call) result(news callNews) transcript.Result {
	raw, _ := news.RawOutput.(string)
	failed := news.Status == "failed" || c.isDeclined
	return transcript.Result{Text: cmp.Or(c.text, raw), Images: c.images, Failed: failed, Declined: c.isDeclined}
}

func (c *call) shown() transcript.Message {
	m := c.message
	m.Tools = []transcript.Tool{c.tool}
	return m
}

// finish shows and records a call's result.
func (s *session) finish(c *call, result transcript.Result) {
	s.recordCalls()
	c.tool.Result = &result
	s.chat.Show(c.shown())
	s.record(func(j Journal) error { return j.Finish(c.message.ID, c.tool) })

	// For the rest of the turn it is enough to know that the call has ended.
	c.tool.Input, c.tool.Edits, c.text = nil, nil, ""
	c.tool.Result = &transcript.Result{}
}

// recordCalls puts the calls in the journal. That waits for what follows them, since their input may come late.
func (s *session) recordCalls() {
	for _, c := range s.calls {
		if !c.isRecorded {
			c.isRecorded = true
			s.record(func(j Journal) error { return j.Add(c.shown()) })
		}
	}
}

// endCalls gives a result to those that the turn has left without one.
func (s *session) endCalls() {
	for _, c := range s.calls {
		if c.tool.Result == nil {
			s.finish(c, driver.Unfinished(c.isDeclined))
		}
	}
	s.calls = nil
}
