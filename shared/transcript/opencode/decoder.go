package opencode

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// decoder's state serves only Info, so a Reader can start at any line.
type decoder struct {
	// Counted is the last reply that was found to have text. Its other records follow it closely.
	Counted string `json:"counted,omitempty"`
}

func (d *decoder) Decode(r *transcript.Record) bool {
	switch r.Get("type").Word() {
	case TypeSession:
		session(r)
	case TypeMessage:
		return d.message(r)
	case TypeRemoved:
		if turns := r.Get("turns").Count(); turns > 0 {
			r.Link(transcript.Link{Undo: turns})
			r.Info.Branched = true
		}
	default:
		return false
	}
	return true
}

// untitled is what a session is called until a model has named it.
var untitled = regexp.MustCompile(`^(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z( \(fork #\d+\))?$`)

func session(r *transcript.Record) {
	about, info := r.Get("info").Object(), r.Info
	info.NativeID = r.Get("root").Name()
	info.Conversation = cmp.Or(info.Conversation, key(info.NativeID))
	info.ForkedFrom = key(r.Get("forkedFrom").Name())
	r.SetCwd(about.Get("directory"))
	if title := about.Get("title").Text(); !untitled.MatchString(title) {
		r.SetTitle(title, transcript.TitleAgent)
	}
	// `opencode run` forbids what would need a person.
	isScripted := strings.Contains(string(about.Get("permission")), `"plan_enter"`)
	info.Interactive = info.Kind == transcript.KindPrimary && !isScripted
}

// message is one record of a message.
type message struct {
	*transcript.Record
	info raw.Object
	// created and the role are all that a fork's copy of it shares with it and with no other.
	created  raw.Value
	isCopied bool
}

// begin returns the start of something that the message holds, with an id that stays the same in a fork.
func (m message) begin(role transcript.Role, what ...string) transcript.Message {
	id := transcript.Digest(append(what, string(m.created), string(role))...)
	return transcript.Message{ID: id, Role: role, Copied: m.isCopied}
}

// at moves the record's clock to a time in milliseconds, if there is one.
func (m message) at(milliseconds raw.Value) {
	const latest = 250e12 // in the year 9892
	n, err := strconv.ParseInt(string(milliseconds), 10, 64)
	if err == nil && n > 0 && n < latest {
		m.Time = time.UnixMilli(n).UTC()
	}
}

func (d *decoder) message(r *transcript.Record) (isKnown bool) {
	m := message{Record: r, info: r.Get("info").Object(), isCopied: r.Get("copied").True()}
	m.created = m.info.Get("time").Get("created")
	switch m.info.Get("role").Word() {
	case "user":
		m.prompt()
	case "assistant":
		d.reply(m)
	default:
		return false
	}
	r.Info.Resumable = r.Info.Kind == transcript.KindPrimary
	return true
}

func (m message) prompt() {
	if m.Get("done").True() {
		m.Link(transcript.Link{Opens: true})
	}
	var (
		texts  []string
		images int
	)
	for entry := range m.Get("parts").Items() {
		switch part := entry.Get("data").Object(); part.Get("type").Word() {
		case "text":
			// OpenCode adds the files that a prompt names, and reminders of its own.
			if !part.Get("synthetic").True() && !part.Get("ignored").True() {
				texts = append(texts, part.Get("text").Text())
			}
		case "file":
			if strings.HasPrefix(part.Get("mime").Word(), "image/") {
				images++
			}
		case "subtask":
			request := m.begin(transcript.RoleSystem, "subtask")
			request.Event, request.Text = transcript.EventRequest, "/"+part.Get("command").Name()
			m.Emit(request)
		case "compaction", "agent":
		default:
			m.UnknownPart()
		}
	}
	// A prompt is typed with a space after it, if OpenCode would otherwise complete its last word.
	text := strings.TrimRight(strings.Join(texts, "\n"), " ")
	said := m.begin(transcript.RoleUser, text)
	said.Text, said.Images = text, images
	m.Emit(said)
}

func (d *decoder) reply(m message) {
	m.SetCwd(m.info.Get("path").Get("cwd"))
	for entry := range m.Get("parts").Items() {
		switch part := entry.Get("data").Object(); part.Get("type").Word() {
		case "text":
			d.text(m, part)
		case "reasoning":
			m.thinking(part)
		case "tool":
			m.tool(part, entry.Get("again").True())
		case "step-start", "step-finish", "snapshot", "patch", "retry", "file", "agent":
		default:
			m.UnknownPart()
		}
	}
	if m.Get("done").True() {
		m.at(m.info.Get("time").Get("completed"))
		m.bill()
		m.fail()
	}
}

func (m message) isSummary() bool { return m.info.Get("summary").True() }

func (d *decoder) text(m message, part raw.Object) {
	text, started := part.Get("text").Text(), part.Get("time").Get("start")
	if strings.TrimSpace(text) == "" {
		return
	}
	m.at(started)
	said := m.begin(transcript.RoleAssistant, string(started), text)
	said.Text = text
	if m.isSummary() {
		said.Role, said.Event = transcript.RoleSystem, transcript.EventCompaction
	} else if id := m.Get("id").Name(); m.Indexing && id != d.Counted {
		d.Counted = id
		m.Info.AssistantMsgs++
	}
	m.Emit(said)
}

func (m message) thinking(part raw.Object) {
	started := part.Get("time").Get("start")
	m.at(started)
	if m.Full {
		thought := m.begin(transcript.RoleAssistant, "reasoning", string(started))
		thought.Thinking = part.Get("text").Text()
		m.Emit(thought)
	}
}

// bill reports the reply's tokens. A fork repeats them under new ids, but with the same times.
func (m message) bill() {
	if !m.Indexing {
		return
	}
	counts := m.info.Get("tokens").Object()
	tokens := transcript.Tokens{
		Input:        counts.Get("input").Count(),
		Output:       counts.Get("output").Count(),
		CacheRead:    counts.Get("cache").Get("read").Count(),
		CacheWrite5m: counts.Get("cache").Get("write").Count(),
	}
	// Older versions count reasoning in the output too, as their total shows.
	if counts.Get("total").Count() != tokens.Context()+tokens.Output {
		tokens.Output += counts.Get("reasoning").Count()
	}
	if tokens == (transcript.Tokens{}) {
		return
	}
	usage := transcript.Usage{
		Owner:  m.Info.Conversation,
		Claim:  transcript.ClaimStated,
		Model:  m.info.Get("modelID").Name(),
		Tier:   transcript.TierOf("", tokens),
		Tokens: tokens,
	}
	completed := m.info.Get("time").Get("completed")
	usage.Key = transcript.Digest(string(m.created), string(completed), usage.Model, string(counts.Get("input")))
	if m.isCopied {
		usage.Owner, usage.Claim = cmp.Or(m.Info.ForkedFrom, usage.Owner), transcript.ClaimCopied
	}
	m.Bill(usage)
	if !m.isSummary() {
		m.Info.Model = cmp.Or(usage.Model, m.Info.Model)
		m.Info.ContextTokens = tokens.Context()
	}
}

// fail tells of a reply that did not come to its end.
func (m message) fail() {
	failure := m.info.Get("error")
	name, detail := failure.Get("name").Name(), failure.Get("data")
	end := m.begin(transcript.RoleSystem, "error")
	switch name {
	case "":
	case "MessageAbortedError":
		end.Event, end.Text = transcript.EventInterrupt, "Interrupted"
		m.Emit(end)
	default:
		end.Text = cmp.Or(detail.Get("message").Text(), name)
		m.Fail(end, detail.Get("statusCode").Count())
	}
}
