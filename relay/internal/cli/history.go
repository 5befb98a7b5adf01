package cli

import (
	"context"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type historyCommand struct {
	filter
	File  string `filled:"" placeholder:"FILE" help:"List the edits that agents made to this file, in any worktree."`
	All   bool   `short:"a" help:"Include what scan policies have archived or excluded."`
	Limit limit  `short:"n" default:"30" help:"How many to list: 30 unless you say, and all for 0."`
	redaction
	remote
}

func (c *historyCommand) Run(ctx context.Context, api *client.Client) error {
	q, err := c.query(ctx, api)
	if err != nil {
		return err
	}
	c.mask(q)
	if c.File != "" {
		return c.listEdits(ctx, api, q)
	}
	if c.All {
		q["includeArchive"], q["includeExcluded"] = "1", "1"
	}
	span := func(e model.Conversation) (start, end time.Time) { return e.FirstTs, e.At }
	entries, err := listInPeriod(ctx, api, c, pagedList{conversationsPath, "sessions", q}, span)
	if err != nil {
		return err
	}
	entries, more := firstOf(entries, c.Limit)
	defer footnote(ctx, api, len(entries), more, "No conversations.")
	if c.JSON {
		return printJSON(entries)
	}
	t := table{columns: []column{
		{title: "id"}, {title: "title", elastic: true}, {title: "project", elastic: true}, {title: "agent"},
		{title: "prompts", number: true}, {title: "last"}, {},
	}}
	for _, e := range entries {
		prompts := countCell(e.UserPrompts)
		t.add(idCell(e.ID), word(e.Title), dirCell(e.Cwd), word(e.Agent), prompts, timeCell(e.At), badge(e))
	}
	t.print()
	return nil
}

// pagedList is where a long list is read, and the field that holds its items.
type pagedList struct {
	path, field string
	query       client.Query
}

// listInPeriod reads a list that has the newest first. It returns the items that reach into the command's period, and
// at most one more than its limit.
func listInPeriod[T any](
	ctx context.Context,
	api *client.Client,
	c *historyCommand,
	list pagedList,
	span func(T) (start, end time.Time),
) ([]T, error) {
	defer busy("Listing")()
	from, to, _ := c.bounds() // query has checked them
	wanted := c.Limit.oneMore()
	pageSize := wanted
	if !to.IsZero() { // any number of newer items may have to be passed over
		pageSize = 0
	}
	items := []T{}
	err := client.Pages(ctx, api, list.path, list.query, list.field, pageSize, func(page []T) (more bool, _ error) {
		for _, item := range page {
			start, end := span(item)
			if end.Before(from) {
				return false, nil
			}
			if to.IsZero() || start.Before(to) {
				items = append(items, item)
			}
			if wanted > 0 && len(items) == wanted {
				return false, nil
			}
		}
		return true, nil
	})
	return items, err
}

func badge(c model.Conversation) cell {
	switch {
	case c.Daemon != nil:
		return word("worker").in(cyan)
	case c.Active:
		return word("live").in(green)
	case c.LastAPIError != nil:
		return word("error").in(red)
	case !c.OnDisk:
		return word("kept").in(yellow)
	}
	return cell{}
}
