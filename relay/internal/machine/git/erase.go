package git

import (
	"context"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
	"commander/shared/fault"
)

// EraseWorktree deletes a worktree that has been kept, and its branch. The folder goes in one step, by a rename.
// Until then a failure has changed nothing, and after it each step can be repeated.
func EraseWorktree(ctx context.Context, env agent.Environment, kept machine.Kept) error {
	r, err := openGitDir(env, kept.GitDir)
	if err != nil {
		return err
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	trees, err := r.listTrees(ctx)
	if err != nil {
		return err
	}
	tree, isListed := treeAt(trees, kept.Top)
	hidden := filepath.Join(filepath.Dir(kept.Top), ".discarded-"+path.Base(kept.Ref))
	switch {
	case !exists(kept.Top): // an earlier try has moved it, or the user has deleted it
	case isListed:
		err = r.keepLateChanges(ctx, tree, kept)
		if err == nil {
			err = os.Rename(kept.Top, hidden)
		}
	default:
		err = os.Remove(kept.Top) // it was never checked out, so it must be empty
	}
	if err != nil {
		return asRefusal("cannot delete the worktree's folder", err)
	}

	if isListed {
		if err := r.unlist(ctx, kept.Top); err != nil {
			return err
		}
	}
	r.deleteBranch(ctx, kept)
	_ = removeAll(hidden) // the user may be unable to delete what a container wrote, and that stays hidden
	return nil
}

// asRefusal makes a fault of an error from the file system.
func asRefusal(what string, err error) error {
	if fault.From(err).Status == http.StatusInternalServerError {
		return fault.Conflict("%s: %v", what, err)
	}
	return err
}

// keepLateChanges gives a second ref to what a teardown script, or anyone else, has done since the tree was kept.
func (r Repo) keepLateChanges(ctx context.Context, tree listedTree, kept machine.Kept) error {
	now, commit, err := r.record(ctx, tree)
	if err != nil {
		return err
	}
	now.Ref = kept.Ref
	if now == kept {
		return nil
	}
	return r.run(ctx, "update-ref", kept.Ref+"-later", commit)
}

// deleteBranch deletes a kept branch. The repository's main branch stays, as does one that has moved or is in use.
func (r Repo) deleteBranch(ctx context.Context, kept machine.Kept) {
	remoteMain, _ := r.lookup(ctx, "symbolic-ref", "--quiet", "--short", remotes+"origin/HEAD") // it may have none
	isMain := kept.Branch == withoutRemote(remoteMain) || slices.Contains(usualMainBranches, kept.Branch)
	if kept.Branch == "" || isMain {
		return
	}
	if tip, _ := r.resolveCommit(ctx, heads+kept.Branch); tip == kept.Head {
		_ = r.lasting().run(ctx, "branch", "--quiet", "--delete", "--force", "--", kept.Branch)
	}
}

// removeAll also deletes what is in folders without write permission, such as Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) //nolint:gosec // a folder; a failure shows below
		}
		return nil
	})
	return os.RemoveAll(dir)
}
