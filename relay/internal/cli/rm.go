package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type rmCommand struct {
	Undo           bool  `help:"Take them out of the trash."`
	Purge          bool  `help:"Delete them for good, from the trash too, with their saved screens and uploads."`
	RemoveWorktree *bool `negatable:"" help:"Remove a worktree along with its last session, unless it has changes. A terminal asks."`
	ofSessions
}

func (c *rmCommand) Run(ctx context.Context, api *client.Client) error {
	switch {
	case c.Purge:
		return c.purge(ctx, api)
	case c.Undo:
		return c.restore(ctx, api)
	}
	return c.trash(ctx, api)
}

func (c *rmCommand) purge(ctx context.Context, api *client.Client) error {
	if c.Undo || c.RemoveWorktree != nil {
		return fault.Invalid("--purge cannot go with --undo or --remove-worktree")
	}
	r, err := loadRoster(ctx, api, untrashed+","+model.StateTrashed)
	if err != nil {
		return err
	}
	return r.each(c.Sessions, c.JSON, "Deleted", func(s *model.Session) error {
		return api.Do(ctx, "DELETE "+sessionPath(*s)+"?purge=1", nil, nil)
	})
}

func (c *rmCommand) restore(ctx context.Context, api *client.Client) error {
	r, err := loadRoster(ctx, api, model.StateTrashed)
	if err != nil {
		return err
	}
	return r.each(c.Sessions, c.JSON, "Restored", func(s *model.Session) error {
		return update(ctx, api, s, "POST", "/restore", nil)
	})
}

func (c *rmCommand) trash(ctx context.Context, api *client.Client) error {
	r, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return err
	}
	sessionsIn := map[uuid.UUID]int{}
	for _, s := range r.sessions {
		sessionsIn[s.ProjectID]++
	}
	var emptied []model.Project
	err = r.each(c.Sessions, c.JSON, "Trashed", func(s *model.Session) error {
		if err := api.Do(ctx, "DELETE "+sessionPath(*s), nil, nil); err != nil {
			return err
		}
		sessionsIn[s.ProjectID]--
		if p := r.projects[s.ProjectID]; p.Parent != nil && sessionsIn[p.ID] == 0 {
			emptied = append(emptied, p)
		}
		return update(ctx, api, s, "GET", "", nil)
	})
	for _, p := range emptied {
		err = errors.Join(err, c.offerRemoval(ctx, api, p))
	}
	return err
}

// offerRemoval removes a worktree that has lost its last session, if the flag or the user says so.
func (c *rmCommand) offerRemoval(ctx context.Context, api *client.Client, p model.Project) error {
	where := inline(tilde(p.Path))
	isWanted := false
	switch {
	case c.RemoveWorktree != nil:
		isWanted = *c.RemoveWorktree
	case c.canAsk():
		isWanted = c.agrees(ctx,
			"That was the last session in the worktree "+where+". Remove it, and its sessions for good?")
	default:
		note("The worktree %s stays; --remove-worktree removes one with its last session.", where)
	}
	if !isWanted {
		return ctx.Err()
	}
	if err := api.Patient().Do(ctx, "DELETE "+projectPath(p.ID)+"/worktree", nil, nil); err != nil {
		return fmt.Errorf("the worktree %s stays: %w", where, err)
	}
	note("Removed the worktree %s. Its branch stays.", where)
	return nil
}
