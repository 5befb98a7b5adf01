package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"commander/shared/fault"
	"commander/shared/model"
)

// RevertFile gives a file what it holds in the commit that request.Base names. Going back to a review leaves the index
// alone, since a checkpoint does not say what was staged.
func (r Repo) RevertFile(
	ctx context.Context,
	madeFrom, checkpoint string,
	request model.RevertRequest,
) (model.Revert, error) {
	unlock, err := r.lock(ctx)
	if err != nil {
		return model.Revert{}, err
	}
	defer unlock()
	file, source, err := r.findChange(ctx, madeFrom, checkpoint, request)
	if err != nil {
		return model.Revert{}, err
	}
	paths := []string{path.Join(r.Prefix, file.Path)}
	if file.OldPath != "" {
		paths = append(paths, path.Join(r.Prefix, file.OldPath))
	}

	top := r.forReverting()
	before := fingerprints(r.Top, paths)
	kept, err := top.keepFiles(ctx, source, paths)
	if err != nil {
		return model.Revert{}, err
	}
	if fingerprints(r.Top, paths) != before {
		return model.Revert{}, errors.Join(errWrittenSince(file.Path), top.forget(ctx, kept))
	}
	withIndex := request.Base != model.SinceReview
	if err := top.restoreFiles(ctx, kept, withIndex); err != nil {
		isUntouched := len(paths) == 1 && fingerprints(r.Top, paths) == before
		if isUntouched {
			_ = top.forget(ctx, kept) // if this fails, the list has a revert that changed nothing
		}
		return model.Revert{}, err
	}
	return kept.describe(r.Prefix), nil
}

// forReverting returns r without hooks, for commands whose paths are exact and start at the top of the working tree.
func (r Repo) forReverting() Repo {
	return r.AtTop().withoutHooks().withEnv("GIT_LITERAL_PATHSPECS", "1")
}

func fingerprints(dir string, paths []string) (all string) {
	never := time.Now().AddDate(100, 0, 0) // so that even a file that has just been written is read
	for _, name := range paths {
		all += fingerprint(dir, name, never)
	}
	return all
}

func errWrittenSince(path string) error {
	return conflict("file_changed", "%q has just been changed, so it was not reverted; look at it again", path)
}

// findChange returns the file as the changes list it, and the commit that it is compared with, or "".
func (r Repo) findChange(
	ctx context.Context,
	madeFrom, checkpoint string,
	request model.RevertRequest,
) (file model.ChangedFile, source string, err error) {
	q := model.ChangesQuery{Base: request.Base, Path: request.Path}
	var changes model.Changes
	if q.Base == model.SinceReview {
		changes, err = r.CompareSince(ctx, madeFrom, checkpoint, q)
	} else {
		changes, err = r.Compare(ctx, madeFrom, q)
	}
	switch {
	case err != nil:
		return file, "", err
	case strings.HasSuffix(q.Path, "/"):
		return file, "", errNotAFile(q.Path)
	case len(changes.Files) == 0:
		return file, "", conflict("not_changed", "%q is not among the changes, so there is nothing to revert", q.Path)
	}
	file = changes.Files[0]
	if request.Fingerprint != "" && request.Fingerprint != file.Fingerprint {
		return file, "", errWrittenSince(q.Path)
	}
	if changes.Commit != nil {
		source = *changes.Commit
	}
	return file, source, nil
}

func errNotAFile(path string) error {
	return conflict("not_a_file", "%q is a folder or a submodule, and only files are reverted; "+
		"revert the files in it, or ask the agent", path)
}

// statFile returns what is at a path, or nil. It refuses a path at which a file could not be written without
// replacing something else.
func statFile(top, name string) (fs.FileInfo, error) {
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		info, err := os.Lstat(filepath.Join(top, parent))
		if err == nil && !info.IsDir() {
			return nil, conflict("in_the_way",
				"%q stands where the folder of %q was; revert or move it first", parent, name)
		}
	}
	info, err := os.Lstat(filepath.Join(top, name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fault.Conflict("%q cannot be read; check its permissions", name).WithCause(err)
	case !info.Mode().IsRegular() && !isLink(info):
		return nil, errNotAFile(name)
	}
	return info, nil
}

// restoreFiles makes the kept files as their source has them. git writes them, with the user's filters.
func (r Repo) restoreFiles(ctx context.Context, kept keptFiles, withIndex bool) error {
	for _, f := range kept.files {
		if err := r.restoreFile(ctx, kept.source, f.path, withIndex); err != nil {
			return err
		}
	}
	return nil
}

func (r Repo) restoreFile(ctx context.Context, source, name string, withIndex bool) error {
	wanted, err := r.treeEntry(ctx, source, name)
	if err != nil {
		return err
	}
	if wanted != "" {
		args := []string{"restore", "--source=" + source, "--worktree", "--no-recurse-submodules"}
		if withIndex {
			args = append(args, "--staged")
		}
		return r.run(ctx, append(args, "--", name)...)
	}
	if withIndex {
		if err := r.stageEntry(ctx, name, ""); err != nil {
			return err
		}
	}
	return removeFile(r.Top, name)
}

// removeFile leaves the file's folder, even if that is then empty: a process may be working in it.
func removeFile(top, name string) error {
	err := os.Remove(filepath.Join(top, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.Conflict("%q cannot be removed; check the permissions of its folder", name).WithCause(err)
	}
	return nil
}
