package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"commander/shared/fault"
)

// This file gives git an index of its own to work on, so that the user's stays as it is.

// withEmptyIndex returns r with a new index, and the function that deletes that.
func (r Repo) withEmptyIndex() (scratch Repo, remove func(), err error) {
	dir, err := os.MkdirTemp("", "commander-index-")
	if err != nil {
		return r, nil, fault.Conflict("cannot make a temporary folder: %v", err)
	}
	scratch = r.withoutMonitor().withConfig("core.splitIndex", "false")
	scratch = scratch.withEnv("GIT_INDEX_FILE", filepath.Join(dir, "index"))
	return scratch, func() { _ = os.RemoveAll(dir) }, nil
}

// withCopiedIndex is [Repo.withEmptyIndex], filled with a copy of the real index.
func (r Repo) withCopiedIndex() (scratch Repo, remove func(), err error) {
	scratch, remove, err = r.withEmptyIndex()
	if err != nil {
		return r, nil, err
	}
	err = copyIndex(r.gitFile("index"), scratch.scratchIndexFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		remove()
		return r, nil, err
	}
	return scratch, remove, nil
}

func (r Repo) scratchIndexFile() string { return r.env.Get("GIT_INDEX_FILE") }

// withScratchIndex is [Repo.withCopiedIndex] for staging files: it is at the top, and looks at every file.
func (r Repo) withScratchIndex() (scratch Repo, remove func(), err error) {
	r = r.AtTop().withConfig("core.ignoreStat", "false").withConfig("core.safecrlf", "false")
	return r.withCopiedIndex()
}

// withIndexOf is [Repo.withEmptyIndex], filled from a commit or tree. It starts as a copy of the real index, so that
// git need not read the files that are the same in both.
func (r Repo) withIndexOf(ctx context.Context, commit string) (scratch Repo, remove func(), err error) {
	scratch, remove, err = r.withoutHooks().withCopiedIndex()
	if err != nil {
		return r, nil, err
	}
	if err := scratch.run(ctx, "read-tree", "--reset", "-i", "--no-recurse-submodules", commit); err != nil {
		remove()
		return r, nil, err
	}
	return scratch, remove, nil
}

// updateIndex runs `git update-index` with options on each of the paths.
func (r Repo) updateIndex(ctx context.Context, paths []string, options ...string) error {
	args := slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})
	return r.withInput(joinRecords(paths)).run(ctx, args...)
}

// copyIndex writes a new file. It keeps the time, by which git knows the entries whose own times it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode())
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
	if err != nil {
		_ = os.Remove(to)
	}
	return err
}

// Snapshot returns the tree that committing everything would make. It changes neither the index nor any ref.
func (r Repo) Snapshot(ctx context.Context) (tree string, err error) {
	scratch, remove, err := r.withScratchIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	if err := scratch.stageAll(ctx); err != nil {
		return "", err
	}
	return scratch.output(ctx, "write-tree")
}

func (r Repo) stageAll(ctx context.Context) error {
	return r.AtTop().run(ctx, "add", "--all", "--sparse")
}

// stagedTree returns the index as a tree. A file that conflicts is taken as it is in the folder.
func (r Repo) stagedTree(ctx context.Context) (string, error) {
	scratch, remove, err := r.withScratchIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	unmerged, err := scratch.output(ctx, "diff-files", "-z", "--name-only", "--diff-filter=U")
	if err != nil {
		return "", err
	}
	if unmerged != "" {
		if err := scratch.updateIndex(ctx, records(unmerged), "--add", "--remove"); err != nil {
			return "", err
		}
	}
	return scratch.output(ctx, "write-tree")
}
