package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type tasksCommand struct {
	Task    string `arg:"" optional:"" complete:"tasks" help:"Only this one: its name, one of its branches, or the start of its id."`
	Project string `short:"p" placeholder:"NAME|DIR" complete:"projects" help:"Only this project's; . is the current directory."`
	All     bool   `short:"a" help:"Include the tasks that have no worktree left."`
	Rename  string `xor:"change" filled:"" placeholder:"NAME" help:"Give the task another name."`
	Forget  bool   `xor:"change" help:"Forget the task, once it has no worktree left. Its conversations stay."`
	remote
}

func (*tasksCommand) Help() string {
	return "There is a line for each attempt, with its diff, its check, " +
		"the time that its agent has worked, and its cost."
}

func (c *tasksCommand) Run(ctx context.Context, api *client.Client) error {
	if c.Task != "" {
		return c.runOnOne(ctx, api)
	}
	if c.Rename != "" || c.Forget {
		return fault.Invalid("name the task; `commander tasks --all` lists them")
	}
	query := client.Query{"open": strconv.FormatBool(!c.All)}
	only, err := findPlace(ctx, api, c.Project, "")
	if err != nil {
		return err
	}
	if only.dir != "" && only.project == uuid.Nil {
		return fault.NotFound("%s is not a project, so it has no tasks", only.dir)
	}
	if only.dir != "" {
		query["project"] = only.project.String()
	}
	tasks, err := client.List[model.Task](ctx, api, "/api/tasks", query, "tasks", 0)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(tasks)
	case len(tasks) == 0 && stdout.terminal():
		note("There are no tasks. `commander task PROMPT` starts one, and --all lists those that are over.")
		return nil
	}
	return printAttempts(ctx, api, tasks...)
}

func (c *tasksCommand) runOnOne(ctx context.Context, api *client.Client) error {
	task, err := findTask(ctx, api, c.Task)
	if err != nil {
		return err
	}
	switch {
	case c.Forget:
		err = api.Do(ctx, "DELETE "+taskPath(task), nil, nil)
	case c.Rename != "":
		err = api.Do(ctx, "PATCH "+taskPath(task), map[string]string{"name": c.Rename}, &task)
	default:
		task, err = client.Get[model.Task](ctx, api, taskPath(task), nil)
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(task)
	case c.Forget:
		note("Forgot the task %q.", task.Name)
		return nil
	}
	if err := printAttempts(ctx, api, task); err != nil {
		return err
	}
	for _, a := range task.Attempts {
		if a.State == model.Failed {
			note("%s: %s.", a.Branch, a.Error)
		}
		if a.Run != nil && a.Run.URL != "" {
			note("%s is served at %s", a.Branch, a.Run.URL)
		}
	}
	return nil
}

// printAttempts sets attempts side by side. At a terminal, each task is named once, above its own.
func printAttempts(ctx context.Context, api *client.Client, tasks ...model.Task) error {
	r, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return err
	}
	for i, task := range tasks {
		t := table{columns: []column{
			{title: "id"}, {title: "branch", elastic: true}, {title: "agent", elastic: true}, {title: "status"},
			{title: "diff"}, {title: "check"}, {title: "time"}, {title: "cost"},
		}}
		for _, a := range task.Attempts {
			t.add(attemptRow(a, r)...)
		}
		if stdout.terminal() {
			if i > 0 {
				stdout.line("")
			}
			about := fmt.Sprintf("%s · from %s · %s", shortID(task.ID), inline(task.Base), ago(task.CreatedAt))
			stdout.line("%s  %s", stdout.paint(bold, inline(task.Name)), stdout.paint(faint, about))
		}
		t.print()
	}
	return nil
}

func attemptRow(a model.Attempt, r roster) []cell {
	agent := word(strings.TrimSuffix(a.Agent+":"+a.Model, ":"))
	if a.Persona != "" {
		agent.short += " (" + a.Persona + ")"
	}
	diff := word(fmt.Sprintf("+%d -%d", a.Additions, a.Deletions))
	worked := cell{short: (time.Duration(a.WorkedSeconds) * time.Second).String(), exact: strconv.Itoa(a.WorkedSeconds)}
	var check cell
	if a.Check != nil {
		check = runCell(*a.Check)
	}
	var cost cell
	if len(a.Conversations) > 0 { // without one, nothing is known of what the agent has spent
		cost = spending{CostUSD: a.CostUSD}.cost()
	}
	return []cell{idCell(a.SessionID), word(a.Branch), agent, attemptStatus(a, r), diff, check, worked, cost}
}

// attemptStatus is that of its session, once it has one.
func attemptStatus(a model.Attempt, r roster) cell {
	i := slices.IndexFunc(r.sessions, func(s model.Session) bool { return s.ID == a.SessionID })
	switch {
	case a.State == model.Ready && i >= 0:
		return status(r.sessions[i])
	case a.State == model.Preparing:
		return cell{stepWords[a.Step], a.State, cyan}
	case a.State == model.Failed:
		return cell{a.Step + " failed", a.State, red}
	case a.State == model.Merged:
		return word(a.State).in(green)
	}
	return word(a.State).in(faint)
}

func listAllTasks(ctx context.Context, api *client.Client) ([]model.Task, error) {
	return client.List[model.Task](ctx, api, "/api/tasks", client.Query{"quick": "true"}, "tasks", 0)
}

func taskCandidates(tasks []model.Task) (candidates []candidate) {
	for _, task := range tasks {
		names := []string{task.Name}
		for _, a := range task.Attempts {
			if a.State != model.Discarded { // its branch's name may have been used again
				names = append(names, a.Branch)
			}
		}
		candidates = append(candidates, candidate{task.ID, names, "from " + task.Base + ", " + ago(task.CreatedAt)})
	}
	return candidates
}

func findTask(ctx context.Context, api *client.Client, typed string) (model.Task, error) {
	tasks, err := listAllTasks(ctx, api)
	if err != nil {
		return model.Task{}, err
	}
	return pickItem(listing{"task", "commander tasks --all"}, typed, tasks, taskCandidates(tasks))
}

// listAttempts returns the attempts that have not been discarded.
func listAttempts(ctx context.Context, api *client.Client) (attempts []model.Attempt, err error) {
	tasks, err := listAllTasks(ctx, api)
	for _, task := range tasks {
		for _, a := range task.Attempts {
			if a.State != model.Discarded {
				attempts = append(attempts, a)
			}
		}
	}
	return attempts, err
}

func attemptCandidates(attempts []model.Attempt) (candidates []candidate) {
	for _, a := range attempts {
		candidates = append(candidates, candidate{a.SessionID, []string{a.Branch}, a.Agent + ", " + a.State})
	}
	return candidates
}

func findAttempt(ctx context.Context, api *client.Client, typed string) (model.Attempt, error) {
	attempts, err := listAttempts(ctx, api)
	if err != nil {
		return model.Attempt{}, err
	}
	return pickItem(listing{"attempt", "commander tasks"}, typed, attempts, attemptCandidates(attempts))
}

// suggestBranches completes a base, in the project that the line names or else in this directory's.
func suggestBranches(ctx context.Context, api *client.Client, project string) (all []suggestion) {
	at, _ := findPlace(ctx, api, project, "")
	path := projectPath(at.project) + "/branches"
	branches, _ := client.Get[struct{ Branches []model.Branch }](ctx, api, path, nil)
	for _, b := range branches.Branches {
		all = append(all, suggestion{word: b.Name})
	}
	return all
}
