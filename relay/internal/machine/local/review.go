package local

import (
	"context"

	"commander/relay/internal/machine/git"
	"commander/shared/model"
)

func (g repositories) QuoteLines(ctx context.Context, dir, base string, comments []model.Comment) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitReadTimeout)
	defer cancel()
	return git.QuoteLines(ctx, g.env, dir, base, comments)
}

func (g repositories) Checkpoint(ctx context.Context, dir, name string) (string, error) {
	return inRepo(ctx, g, dir, gitReadTimeout, func(ctx context.Context, r git.Repo) (string, error) {
		return r.Checkpoint(ctx, name)
	})
}

func (g repositories) ChangesSince(
	ctx context.Context,
	dir, base, checkpoint string,
	q model.ChangesQuery,
) (model.Changes, error) {
	return inRepo(ctx, g, dir, gitReadTimeout, func(ctx context.Context, r git.Repo) (model.Changes, error) {
		return r.CompareSince(ctx, base, checkpoint, q)
	})
}

// Revert goes on if its caller hangs up, so that it does not stop half way. So does UndoRevert.
func (g repositories) Revert(
	ctx context.Context,
	dir, base, checkpoint string,
	request model.RevertRequest,
) (model.Revert, error) {
	ctx = context.WithoutCancel(ctx)
	return inRepo(ctx, g, dir, gitWriteTimeout, func(ctx context.Context, r git.Repo) (model.Revert, error) {
		return r.RevertFile(ctx, base, checkpoint, request)
	})
}

func (g repositories) Reverts(ctx context.Context, dir string) ([]model.Revert, error) {
	return inRepo(ctx, g, dir, gitReadTimeout, func(ctx context.Context, r git.Repo) ([]model.Revert, error) {
		return r.Reverts(ctx)
	})
}

func (g repositories) UndoRevert(ctx context.Context, dir, id string) (model.Revert, error) {
	ctx = context.WithoutCancel(ctx)
	return inRepo(ctx, g, dir, gitWriteTimeout, func(ctx context.Context, r git.Repo) (model.Revert, error) {
		return r.UndoRevert(ctx, id)
	})
}
