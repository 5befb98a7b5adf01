package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/git"
	"commander/shared/model"
)

const (
	// gitReadTimeout is less than a request that was sent on to this node may take.
	gitReadTimeout = 20 * time.Second
	// gitWriteTimeout ends a hook or filter that hangs.
	gitWriteTimeout = 5 * time.Minute
)

// Git implements [machine.Machine].
func (m *Machine) Git() machine.Git { return repositories{m.Env, m.Dir.Path(datadir.Worktrees)} }

// repositories is [machine.Git]. Each call opens its repository anew, and has a limited time.
type repositories struct {
	env       agent.Environment
	worktrees string // where new ones go
}

// inRepo opens the working tree that dir is in, and gives do a limited time there.
func inRepo[T any](
	ctx context.Context,
	g repositories,
	dir string,
	limit time.Duration,
	do func(context.Context, git.Repo) (T, error),
) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	repo, err := git.Open(ctx, g.env, dir)
	if err != nil {
		return result, err
	}
	return do(ctx, repo)
}

// change is [inRepo] for a write that has no result.
func (g repositories) change(ctx context.Context, dir string, do func(context.Context, git.Repo) error) error {
	_, err := inRepo(ctx, g, dir, gitWriteTimeout, func(ctx context.Context, r git.Repo) (struct{}, error) {
		return struct{}{}, do(ctx, r)
	})
	return err
}

func (g repositories) Locate(ctx context.Context, dir string) (machine.Checkout, error) {
	return inRepo(ctx, g, dir, gitReadTimeout, func(ctx context.Context, r git.Repo) (machine.Checkout, error) {
		trees, err := r.Trees(ctx)
		return machine.Checkout{Top: r.Top, Prefix: r.Prefix, Linked: r.Linked, Trees: trees}, err
	})
}

func (g repositories) Branches(ctx context.Context, dir string) ([]model.Branch, error) {
	return inRepo(ctx, g, dir, gitReadTimeout, func(ctx context.Context, r git.Repo) ([]model.Branch, error) {
		return r.Branches(ctx)
	})
}

func (g repositories) Changes(ctx context.Context, dir, base string, q model.ChangesQuery) (model.Changes, error) {
	return inRepo(ctx, g, dir, gitReadTimeout, func(ctx context.Context, r git.Repo) (model.Changes, error) {
		return r.Compare(ctx, base, q)
	})
}

func (g repositories) Totals(ctx context.Context, dir, base string) (model.DiffTotals, error) {
	return inRepo(ctx, g, dir, gitReadTimeout, func(ctx context.Context, r git.Repo) (model.DiffTotals, error) {
		return r.Totals(ctx, base)
	})
}

func (g repositories) PlanWorktrees(
	ctx context.Context,
	dir string,
	wish machine.WorktreeWish,
) ([]machine.Worktree, error) {
	return inRepo(ctx, g, dir, gitWriteTimeout, func(ctx context.Context, r git.Repo) ([]machine.Worktree, error) {
		return r.PlanWorktrees(ctx, g.worktrees, wish)
	})
}

func (g repositories) FillWorktree(ctx context.Context, dir string, w machine.Worktree) error {
	return g.change(ctx, dir, func(ctx context.Context, r git.Repo) error { return r.FillWorktree(ctx, w) })
}

func (g repositories) DropWorktree(ctx context.Context, dir string, w machine.Worktree) error {
	return g.change(ctx, dir, func(ctx context.Context, r git.Repo) error { return r.DropWorktree(ctx, w) })
}

func (g repositories) CheckRemovable(ctx context.Context, dir string) error {
	return g.change(ctx, dir, func(ctx context.Context, r git.Repo) error { return r.CheckRemovable(ctx) })
}

func (g repositories) RemoveWorktree(ctx context.Context, dir string) error {
	return g.change(ctx, dir, func(ctx context.Context, r git.Repo) error { return r.RemoveWorktree(ctx) })
}

func (repositories) IsGone(_ context.Context, dir string) (bool, error) {
	_, err := os.Lstat(dir)
	return errors.Is(err, fs.ErrNotExist), nil
}
