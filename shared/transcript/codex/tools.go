package codex

import (
	"cmp"
	"regexp"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/patch"
	"commander/shared/transcript/internal/raw"
)

var (
	exitCode = regexp.MustCompile(`(?m)^(?:Process exited with code|Exit code:) (-?\d+)`)
	refusal  = regexp.MustCompile(`rejected by user|(?m:^aborted by user)`)
)

func call(r *transcript.Record, kind string, item raw.Object) transcript.Tool {
	input := cmp.Or(item.Get("arguments").Embedded(), item.Get("input"), item.Get("action"))
	name := cmp.Or(item.Get("name").Name(), strings.TrimSuffix(kind, "_call"))
	tool := r.NewTool(cmp.Or(item.Get("call_id"), item.Get("id")).Name(), strings.Clone(name), input)
	if r.WantsEffects() {
		propose(r, tool, input)
	}
	if !r.Full {
		return tool
	}
	switch name {
	case "exec_command", "shell", "shell_command", "local_shell", "container.exec":
		tool.Command = command(cmp.Or(input.Get("cmd"), input.Get("command")))
		if strings.HasPrefix(tool.Command, "apply_patch") {
			tool.Command, tool.Edits = "", patch.Files(tool.Command)
		}
	case "apply_patch":
		tool.Edits = patch.Files(tool.Text)
	case "update_plan":
		tool.Plan = transcript.Plan(input.Get("plan"), "step")
	}
	return tool
}

// command returns a command line, without the shell that was asked to run it.
func command(v raw.Value) string {
	var argv []string
	for arg := range v.Items() {
		argv = append(argv, arg.Text())
	}
	isShell := len(argv) == 3 && strings.HasSuffix(argv[0], "sh")
	if isShell && (argv[1] == "-lc" || argv[1] == "-c") {
		return argv[2]
	}
	return cmp.Or(v.Text(), strings.Join(argv, " "))
}

// output reads what the model was told of a call, which has the exit code in a JSON wrapper or a header.
func output(v raw.Value) *transcript.Result {
	result := &transcript.Result{}
	wrapped := v.Embedded()
	if code := wrapped.Get("metadata").Get("exit_code"); code != "" {
		result.Text, result.Failed = wrapped.Get("output").Text(), code != "0"
		return result
	}
	result.Text, result.Images = transcript.ResultContent(cmp.Or(v.Get("content"), v))
	result.Subagent = conversation(wrapped.Get("agent_id"))
	header, body, _ := strings.Cut(result.Text, "\nOutput:\n")
	if code := exitCode.FindStringSubmatch(header); code != nil {
		result.Text, result.Failed = cmp.Or(body, code[0]), code[1] != "0"
	} else {
		const longestRefusal = 200 // a longer text only quotes one
		result.Declined = len(header) < longestRefusal && refusal.MatchString(header)
		result.Failed = result.Declined || strings.HasPrefix(header, "apply_patch verification failed") ||
			strings.HasPrefix(header, "Script failed")
	}
	return result
}

// outcome reads an item that says what really ran. In code mode, one call can lead to many.
func outcome(r *transcript.Record, kind string, item raw.Object) transcript.Tool {
	status := item.Get("status").Word()
	result := &transcript.Result{Failed: status == "failed" || status == "declined", Declined: status == "declined"}
	tool := transcript.Tool{ID: item.Get("id").Name(), Result: result}
	switch kind {
	case "CommandExecution":
		tool.Name, tool.Command = "exec_command", command(item.Get("command"))
		tool.Summary, tool.Text = transcript.CleanTitle(tool.Command), tool.Command
		code := item.Get("exit_code")
		result.Text = item.Get("aggregated_output").Text()
		hasExited := code != "" && code != "null"
		if hasExited && code != "0" {
			result.Failed = true
		}
	case "FileChange":
		tool.Name = "apply_patch"
		result.Text = item.Get("stdout").Text() + item.Get("stderr").Text()
		for path, change := range item.Get("changes").Fields() {
			tool.Edits = append(tool.Edits, shownEdit(raw.KeyText(path), change))
		}
	default: // a tool of an MCP server, or of the program that drives Codex
		tool = r.NewTool(tool.ID, item.Get("tool").Name(), item.Get("arguments"))
		tool.Result = result
		content := cmp.Or(item.Get("result").Get("content"), item.Get("content_items"))
		result.Text, result.Images = transcript.ResultContent(content)
		result.Text = cmp.Or(result.Text, item.Get("error").Strings())
	}
	return tool
}

// shownEdit is one file's change as a reader shows it.
func shownEdit(path string, change raw.Value) transcript.Edit {
	edit := transcript.Edit{Path: path, Patch: change.Get("unified_diff").Text()}
	content := change.Get("content").Text()
	if change.Get("type").Word() == "delete" {
		edit.Deleted, edit.Old = true, content
	} else {
		edit.New = content
	}
	return edit
}
