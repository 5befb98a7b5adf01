package cli

import (
	"context"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// ofSessions is the arguments of a command that changes any number of sessions.
type ofSessions struct {
	Sessions []string `arg:"" name:"session" complete:"sessions" help:"Their names, or the starts of their ids."`
	remote
}

func (c *ofSessions) each(ctx context.Context, api *client.Client, done string, act func(*model.Session) error) error {
	r, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return err
	}
	return r.each(c.Sessions, c.JSON, done, act)
}

type stopCommand struct {
	Tree bool `help:"Also stop every session that they started."`
	ofSessions
}

func (c *stopCommand) Run(ctx context.Context, api *client.Client) error {
	return c.each(ctx, api, "Stopped", func(s *model.Session) error {
		if c.Tree {
			return stopTree(ctx, api, s)
		}
		err := update(ctx, api, s, "POST", "/stop", nil)
		if hasCode(err, "not_live") {
			return exit(exitEnded, "it has no process to stop")
		}
		return err
	})
}

type restartCommand struct{ ofSessions }

func (c *restartCommand) Run(ctx context.Context, api *client.Client) error {
	return c.each(ctx, api, "Restarted", func(s *model.Session) error {
		if s.Process == model.Live {
			return update(ctx, api, s, "POST", "/restart-cc", nil)
		}
		return update(ctx, api, s, "POST", "/revive", nil)
	})
}

// update calls one of a session's routes, and replaces s with the answer.
func update(ctx context.Context, api *client.Client, s *model.Session, method, action string, body any) error {
	var now model.Session
	err := api.Do(ctx, method+" "+sessionPath(*s)+action, body, &now)
	if err == nil {
		*s = now
	}
	return err
}

type archiveCommand struct {
	Undo bool `help:"Take them out of the archive."`
	ofSessions
}

func (c *archiveCommand) Run(ctx context.Context, api *client.Client) error {
	done := "Archived"
	if c.Undo {
		done = "Reopened"
	}
	return c.each(ctx, api, done, func(s *model.Session) error {
		return update(ctx, api, s, "PATCH", "", map[string]bool{"archived": !c.Undo})
	})
}

type renameCommand struct {
	Session string   `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	Name    []string `arg:"" text:"" help:"Its new name."`
	remote
}

func (c *renameCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err == nil {
		err = api.Do(ctx, "PATCH "+sessionPath(s), map[string]string{"name": strings.Join(c.Name, " ")}, &s)
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(s)
	}
	tell("Renamed it to %s.", label(s))
	return nil
}
