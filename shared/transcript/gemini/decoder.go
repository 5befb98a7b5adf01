package gemini

import (
	"slices"
	"strings"
	"time"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// decoder remembers enough to tell what is new in a line. Without that, as at a cursor that has only an offset, it may
// show a reply twice, but loses none.
type decoder struct {
	// Began is the time in the header. In a fork, the messages from before it are copies.
	Began  time.Time `json:"began,omitzero"`
	IsFork bool      `json:"isFork,omitempty"`

	// Reply is the id of the latest reply. Called has the calls that are told of, and Answered those with a result.
	Reply    string  `json:"reply,omitempty"`
	Called   []int64 `json:"called,omitempty"`
	Answered []int64 `json:"answered,omitempty"`

	// Compressed is the time of a summary, while the turns that it keeps are being repeated after it.
	Compressed time.Time `json:"compressed,omitzero"`
	// First is the earliest prompt that Gemini still has. It cannot resume a conversation that has none.
	First string `json:"first,omitempty"`
	// Turn has the messages since the latest prompt.
	Turn []int64 `json:"turn,omitempty"`
	// IsInterrupted lasts from an interruption to the next step.
	IsInterrupted bool `json:"isInterrupted,omitempty"`
}

// remembered bounds each of a decoder's lists.
const remembered = 64

func remember(keys []int64, id string) []int64 {
	forgotten := max(len(keys)+1-remembered, 0)
	return append(keys[forgotten:], transcript.Key(id))
}

func has(keys []int64, id string) bool { return slices.Contains(keys, transcript.Key(id)) }

func (d *decoder) Decode(r *transcript.Record) bool {
	switch {
	case r.Get("$set") != "":
		metadata(r, r.Get("$set"))
	case r.Get("id") != "":
		return d.message(r)
	case r.Get("$patch") != "":
		// It changes only what the model is sent from now on. The history keeps what was said.
		d.Compressed, d.IsInterrupted = time.Time{}, false
		d.drop(r, r.Get("$patch").Get("removeIds"))
	case r.Get("$rewindTo") != "":
		d.rewind(r, r.Get("$rewindTo").Name())
	case r.Get(NoteKey) != "":
		note := r.Get(NoteKey)
		r.MoveTo(note.Get("cwd"))
		d.forkedFrom(r, note.Get("forkedFrom"))
	case r.Get("sessionId") != "":
		d.header(r)
	default:
		return false
	}
	return true
}

// header may come again, from a second file of the same conversation.
func (d *decoder) header(r *transcript.Record) {
	if d.Began.IsZero() {
		d.Began = r.Get("startTime").Time()
	}
	id := r.Get("sessionId").Name()
	if r.Info.Kind == transcript.KindPrimary && id != r.Info.Conversation {
		r.Info.NativeID = id // the user may choose any
	}
	d.forkedFrom(r, r.Get("forkedFrom")) // only in a fork that Commander has made
	metadata(r, raw.Value(r.Line))
	// A run with -p leaves no sign of it.
	r.Info.Interactive = r.Info.Kind == transcript.KindPrimary
}

func (d *decoder) forkedFrom(r *transcript.Record, source raw.Value) {
	if id := transcript.ConversationID(source.Name()); id != "" {
		r.Info.ForkedFrom, d.IsFork = id, true
	}
}

func metadata(r *transcript.Record, fields raw.Value) {
	// A subagent's summary is its result.
	if summary := fields.Get("summary"); summary != "" && r.Info.Kind == transcript.KindPrimary {
		r.SetTitle(summary.Text(), transcript.TitleAgent)
	}
}

// drop notes that the only prompt has failed. A compression, which drops the first too, leaves its summary.
func (d *decoder) drop(r *transcript.Record, ids raw.Value) {
	isUnanswered := d.Reply == ""
	if isUnanswered && d.First != "" && strings.Contains(string(ids), d.First) {
		d.First, r.Info.Resumable = "", false
	}
}

// rewind abandons the turns that the user has taken back. Gemini also rewinds by itself, to forget the step that was
// interrupted or has failed. That turn stays, since it says what the user wanted last.
func (d *decoder) rewind(r *transcript.Record, to string) {
	isByItself := d.IsInterrupted || has(d.Turn, to)
	d.IsInterrupted = false
	if to == d.First {
		d.First, r.Info.Resumable = "", false
	}
	if !isByItself {
		r.Link(transcript.Link{Parent: to, Undo: 1})
		r.Info.Branched = true
	}
}
