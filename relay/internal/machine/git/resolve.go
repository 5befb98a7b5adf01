package git

import (
	"context"
	"errors"

	"commander/relay/internal/machine"
	"commander/shared/model"
)

// ExposeConflicts makes a worktree ready for someone to resolve its conflicts with the target. For a squash or a
// merge commit it begins to merge the target in, so that editing files is all that is left to do.
func (r Repo) ExposeConflicts(ctx context.Context, order machine.MergeOrder) (machine.Conflicts, error) {
	r = r.AtTop()
	unlock, err := r.lock(ctx)
	if err != nil {
		return machine.Conflicts{}, err
	}
	defer unlock()
	d, err := r.draftMerge(ctx, order)
	if err == nil {
		return machine.Conflicts{}, conflict("no_conflict",
			"%s has no conflict with %s; it can be merged as it is", d.head.Branch, d.branch)
	}
	if !hasCode(err, "conflict") {
		return machine.Conflicts{}, err
	}
	conflicting, _ := errors.AsType[files](err)
	if d.work == "" { // the draft stopped at conflicts that are marked in the files already
		t, err := r.findTarget(ctx, d.head, order.Target)
		return machine.Conflicts{Base: t.branch, Files: conflicting, Marked: true}, err
	}

	if _, err := r.commitAll(ctx, d.head, d.entries, order.CommitMessage); err != nil {
		return machine.Conflicts{}, err
	}
	if order.Strategy == model.Rebase {
		return machine.Conflicts{Base: d.branch, Files: conflicting}, nil
	}
	// git also fails when it has marked the conflicts, which is what is wanted here.
	failed := r.lasting().run(ctx, "merge", "--quiet", "--no-ff", "--no-commit", "--no-squash", "--no-autostash",
		"--no-overwrite-ignore", "--no-verify-signatures", d.onto)
	if !r.hasGitFile("MERGE_HEAD") && failed != nil {
		return machine.Conflicts{}, failed
	}
	entries, err := r.status(ctx, "no")
	if unmerged := pathsOf(entries, statusEntry.isUnmerged); len(unmerged) > 0 {
		conflicting = unmerged
	}
	return machine.Conflicts{Base: d.branch, Files: conflicting, Marked: true}, err
}
