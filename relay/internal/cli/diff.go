package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

type diffCommand struct {
	ofWorktree
	Path        string `arg:"" optional:"" help:"Only this file."`
	Uncommitted bool   `xor:"base" help:"Only what is not committed. That is the default outside a worktree."`
	SinceReview bool   `xor:"base" help:"Only what has changed since the session's last review."`
	Unified     int    `short:"U" default:"3" placeholder:"N" help:"How many unchanged lines to show around each change."`
	Stat        bool   `help:"List the files, without their lines."`
}

func (*diffCommand) Help() string {
	return "For a worktree, that is all that a merge would bring, committed or not.\n\n" +
		"    commander diff fix-login\n" +
		"    commander diff fix-login --stat"
}

func (c *diffCommand) Run(ctx context.Context, api *client.Client) error {
	const mostUnified = 1_000_000
	if c.Unified < 1 || c.Unified > mostUnified {
		return fault.Invalid("--unified is a number of lines from 1 to %d", mostUnified)
	}
	w, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	route, base, err := c.source(ctx, api, w)
	if err != nil {
		return err
	}
	read := func(path string) (model.Changes, error) {
		query := client.Query{"base": base, "path": path, "context": strconv.Itoa(c.Unified)}
		return client.Get[model.Changes](ctx, api, route+"/changes", query)
	}
	changes, err := read(strings.TrimPrefix(c.Path, "./"))
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(changes)
	case c.Stat:
		printStat(changes.Files)
	default:
		for _, f := range changes.Files {
			if f.Truncated && c.Path == "" { // alone, a file gets more room
				alone, err := read(f.Path)
				if err != nil {
					return err
				}
				if len(alone.Files) == 1 {
					f = alone.Files[0]
				}
			}
			printPatch(f)
		}
	}
	if changes.Truncated {
		tell("Only %d of the %d changed files are shown.", len(changes.Files), changes.Total)
	} else if changes.Total == 0 {
		note("Nothing has changed in %s.", w.Name)
	}
	return nil
}

// source returns the route of the session or project whose changes are wanted, and what they are compared with.
func (c *diffCommand) source(ctx context.Context, api *client.Client, w worktree) (route, base string, err error) {
	route, base = w.route(), model.SinceHead
	if w.session != nil {
		route = sessionPath(*w.session)
	}
	if w.Parent != nil && !c.Uncommitted {
		base = model.SinceBranch
	}
	if !c.SinceReview {
		return route, base, nil
	}
	if w.session != nil {
		return route, model.SinceReview, nil
	}
	inWorktree := client.Query{"project": w.ID.String()}
	sessions, err := client.List[model.Session](ctx, api, "/api/sessions", inWorktree, "sessions", 0)
	if err != nil {
		return "", "", err
	}
	if len(sessions) != 1 {
		return "", "", fault.Invalid("a review belongs to a session; name one in place of %q", w.Name)
	}
	return sessionPath(sessions[0]), model.SinceReview, nil
}

func printStat(files []model.ChangedFile) {
	t := table{columns: []column{
		{title: "status"},
		{title: "added", number: true},
		{title: "deleted", number: true},
		{title: "file", elastic: true},
	}}
	for _, f := range files {
		t.add(word(f.Status), countCell(f.Additions).in(green), countCell(f.Deletions).in(red), word(f.Path))
	}
	t.print()
}

func printPatch(f model.ChangedFile) {
	inHunk := false
	for line := range strings.Lines(f.Patch) {
		st := plain
		switch {
		case strings.HasPrefix(line, "@@"):
			st, inHunk = cyan, true
		case !inHunk:
			st = bold
		case line[0] == '+':
			st = green
		case line[0] == '-':
			st = red
		}
		// An escape sequence in a file is part of what is being reviewed, so it is shown and not dropped.
		text := look.Visible(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		stdout.line("%s", stdout.paint(st, text))
	}
	if why := whyIncomplete(f); why != "" {
		stdout.line("%s", stdout.paint(bold, inline(fmt.Sprintf("%s (%s) %s", f.Path, f.Status, why))))
	}
}

// whyIncomplete says why a file's patch does not show all of its changes, or returns "".
func whyIncomplete(f model.ChangedFile) string {
	switch {
	case f.Binary:
		return "is binary"
	case f.TooLarge:
		return "is too large to compare"
	case f.Folder:
		return "has too many new files to list"
	case f.Truncated:
		return "has more changes than are shown"
	}
	return ""
}
