package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

// ofWorktree is the first argument of a command about one worktree.
type ofWorktree struct {
	Worktree string `arg:"" optional:"" complete:"worktrees" help:"Its branch, a session in it, its task or its folder. Defaults to the one you are in."`
	remote
}

// worktree is a project, and the session by which it was named, if any.
type worktree struct {
	model.Project
	session *model.Session
}

func (w worktree) route() string { return projectPath(w.ID) }

// find takes a session, a project's name, a task or one of its attempts, or a folder, in that order.
func (c *ofWorktree) find(ctx context.Context, api *client.Client) (worktree, error) {
	r, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return worktree{}, err
	}
	typed := strings.TrimSpace(c.Worktree)
	if typed == "" {
		if p, found := r.projectAround(".", api.Node); found {
			return worktree{Project: p}, nil
		}
		return worktree{}, fault.Invalid("this folder is in no project; " +
			"name a worktree by its branch, or by a session in it")
	}

	// All at once, so that a whole name always wins over the start of an id.
	choices := r.candidates()
	for _, p := range r.projects {
		choices = append(choices, candidate{p.ID, []string{p.Name}, tilde(p.Path)})
	}
	i, err := pick("worktree", typed, choices)
	switch {
	case err != nil:
		return r.onlyProjectOf(choices, typed, err)
	case i >= len(r.sessions):
		return worktree{Project: r.projects[choices[i].id]}, nil
	case i >= 0:
		return worktree{r.projects[r.sessions[i].ProjectID], &r.sessions[i]}, nil
	}
	if p, found, err := r.projectOfTask(ctx, api, typed); found || err != nil {
		return worktree{Project: p}, err
	}
	if p, found := r.projectAround(typed, api.Node); found {
		return worktree{Project: p}, nil
	}
	return worktree{}, fault.NotFound("there is no worktree, session or task %.200q; `commander ls` lists the sessions",
		typed)
}

// onlyProjectOf returns the project of the choices that have a name, if they are all in one. Otherwise it returns the
// error ambiguous.
func (r roster) onlyProjectOf(choices []candidate, typed string, ambiguous error) (worktree, error) {
	var found model.Project
	for i, c := range choices {
		project := c.id
		if i < len(r.sessions) {
			project = r.sessions[i].ProjectID
		}
		if !sameFoldedName(c, typed) {
			continue
		}
		if found.ID != uuid.Nil && found.ID != project {
			return worktree{}, ambiguous
		}
		found = r.projects[project]
	}
	if found.ID == uuid.Nil {
		return worktree{}, ambiguous
	}
	return worktree{Project: found}, nil
}

// projectOfTask finds an attempt by its id, which it has before it has a session, or by the task that it is left of.
func (r roster) projectOfTask(ctx context.Context, api *client.Client, typed string) (model.Project, bool, error) {
	tasks, err := client.List[model.Task](ctx, api, "/api/tasks", client.Query{"open": "1", "quick": "1"}, "tasks", 0)
	if err != nil {
		return model.Project{}, false, err
	}
	var fitting []candidate
	for _, t := range tasks {
		for _, a := range t.Attempts {
			task := candidate{id: t.ID, names: []string{t.Name}}
			attempt := candidate{id: a.SessionID}
			isNamed := sameFoldedName(task, typed) || startsID(task, typed) || startsID(attempt, typed)
			if p, exists := r.projects[a.ProjectID]; exists && isNamed {
				fitting = append(fitting, candidate{p.ID, []string{p.Name}, a.Agent + ", " + a.State})
			}
		}
	}
	if len(fitting) > 1 {
		return model.Project{}, false, exit(exitNotFound, "%q has %d attempts; name one by its branch:%s",
			typed, len(fitting), listed(fitting))
	}
	if len(fitting) == 0 {
		return model.Project{}, false, nil
	}
	return r.projects[fitting[0].id], true, nil
}

// projectAround returns the innermost project that a folder on this machine is in.
func (r roster) projectAround(typed, node string) (around model.Project, found bool) {
	dir, exists := expandDir(typed)
	for _, p := range r.projects {
		isBelow := exists && strings.HasPrefix(dir, p.Path+"/")
		isInside := dir == p.Path || isBelow
		isOnNode := node == "" || p.Node == node
		if isInside && isOnNode && len(p.Path) > len(around.Path) {
			around, found = p, true
		}
	}
	return around, found
}

// worktreeCandidates lists the worktrees or, for an undo, those that were discarded.
func worktreeCandidates(ctx context.Context, api *client.Client, discarded bool) []candidate {
	if discarded {
		list, _ := client.Get[model.Discards](ctx, api, "/api/discards", nil) // a failure suggests nothing
		return discardCandidates(list.Discards)
	}
	projects, _ := listProjects(ctx, api)
	return projectCandidates(slices.DeleteFunc(projects, func(p model.Project) bool { return p.Parent == nil }))
}
