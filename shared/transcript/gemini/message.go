package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// message is one line of a message.
type message struct {
	*transcript.Record
	id       string
	isCopied bool
}

// begin returns the start of something that the line holds.
func (m message) begin(role transcript.Role) transcript.Message {
	return transcript.Message{ID: m.id, Role: role, Copied: m.isCopied}
}

func (m message) remark(event transcript.Event, text string) {
	said := m.begin(transcript.RoleSystem)
	said.Event, said.Text = event, text
	m.Emit(said)
}

// ImportPrefix begins the id of the message with which Gemini opens a fork.
const ImportPrefix = "import-"

func (d *decoder) message(r *transcript.Record) (isKnown bool) {
	m := message{Record: r, id: r.Get("id").Name(), isCopied: d.IsFork && r.Time.Before(d.Began)}
	if d.isRepeat(m) {
		return true
	}
	if !has(d.Turn, m.id) {
		d.Turn = remember(d.Turn, m.id)
	}
	switch r.Get("type").Word() {
	case "user":
		d.fromUser(m)
	case "gemini":
		d.reply(m)
	case "info", "warning":
		d.notice(m)
	case "error":
		m.fail()
	default:
		return false
	}
	return true
}

// isRepeat reports whether a message is one that a compression has kept. It writes all of those at once.
func (d *decoder) isRepeat(m message) bool {
	return !d.Compressed.IsZero() && m.Time.Sub(d.Compressed).Abs() < time.Second && m.Get("tokens") == ""
}

// content is what a message holds: a string, or a list of parts.
type content struct {
	text    string
	images  int
	results []raw.Value
}

func (m message) read(parts raw.Value) (c content) {
	if parts.IsString() {
		return content{text: parts.Text()}
	}
	var texts []string
	for item := range parts.Items() {
		switch part := item.Object(); {
		case part.Get("thought").True(), part.Get("functionCall") != "": // the reply has fields of its own for these
		case part.Get("text") != "":
			texts = append(texts, part.Get("text").Text())
		case part.Get("functionResponse") != "":
			c.results = append(c.results, part.Get("functionResponse"))
		case part.Get("inlineData") != "", part.Get("fileData") != "":
			if isImage(part) {
				c.images++
			}
		default:
			m.UnknownPart()
		}
	}
	c.text = strings.Join(texts, "\n")
	return c
}

func isImage(part raw.Object) bool {
	data := cmp.Or(part.Get("inlineData"), part.Get("fileData"))
	return strings.HasPrefix(data.Get("mimeType").Word(), "image/")
}

// Gemini speaks to the model in the user's name too. Such messages begin so.
var (
	contexts = []string{"<session_context>", "<hook_context>"}
	notices  = []string{"User has manually exited Plan Mode", "System: ", "I ran the following shell command:"}
)

// attachments separates a prompt from the files that it names with @.
const attachments = "--- Content from referenced files ---"

func beginsWithAny(text string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

// isSummary reports whether a text is what a compression leaves of the turns before it.
func isSummary(text string) bool {
	hasEnd := strings.HasSuffix(strings.TrimSpace(text), "</state_snapshot>")
	return hasEnd && strings.Contains(text, "<state_snapshot>")
}

func (d *decoder) fromUser(m message) {
	c := m.read(m.Get("content"))
	for _, response := range c.results {
		d.answer(m, response.Get("id").Name(), func() *transcript.Result { return resultOf(response) })
	}
	switch {
	case len(c.results) > 0, beginsWithAny(c.text, contexts):
	case beginsWithAny(c.text, notices):
		m.remark(transcript.EventNotice, c.text)
	case isSummary(c.text):
		m.remark(transcript.EventCompaction, c.text)
		if !m.isCopied { // a fork has only the repeats
			d.Compressed = m.Time
		}
	default:
		d.prompt(m, c)
	}
}

func (d *decoder) prompt(m message, c content) {
	d.Turn, d.Compressed, d.IsInterrupted = nil, time.Time{}, false
	d.First = cmp.Or(d.First, m.id)
	m.Link(transcript.Link{ID: m.id, Opens: true})
	said := m.begin(transcript.RoleUser)
	// What the user typed is kept apart, where the model was sent something else.
	displayed := m.read(m.Get("displayContent"))
	typed, _, _ := strings.Cut(cmp.Or(displayed.text, c.text), attachments)
	said.Text, said.Images = strings.TrimSpace(typed), c.images
	m.Emit(said)
	m.Info.Resumable = m.Info.Kind == transcript.KindPrimary
}

func (d *decoder) notice(m message) {
	switch text := m.read(m.Get("content")).text; {
	case text == "Request cancelled.":
		d.IsInterrupted = true
		m.remark(transcript.EventInterrupt, "Interrupted")
	case strings.HasPrefix(m.id, ImportPrefix):
		d.IsFork = true
	case text != "":
		m.remark(transcript.EventNotice, text)
	}
}

var statusCode = regexp.MustCompile(`"code\\*": ?(\d{3})\b`)

// fail tells of an error, which may be that of a slash command.
func (m message) fail() {
	text := m.read(m.Get("content")).text
	if !strings.HasPrefix(text, "[API Error") {
		m.remark(transcript.EventNotice, text)
		return
	}
	var status int64
	if match := statusCode.FindStringSubmatch(text); match != nil {
		status, _ = strconv.ParseInt(match[1], 10, 64) // only digits
	}
	failure := m.begin(transcript.RoleSystem)
	failure.Text = text
	m.Fail(failure, status)
}

func (d *decoder) reply(m message) {
	if m.id != d.Reply {
		d.Reply, d.Called, d.Answered = m.id, nil, nil
		m.say()
	}
	m.bill()
	for call := range m.Get("toolCalls").Items() {
		d.call(m, call.Object())
	}
}

func (m message) say() {
	said := m.begin(transcript.RoleAssistant)
	if text := m.read(m.Get("content")).text; strings.TrimSpace(text) != "" {
		said.Text = text
		m.Info.AssistantMsgs++
	}
	if m.Full {
		var thoughts []string
		for thought := range m.Get("thoughts").Items() {
			thoughts = append(thoughts, thought.Get("subject").Text()+"\n"+thought.Get("description").Text())
		}
		said.Thinking = strings.TrimSpace(strings.Join(thoughts, "\n\n"))
	}
	m.Emit(said)
}

// bill reports the reply's tokens. A fork repeats them under the same id.
func (m message) bill() {
	counts := m.Get("tokens").Object()
	if !m.Indexing || len(counts) == 0 {
		return
	}
	cached := counts.Get("cached").Count()
	tokens := transcript.Tokens{
		Input:     max(counts.Get("input").Count()-cached, 0) + counts.Get("tool").Count(),
		Output:    counts.Get("output").Count() + counts.Get("thoughts").Count(),
		CacheRead: cached,
	}
	usage := transcript.Usage{
		Key:    m.id,
		Owner:  m.Info.Conversation,
		Claim:  transcript.ClaimHeld,
		Model:  m.Get("model").Name(),
		Tier:   transcript.TierOf("", tokens),
		Tokens: tokens,
	}
	if m.isCopied {
		usage.Owner, usage.Claim = cmp.Or(m.Info.ForkedFrom, usage.Owner), transcript.ClaimCopied
	}
	m.Bill(usage)
	m.Info.Model = cmp.Or(usage.Model, m.Info.Model)
	m.Info.ContextTokens = tokens.Context()
}
