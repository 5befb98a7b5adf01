package codex

import (
	"cmp"
	"slices"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// item reads one entry of what Codex showed of a turn.
func (d *decoder) item(r *transcript.Record, item raw.Object) {
	m := transcript.Message{ID: item.Get("id").Name()}
	switch kind := item.Get("type").Word(); kind {
	case "UserMessage", "AgentMessage":
		m.Role = transcript.RoleAssistant
		if kind == "UserMessage" {
			m.Role = transcript.RoleUser
		}
		m.Text, m.Images = r.Content(item.Get("content"))
		d.emit(r, m)
	case "Plan":
		m.Role, m.Text = transcript.RoleAssistant, item.Get("text").Text()
		m.Proposal = m.Text
		d.aside(r, m)
	case "EnteredReviewMode", "ExitedReviewMode":
		d.review(r, item, kind == "EnteredReviewMode")
	case "HookPrompt":
		text, _ := r.Content(item.Get("fragments"))
		d.aside(r, systemMessage(transcript.EventNotice, "From a hook: "+text))
	case "CommandExecution", "FileChange", "McpToolCall", "DynamicToolCall":
		if kind == "FileChange" {
			d.patched(r, m.ID, item.Get("status").Word() == "completed", item.Get("changes"))
		}
		if item.Get("source").Word() == "user_shell" {
			d.shell(r, item)
		} else if r.WantsOutput() {
			m.ID += ":ran"
			m.Role, m.Tools = transcript.RoleTool, []transcript.Tool{outcome(r, kind, item)}
			d.emit(r, m)
		}
	case "Extension":
		// Each of these comes from a call or a script, which is shown.
		if !slices.Contains([]string{"web.search", "image_gen.generation", "clock.sleep"}, item.Get("kind").Word()) {
			r.UnknownPart()
		}
	// What the records beside them say too.
	case "Reasoning", "ContextCompaction", "WebSearch", "ImageGeneration", "ImageView",
		"CollabAgentToolCall", "SubAgentActivity", "FunctionCallOutput":
	default:
		r.UnknownPart()
	}
}

// shell reads a command that the user ran with "!".
func (d *decoder) shell(r *transcript.Record, ran raw.Object) {
	id := cmp.Or(ran.Get("id"), ran.Get("call_id")).Name()
	typed := systemMessage(transcript.EventCommand, "!"+command(ran.Get("command")))
	typed.ID = id
	d.aside(r, typed)

	text := strings.TrimSpace(transcript.Uncoloured(ran.Get("aggregated_output").Text()))
	if r.WantsOutput() && text != "" {
		output := systemMessage(transcript.EventOutput, text)
		output.ID = id + ":ran"
		d.aside(r, output)
	}
}
