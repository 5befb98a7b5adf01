package cli

import (
	"context"
	"slices"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type revertCommand struct {
	ofSession
	File string `arg:"" optional:"" complete:"changed" help:"As the review lists it. Without it, the reverts that can be undone are listed."`
	Undo bool   `help:"Bring back the file, or the revert with that id. Without one, the last that was reverted."`
	sinceFlag
}

func (*revertCommand) Help() string {
	return "What the file held is kept in the repository first.\n\n" +
		"    commander revert api package-lock.json\n" +
		"    commander revert api --undo"
}

func revertsPath(s model.Session) string { return sessionPath(s) + "/reverts" }

func (c *revertCommand) Run(ctx context.Context, api *client.Client) error {
	c.File = strings.TrimPrefix(c.File, "./")
	if c.File != "" && !c.Undo {
		return c.revert(ctx, api)
	}
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	list, err := client.Get[model.Reverts](ctx, api, revertsPath(s), nil)
	switch {
	case err != nil:
		return err
	case c.Undo:
		return c.undo(ctx, api, s, list.Reverts)
	case c.JSON:
		return printJSON(list.Reverts)
	}
	t := table{columns: []column{{title: "id"}, {title: "file", elastic: true}, {title: "reverted"}}}
	for _, r := range list.Reverts {
		t.add(word(r.ID), word(r.Path), timeCell(r.RevertedAt))
	}
	t.print()
	if len(list.Reverts) == 0 {
		note("No file has been reverted there.")
	}
	return nil
}

func (c *revertCommand) revert(ctx context.Context, api *client.Client) error {
	changes, err := c.changes(ctx, api, c.Session, c.File)
	if err != nil {
		return err
	}
	s := changes.session
	if len(changes.Files) == 0 {
		return errNotChanged(s, c.File)
	}
	var done model.Revert
	req := model.RevertRequest{Path: c.File, Base: changes.since}
	if err := api.Do(ctx, "POST "+revertsPath(s), req, &done); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(done)
	}
	tell("Reverted %s. `commander revert %s --undo %s` brings it back.",
		inline(done.Path), shortID(s.ID), inline(done.ID))
	return nil
}

func (c *revertCommand) undo(ctx context.Context, api *client.Client, s model.Session, all []model.Revert) error {
	i := slices.IndexFunc(all, func(r model.Revert) bool { return c.File == "" || c.File == r.Path || c.File == r.ID })
	if i < 0 {
		return fault.NotFound("there is no such revert to undo; `commander revert %s` lists them", shortID(s.ID))
	}
	if err := api.Do(ctx, "POST "+revertsPath(s)+"/"+all[i].ID+"/undo", nil, nil); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(all[i])
	}
	tell("Brought back %s.", inline(all[i].Path))
	return nil
}
