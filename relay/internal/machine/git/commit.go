package git

import (
	"context"
	"os"
	"slices"
	"strings"

	"commander/shared/fault"
	"commander/shared/model"
)

// stagedRefs keeps the versions of files that were staged and then changed again, which a commit would overwrite.
const stagedRefs = "refs/commander/staged/"

// Commit commits all that is uncommitted in the tree, as `git add --all` and `git commit` would.
func (r Repo) Commit(ctx context.Context, message string) (model.Commit, error) {
	if !r.Linked && r.Prefix != "." {
		return model.Commit{}, fault.Conflict("the project is only a part of the repository at %s, and a commit "+
			"would take changes outside it too; add that folder as a project, and commit there", r.Top)
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return model.Commit{}, err
	}
	defer unlock()
	before, entries, err := r.committable(ctx)
	if err != nil {
		return model.Commit{}, err
	}
	head, err := r.commitAll(ctx, before, entries, message)
	if err != nil {
		return model.Commit{}, err
	}
	if head == before {
		return model.Commit{}, conflict("nothing_to_commit", "there is nothing to commit on %s", head.Branch)
	}
	recorded, err := r.messageOf(ctx, head.Commit)
	count := len(pathsOf(entries, anyEntry))
	return model.Commit{Commit: head.Commit, Branch: head.Branch, Message: recorded, Files: count}, err
}

func (r Repo) messageOf(ctx context.Context, commit string) (string, error) {
	message, err := r.output(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--format=%B", commit, "--")
	return strings.TrimRight(message, "\n"), err
}

// commitAll commits the entries of a tree that is [Repo.committable], if there are any, and returns the new head.
// If that fails, the index is as it was.
func (r Repo) commitAll(ctx context.Context, head Head, entries []statusEntry, message string) (Head, error) {
	r = r.AtTop().lasting()
	isMerging := r.hasGitFile("MERGE_HEAD")
	if len(entries) == 0 && !isMerging {
		return head, nil
	}
	if err := r.checkIdentity(ctx); err != nil {
		return head, err
	}
	saved, remove, err := r.withScratchIndex()
	if err != nil {
		return head, err
	}
	defer remove()
	if slices.ContainsFunc(entries, isStagedAndChanged) {
		if err := r.keepStaged(ctx); err != nil {
			return head, err
		}
	}
	if err := r.stageAll(ctx); err != nil {
		return head, err
	}
	if !isMerging && r.hasNothingStaged(ctx) {
		return head, nil // the changes cancel out
	}

	r, _ = r.signing(ctx)
	args := []string{"commit", "--quiet", "--cleanup=whitespace", "--file=-"}
	stderr, failed := r.withInput(message+"\n").execute(ctx, nil, args...)
	// A post-commit hook may fail or hang after the commit is made, so the branch has the last word.
	now, err := r.Head(context.WithoutCancel(ctx))
	if err != nil || now != head {
		return now, err
	}
	r.putIndexBack(saved.scratchIndexFile())
	return head, r.explainCommit(ctx, stderr, failed)
}

func (r Repo) hasNothingStaged(ctx context.Context) bool {
	return r.run(ctx, "diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv") == nil
}

// putIndexBack replaces the index as git would, by way of its lock file. If that fails, the changes stay staged.
func (r Repo) putIndexBack(saved string) {
	lock := r.gitFile("index.lock")
	if copyIndex(saved, lock) == nil {
		_ = os.Rename(lock, r.gitFile("index"))
	}
}

// isStagedAndChanged reports whether the index has a version of the file that is neither committed nor on the disk.
func isStagedAndChanged(e statusEntry) bool {
	hasStagedContent := e.staged == 'A' || e.staged == 'M' || e.staged == 'T'
	return hasStagedContent && e.unstaged != ' ' && !e.isUnmerged()
}

// keepStaged puts the index under a ref.
func (r Repo) keepStaged(ctx context.Context) error {
	tree, err := r.stagedTree(ctx)
	if err != nil {
		return err
	}
	commit, err := r.asCommander().makeCommit(ctx, tree, "What was staged in "+r.Top)
	if err != nil {
		return err
	}
	return r.run(ctx, "update-ref", stagedRefs+commit[:shortHash], commit)
}

// explainCommit says why `git commit` made no commit.
func (r Repo) explainCommit(ctx context.Context, stderr string, failed error) error {
	if ctx.Err() != nil {
		return fault.Unavailable("the commit took too long, and was ended; a hook, or the program that signs, " +
			"may be waiting for input. Nothing was committed")
	}
	if strings.Contains(stderr, "failed to write commit object") {
		return errSigning(stderr)
	}
	var hooks []string
	for _, name := range []string{"pre-commit", "prepare-commit-msg", "commit-msg"} {
		if path, _ := r.hookPath(ctx, name); path != "" {
			hooks = append(hooks, name)
		}
	}
	if len(hooks) > 0 && exitCode(failed) == 1 {
		return errHook(strings.Join(hooks, " or "), stderr)
	}
	if failed == nil {
		return fault.Conflict("git made no commit, and did not say why")
	}
	return r.failure(ctx, "commit", stderr, failed)
}
