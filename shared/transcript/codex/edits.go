package codex

import (
	"cmp"
	"path"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/patch"
	"commander/shared/transcript/internal/raw"
)

const patchStart = "*** Begin Patch"

// propose tells what a call will do to the disk.
func propose(r *transcript.Record, tool transcript.Tool, input raw.Value) {
	if tool.Name == "spawn_agent" {
		r.Delegate()
	}
	patches := strings.Contains(tool.Text, patchStart)
	addsWorktree := strings.Contains(tool.Text, "worktree")
	if !patches && !addsWorktree {
		return
	}
	dir := within(r.Info.LastCwd, input.Get("workdir").Text())
	switch tool.Name {
	case "apply_patch":
		r.Propose(tool.ID, dir, patch.Edits(tool.Text), nil)
	case "exec_command", "shell", "shell_command", "local_shell", "container.exec":
		line := command(cmp.Or(input.Get("cmd"), input.Get("command")))
		first, rest, isChain := strings.Cut(line, "&& ")
		folder, changesFolder := strings.CutPrefix(first, "cd ")
		if patches && isChain && changesFolder {
			dir = within(dir, strings.Trim(folder, ` '"`))
			line = rest
		}
		if strings.HasPrefix(line, "apply_patch") {
			r.Propose(tool.ID, dir, patch.Edits(line), nil)
		} else if strings.Contains(line, transcript.AddsWorktree) {
			r.Propose(tool.ID, dir, nil, r.WorktreesAdded(dir, line))
		}
	}
}

// within returns the folder that name means in dir.
func within(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return path.Join(dir, name)
}

// patched reads Codex's own report of a patch, which has what it really did. In code mode there is no other.
func (d *decoder) patched(r *transcript.Record, call string, succeeded bool, changes raw.Value) {
	if !r.WantsEffects() {
		return
	}
	effect, proposed := r.Answered(call)
	if !succeeded {
		return
	}
	if !proposed {
		effect = r.Unproposed(call)
		effect.Copied = d.Copying
	}
	var done []transcript.FileEdit
	for name, change := range changes.Fields() {
		done = append(done, doneEdit(raw.KeyText(name), change.Object()))
	}
	if len(done) > 0 {
		effect.Edits = done
	}
	r.Confirm(effect)
}

func doneEdit(name string, change raw.Object) transcript.FileEdit {
	edit := transcript.FileEdit{Path: name}
	switch change.Get("type").Word() {
	case "add":
		edit.Kind, edit.Hunks = transcript.EditWritten, []transcript.Hunk{{After: change.Get("content").Text()}}
	case "delete":
		edit.Kind = transcript.EditDeleted
	default:
		edit.Kind, edit.Hunks = transcript.EditLines, patch.Hunks(change.Get("unified_diff").Text())
		if target := change.Get("move_path").Text(); target != "" {
			edit.Path, edit.MovedFrom = target, name
		}
	}
	return edit
}

// conclude confirms a proposed call by what the model was told of it. Old versions have no other report.
func conclude(r *transcript.Record, item raw.Object) {
	effect, proposed := r.Answered(item.Get("call_id").Word())
	if !proposed {
		return
	}
	result := output(item.Get("output"))
	// A patch fails in many words, and often without an exit code.
	saysApplied := strings.Contains(result.Text, "Success. Updated") || strings.HasPrefix(result.Text, "Done")
	applied := saysApplied && !result.Failed
	madeWorktree := len(effect.Worktrees) > 0 && (!result.Failed || transcript.ShowsWorktreeAdded(result.Text))
	if applied || madeWorktree {
		r.Confirm(effect)
	}
}
