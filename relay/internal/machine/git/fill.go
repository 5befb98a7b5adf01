package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"commander/relay/internal/machine"
)

// These files in a worktree's git directory say which step of [Repo.FillWorktree] is next.
const (
	needsFiles = "commander-needs-files"
	needsHook  = "commander-needs-hook"
)

// FillWorktree checks a planned worktree out. It takes the steps of `git worktree add` one by one, so that the slow
// one can run beside others, and so that it can go on from where a crash left it.
func (r Repo) FillWorktree(ctx context.Context, w machine.Worktree) error {
	if err := r.register(ctx, w.Top, w.Branch); err != nil {
		return err
	}
	tree, err := Open(ctx, r.env, w.Top)
	if err != nil {
		return err
	}
	if !tree.hasGitFile("index") {
		if err := os.WriteFile(tree.gitFile(needsFiles), nil, 0o600); err != nil {
			return err
		}
	}
	if tree.hasGitFile(needsFiles) {
		_ = os.Remove(tree.gitFile("index.lock")) // of a checkout that was killed
		if err := tree.run(ctx, "reset", "--hard", "--quiet", "--no-recurse-submodules"); err != nil {
			return err
		}
		if err := os.Rename(tree.gitFile(needsFiles), tree.gitFile(needsHook)); err != nil {
			return err
		}
	}
	if !tree.hasGitFile(needsHook) {
		return nil
	}
	const isBranchCheckout = "1"
	noCommit := strings.Repeat("0", len(w.Commit))
	if err := tree.runHook(ctx, "post-checkout", noCommit, w.Commit, isBranchCheckout); err != nil {
		return err
	}
	return os.Remove(tree.gitFile(needsHook))
}

// register makes top a worktree of branch, without any files, unless it is one already.
func (r Repo) register(ctx context.Context, top, branch string) error {
	if exists(filepath.Join(top, ".git")) {
		return nil
	}
	return r.changeList(ctx, "add", "--quiet", "--no-checkout", "--", top, branch)
}

// DropWorktree takes away a planned worktree's folder, and its branch if that was made for it.
func (r Repo) DropWorktree(ctx context.Context, w machine.Worktree) error {
	_ = r.unlist(ctx, w.Top) // git may never have recorded it
	err := os.RemoveAll(w.Top)
	if w.Existing {
		return err
	}
	// Naming the commit keeps a branch that has gained any.
	return errors.Join(err, r.run(ctx, "update-ref", "-d", heads+w.Branch, w.Commit))
}
