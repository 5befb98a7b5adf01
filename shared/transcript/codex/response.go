package codex

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// response reads what went to or came from the model. Its messages repeat the events, or are injected context.
func (d *decoder) response(r *transcript.Record, payload raw.Value) bool {
	switch kind := payload.Get("type").Word(); kind {
	case "message":
		if d.Bare {
			d.bareMessage(r, payload.Object())
		}
	case "reasoning":
		if r.Full {
			d.reasoning(r, payload)
		}
	case "function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call":
		tool := call(r, kind, payload.Object())
		d.emit(r, transcript.Message{ID: tool.ID, Role: transcript.RoleAssistant, Tools: []transcript.Tool{tool}})
	case "image_generation_call":
		tool := r.NewTool(payload.Get("id").Name(), "image_generation", payload.Get("revised_prompt"))
		m := transcript.Message{ID: tool.ID, Role: transcript.RoleAssistant, Tools: []transcript.Tool{tool}, Images: 1}
		d.aside(r, m)
	case "function_call_output", "custom_tool_call_output", "tool_search_output":
		d.result(r, payload)
	case "additional_tools", "ghost_snapshot", "compaction", "compaction_summary", "compaction_trigger",
		"context_compaction", "configuration_update":
	default:
		return false
	}
	return true
}

func (d *decoder) reasoning(r *transcript.Record, payload raw.Value) {
	summary, _ := transcript.Content(payload.Get("summary"))
	whole, _ := transcript.Content(payload.Get("content"))
	if thinking := cmp.Or(summary, whole); thinking != "" {
		d.emit(r, transcript.Message{ID: payload.Get("id").Name(), Role: transcript.RoleAssistant, Thinking: thinking})
	}
}

// result reads what the model was told of a call.
func (d *decoder) result(r *transcript.Record, payload raw.Value) {
	if r.AwaitsResults() {
		conclude(r, payload.Object())
	}
	// The model is reminded of a goal in this form, though it made no call.
	if !r.WantsOutput() || payload.Get("name").Word() == "goal_objective" {
		return
	}
	tool := transcript.Tool{ID: payload.Get("call_id").Name(), Result: output(payload.Get("output"))}
	d.emit(r, transcript.Message{ID: tool.ID + ":output", Role: transcript.RoleTool, Tools: []transcript.Tool{tool}})
	// A command that outlasts its call is reported again when it ends.
	if !strings.Contains(tool.Result.Text, "\nProcess running with session ID") {
		r.CloseCall(tool.ID)
	}
}

// bareMessage reads a message of the first rollouts, which have no events to repeat it.
func (d *decoder) bareMessage(r *transcript.Record, message raw.Object) {
	m := transcript.Message{Role: transcript.Role(message.Get("role").Name())}
	m.Text, m.Images = r.Content(message.Get("content"))
	switch {
	case strings.HasPrefix(m.Text, "<environment_context>"):
		if found := environmentCwd.FindStringSubmatch(m.Text); found != nil {
			r.SetCwd(raw.Value(strconv.Quote(found[1])))
		}
	case m.Role == transcript.RoleAssistant,
		m.Role == transcript.RoleUser && !strings.HasPrefix(m.Text, "<user_instructions>"):
		d.emit(r, m)
	}
}

var environmentCwd = regexp.MustCompile(`(?:<cwd>|Current working directory: )([^<\n]+)`)
