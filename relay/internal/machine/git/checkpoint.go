package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"commander/shared/model"
)

const (
	checkpointRefs = "refs/commander/reviews/"
	// checkpointLife is how long a checkpoint is kept from git's clean-up.
	checkpointLife = 60 * 24 * time.Hour
)

// Checkpoint records the files in a commit, as [Repo.Changes] sees them: without filters, and without what is too
// large to compare. It changes neither the index nor a branch.
func (r Repo) Checkpoint(ctx context.Context, name string) (string, error) {
	r, err := r.withoutHooks().forComparing(ctx)
	if err != nil {
		return "", err
	}
	tree, err := r.treeAsReviewed(ctx)
	if err != nil {
		return "", err
	}
	commit, err := r.commitRecord(ctx, tree, "The files as they were last reviewed\n")
	if err != nil {
		return "", err
	}
	if err := r.run(ctx, "update-ref", checkpointRefs+name, commit); err != nil {
		return "", err
	}
	return commit, r.dropOldCheckpoints(ctx)
}

// treeAsReviewed writes the last commit's tree with the uncommitted files laid over it.
func (r Repo) treeAsReviewed(ctx context.Context) (string, error) {
	head, err := r.resolveCommit(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	start, err := r.orEmptyTree(ctx, head)
	if err != nil {
		return "", err
	}
	present, absent, err := r.uncommittedFiles(ctx, start)
	if err != nil {
		return "", err
	}

	scratch, remove, err := r.withIndexOf(ctx, start)
	if err != nil {
		return "", err
	}
	defer remove()
	if err := scratch.updateIndex(ctx, absent, "--force-remove"); err != nil {
		return "", err
	}
	if err := scratch.updateIndex(ctx, present, "--add", "--remove", "--replace"); err != nil {
		return "", err
	}
	return scratch.output(ctx, "write-tree", "--missing-ok") // a partial clone lacks some objects
}

// uncommittedFiles returns the files that may differ from a commit, apart from those that cannot be compared.
func (r Repo) uncommittedFiles(ctx context.Context, commit string) (present, absent []string, err error) {
	touched, others, err := r.survey(ctx, commit, "")
	for _, f := range touched {
		if f.isDeleted() {
			absent = append(absent, f.path)
		} else {
			present = append(present, f.path)
		}
	}
	for _, f := range others {
		if !strings.HasSuffix(f.path, "/") { // a large folder, or a repository of its own
			present = append(present, f.path)
		}
	}
	return slices.DeleteFunc(present, r.cannotBeCompared), absent, err
}

// cannotBeCompared reports whether a file is too large, or may not be read.
func (r Repo) cannotBeCompared(path string) bool {
	name := filepath.Join(r.dir, path)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return info.Size() > maxFileBytes || unix.Access(name, unix.R_OK) != nil
}

// dropOldCheckpoints leaves those that are past their life to git's clean-up.
func (r Repo) dropOldCheckpoints(ctx context.Context) error {
	all, err := r.output(ctx, "for-each-ref", "--format=%(committerdate:unix) %(refname)", checkpointRefs)
	for line := range strings.Lines(all) {
		date, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		if time.Since(parseUnixTime(date)) > checkpointLife {
			_ = r.run(ctx, "update-ref", "-d", ref) // the next checkpoint tries again
		}
	}
	return err
}

// parseUnixTime reads a date as git prints it with :unix. Anything else is long ago.
func parseUnixTime(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64)
	return time.Unix(seconds, 0).UTC()
}

// CompareSince is [Repo.Compare] for what has changed since a checkpoint.
func (r Repo) CompareSince(
	ctx context.Context,
	madeFrom, checkpoint string,
	q model.ChangesQuery,
) (model.Changes, error) {
	commit, err := r.resolveCommit(ctx, checkpoint)
	if err != nil {
		return model.Changes{}, err
	}
	if commit == "" { // git has cleaned it up, or the session has moved to another repository
		return model.Changes{}, model.ErrNoReview
	}
	head, err := r.Head(ctx)
	if err != nil {
		return model.Changes{}, err
	}
	base, _, err := r.Base(ctx, head, madeFrom)
	if err != nil {
		return model.Changes{}, err
	}
	changes, err := r.changesOfFiles(ctx, commit, q)
	changes.Branch, changes.BaseBranch, changes.Commit = head.Branch, base, &commit
	return changes, err
}

// changesOfFiles is [Repo.Changes] as if exactly the commit's files were tracked, so that what has been staged or
// committed since makes no difference.
func (r Repo) changesOfFiles(ctx context.Context, commit string, q model.ChangesQuery) (model.Changes, error) {
	r, err := r.forComparing(ctx)
	if err != nil {
		return model.Changes{}, err
	}
	r, remove, err := r.withIndexOf(ctx, commit)
	if err != nil {
		return model.Changes{}, err
	}
	defer remove()
	changes, err := r.Changes(ctx, commit, q)
	for i, f := range changes.Files {
		if f.Status == untracked && !f.Folder {
			changes.Files[i].Status = added
		}
	}
	return changes, err
}
