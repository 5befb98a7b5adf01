package remote

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
)

var commitName = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// checkCommits passes err on, or else refuses names that another machine's git might take for anything but a commit.
func (m *Machine) checkCommits(err error, commits ...string) error {
	const most = 10_000
	if err != nil {
		return err
	}
	isNoCommit := func(name string) bool { return !commitName.MatchString(name) }
	if len(commits) > most || slices.ContainsFunc(commits, isNoCommit) {
		return m.errNonsense(errors.New("what it sent are no commits"))
	}
	return nil
}

func (g git) Ancestry(ctx context.Context, dir, start string) ([]string, error) {
	commits, err := ask[[]string](ctx, g.m, "Git.Ancestry", dir, start)
	return commits, g.m.checkCommits(err, commits...)
}

func (g git) Shared(ctx context.Context, dir string, commits []string) ([]string, error) {
	shared, err := ask[[]string](ctx, g.m, "Git.Shared", dir, commits)
	return shared, g.m.checkCommits(err, shared...)
}

func (g git) Pack(ctx context.Context, dir string, order machine.PackOrder) (machine.Parcel, error) {
	parcel, err := ask[machine.Parcel](ctx, g.m, "Git.Pack", dir, order)
	parcel.Branch = line.Text(parcel.Branch, longestPath)
	return parcel, g.m.checkCommits(err, parcel.Head, parcel.Staged, parcel.Files)
}

func (g git) Receive(ctx context.Context, dir string, parcel machine.Parcel) error {
	return g.m.tell(ctx, "Git.Receive", dir, parcel)
}

func (g git) Unpack(ctx context.Context, dir string, parcel machine.Parcel) error {
	return g.m.tell(ctx, "Git.Unpack", dir, parcel)
}
