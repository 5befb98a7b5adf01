package git

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
)

// A merge is worked out in git's object store, where a conflict or a crash harms nothing. Only when its commit is
// whole does the base move, in one fast-forward.

// draft is a merge that has been found possible.
type draft struct {
	target
	head    Head
	entries []statusEntry // what is uncommitted
	work    string        // head, or a commit on top of it that has the entries
	tree    string        // what the base will hold
}

// TryMerge says why [Repo.Merge] would be refused, or returns nil.
func (r Repo) TryMerge(ctx context.Context, order machine.MergeOrder) *model.Obstacle {
	const mostFiles = 100
	_, err := r.AtTop().draftMerge(ctx, order)
	if err == nil {
		return nil
	}
	refusal := fault.From(err)
	named, _ := errors.AsType[files](err)
	return &model.Obstacle{Code: refusal.Code, Message: refusal.Message, Files: named[:min(len(named), mostFiles)]}
}

// Merge commits what is uncommitted in the worktree, and brings its branch into the target.
func (r Repo) Merge(ctx context.Context, order machine.MergeOrder) (model.Merge, error) {
	r = r.AtTop()
	unlock, err := r.lock(ctx)
	if err != nil {
		return model.Merge{}, err
	}
	defer unlock()
	d, err := r.draftMerge(ctx, order)
	if err != nil {
		return model.Merge{}, err
	}
	if d.head, err = r.commitAll(ctx, d.head, d.entries, order.CommitMessage); err != nil {
		return model.Merge{}, err
	}
	// The hooks may have changed the files, and taken long enough for the base to move.
	d.work = d.head.Commit
	if d, err = r.fitToTarget(ctx, d, order); err != nil {
		return model.Merge{}, err
	}
	result, err := r.commitMerge(ctx, d, order)
	if err != nil {
		return model.Merge{}, err
	}
	counts, err := r.output(ctx, "diff-tree", "-r", "--numstat", "--find-renames", d.onto, result)
	if err != nil {
		return model.Merge{}, err
	}
	if err := r.run(ctx, "update-ref", mergedRefs+result, d.head.Commit); err != nil {
		return model.Merge{}, err
	}
	if err := r.advance(ctx, d.target, result, "merge "+d.head.Branch); err != nil {
		return model.Merge{}, err
	}
	return model.Merge{
		Commit:   result,
		Branch:   d.head.Branch,
		Base:     d.branch,
		Strategy: order.Strategy,
		Totals:   sumCounts(counts),
	}, nil
}

// draftMerge works a merge out, uncommitted work included, and changes nothing.
func (r Repo) draftMerge(ctx context.Context, order machine.MergeOrder) (d draft, err error) {
	if err := r.checkLinked(); err != nil {
		return d, err
	}
	if d.head, d.entries, err = r.committable(ctx); err != nil {
		return d, err
	}
	if d.work, err = r.workCommit(ctx, d.head, d.entries); err != nil {
		return d, err
	}
	if d, err = r.fitToTarget(ctx, d, order); err != nil {
		return d, err
	}
	return d, r.checkIdentity(ctx)
}

func (r Repo) checkLinked() error {
	if !r.Linked {
		return conflict("not_worktree",
			"%s is the repository's own folder, not a worktree; only a worktree's work is merged", r.Top)
	}
	return nil
}

// workCommit returns a stand-in for what committing the entries would make.
func (r Repo) workCommit(ctx context.Context, head Head, entries []statusEntry) (string, error) {
	if head.Commit == "" {
		return "", conflict("no_commits", "the branch %s has no commits yet; commit first", head.Branch)
	}
	parents := append([]string{head.Commit}, r.commitsIn("MERGE_HEAD")...)
	isMerging := len(parents) > 1
	if len(entries) == 0 && !isMerging {
		return head.Commit, nil
	}
	tree, err := r.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	return r.asCommander().makeCommit(ctx, tree, "Uncommitted work", parents...)
}

// commitsIn reads one of the files in which git notes commits, such as MERGE_HEAD.
func (r Repo) commitsIn(name string) []string {
	data, _ := os.ReadFile(r.gitFile(name)) // most of the time there is none
	return strings.Fields(string(data))
}

// fitToTarget fills in a draft's target and tree, unless its work cannot land there.
func (r Repo) fitToTarget(ctx context.Context, d draft, order machine.MergeOrder) (_ draft, err error) {
	work := Head{Branch: d.head.Branch, Commit: d.work}
	if d.target, err = r.findTarget(ctx, work, order.Target); err != nil {
		return d, err
	}
	if d.tree, err = r.combine(ctx, d); err != nil {
		return d, err
	}
	changed, err := r.differing(ctx, d.onto, d.tree)
	if err != nil {
		return d, err
	}
	if len(changed) == 0 {
		return d, conflict("nothing_to_merge",
			"there is nothing to merge: %s has all the work of %s", d.branch, d.head.Branch)
	}
	if order.Strategy == model.Rebase {
		if _, err := r.asCommander().replay(ctx, d); err != nil {
			return d, err
		}
	}
	isChanged := func(path string) bool { return slices.Contains(changed, path) }
	if err := r.checkSubmodulesPushed(ctx, "HEAD", isChanged); err != nil {
		return d, err
	}
	_, err = r.readyCheckout(ctx, d.target, d.tree)
	return d, err
}

// combine returns the tree of the work and the target together.
func (r Repo) combine(ctx context.Context, d draft) (tree string, err error) {
	ours := d.onto
	if len(d.landed) > 0 { // as if the earlier merges had been true ones
		parents := append([]string{d.onto}, d.landed...)
		if ours, err = r.asCommander().makeCommit(ctx, d.onto+"^{tree}", "The base", parents...); err != nil {
			return "", err
		}
	}
	return r.mergeTrees(ctx, d, ours, d.work)
}

// mergeTrees merges two commits without a working tree.
func (r Repo) mergeTrees(ctx context.Context, d draft, ours, theirs string) (tree string, err error) {
	var out strings.Builder
	args := []string{"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs}
	stderr, err := r.execute(ctx, &out, args...)
	tree, conflicts := parseMergeTree(out.String())
	switch {
	case err == nil:
		return tree, nil
	case exitCode(err) == 1 && tree != "":
		refusal := conflict("conflict", "%s conflicts with %s in %s, so nothing was merged; "+
			"have the agent resolve that, then merge again", d.head.Branch, d.branch, conflicts.String())
		return "", refusal.WithCause(conflicts)
	case strings.HasPrefix(stderr, "usage:"):
		return "", fault.Conflict("merging takes git 2.38 or newer; upgrade git on that machine")
	}
	return "", r.failure(ctx, "merge-tree", stderr, err)
}

// parseMergeTree reads the output of `git merge-tree -z --name-only`: the tree, and then the files that conflict.
func parseMergeTree(out string) (tree string, conflicts files) {
	tree, rest, _ := strings.Cut(out, "\x00")
	return tree, records(rest)
}

// commitMerge makes the commit that the base is to move to.
func (r Repo) commitMerge(ctx context.Context, d draft, order machine.MergeOrder) (string, error) {
	parents := []string{d.onto}
	switch order.Strategy {
	case model.Rebase:
		return r.replay(ctx, d)
	case model.MergeCommit:
		parents = append(parents, d.work)
		if err := r.runHook(ctx, "pre-merge-commit"); err != nil {
			return "", err
		}
	}
	message, err := r.vetMessage(ctx, order.Message)
	if err != nil {
		return "", err
	}
	return r.makeCommit(ctx, d.tree, message, parents...)
}

// vetMessage gives a message to the commit-msg hook, which may refuse or change it.
func (r Repo) vetMessage(ctx context.Context, message string) (string, error) {
	file := r.gitFile("COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message+"\n"), 0o600); err != nil {
		return "", err
	}
	if err := r.runHook(ctx, "commit-msg", file); err != nil {
		return "", err
	}
	vetted, err := os.ReadFile(file)
	return string(vetted), err
}
