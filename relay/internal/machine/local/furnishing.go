package local

import (
	"context"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/furnish"
	"commander/relay/internal/machine/git"
)

func (g repositories) ReadWishes(ctx context.Context, dir string) (machine.Wishes, error) {
	place := furnish.Place{Top: dir, Prefix: "."}
	if repo, err := git.Open(ctx, g.env, dir); err == nil { // any folder may be a project, and have scripts
		place = furnish.Place{Top: repo.Top, Prefix: repo.Prefix}
	}
	return furnish.ReadWishes(place), nil
}

func (g repositories) CopyIncluded(ctx context.Context, dir, worktree string) ([]string, error) {
	return inRepo(ctx, g, dir, gitWriteTimeout, func(ctx context.Context, from git.Repo) ([]string, error) {
		return furnish.CopyIncluded(ctx, from, func() (git.Repo, error) { return git.Open(ctx, g.env, worktree) })
	})
}
