package git

import (
	"context"
	"io"
	"strings"

	"commander/relay/internal/machine"
	"commander/shared/fault"
)

// Ancestry returns the latest and the first commits of start. A repository that has any of them is a clone of this one.
func (r Repo) Ancestry(ctx context.Context, start string) ([]string, error) {
	_, commit, err := r.resolveStart(ctx, start)
	if err != nil {
		return nil, err
	}
	latest, err := r.offline().output(ctx, "rev-list", "--max-count=5000", commit)
	if err != nil {
		return nil, err
	}
	first, err := r.offline().output(ctx, "rev-list", "--max-count=100", "--max-parents=0", commit)
	return strings.Fields(latest + " " + first), err
}

func (r Repo) resolveStart(ctx context.Context, start string) (name, commit string, err error) {
	branches, err := r.Branches(ctx)
	if err != nil {
		return "", "", err
	}
	return r.startingPoint(ctx, strings.TrimSpace(start), branches)
}

// Shared returns those of the commits that the repository has.
func (r Repo) Shared(ctx context.Context, commits []string) (shared []string, err error) {
	if len(commits) == 0 {
		return nil, nil
	}
	r = r.offline().withInput(strings.Join(commits, "\n") + "\n")
	answers, err := r.output(ctx, "cat-file", "--batch-check=%(objectname) %(objecttype)")
	for answer := range strings.SplitSeq(answers, "\n") {
		if commit, isThere := strings.CutSuffix(answer, " commit"); isThere {
			shared = append(shared, commit)
		}
	}
	return shared, err
}

// Pack returns work with the objects that its receiver lacks.
func (r Repo) Pack(ctx context.Context, order machine.PackOrder) (machine.Parcel, error) {
	branch, head, err := r.resolveStart(ctx, order.Start)
	if err != nil {
		return machine.Parcel{}, err
	}
	parcel := machine.Parcel{Branch: branch, Head: head, Staged: head, Files: head}
	if order.WithChanges {
		parcel.Staged, parcel.Files, err = r.commitChanges(ctx, head)
		if err != nil {
			return machine.Parcel{}, err
		}
	}
	parcel.Objects, err = r.packObjects(ctx, parcel.Files, order.Shared)
	return parcel, err
}

// packObjects returns a pack of all that a commit needs, beyond what the shared commits have.
func (r Repo) packObjects(ctx context.Context, commit string, shared []string) ([]byte, error) {
	var revisions strings.Builder
	revisions.WriteString(commit + "\n")
	for _, known := range shared {
		revisions.WriteString("^" + known + "\n")
	}
	pack := &boundedBuffer{room: machine.MaxParcel}
	r = r.withInput(revisions.String())
	err := r.runInto(ctx, pack, "pack-objects", "--stdout", "--revs", "--thin", "--quiet")
	if pack.room < 0 {
		return nil, fault.Conflict("the work has over %d MiB that the other machine lacks; "+
			"push the branch and fetch it there first, and have git ignore any large files", machine.MaxParcel>>20)
	}
	return pack.data, err
}

// commitChanges writes the index and then the files as commits on head, which no branch has.
func (r Repo) commitChanges(ctx context.Context, head string) (staged, files string, err error) {
	if err := r.checkAtRest(); err != nil {
		return "", "", err
	}
	stagedTree, err := r.stagedTree(ctx)
	if err != nil {
		return "", "", err
	}
	filesTree, err := r.Snapshot(ctx)
	if err != nil {
		return "", "", err
	}
	if staged, err = r.asCommander().makeCommit(ctx, stagedTree, "What was staged", head); err != nil {
		return "", "", err
	}
	files, err = r.asCommander().makeCommit(ctx, filesTree, "What was not committed", staged)
	return staged, files, err
}

// boundedBuffer fails once it has been given too much, which ends the program that writes to it.
type boundedBuffer struct {
	data []byte
	room int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.room -= len(p)
	if b.room < 0 {
		return 0, io.ErrShortBuffer
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// Receive puts a parcel's objects in the repository, and checks that the work is whole with them.
func (r Repo) Receive(ctx context.Context, p machine.Parcel) error {
	if err := r.withInput(string(p.Objects)).run(ctx, "index-pack", "--stdin", "--fix-thin"); err != nil {
		return err
	}
	return r.run(ctx, "rev-list", "--objects", "--quiet", p.Head, p.Staged, p.Files, "--not", "--all")
}

// Unpack gives a new worktree a parcel's files, and then its index.
func (r Repo) Unpack(ctx context.Context, p machine.Parcel) error {
	r = r.AtTop()
	if err := r.run(ctx, "read-tree", "--reset", "-u", p.Files); err != nil {
		return err
	}
	return r.run(ctx, "read-tree", "--reset", p.Staged)
}
