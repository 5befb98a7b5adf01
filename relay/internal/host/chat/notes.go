package chat

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/machine/upload"
	"commander/shared/transcript"
)

// notes are what a chat shows and its transcript does not say. They outlive
// the process in a file among the session's uploads, and are deleted with those.
type notes struct {
	// Model is the one that the agent last picked by itself.
	Model string `json:"model,omitempty"`
	// Unanswered has the ids of the calls that were waiting for the user, and so cannot have run.
	Unanswered []string `json:"unanswered,omitempty"`
	// Images has the paths of the uploads that went with a prompt, by its id.
	Images map[string][]string `json:"images,omitempty"`
	// Recorded has the id of the prompt behind a message of the transcript, where the two differ and there are Images.
	Recorded map[string]string `json:"recorded,omitempty"`
}

func notesPath(uploads upload.Dir, session uuid.UUID) string {
	return filepath.Join(uploads.Of(session), ".chat.json")
}

// readNotes returns none if the file is missing or damaged. A chat then only shows less.
func readNotes(uploads upload.Dir, session uuid.UUID) notes {
	var n notes
	data, _ := os.ReadFile(notesPath(uploads, session))
	_ = json.Unmarshal(data, &n)
	if n.Images == nil {
		n.Images = map[string][]string{}
	}
	for id, prompt := range n.Recorded {
		n.Images[id] = n.Images[prompt]
	}
	n.Recorded = map[string]string{}
	return n
}

// saveNotesLocked writes the notes, without those on messages that the history no longer has.
func (c *chat) saveNotesLocked() {
	maps.DeleteFunc(c.notes.Images, func(id string, _ []string) bool { return c.indexOf(id) < 0 })
	maps.DeleteFunc(c.notes.Recorded, func(_, prompt string) bool { return c.notes.Images[prompt] == nil })
	data, _ := json.Marshal(c.notes) // strings only
	if err := os.WriteFile(notesPath(c.uploads, c.session.ID), data, 0o600); err != nil {
		c.log.Warn("cannot save a chat's notes", "session", c.session.ID, "err", err)
	}
}

func (c *chat) noteUnansweredLocked(call string, unanswered bool) {
	if call == "" {
		return
	}
	c.notes.Unanswered = slices.DeleteFunc(c.notes.Unanswered, func(id string) bool { return id == call })
	if unanswered {
		c.notes.Unanswered = append(c.notes.Unanswered, call)
	}
	c.saveNotesLocked()
}

// markCutOff gives a result to each call whose process ended before it had one. It returns what has changed.
func (v *view) markCutOff() (changed []transcript.Message) {
	for _, e := range v.entries {
		isCutOff := false
		for i, call := range e.Tools {
			isUnanswered := slices.Contains(v.notes.Unanswered, call.ID)
			if result := cutOffResult(call, isUnanswered); result != nil {
				e.Tools[i].Result = result
				isCutOff = true
			}
		}
		if isCutOff {
			changed = append(changed, e.Message)
		}
	}
	return changed
}

// cutOffResult returns nil for a call whose own result is to stand.
func cutOffResult(call transcript.Tool, unanswered bool) *transcript.Result {
	const (
		notRun  = "Not run: the session ended while this was waiting for an answer."
		unknown = "The session ended before this call had a result, so it may or may not have run."
	)
	switch own := call.Result; {
	case own != nil && own.NotRun:
		return nil
	case unanswered && (own == nil || own.Failed): // at its next prompt, an agent may record it as failed
		return &transcript.Result{Text: notRun, Failed: true, NotRun: true}
	case own == nil:
		return &transcript.Result{Text: unknown, Failed: true}
	}
	return nil
}
