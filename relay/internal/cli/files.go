package cli

import (
	"context"
	"path/filepath"
	"strconv"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type filesCommand struct {
	Match   string `arg:"" optional:"" name:"name|folder" help:"A part of a file's name, or a folder."`
	Project string `short:"p" placeholder:"NAME|DIR" complete:"projects" help:"Only this project or directory; . is the current one."`
	Agent   string `placeholder:"AGENT" complete:"agents" help:"Only this agent's."`
	worktreesFlag
	Limit limit `short:"n" default:"30" help:"How many to list: 30 unless you say, and all for 0."`
	redaction
	remote
}

func (*filesCommand) Help() string {
	return "Each file is listed once, with its last edit in any worktree.\n\n" +
		"    commander files -p .\n" +
		"    commander files src/api\n" +
		"    commander files cart"
}

func (c *filesCommand) Run(ctx context.Context, api *client.Client) error {
	q, err := c.query(ctx, api)
	if err != nil {
		return err
	}
	c.mask(q)
	done := busy("Listing")
	files, err := client.List[model.RecentFile](ctx, api, "/api/transcripts/files", q, "files", c.Limit.oneMore())
	done()
	if err != nil {
		return err
	}
	files, more := firstOf(files, c.Limit)
	defer footnote(ctx, api, len(files), more, "No agent is known to have edited such a file.")
	if c.JSON {
		return printJSON(files)
	}
	t := table{columns: []column{
		{title: "file", elastic: true}, {title: "id"}, {title: "prompt", elastic: true}, {title: "agent"},
		{title: "when"}, {},
	}}
	for _, f := range files {
		name, e := cell{short: tilde(f.Name), exact: f.Path}, f.Last
		t.add(name, idCell(e.SID), word(e.Prompt), word(e.Agent), timeCell(e.At), editBadge(e))
	}
	t.print()
	return nil
}

func (c *filesCommand) query(ctx context.Context, api *client.Client) (client.Query, error) {
	at, err := findPlace(ctx, api, c.Project, "")
	q := client.Query{"agent": c.Agent, "project": at.param(), "match": c.Match}
	folder := absoluteFile("", c.Match)
	if c.Project == "" && c.Match != "" && isFolder(folder) {
		q["match"] = filepath.Clean(folder) + "/"
	}
	if q["project"] != "" {
		q["worktrees"] = strconv.FormatBool(c.Worktrees)
	}
	return q, err
}
