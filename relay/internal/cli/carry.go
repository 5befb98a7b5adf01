package cli

import (
	"context"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type carryCommand struct {
	Session string `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	Machine string `arg:"" complete:"nodes" help:"Where to go on."`
	Fork    bool   `help:"Go on with a copy of the conversation, and leave this session running."`
	Project string `short:"p" aliases:"dir" placeholder:"NAME|DIR" help:"The repository there. Defaults to the project that has it."`
	remote
}

func (*carryCommand) Help() string {
	return "Its branch and its uncommitted changes arrive in a new worktree there, " +
		"and its folder here stays as it is. Standard output gets the new session's id.\n\n" +
		"    commander carry fix-login box"
}

func (c *carryCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	node, err := findNode(ctx, api, c.Machine)
	if err != nil {
		return err
	}
	req := model.CarryRequest{Node: node.Name, Fork: c.Fork}
	if c.Project != "" {
		project, err := projectAt(ctx, api, c.Project, node.Name)
		if err != nil {
			return err
		}
		req.ProjectID = &project
	}
	var arrived model.Session
	done := busy("Taking %s to %s", s.Name, node.Name)
	err = api.Patient().Do(ctx, "POST "+sessionPath(s)+"/carry", req, &arrived)
	done()
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(arrived)
	}
	note("%s goes on on %s. Show it with `commander attach %s`.",
		inline(s.Name), inline(node.Name), shortID(arrived.ID))
	stdout.line("%s", arrived.ID)
	return nil
}
