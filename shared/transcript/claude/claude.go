// Package claude reads Claude Code's transcripts, from version 1.0 on. Use [Format] through package transcript.
package claude

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// Format is Claude Code's layout: projects/<population>/<id>.jsonl, with side files under <id>/.
type Format struct{}

var subagentName = regexp.MustCompile(`^agent-([\w-]*[0-9a-f])\.jsonl$`)

// Agent implements [transcript.Format].
func (Format) Agent() string { return "claude" }

// WorktreesParent implements [transcript.NestedWorktrees].
func (Format) WorktreesParent() string { return ".claude" }

// Folders implements [transcript.Format].
func (Format) Folders() []string { return []string{"projects"} }

// NameFiles implements [transcript.Format].
func (Format) NameFiles() []string { return nil }

// NewDecoder implements [transcript.Format].
func (Format) NewDecoder() transcript.Decoder { return &decoder{} }

// Classify implements [transcript.Format].
func (Format) Classify(name string) transcript.File {
	file := transcript.File{Kind: transcript.KindOther, Key: name}
	parts := strings.Split(name, "/")
	if len(parts) < 2 || parts[0] != "projects" {
		return file
	}
	if len(parts) > 2 {
		file.Population = parts[1]
	}
	if len(parts) > 3 {
		file.Conversation = transcript.ConversationID(parts[2])
	}
	stem, isJSONL := strings.CutSuffix(path.Base(name), ".jsonl")
	id := transcript.ConversationID(stem)
	if isJSONL && id != "" && len(parts) == 3 {
		file.Kind, file.Conversation = transcript.KindPrimary, id
		return file
	}
	switch subagent := subagentName.FindStringSubmatch(path.Base(name)); {
	case subagent != nil:
		file.Kind, file.Part = transcript.KindSubagent, subagent[1]
	case isJSONL:
		file.Kind = transcript.KindUnknown
	case file.Conversation == "":
	case len(parts) == 4 && stem == "custom-title.json":
		file.Kind = transcript.KindNames
	default:
		file.Kind = transcript.KindSide
		file.Spill = slices.Contains(parts[3:], spillFolder) && spillName.MatchString(path.Base(name))
	}
	return file
}

// Names implements [transcript.Format].
func (Format) Names(file transcript.File, data []byte) []transcript.Name {
	content := raw.Value(strings.TrimLeft(string(data), "\uFEFF \t\r\n"))
	title := transcript.CleanTitle(content.Get("customTitle").Text())
	if title == "" {
		return nil
	}
	return []transcript.Name{{Conversation: file.Conversation, Title: title}}
}
