package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
)

// restoredFrom is a file in a worktree's git directory, with the ref that it was restored from.
const restoredFrom = "commander-restored-from"

// RestoreWorktree puts a discarded worktree back, and returns its branch. It is built beside its place and then moved
// there, so that nobody ever works in half of it.
func RestoreWorktree(ctx context.Context, env agent.Environment, kept machine.Kept) (branch string, err error) {
	r, err := openGitDir(env, kept.GitDir)
	if err != nil {
		return "", err
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(kept.Top) {
		return alreadyRestored(ctx, env, kept)
	}
	commit, err := r.resolveCommit(ctx, kept.Ref)
	if err != nil {
		return "", err
	}
	if commit == "" {
		return "", fault.Conflict("the repository no longer has %s, which held the worktree", kept.Ref)
	}

	site := filepath.Join(filepath.Dir(kept.Top), ".restoring", filepath.Base(kept.Top))
	defer os.Remove(filepath.Dir(site))
	_ = r.unlist(ctx, site) // only a crash leaves one
	if err := removeAll(site); err != nil {
		return "", asRefusal("cannot clear a folder for the worktree", err)
	}
	branch, err = r.rebuild(ctx, site, kept)
	if err == nil {
		err = r.changeList(ctx, "move", "--", site, kept.Top)
	}
	if err != nil {
		_ = r.unlist(context.WithoutCancel(ctx), site) // the next try clears it too
	}
	return branch, err
}

// alreadyRestored returns the branch of the worktree in kept's place, if an earlier try has put it there.
func alreadyRestored(ctx context.Context, env agent.Environment, kept machine.Kept) (string, error) {
	tree, err := Open(ctx, env, kept.Top)
	if err == nil && slices.Contains(tree.commitsIn(restoredFrom), kept.Ref) {
		head, err := tree.Head(ctx)
		return head.Branch, err
	}
	return "", fault.Conflict("something else is at %s now; move it away, and try again", kept.Top)
}

// rebuild makes a worktree at site, with the files, the index and the branch that were kept.
func (r Repo) rebuild(ctx context.Context, site string, kept machine.Kept) (branch string, err error) {
	if err := r.changeList(ctx, "add", "--quiet", "--no-checkout", "--detach", "--", site, kept.Head); err != nil {
		return "", err
	}
	tree, err := Open(ctx, r.env, site)
	if err != nil {
		return "", err
	}
	if err := tree.run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", kept.Files); err != nil {
		return "", err
	}
	converted, err := tree.differing(ctx, kept.Head, kept.Bytes, "--diff-filter=d")
	if err != nil {
		return "", err
	}
	if err := tree.restoreBytes(ctx, kept.Bytes, converted); err != nil {
		return "", err
	}
	if err := tree.run(ctx, "read-tree", "--reset", kept.Index); err != nil {
		return "", err
	}
	if kept.MergeHead != "" {
		if err := os.WriteFile(tree.gitFile("MERGE_HEAD"), []byte(kept.MergeHead+"\n"), 0o600); err != nil {
			return "", err
		}
	}
	if err := os.WriteFile(tree.gitFile(restoredFrom), []byte(kept.Ref), 0o600); err != nil {
		return "", err
	}
	if kept.Branch == "" {
		return "", nil
	}
	return tree.attach(ctx, kept)
}

// restoreBytes rewrites those of the files that checking out has made differ from their blobs in tree.
func (r Repo) restoreBytes(ctx context.Context, tree string, paths []string) error {
	scratch, remove, err := r.withScratchIndex()
	if err != nil {
		return err
	}
	defer remove()
	if err := scratch.stageBytes(ctx, paths); err != nil {
		return err
	}
	onDisk, err := scratch.output(ctx, "write-tree")
	if err != nil {
		return err
	}
	wrong, err := r.differing(ctx, onDisk, tree)
	if err != nil {
		return err
	}
	for _, path := range wrong {
		file, err := os.OpenFile(filepath.Join(r.Top, path), os.O_WRONLY|os.O_TRUNC|syscall.O_NOFOLLOW, 0)
		if err != nil {
			return asRefusal("cannot restore a file", err)
		}
		err = r.runInto(ctx, file, "cat-file", "blob", tree+":"+path)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// attach puts the tree on its kept branch, or on one with a number if that name is now another's.
func (r Repo) attach(ctx context.Context, kept machine.Kept) (branch string, err error) {
	all, err := r.Branches(ctx)
	if err != nil {
		return "", err
	}
	local := slices.DeleteFunc(all, func(b model.Branch) bool { return b.Remote })
	tip, err := r.resolveCommit(ctx, heads+kept.Branch)
	if err != nil {
		return "", err
	}
	branch = kept.Branch
	old, isFound := findBranch(local, branch)
	isStillOurs := isFound && !old.CheckedOut && tip == kept.Head
	if !isStillOurs {
		branch = freeName(branch, local)
		if err := r.createBranches(ctx, []machine.Worktree{{Branch: branch, Commit: kept.Head}}); err != nil {
			return "", err
		}
	}
	return branch, r.run(ctx, "symbolic-ref", "HEAD", heads+branch)
}
