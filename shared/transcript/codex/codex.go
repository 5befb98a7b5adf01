// Package codex reads Codex's rollouts: paginated, legacy, and the first ones, whose records have no envelope.
// Use [Format] through package transcript.
package codex

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// Format is Codex's layout: sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl, and a flat archived_sessions/.
type Format struct{}

const (
	archive   = "archived_sessions"
	nameIndex = "session_index.jsonl"
)

// A rewind adds a second id to the name. The first is still the thread's.
var rolloutName = regexp.MustCompile(`^rollout-.*?([0-9a-fA-F-]{36})(?:_([0-9a-fA-F-]{36}))?\.jsonl$`)

// Agent implements [transcript.Format].
func (Format) Agent() string { return "codex" }

// Folders implements [transcript.Format].
func (Format) Folders() []string { return []string{"sessions", archive} }

// NameFiles implements [transcript.Format].
func (Format) NameFiles() []string { return []string{nameIndex} }

// NewDecoder implements [transcript.Format].
func (Format) NewDecoder() transcript.Decoder { return &decoder{} }

// Classify implements [transcript.Format].
func (f Format) Classify(name string) transcript.File {
	if name == nameIndex {
		return transcript.File{Kind: transcript.KindNames, Key: name}
	}
	folder, _, _ := strings.Cut(name, "/")
	plain, compressed := strings.CutSuffix(name, ".zst")
	if !slices.Contains(f.Folders(), folder) || !strings.HasSuffix(plain, ".jsonl") {
		return transcript.File{Kind: transcript.KindOther, Key: name}
	}
	file := transcript.File{
		Kind:       transcript.KindUnknown,
		Key:        plain,
		Compressed: compressed,
		Archived:   folder == archive,
	}
	ids := rolloutName.FindStringSubmatch(path.Base(plain))
	if ids != nil && transcript.ConversationID(ids[1]) != "" {
		file.Kind, file.Key, file.Chained = transcript.KindPrimary, ids[0], true
		file.Conversation, file.Part = transcript.ConversationID(ids[1]), transcript.ConversationID(ids[2])
	}
	return file
}

// Names implements [transcript.Format]. The last line for a thread wins; an empty title takes its name away.
func (Format) Names(_ transcript.File, data []byte) []transcript.Name {
	var (
		names  []transcript.Name
		fields raw.Object
	)
	place := map[string]int{}
	for line := range strings.Lines(strings.ReplaceAll(string(data), "\r", "\n")) {
		whole := raw.Record(strings.TrimLeft(line, "\uFEFF \t"), &fields) > 0
		id := conversation(fields.Get("id"))
		if !whole || id == "" {
			continue
		}
		if _, seen := place[id]; !seen {
			place[id] = len(names)
			names = append(names, transcript.Name{Conversation: id})
		}
		names[place[id]].Title = transcript.CleanTitle(fields.Get("thread_name").Text())
	}
	return names
}

func conversation(v raw.Value) string { return transcript.ConversationID(v.Name()) }
