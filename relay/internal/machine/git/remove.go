package git

import (
	"context"
	"slices"
	"strings"
)

// This file removes a worktree for good, which is only done where no work would be lost.

// RemoveWorktree deletes the linked tree, with its ignored files, unless that would lose work. Its branch stays.
func (r Repo) RemoveWorktree(ctx context.Context) error {
	if err := r.CheckRemovable(ctx); err != nil {
		return err
	}
	// Not cut short, which would leave half a tree.
	return r.seeingAll().run(context.WithoutCancel(ctx), "worktree", "remove", "--", r.Top)
}

// seeingAll returns r at its top, without the setting that hides untracked files. git's own check follows that
// setting, and would delete them.
func (r Repo) seeingAll() Repo {
	return r.AtTop().withoutMonitor().withConfig("status.showUntrackedFiles", "normal")
}

// CheckRemovable says what work would be lost with the linked tree.
func (r Repo) CheckRemovable(ctx context.Context) error {
	r = r.seeingAll()
	checks := []func(context.Context) error{
		r.checkUnchanged,
		r.checkOverlooked,
		r.checkNoRebase,
		r.checkHeadIsOnABranch,
		r.checkNoIgnoredRepository,
	}
	for _, check := range checks {
		if err := check(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r Repo) checkUnchanged(ctx context.Context) error {
	changed, err := r.readStatus(ctx, "--ignore-submodules=none")
	if err != nil || len(changed) == 0 {
		return err
	}
	return conflict("worktree_changed",
		"the worktree has uncommitted changes, such as %q; commit or discard them first", changed[0].path)
}

// checkOverlooked refuses a change to a file that is marked assume-unchanged or skip-worktree. Neither
// `git status` nor `git worktree remove` sees one, so the files are compared with an index that has no marks.
func (r Repo) checkOverlooked(ctx context.Context) error {
	index, err := r.output(ctx, "ls-files", "-z", "-v")
	isMarked := func(record string) bool { return !strings.HasPrefix(record, tagTracked) }
	if err != nil || !slices.ContainsFunc(records(index), isMarked) {
		return err
	}
	r = r.withConfig("core.ignoreStat", "false").withConfig("core.sparseCheckout", "false")
	scratch, remove, err := r.withEmptyIndex()
	if err != nil {
		return err
	}
	defer remove()
	if err := scratch.run(ctx, "read-tree", "HEAD"); err != nil {
		return err
	}
	changed, err := scratch.readStatus(ctx, "--untracked-files=no")
	for _, e := range changed {
		isOnlyMissing := e.staged == ' ' && e.unstaged == 'D' // as in a sparse checkout, which loses nothing
		if !isOnlyMissing {
			return conflict("worktree_changed", "the worktree has uncommitted changes in %q, "+
				"which git was told to overlook; commit or discard them first", e.path)
		}
	}
	return err
}

// checkNoRebase refuses a tree that is being rebased, since git may have stashed changes for that.
func (r Repo) checkNoRebase(context.Context) error {
	if slices.ContainsFunc(rebaseFolders, r.hasGitFile) {
		return conflict("worktree_changed", "the worktree is in the middle of a rebase; finish or abort that first")
	}
	return nil
}

func (r Repo) checkHeadIsOnABranch(ctx context.Context) error {
	stray, err := r.output(ctx, "rev-list", "--max-count=1", "--abbrev-commit", "--ignore-missing",
		"HEAD", "--not", "--branches", "--tags", "--remotes", "--")
	if err != nil || stray == "" {
		return err
	}
	return conflict("commits_unsaved",
		"the worktree's commit %s is on no branch and would be lost; run `git switch -c NAME` there first", stray)
}

func (r Repo) checkNoIgnoredRepository(ctx context.Context) error {
	ignored, err := r.output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	if err != nil {
		return err
	}
	for _, path := range records(ignored) {
		if strings.HasSuffix(path, "/") { // git lists a repository in place of its files
			return conflict("commits_unsaved", "the worktree holds another repository, %q, "+
				"whose commits could be lost; move or delete that first", path)
		}
	}
	return nil
}
