package cli

import (
	"context"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

// listEdits is `history --file`.
func (c *historyCommand) listEdits(ctx context.Context, api *client.Client, q client.Query) error {
	q["path"] = c.File
	if q["project"] == "" {
		q["path"] = absoluteFile("", c.File)
	}
	if c.Project == "" && isFolder(q["path"]) {
		return fault.Invalid("%s is a folder; `commander files %[1]s` lists the files that were edited in it", c.File)
	}
	span := func(e model.AgentEdit) (start, end time.Time) { return e.At, e.At }
	edits, err := listInPeriod(ctx, api, c, pagedList{"/api/transcripts/edits", "edits", q}, span)
	if err != nil {
		return err
	}
	edits, more := firstOf(edits, c.Limit)
	defer footnote(ctx, api, len(edits), more, "No agent is known to have edited "+tilde(q["path"])+".")
	if c.JSON {
		return printJSON(edits)
	}
	t := table{columns: []column{
		{title: "id"}, {title: "title", elastic: true}, {title: "prompt", elastic: true}, {title: "agent"},
		{title: "when"}, {},
	}}
	for _, e := range edits {
		row := []cell{idCell(e.SID), word(e.Title), word(e.Prompt), word(e.Agent), timeCell(e.At), editBadge(e)}
		if !stdout.terminal() {
			row = append(row, word(e.MessageID), word(e.Path))
		}
		t.add(row...)
	}
	t.print()
	return nil
}

func editBadge(e model.AgentEdit) cell {
	switch {
	case e.Deleted:
		return word("deleted").in(red)
	case e.MovedFrom != "":
		return word("renamed").in(yellow)
	case e.Subagent != "":
		return word("subagent").in(faint)
	}
	return cell{}
}

// listFiles is `show --files`.
func (c *showCommand) listFiles(ctx context.Context, api *client.Client, entry model.Conversation) error {
	path, q := conversationPath(entry.ID)+"/files", c.mask(client.Query{"copy": c.Copy})
	files, err := client.List[model.EditedFile](ctx, api, path, q, "files", 0)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(files)
	}
	if len(files) == 0 {
		note("It edited no files.")
	}
	t := table{columns: []column{{title: "file", elastic: true}, {title: "edits", number: true}, {title: "last"}, {}}}
	for _, f := range files {
		name := cell{short: tilde(strings.TrimPrefix(f.Path, entry.Cwd+"/")), exact: f.Path}
		t.add(name, countCell(f.Edits), timeCell(f.At), editBadge(model.AgentEdit{Deleted: f.Deleted}))
	}
	t.print()
	return nil
}
