package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file finds work in submodules, which a commit of the repository around them cannot hold.

// submodulesWhere lists the checked-out submodules in which a git command prints something.
func (r Repo) submodulesWhere(ctx context.Context, command string) (files, error) {
	if !exists(filepath.Join(r.Top, ".gitmodules")) {
		return nil, nil
	}
	script := `test -z "$(` + command + `)" || printf '%s\0' "$displaypath"`
	out, err := r.AtTop().output(ctx, "submodule", "--quiet", "foreach", "--recursive", script)
	return records(out), err
}

func (r Repo) checkSubmodulesCommitted(ctx context.Context) error {
	dirty, err := r.submodulesWhere(ctx, "git --no-optional-locks status --porcelain --untracked-files=normal")
	if len(dirty) > 0 {
		return conflict("submodule_changed",
			"the submodule %s has uncommitted changes, which this repository cannot hold; "+
				"commit and push them in the submodule first", dirty.String()).WithCause(dirty)
	}
	return err
}

// checkSubmodulesPushed refuses if a submodule that matters has commits on no remote. A worktree has its own clone of
// each submodule, so those would be nowhere else. The commits are given as for `git rev-list`.
func (r Repo) checkSubmodulesPushed(ctx context.Context, commits string, matters func(path string) bool) error {
	ahead, err := r.submodulesWhere(ctx, "git rev-list --max-count=1 --ignore-missing "+commits+" --not --remotes --")
	ahead = slices.DeleteFunc(ahead, func(path string) bool { return !matters(path) })
	if len(ahead) > 0 {
		return conflict("submodule_changed", "the submodule %s has commits that are only in this worktree; "+
			"push them from the submodule first", ahead.String()).WithCause(ahead)
	}
	return err
}

// checkLinksAreSubmodules refuses files in a folder of which git tracks only a commit, unless it is a submodule that
// is checked out. A repository that was added by mistake is such a folder.
func (r Repo) checkLinksAreSubmodules(ctx context.Context) error {
	index, err := r.output(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	for _, record := range records(index) {
		if !strings.HasPrefix(record, modeSubmodule+" ") {
			continue
		}
		_, path, _ := strings.Cut(record, "\t")
		contents, _ := os.ReadDir(filepath.Join(r.Top, path)) // it may have been deleted
		isSubmodule := exists(filepath.Join(r.Top, path, ".git")) && exists(filepath.Join(r.Top, ".gitmodules"))
		if len(contents) > 0 && !isSubmodule {
			return checkNoRepositoryIn([]string{path + "/"})
		}
	}
	return nil
}
