package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type inboxCommand struct{ remote }

func (*inboxCommand) Help() string {
	return "Each comes with its request or the end of its last reply, and the size of its diff. " +
		"Go on with answer, send, review or merge."
}

func (c *inboxCommand) Run(ctx context.Context, api *client.Client) error {
	inbox, err := client.Get[model.Inbox](ctx, api, "/api/inbox", nil)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(inbox.Rows)
	}
	projects, err := listProjects(ctx, api)
	if err != nil {
		return err
	}
	printInbox(inbox.Rows, projects)
	failed, err := tellFailedAttempts(ctx, api)
	if err != nil {
		return err
	}
	troubled, err := tellScheduleProblems(ctx, api)
	if err == nil && len(inbox.Rows)+failed+troubled == 0 {
		note("Nothing needs you.")
	}
	return err
}

func printInbox(rows []model.InboxRow, projects []model.Project) {
	names := map[uuid.UUID]string{}
	for _, p := range projects {
		names[p.ID] = p.Name
	}
	for i, row := range rows {
		s := row.Session
		cells := []cell{idCell(s.ID), word(s.Name).in(bold), word(names[s.ProjectID]), status(s), diffCell(row.Diff)}
		if !stdout.terminal() {
			cells = append(cells, word(matterOf(row)))
			stdout.line("%s", strings.Join(exactly(cells), "\t"))
			continue
		}
		if i > 0 {
			stdout.line("")
		}
		printInboxRow(cells, matterOf(row))
	}
}

// tellFailedAttempts names the attempts that could not be prepared. They have no session, and so no row.
func tellFailedAttempts(ctx context.Context, api *client.Client) (count int, err error) {
	attempts, err := listAttempts(ctx, api)
	for _, a := range attempts {
		if a.State == model.Failed {
			count++
			tell("%s: %s. `commander retry %.8s` tries again.", inline(a.Branch), inline(a.Error), a.SessionID)
		}
	}
	return count, err
}

func printInboxRow(heading []cell, matter string) {
	const shownLines = 8
	var parts []string
	for _, c := range heading {
		parts = append(parts, stdout.paint(c.style, inline(c.short)))
	}
	stdout.line("%s", strings.TrimSpace(strings.Join(parts, "  ")))
	lines := strings.FieldsFunc(inert(matter), func(r rune) bool { return r == '\n' })
	if left := len(lines) - shownLines; left > 1 {
		lines = append([]string{lines[0], fmt.Sprintf("… %d more lines …", left)}, lines[left+1:]...)
	}
	for _, line := range lines {
		stdout.line("  %s", line)
	}
}

func diffCell(d *model.DiffTotals) cell {
	if d == nil || d.Files == 0 {
		return cell{}
	}
	return word(fmt.Sprintf("%s +%d -%d", counted(d.Files, "file"), d.Additions, d.Deletions))
}

// matterOf is what a row asks of the user.
func matterOf(row model.InboxRow) string {
	switch s := row.Session; {
	case row.Request != nil:
		return describeRequest(*row.Request)
	case s.Unconfirmed:
		return fmt.Sprintf("A queued prompt was not confirmed; see `commander queue %s`.", shortID(s.ID))
	case s.LastError != nil:
		return cmp.Or(row.Reply, s.LastError.Message)
	}
	return row.Reply
}

func describeRequest(r model.Request) string {
	var options []string
	for _, o := range r.Options {
		options = append(options, o.ID+". "+o.Label)
	}
	return r.Title + "\n" + r.Detail + "\n" + strings.Join(options, "  ")
}
