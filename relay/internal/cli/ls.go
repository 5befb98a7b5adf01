package cli

import (
	"cmp"
	"context"
	"slices"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

type lsCommand struct {
	Project string `short:"p" placeholder:"NAME|DIR" complete:"projects" help:"Only this project and its worktrees; . is the current directory."`
	All     bool   `short:"a" xor:"state" help:"Include the archived."`
	Trash   bool   `xor:"state" help:"List the trash instead."`
	remoteOrHosts
}

func (c *lsCommand) Run(ctx context.Context, api *client.Client) error {
	states := untrashed
	if c.Trash {
		states = model.StateTrashed
	}
	r, err := loadRoster(ctx, api, states)
	if err != nil {
		return err
	}
	if api.WithoutServer() {
		tell("The server is not running. These are the sessions that go on without it; `commander up` starts it.")
	}
	only, err := findPlace(ctx, api, c.Project, "")
	if err != nil {
		return err
	}
	sessions := slices.DeleteFunc(r.sessions, func(s model.Session) bool {
		isInProject := s.ProjectID == only.project || r.repository(s).ID == only.project
		return only.dir != "" && !isInProject
	})
	all := len(sessions)
	if !c.All {
		sessions = slices.DeleteFunc(sessions, func(s model.Session) bool { return s.State == model.StateArchived })
	}
	if c.JSON {
		return printJSON(sessions)
	}
	r.print(sessions)
	switch {
	case !stdout.terminal():
	case all > len(sessions):
		note("%d archived; --all lists them.", all-len(sessions))
	case all == 0 && c.Trash:
		note("The trash has no sessions.")
	case all == 0:
		note("No sessions. `commander new` starts one in this directory.")
	}
	return nil
}

// print lists some of the sessions, by repository and then by worktree.
func (r roster) print(sessions []model.Session) {
	slices.SortStableFunc(sessions, func(a, b model.Session) int {
		return cmp.Or(
			cmp.Compare(r.repository(a).Name, r.repository(b).Name),
			r.projects[a.ProjectID].CreatedAt.Compare(r.projects[b.ProjectID].CreatedAt),
		)
	})
	hasSeveralNodes := slices.ContainsFunc(sessions, func(s model.Session) bool { return s.Node != sessions[0].Node })
	t := table{columns: []column{
		{title: "id"},
		{title: "name", elastic: true},
		{title: "project", elastic: true},
		{title: "agent"},
		{title: "status"},
		{title: "active"},
	}}
	for _, s := range sessions {
		p := r.projects[s.ProjectID]
		project := cell{short: p.Name, exact: p.Path}
		if repository := r.repository(s); repository.ID != p.ID {
			project.short = repository.Name + " › " + p.Name
		}
		if hasSeveralNodes {
			project.short += " @" + s.Node
		}
		agent := word(s.Agent)
		if s.Surface == model.Chat {
			agent.short += " chat"
		}
		t.add(idCell(s.ID), nameCell(s, sessions), project, agent, status(s), timeCell(s.ActiveAt))
	}
	t.print()
}

// status sums a session up. Its exact form is one word.
func status(s model.Session) cell {
	sum := look.StatusOf(s)
	return cell{sum.Text, sum.Word, sum.Style}
}

// nameCell adds to a session's name that of the session which started it.
func nameCell(s model.Session, all []model.Session) cell {
	name := word(s.Name)
	if i := slices.IndexFunc(all, func(other model.Session) bool { return s.IsChildOf(other.ID) }); i >= 0 {
		name.short += " (from " + all[i].Name + ")"
	}
	return name
}
