package codex

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

var httpStatus = regexp.MustCompile(`\bstatus:? ([45]\d\d)\b`)

// event reads what Codex showed the user.
func (d *decoder) event(r *transcript.Record, event raw.Object) bool {
	switch kind := event.Get("type").Word(); kind {
	case "item_completed":
		d.item(r, event.Get("item").Object())
	case "user_message":
		d.prompt(r, event)
	case "agent_message":
		d.emit(r, transcript.Message{Role: transcript.RoleAssistant, Text: event.Get("message").Text()})
	case "token_count":
		d.runningTotal(r, event.Get("info"))
	case "task_started", "turn_started":
		d.turn(r, event.Get("turn_id"))
	case "task_complete", "turn_complete":
		if failure := event.Get("error"); failure.IsObject() || failure.IsString() {
			d.fail(r, cmp.Or(failure.Get("message"), failure).Text(), failure.Get("codex_error_info"))
		}
	case "error":
		d.fail(r, event.Get("message").Text(), event.Get("codex_error_info"))
	case "turn_aborted":
		d.emit(r, systemMessage(transcript.EventInterrupt, event.Get("reason").Text()))
	case "thread_rolled_back":
		r.Info.Branched = true
		r.Link(transcript.Link{Undo: event.Get("num_turns").Count()})
	case "thread_settings_applied":
		d.Speed = event.Get("thread_settings").Get("service_tier").Name()
	case "thread_goal_updated":
		d.goal(r, event)
	case "entered_review_mode", "exited_review_mode":
		d.review(r, event, kind == "entered_review_mode")
	case "undo_completed":
		d.aside(r, systemMessage(transcript.EventNotice, cmp.Or(event.Get("message").Text(), "Undo finished")))
	case "exec_command_end":
		if event.Get("source").Word() == "user_shell" {
			d.shell(r, event)
		}
	case "patch_apply_end":
		d.patched(r, event.Get("call_id").Name(), event.Get("success").True(), event.Get("changes"))
	// What the records beside them say too.
	case "agent_reasoning", "agent_reasoning_raw_content", "context_compacted", "mcp_tool_call_end",
		"web_search_end", "image_generation_end", "view_image_tool_call", "thread_name_updated":
	default:
		return false
	}
	return true
}

// prompt reads what the user sent, and passes over the context that old versions sent in the same form.
func (d *decoder) prompt(r *transcript.Record, event raw.Object) {
	if kind := event.Get("kind").Word(); kind != "" && kind != "plain" {
		return
	}
	m := transcript.Message{Role: transcript.RoleUser, Text: event.Get("message").Text()}
	for _, key := range [...]string{"images", "local_images"} {
		for range event.Get(key).Items() {
			m.Images++
		}
	}
	d.emit(r, m)
}

func (d *decoder) fail(r *transcript.Record, message string, detail raw.Value) {
	var status int64
	if found := httpStatus.FindStringSubmatch(message); found != nil {
		status = raw.Value(found[1]).Count()
	}
	for _, cause := range detail.Fields() {
		status = cmp.Or(cause.Get("http_status_code").Count(), status)
	}
	r.Fail(d.identify(transcript.Message{Text: message}), status)
}

// goal reads a /goal. The event comes again whenever the goal's status or its token count changes.
func (d *decoder) goal(r *transcript.Record, event raw.Object) {
	goal := event.Get("goal").Object()
	byModel := event.Get("turnId").IsString() // only its own tools change a goal as part of a turn
	objective, status := goal.Get("objective").Text(), goal.Get("status").Name()
	id := transcript.Digest(goal.Get("threadId").Word(), string(goal.Get("createdAt")), objective)
	switch {
	case objective == "":
	case id != d.Goal && !byModel:
		d.aside(r, transcript.Message{ID: id, Role: transcript.RoleUser, Text: objective})
	case id != d.Goal, status != d.GoalStatus:
		m := systemMessage(transcript.EventNotice, "Goal "+status+": "+objective)
		m.ID = transcript.Digest(id, status, string(goal.Get("updatedAt")))
		d.aside(r, m)
	}
	d.Goal, d.GoalStatus = id, status
}

// review reads the start or the end of a /review. Old versions have its findings nowhere else.
func (d *decoder) review(r *transcript.Record, fields raw.Object, started bool) {
	parts := []string{"Code review finished"}
	if started {
		parts = []string{"Code review started", fields.Get("user_facing_hint").Text()}
	}
	output := fields.Get("review_output")
	parts = append(parts, output.Get("overall_explanation").Text())
	for finding := range output.Get("findings").Items() {
		place := finding.Get("code_location")
		file := place.Get("absolute_file_path").Text()
		line := place.Get("line_range").Get("start").Count()
		heading := fmt.Sprintf("%s (%s:%d)", finding.Get("title").Text(), file, line)
		parts = append(parts, heading, finding.Get("body").Text())
	}
	text := strings.TrimSpace(strings.Join(parts, "\n"))
	d.aside(r, systemMessage(transcript.EventNotice, text))
}
