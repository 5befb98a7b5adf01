package gemini

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// The tools that are more than a name and an input.
const (
	shellTool    = "run_shell_command"
	writeTool    = "write_file"
	editTool     = "replace"
	todoTool     = "write_todos"
	subagentTool = "invoke_agent"
)

// call tells what is new about one of a reply's calls: that it was made, and how it ended.
func (d *decoder) call(m message, call raw.Object) {
	id, name := call.Get("id").Name(), call.Get("name").Name()
	made := m.begin(transcript.RoleAssistant)
	made.ID = transcript.Digest(m.id, id)
	if !has(d.Called, id) {
		d.Called = remember(d.Called, id)
		made.Tools = []transcript.Tool{m.describe(id, name, call.Get("args"))}
		if name == subagentTool && m.WantsEffects() {
			m.Delegate()
		}
		m.Emit(made)
	}

	status := call.Get("status").Word()
	hasEnded := status == "success" || status == "error" || status == "cancelled"
	if !hasEnded || has(d.Answered, id) {
		return
	}
	if status == "success" && m.WantsEffects() {
		effect := m.Unproposed(id)
		effect.MessageID, effect.Copied = made.ID, m.isCopied
		effect.Edits, effect.Worktrees = m.effects(name, call)
		m.Confirm(effect)
	}
	d.answer(m, id, func() *transcript.Result { return endOf(call) })
}

// answer tells a call's result once. Most come twice: in the reply, and then in a message to the model.
func (d *decoder) answer(m message, id string, result func() *transcript.Result) {
	if has(d.Answered, id) {
		return
	}
	d.Answered = remember(d.Answered, id)
	if m.WantsOutput() {
		answer := m.begin(transcript.RoleTool)
		answer.ID = transcript.Digest(id, "result")
		answer.Tools = []transcript.Tool{{ID: id, Result: result()}}
		m.Emit(answer)
		m.CloseCall(id)
	}
}

func (m message) describe(id, name string, arguments raw.Value) transcript.Tool {
	tool := m.NewTool(id, name, arguments)
	if !m.Full {
		return tool
	}
	input := arguments.Object()
	text := func(key string) string { return input.Get(key).Text() }
	switch name {
	case shellTool:
		tool.Command = text("command")
	case writeTool:
		tool.Edits = []transcript.Edit{{Path: text("file_path"), New: text("content")}}
	case editTool:
		tool.Edits = []transcript.Edit{{Path: text("file_path"), Old: text("old_string"), New: text("new_string")}}
	case todoTool:
		tool.Plan = transcript.Plan(input.Get("todos"), "description")
		for i, todo := range tool.Plan {
			switch todo.Status {
			case "cancelled":
				tool.Plan[i].Status = "deleted"
			case "blocked":
				tool.Plan[i].Status = "pending"
			}
		}
	}
	return tool
}

// endOf returns the result that a call holds.
func endOf(call raw.Object) *transcript.Result {
	result, images := &transcript.Result{}, 0
	for part := range call.Get("result").Items() {
		// After a resume, each call holds the results of all that were made with it.
		response := part.Get("functionResponse")
		answers := cmp.Or(response.Get("id"), call.Get("id"))
		if response != "" && answers == call.Get("id") {
			result = resultOf(response)
		} else if isImage(part.Object()) {
			images++
		}
	}
	result.Images += images
	result.Failed = result.Failed || call.Get("status").Word() != "success"
	result.Subagent = transcript.ConversationID(call.Get("agentId").Name())
	return result
}

var (
	declined = regexp.MustCompile(`User denied execution|was canceled by the user`)
	// exitCode ends the output of a command that has failed.
	exitCode = regexp.MustCompile(`(?m)^Exit Code: [1-9]\d*$`)
)

// resultOf reads a functionResponse.
func resultOf(response raw.Value) *transcript.Result {
	fields := response.Get("response").Object()
	failure := fields.Get("error").Text()
	text := cmp.Or(fields.Get("output").Text(), failure)
	// The marks are a warning to the model.
	if inside, isMarked := strings.CutPrefix(text, "<untrusted_context>\n"); isMarked {
		text = strings.TrimSuffix(inside, "\n</untrusted_context>")
	}
	result := &transcript.Result{Text: text, Failed: failure != "", Declined: declined.MatchString(failure)}
	switch response.Get("name").Word() {
	case shellTool:
		const tailLength = 200
		tail := text[max(len(text)-tailLength, 0):]
		result.Failed = result.Failed || exitCode.MatchString(tail)
	case "ask_user":
		result.Answer = fields.Get("output").Embedded().Get("answers").Strings()
	}
	for part := range response.Get("parts").Items() {
		if isImage(part.Object()) {
			result.Images++
		}
	}
	return result
}

// effects says what a call that succeeded did to the disk.
func (m message) effects(name string, call raw.Object) ([]transcript.FileEdit, []transcript.Worktree) {
	input := call.Get("args")
	text := func(key string) string { return input.Get(key).Text() }
	switch name {
	case writeTool:
		edit := transcript.FileEdit{Path: text("file_path"), Kind: transcript.EditWritten}
		if call.Get("resultDisplay").Get("isNewFile").True() {
			edit.Kind = transcript.EditCreated
		}
		edit.Hunks = []transcript.Hunk{{After: text("content")}}
		return []transcript.FileEdit{edit}, nil
	case editTool:
		hunk := transcript.Hunk{Before: text("old_string"), After: text("new_string")}
		edit := transcript.FileEdit{Path: text("file_path"), Kind: transcript.EditExcerpt}
		edit.Hunks = []transcript.Hunk{hunk}
		if hunk.Before == "" {
			edit.Kind = transcript.EditCreated
		} else if input.Get("allow_multiple").True() {
			edit.Kind = transcript.EditEverywhere
		}
		return []transcript.FileEdit{edit}, nil
	case shellTool:
		if !strings.Contains(string(input), transcript.AddsWorktree) || endOf(call).Failed {
			break
		}
		dir := text("dir_path")
		if !path.IsAbs(dir) {
			dir = path.Join(m.Info.LastCwd, dir)
		}
		return nil, m.WorktreesAdded(dir, text("command"))
	}
	return nil, nil
}
