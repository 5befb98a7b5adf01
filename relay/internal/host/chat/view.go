package chat

import (
	"cmp"
	"fmt"
	"strings"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

// screenLines bounds the text of a chat, as its height does a terminal's.
const screenLines = 200

// view is all that a viewer sees.
type view struct {
	history
	requests       []*request
	text, thinking []byte // of the reply that is being streamed
	settings       driver.Settings
	models, modes  []wire.ModelChoice
	skipped        wire.ChatSkipped
	notes          notes
}

func (v *view) shown(m transcript.Message) wire.ShownMessage {
	return wire.ShownMessage{Message: m, Uploads: v.notes.Images[m.ID]}
}

func newView(session model.Session, h history, n notes) *view {
	v := &view{
		history:  h,
		notes:    n,
		settings: driver.Settings{Model: session.Model, Mode: session.PermissionMode},
	}
	v.markCutOff()
	return v
}

func (v *view) shownSettings() wire.ChatSettings {
	return wire.ChatSettings{
		Model:          cmp.Or(v.settings.Model, v.notes.Model),
		PermissionMode: v.settings.Mode,
		Models:         append([]wire.ModelChoice{}, v.models...),
		Modes:          v.modes,
	}
}

// greeting returns the whole view, as a viewer's first frame.
func (v *view) greeting() []byte {
	f := wire.ChatHistory{
		Messages:     make([]wire.ShownMessage, len(v.entries)),
		Requests:     make([]wire.ChatRequest, len(v.requests)),
		Partial:      wire.PartialReply{Text: string(v.text), Thinking: string(v.thinking)},
		Truncated:    v.truncated,
		Skipped:      v.skipped,
		ChatSettings: v.shownSettings(),
	}
	for i, e := range v.entries {
		f.Messages[i] = v.shown(e.Message)
	}
	for i, r := range v.requests {
		f.Requests[i] = r.frame()
	}
	return wire.Encode(f)
}

// paragraphs returns the view for scripts to read.
func (v *view) paragraphs() (all []string) {
	for _, e := range v.entries[max(len(v.entries)-screenLines, 0):] {
		text := e.Text
		if e.Role == transcript.RoleUser {
			text = "> " + strings.Repeat("[image] ", e.Images) + text
		}
		all = append(all, text)
		for _, tool := range e.Tools {
			text := "● " + describe(tool)
			if tool.Result != nil {
				text += "\n  ⎿ " + transcript.Headline(tool.Result.Text, 400)
			}
			all = append(all, text)
		}
	}
	all = append(all, string(v.text))
	if s := v.skipped; s != (wire.ChatSkipped{}) {
		const words = "[Skipped messages from the agent: %d broken, %d unknown, %d too large]"
		all = append(all, fmt.Sprintf(words, s.Broken, s.Unknown, s.Oversized))
	}
	if len(v.requests) > 0 {
		all = append(all, v.requests[0].text())
	}
	return all
}

func describe(tool transcript.Tool) string {
	return fmt.Sprintf("%s(%s)", cmp.Or(tool.Name, "Tool"), tool.Summary)
}

// screen joins the paragraphs that have text, and returns the last lines of that.
func screen(parts ...string) string {
	var lines []string
	for _, p := range parts {
		p = strings.TrimSpace(surface.Printable(transcript.Uncoloured(p)))
		if p != "" {
			lines = append(lines, "")
			lines = append(lines, strings.Split(p, "\n")...)
		}
	}
	lines = lines[max(len(lines)-screenLines, 0):]
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
