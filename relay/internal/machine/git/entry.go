package git

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"commander/shared/fault"
)

// This file reads and writes single files as entries, which is how a tree or the index has them.
// An entry is "MODE OBJECT", or "" for a path that has none.

func (r Repo) treeEntry(ctx context.Context, commit, name string) (string, error) {
	if commit == "" {
		return "", nil
	}
	out, err := r.output(ctx, "ls-tree", "-z", commit, "--", name)
	fields := strings.Fields(out) // mode, type, object, path
	if err != nil || len(fields) < 3 {
		return "", err
	}
	mode, kind, object := fields[0], fields[1], fields[2]
	switch kind {
	case "blob":
		return mode + " " + object, nil
	case "tree":
		return "", nil
	}
	return "", errNotAFile(name)
}

func (r Repo) indexEntry(ctx context.Context, name string) (string, error) {
	out, err := r.output(ctx, "ls-files", "-z", "--stage", "--", name)
	for _, record := range records(out) {
		about, listed, _ := strings.Cut(record, "\t")
		entry, isMerged := strings.CutSuffix(about, " 0")
		switch {
		case listed != name: // it is in a folder of that name
		case !isMerged:
			return "", conflict("conflict",
				"%q has a conflict that is being resolved; finish or abort that first", name)
		default:
			return entry, nil
		}
	}
	return "", err
}

// stageEntry puts an entry in the index, or for "" takes the path out.
func (r Repo) stageEntry(ctx context.Context, name, entry string) error {
	if entry == "" {
		return r.run(ctx, "update-index", "--force-remove", "--", name)
	}
	return r.withInput(entry+"\t"+name+"\x00").run(ctx, "update-index", "-z", "--index-info")
}

// storeFile puts a file's bytes in the repository, past every filter, and returns its entry.
func (r Repo) storeFile(ctx context.Context, name string, info fs.FileInfo) (string, error) {
	args := []string{"hash-object", "-w", "--no-filters"}
	if isLink(info) {
		target, err := os.Readlink(filepath.Join(r.Top, name))
		if err != nil {
			return "", err
		}
		r = r.withInput(target)
		args = append(args, "--stdin")
	} else {
		args = append(args, "--", name)
	}
	object, err := r.output(ctx, args...)
	return modeOf(info) + " " + object, err
}

// commitEntries makes a commit that has only these entries, by path.
func (r Repo) commitEntries(
	ctx context.Context,
	entries map[string]string,
	message string,
	parents ...string,
) (string, error) {
	r, remove, err := r.withoutHooks().withEmptyIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	for name, entry := range entries {
		if entry == "" {
			continue
		}
		if err := r.stageEntry(ctx, name, entry); err != nil {
			return "", err
		}
	}
	tree, err := r.output(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return r.commitRecord(ctx, tree, message, parents...)
}

// writeEntry replaces a file in one step.
func (r Repo) writeEntry(ctx context.Context, f keptFile, entry string) error {
	root, err := os.OpenRoot(r.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	temporary := keptFile{path: path.Join(path.Dir(f.path), ".commander-"+rand.Text()), permissions: f.permissions}
	err = r.createFromEntry(ctx, root, temporary, entry)
	if err == nil {
		err = root.Rename(temporary.path, f.path)
	}
	if err != nil {
		_ = root.Remove(temporary.path) // it may never have been made
		refusal := fault.Conflict("%q cannot be written; check its folder and the disk, and try again", f.path)
		return refusal.WithCause(err)
	}
	return nil
}

// createFromEntry makes a new file or link, with its folder.
func (r Repo) createFromEntry(ctx context.Context, root *os.Root, f keptFile, entry string) error {
	if err := root.MkdirAll(path.Dir(f.path), 0o777); err != nil {
		return err
	}
	mode, object, _ := strings.Cut(entry, " ")
	if mode == modeLink {
		var target strings.Builder
		if err := r.runInto(ctx, &target, "cat-file", "blob", object); err != nil {
			return err
		}
		return root.Symlink(target.String(), f.path)
	}
	file, err := root.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = r.runInto(ctx, file, "cat-file", "blob", object)
	return errors.Join(err, file.Chmod(f.permissions), file.Close())
}
