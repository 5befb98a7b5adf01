package claude

import (
	"cmp"
	"regexp"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// refusal starts the result of a call that the user refused.
const refusal = "The user doesn't want to"

// call reads a tool_use block.
func call(r *transcript.Record, block raw.Object) transcript.Tool {
	tool := r.NewTool(block.Get("id").Name(), block.Get("name").Name(), block.Get("input"))
	if r.WantsEffects() {
		propose(r, tool, block.Get("input"))
	}
	if !r.Full {
		return tool
	}
	input := block.Get("input").Object()
	text := func(key string) string { return input.Get(key).Text() }
	switch tool.Name {
	case "Bash", "PowerShell":
		tool.Command = text("command")
	case "Write":
		tool.Edits = []transcript.Edit{{Path: text("file_path"), New: text("content")}}
	case "Edit":
		tool.Edits = []transcript.Edit{{Path: text("file_path"), Old: text("old_string"), New: text("new_string")}}
	case "MultiEdit":
		path := text("file_path")
		for edit := range input.Get("edits").Items() {
			before, after := edit.Get("old_string").Text(), edit.Get("new_string").Text()
			tool.Edits = append(tool.Edits, transcript.Edit{Path: path, Old: before, New: after})
		}
	case "NotebookEdit":
		tool.Edits = []transcript.Edit{{Path: text("notebook_path"), New: text("new_source")}}
	case "TodoWrite":
		tool.Plan = transcript.Plan(input.Get("todos"), "content")
	case "TaskCreate", "TaskUpdate":
		tool.Todo = &transcript.Todo{ID: text("taskId"), Text: text("subject"), Status: text("status")}
	}
	return tool
}

// results lists the tool results in a user record. Their content is read only if it is wanted. areAlone says that
// none failed and that there is nothing beside them, so that the user cannot have added anything.
func results(r *transcript.Record, content raw.Value) (tools []transcript.Tool, areAlone bool) {
	areAlone = true
	for item := range content.Items() {
		block := item.Object()
		if block.Get("type").Word() != "tool_result" {
			areAlone = false
			continue
		}
		result := &transcript.Result{Failed: block.Get("is_error").True()}
		areAlone = areAlone && !result.Failed
		if r.WantsOutput() {
			result.Text, result.Images = transcript.ResultContent(block.Get("content"))
			result.Declined = result.Failed && strings.HasPrefix(result.Text, refusal)
			result.Spilled = spilled(r, result.Text)
		}
		if r.Full {
			detail := r.Get("toolUseResult").Object()
			result.Answer = answers(detail)
			result.Subagent = detail.Get("agentId").Name()
			result.Todo = cmp.Or(detail.Get("task").Get("id").Name(), detail.Get("taskId").Name())
		}
		tools = append(tools, transcript.Tool{ID: block.Get("tool_use_id").Name(), Result: result})
	}
	return tools, areAlone
}

// A result that is too long for the transcript is put in a file in spillFolder. A notice takes its place.
const spillFolder = "tool-results"

var (
	spillName   = regexp.MustCompile(`^[\w.-]+\.(?:txt|json|log|md)$`)
	spillNotice = regexp.MustCompile(`saved to:? .*[/\\]` + spillFolder + `[/\\]([\w.-]*\w)`)
)

// spilled returns the name of the file that has all of a result, if there is one. Only commands name it in a field.
func spilled(r *transcript.Record, text string) string {
	const noticeLength = 1024
	if head := text[:min(len(text), noticeLength)]; strings.Contains(head, spillFolder) {
		if found := spillNotice.FindStringSubmatch(head); found != nil {
			return strings.Clone(found[1])
		}
	}
	saved := r.Get("toolUseResult").Get("persistedOutputPath").Text()
	name := saved[strings.LastIndexAny(saved, `/\`)+1:]
	return transcript.CleanTitle(name)
}

// answers lists what the user said to each question of a call.
func answers(detail raw.Object) string {
	var lines []string
	for _, answer := range detail.Get("answers").Fields() {
		lines = append(lines, answer.Text())
	}
	return strings.Join(lines, "\n")
}

// serverResult reads the result of a tool that the API ran itself, such as a web search or the advisor.
func serverResult(block raw.Object) transcript.Tool {
	content := block.Get("content")
	failure := content.Get("error_code")
	result := &transcript.Result{Failed: failure != "" || block.Get("is_error").True()}
	if content.IsObject() {
		output := paragraphs(content.Get("stdout").Text(), content.Get("stderr").Text())
		result.Text = cmp.Or(failure.Text(), content.Get("text").Text(), output, content.Get("url").Text(),
			"["+content.Get("type").Name()+"]")
	} else {
		result.Text, result.Images = transcript.ResultContent(content)
	}
	return transcript.Tool{ID: block.Get("tool_use_id").Name(), Result: result}
}
