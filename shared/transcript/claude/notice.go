package claude

import (
	"cmp"
	"regexp"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// relayed matches the start of what another agent, a service or a hook sent in the user's name.
var relayed = regexp.MustCompile(`^(?:<(?:teammate-message|agent-message|cross-session-message|channel|tick|` +
	`mcp-resource-update|mcp-polling-update|github-webhook-activity|remote-review)[\s>]|` +
	`Another Claude session sent a message|\w+ hook feedback:|Operation stopped by hook:)`)

func isRelayed(text string) bool {
	const longestOpening = 100
	return relayed.MatchString(text[:min(len(text), longestOpening)])
}

var teammateMessage = regexp.MustCompile(
	`(?s)<teammate-message teammate_id="([^"]*)"[^>]*>\s*(.*?)\s*</teammate-message>`,
)

// notice makes m a remark of the CLI's, without the tags that were meant for the model.
func notice(m transcript.Message) transcript.Message {
	m.Role, m.Event = transcript.RoleSystem, transcript.EventNotice
	if isRelayed(m.Text) {
		m.Text = teammateMessage.ReplaceAllString(m.Text, "From teammate $1: $2")
	} else {
		m.Text = cmp.Or(paragraphs(inside(m.Text, "summary"), inside(m.Text, "result")), m.Text)
	}
	return m
}

// tell emits a notice, if there is any text.
func tell(r *transcript.Record, m transcript.Message, text string) {
	text = strings.TrimSpace(transcript.Uncoloured(text))
	if text != "" {
		m.Role, m.Event, m.Text = transcript.RoleSystem, transcript.EventNotice, text
		r.Emit(m)
	}
}

// attachment reads what the CLI added to a turn. Most of it is context that only the model is given.
func attachment(r *transcript.Record, m transcript.Message) {
	body := r.Get("attachment")
	m.ID = r.Get("uuid").Name()
	switch kind := body.Get("type").Word(); kind {
	case "queued_command":
		queued(r, m, body.Object())
	case "hook_system_message", "hook_non_blocking_error", "hook_blocking_error", "hook_error_during_execution",
		"hook_stopped_continuation", "hook_permission_decision":
		tell(r, m, hookReport(body))
	case "teammate_mailbox":
		var text string
		for mail := range body.Get("messages").Items() {
			text = paragraphs(text, "From teammate "+mail.Get("from").Name()+": "+mail.Get("text").Text())
		}
		tell(r, m, text)
	case "goal_status":
		goalStatus(r, m, body.Object())
	case "task_status":
		tell(r, m, "Task "+body.Get("status").Name()+": "+body.Get("description").Text())
	case "file", "already_read_file", "directory", "pdf_reference", "nested_memory", "selected_lines_in_ide",
		"mcp_resource", "diagnostics":
		if r.Full {
			attached(r, m, body.Object())
		}
	default:
		if !isContext(kind) {
			r.UnknownPart()
		}
	}
}

// hookReport says what a hook did. Each type of attachment has that in a field of its own.
func hookReport(body raw.Value) string {
	blocking := body.Get("blockingError")
	said := cmp.Or(
		blocking.Get("blockingError").Text(),
		blocking.Text(),
		body.Get("content").Strings(),
		body.Get("message").Text(),
		body.Get("stderr").Text(),
		body.Get("decision").Text(),
		"failed",
	)
	return body.Get("hookName").Name() + " hook: " + said
}

// isContext reports whether an attachment of this type tells the user nothing that the other records do not.
func isContext(kind string) bool {
	switch kind {
	case "environment", "model", "date", "date_change", "session_context", "prompt_snapshot", "instructions",
		"remote_session_change", "session_cron_carry", "team_context", "output_style", "ultrathink_effort",
		"skill_listing", "invoked_skills", "dynamic_skill", "agent_listing_delta", "agent_mention",
		"deferred_tools_delta", "deferred_tools_record", "mcp_instructions_delta", "command_permissions",
		"hook_success", "hook_additional_context", "hook_cancelled", "async_hook_response",
		"edited_text_file", "edited_image_file", "opened_file_in_ide", "compact_file_reference", "plan_file_reference",
		"plan_mode", "plan_mode_exit", "plan_mode_reentry", "auto_mode", "auto_mode_exit", "structured_output",
		"budget_usd", "token_usage", "output_token_usage", "context_efficiency", "max_turns_reached":
		return true
	}
	return strings.HasSuffix(kind, "_reminder")
}

// queued reads a prompt typed while tools ran, which exists only as an attachment.
func queued(r *transcript.Record, m transcript.Message, fields raw.Object) {
	m.Text, m.Images = r.Content(fields.Get("prompt"))
	mode := fields.Get("commandMode").Word()
	isPrompt := mode == "" || mode == "prompt"
	isTyped := human(fields.Get("origin")) && !fields.Get("isMeta").True()
	if isPrompt && isTyped && !isRelayed(m.Text) {
		r.Emit(unlabelled(m))
	} else {
		r.Emit(notice(m))
	}
}

func goalStatus(r *transcript.Record, m transcript.Message, fields raw.Object) {
	if fields.Get("sentinel").True() {
		return // it marks a /goal command, which has a record of its own
	}
	verdict := "Goal not met: "
	if fields.Get("met").True() {
		verdict = "Goal met: "
	}
	tell(r, m, paragraphs(verdict+fields.Get("condition").Text(), fields.Get("reason").Text()))
}

// attached names what was read for the model without a call, such as a file that the prompt mentions.
func attached(r *transcript.Record, m transcript.Message, fields raw.Object) {
	name := cmp.Or(fields.Get("displayPath"), fields.Get("filename"), fields.Get("path"), fields.Get("uri"),
		fields.Get("type"))
	m.Role, m.Event, m.Text = transcript.RoleSystem, transcript.EventOutput, "Attached "+name.Text()
	r.Emit(m)
}

// system reads what the CLI itself showed.
func system(r *transcript.Record, m transcript.Message) {
	content := r.Get("content").Text()
	switch r.Get("subtype").Word() {
	case "local_command":
		m.Text = content
		switch local := unlabelled(m); {
		case local.Event == transcript.EventOutput && !r.Full:
		case local.Role == transcript.RoleUser && local.Text == strings.TrimSpace(content):
			tell(r, m, content) // it has no tag that says what it is
		default:
			r.Emit(local)
		}
	case "", "informational", "away_summary", "bridge_status", "scheduled_task_fire", "permission_retry",
		"model_fallback", "model_refusal_fallback":
		tell(r, m, content)
	case "api_error":
		tell(r, m, strings.TrimSpace("A model call failed, and was tried again. "+r.Get("error").Get("message").Text()))
	case "agents_killed":
		tell(r, m, "The background agents were stopped.")
	case "memory_saved":
		tell(r, m, "Saved to memory:\n"+r.Get("writtenPaths").Strings())
	// Timings, and what the records beside them say too.
	case "turn_duration", "api_metrics", "stop_hook_summary", "compact_boundary", "microcompact_boundary",
		"file_snapshot", "thinking":
	default:
		r.UnknownPart()
		tell(r, m, content)
	}
}
