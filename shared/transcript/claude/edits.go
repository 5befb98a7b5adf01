package claude

import (
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// propose tells what a call will do to the disk.
func propose(r *transcript.Record, tool transcript.Tool, input raw.Value) {
	switch tool.Name {
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		edit := requestedEdit(tool.Name, input.Object())
		r.Propose(tool.ID, r.Get("cwd").Text(), []transcript.FileEdit{edit}, nil)
	case "Agent", "Task", "Skill", "Workflow":
		r.Delegate()
	case "Bash":
		if strings.Contains(string(input), transcript.AddsWorktree) {
			r.Propose(tool.ID, "", nil, r.WorktreesAdded(r.Get("cwd").Text(), input.Get("command").Text()))
		}
	}
}

func requestedEdit(tool string, input raw.Object) transcript.FileEdit {
	edit := transcript.FileEdit{Path: input.Get("file_path").Text(), Kind: transcript.EditExcerpt}
	replace := func(fields raw.Object) {
		hunk := transcript.Hunk{Before: fields.Get("old_string").Text(), After: fields.Get("new_string").Text()}
		edit.Hunks = append(edit.Hunks, hunk)
		if fields.Get("replace_all").True() {
			edit.Kind = transcript.EditEverywhere
		}
	}
	switch tool {
	case "Write":
		edit.Kind, edit.Hunks = transcript.EditWritten, []transcript.Hunk{{After: input.Get("content").Text()}}
	case "Edit":
		replace(input)
	case "MultiEdit":
		for item := range input.Get("edits").Items() {
			replace(item.Object())
		}
	case "NotebookEdit": // a cell's source is not the file's lines
		edit.Path = input.Get("notebook_path").Text()
	}
	return edit
}

// conclude confirms the proposed calls that a user record has good results for.
func conclude(r *transcript.Record) {
	for item := range r.Get("message").Get("content").Items() {
		result := item.Object()
		effect, proposed := r.Answered(result.Get("tool_use_id").Word())
		if !proposed {
			continue
		}
		madeWorktree := len(effect.Worktrees) > 0 && transcript.ShowsWorktreeAdded(string(result.Get("content")))
		if result.Get("is_error").True() && !madeWorktree {
			continue
		}
		if len(effect.Edits) == 1 {
			refine(&effect.Edits[0], result.Get("content"), r.Get("toolUseResult"))
		}
		r.Confirm(effect)
	}
}

// refine replaces what was asked for with what was done, where the result tells. A subagent's has no detail.
func refine(edit *transcript.FileEdit, content, detail raw.Value) {
	var patch transcript.HunkBuilder
	for hunk := range detail.Get("structuredPatch").Items() {
		patch.Start(int(hunk.Get("newStart").Count()))
		for line := range hunk.Get("lines").Items() {
			patch.Add(line.Text())
		}
	}
	if hunks := patch.Hunks(); len(hunks) > 0 {
		edit.Kind, edit.Hunks = transcript.EditLines, hunks
		return
	}
	if edit.Kind != transcript.EditWritten {
		return
	}
	if strings.HasPrefix(content.Word(), "File created") {
		edit.Kind = transcript.EditCreated
		return
	}
	original := detail.Get("originalFile")
	if original.IsString() && len(edit.Hunks) == 1 {
		edit.Kind = transcript.EditLines
		edit.Hunks[0].Before, edit.Hunks[0].Line = original.Text(), 1
	}
}

// ownWorktrees is the folder of a repository in which the CLI makes worktrees, for itself and for subagents.
const ownWorktrees = "/.claude/worktrees/"

// movedTo tells of a worktree of the CLI's own, when a record is the first to be written in it.
func movedTo(r *transcript.Record, cwd raw.Value) {
	if !strings.Contains(string(cwd), ownWorktrees) || !r.WantsEffects() {
		return
	}
	origin, rest, _ := strings.Cut(cwd.Text(), ownWorktrees)
	name, _, _ := strings.Cut(rest, "/")
	tree := transcript.Worktree{Path: origin + ownWorktrees + name, Origin: origin}
	if name != "" && !strings.HasPrefix(r.Info.LastCwd+"/", tree.Path+"/") {
		r.Confirm(transcript.Effect{Worktrees: []transcript.Worktree{tree}})
	}
}

// enteredWorktree tells of a worktree that the CLI has entered somewhere else.
func enteredWorktree(r *transcript.Record) {
	session := r.Get("worktreeSession")
	tree := transcript.Worktree{Path: session.Get("worktreePath").Text(), Origin: session.Get("originalCwd").Text()}
	isElsewhere := tree.Path != "" && !strings.Contains(tree.Path, ownWorktrees)
	if r.WantsEffects() && isElsewhere && tree.Origin != "" {
		r.Confirm(transcript.Effect{Worktrees: []transcript.Worktree{tree}})
	}
}
