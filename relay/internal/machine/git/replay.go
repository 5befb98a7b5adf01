package git

import (
	"context"
	"strings"
)

// replay copies the work's commits onto the target, one by one, as `git rebase` would. It returns the last copy.
func (r Repo) replay(ctx context.Context, d draft) (tip string, err error) {
	steps, hasMerges, err := r.commitsToReplay(ctx, d)
	if err != nil {
		return "", err
	}
	// Merge commits are left out, and with them whatever was changed or resolved in them.
	// That shows as a conflict, or as a result that differs from the merged tree.
	errNotLinear := conflict("not_linear", "%s has a merge commit whose changes a rebase would drop; "+
		"choose a squash or a merge commit", d.head.Branch)
	tip = d.onto
	for _, step := range steps {
		tip, err = r.copyCommit(ctx, d, step.commit, step.parent, tip)
		if hasMerges && hasCode(err, "conflict") {
			return "", errNotLinear
		}
		if err != nil {
			return "", err
		}
	}
	if !hasMerges {
		return tip, nil
	}
	tree, err := r.treeOf(ctx, tip)
	if err == nil && tree != d.tree {
		return "", errNotLinear
	}
	return tip, err
}

// replayStep is a commit that has exactly one parent.
type replayStep struct{ commit, parent string }

// commitsToReplay lists the work's commits that the target lacks, oldest first, and says whether it left any out.
func (r Repo) commitsToReplay(ctx context.Context, d draft) (steps []replayStep, hasMerges bool, err error) {
	args := append([]string{"rev-list", "--reverse", "--topo-order", "--parents"}, d.lacking(d.work)...)
	out, err := r.output(ctx, args...)
	for line := range strings.Lines(out) {
		if hashes := strings.Fields(line); len(hashes) == 2 {
			steps = append(steps, replayStep{commit: hashes[0], parent: hashes[1]})
		} else {
			hasMerges = true
		}
	}
	return steps, hasMerges, err
}

// copyCommit makes on top of tip the change that commit made to parent. A change that tip has already is left out.
func (r Repo) copyCommit(ctx context.Context, d draft, commit, parent, tip string) (string, error) {
	if parent == tip {
		return commit, nil
	}
	before, err := r.treeOf(ctx, tip)
	if err != nil {
		return "", err
	}
	// With parent as their common ancestor, merging the two brings that one change.
	ours, err := r.asCommander().makeCommit(ctx, before, "The base", parent)
	if err != nil {
		return "", err
	}
	tree, err := r.mergeTrees(ctx, d, ours, commit)
	if err != nil || tree == before {
		return tip, err
	}
	out, err := r.output(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--date=raw",
		"--format=%an%x00%ae%x00%ad%x00%B", commit, "--")
	if err != nil {
		return "", err
	}
	fields := strings.SplitN(out, "\x00", 4)
	name, email, date, message := fields[0], fields[1], fields[2], fields[3]
	r = r.withEnv("GIT_AUTHOR_NAME", name).withEnv("GIT_AUTHOR_EMAIL", email).withEnv("GIT_AUTHOR_DATE", "@"+date)
	return r.makeCommit(ctx, tree, message, tip)
}
