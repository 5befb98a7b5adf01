package cli

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type treeCommand struct {
	Session string `arg:"" complete:"sessions" help:"Any session of the tree: its name, or the start of its id."`
	remote
}

func (c *treeCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	tree, err := client.Get[model.Tree](ctx, api, sessionPath(s)+"/tree", nil)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(tree)
	}
	t := table{columns: []column{
		{title: "id"},
		{title: "name", elastic: true},
		{title: "parent"},
		{title: "agent"},
		{title: "mode"},
		{title: "status"},
		{title: "cost", number: true},
	}}
	for _, member := range tree.Sessions {
		s := member.Session
		name, parent := word(s.Name), cell{}
		if s.Parent != nil {
			name.short, parent = strings.Repeat("↳", member.Depth)+" "+s.Name, idCell(*s.Parent)
		}
		cost := spending{CostUSD: member.CostUSD}.cost()
		t.add(idCell(s.ID), name, parent, word(s.Agent), word(s.PermissionMode), status(s), cost)
	}
	t.print()
	if stdout.terminal() {
		total := spending{CostUSD: tree.CostUSD, UnpricedModels: tree.UnpricedModels}
		note("The whole tree: %s. `commander stop --tree %s` stops it.",
			total.cost().short, shortID(tree.Sessions[0].Session.ID))
	}
	return nil
}

// stopTree ends the processes of a session and its descendants, and brings s up to date.
func stopTree(ctx context.Context, api *client.Client, s *model.Session) error {
	var result struct{ Stopped []uuid.UUID }
	if err := api.Do(ctx, "POST "+sessionPath(*s)+"/stop-tree", nil, &result); err != nil {
		return err
	}
	if len(result.Stopped) == 0 {
		return exit(exitEnded, "neither it nor any session that it started has a process to stop")
	}
	return update(ctx, api, s, "GET", "", nil)
}
