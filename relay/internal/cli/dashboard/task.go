package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

// The form's fields, in order. Those of each agent follow, and then the base.
const (
	promptField = iota
	projectField
	firstAgentField
)

// maxAttempts is the most for one agent, so that a digit can say it.
const maxAttempts = 9

// taskForm is the page that starts a task.
type taskForm struct {
	app      *app
	focus    int
	prompt   editor
	projects []model.Project // the current directory has no id, if it is not yet a project
	project  int
	agents   []agentChoice // for each of the app's
	base     editor
}

// agentChoice is one agent's part in a task.
type agentChoice struct {
	attempts       int
	model, persona editor
}

// An agent's fields, in order.
const (
	attemptsField = iota
	modelField
	personaField
	fieldsOfAnAgent
)

func (c *agentChoice) take(field int, in input) {
	switch field {
	case attemptsField:
		chooseCount(&c.attempts, in)
	case modelField:
		c.model.take(in)
	case personaField:
		c.persona.take(in)
	}
}

func (a *app) openTaskForm() {
	if a.taskForm == nil || a.taskForm.prompt.value() == "" {
		a.taskForm = newTaskForm(a)
	}
	a.taskForm.focus = promptField
	a.open(a.taskForm)
}

func newTaskForm(a *app) *taskForm {
	f := &taskForm{app: a, agents: make([]agentChoice, len(a.Agents))}
	var here uuid.UUID
	f.projects, here = a.repositories()

	// The user means the repository that they are in, until they select a session.
	indexOf := func(id uuid.UUID) int {
		return slices.IndexFunc(f.projects, func(p model.Project) bool { return p.ID == id })
	}
	f.project = indexOf(here)
	if r, exists := a.list.current(); exists && (a.list.hasMoved || f.project < 0) {
		f.project = indexOf(r.repository.ID)
	}
	f.project = max(f.project, 0)

	usual := 0
	if len(f.projects) > 0 {
		defaults := f.projects[f.project].Defaults
		usual = max(slices.Index(a.Agents, defaults.Agent), 0)
	}
	f.agents[usual].attempts = 1
	return f
}

// repositories returns the projects that a task can start in, and the id of the current directory's.
func (a *app) repositories() (all []model.Project, here uuid.UUID) {
	for _, p := range a.world.projects {
		if p.Parent == nil {
			all = append(all, p)
		}
		if p.Path == a.Dir {
			here = *cmp.Or(p.Parent, &p.ID)
		}
	}
	if here == uuid.Nil && isRepository(a.Dir) {
		all = append(all, model.Project{Name: filepath.Base(a.Dir), Path: a.Dir})
	}
	slices.SortFunc(all, compareProjects)
	return all, here
}

func isRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return dir != "" && err == nil
}

func (f *taskForm) baseField() int { return firstAgentField + fieldsOfAnAgent*len(f.agents) }

func (f *taskForm) take(in input) tea.Cmd {
	fields := f.baseField() + 1
	switch {
	case in.key == "esc":
		f.app.close(f)
	case in.key == "enter":
		return f.submit()
	case in.key == "tab", in.key == "down" && f.focus != promptField:
		f.focus = (f.focus + 1) % fields
	case in.key == "shift+tab", in.key == "up" && f.focus != promptField:
		f.focus = (f.focus + fields - 1) % fields
	case f.focus == promptField:
		f.prompt.take(in)
	case f.focus == projectField:
		f.chooseProject(in)
	case f.focus == f.baseField():
		f.base.take(in)
	default:
		field := f.focus - firstAgentField
		f.agents[field/fieldsOfAnAgent].take(field%fieldsOfAnAgent, in)
	}
	return nil
}

// chooseProject takes an arrow, or a letter for the next project that begins with it.
func (f *taskForm) chooseProject(in input) {
	n := len(f.projects)
	switch {
	case n == 0:
	case in.key == "right":
		f.project = (f.project + 1) % n
	case in.key == "left":
		f.project = (f.project + n - 1) % n
	case in.text != "":
		for distance := 1; distance <= n; distance++ {
			next := (f.project + distance) % n
			name := strings.ToLower(f.projects[next].Name)
			if strings.HasPrefix(name, strings.ToLower(in.text)) {
				f.project = next
				return
			}
		}
	}
}

func chooseCount(count *int, in input) {
	switch {
	case in.key == "left", in.key == "-":
		*count = max(*count-1, 0)
	case in.key == "right", in.key == "+":
		*count = min(*count+1, maxAttempts)
	case in.key == "space":
		*count = 1 - min(*count, 1)
	case len(in.key) == 1 && in.key >= "0" && in.key <= "9":
		*count = int(in.key[0] - '0')
	}
}

// prepared is a project that a task can start in, and what its repository would have run.
type prepared struct {
	project model.Project
	scripts model.ProjectScripts
}

func (f *taskForm) submit() tea.Cmd {
	a := f.app
	task := model.NewTask{Prompt: f.prompt.value(), Base: strings.TrimSpace(f.base.value())}
	for i, choice := range f.agents {
		attempt := model.Options{
			Agent:   a.Agents[i],
			Model:   strings.TrimSpace(choice.model.value()),
			Persona: strings.TrimSpace(choice.persona.value()),
		}
		task.Attempts = append(task.Attempts, slices.Repeat([]model.NewAttempt{{Options: attempt}}, choice.attempts)...)
	}
	switch {
	case len(f.projects) == 0:
		a.warn("There is no project yet. Start the dashboard in a git repository, or run `commander task` in one.")
		return nil
	case task.Prompt == "":
		a.warn("Say what the agents are to do.")
		return nil
	case len(task.Attempts) == 0:
		a.warn("Give at least one agent an attempt.")
		return nil
	}
	return call(a, "Starting", prepare(f.projects[f.project]), func(p prepared) tea.Cmd {
		f.projects[f.project], task.ProjectID = p.project, p.project.ID
		switch {
		case a.top() != page(f):
			a.warn("The task was not started. Press t to return to it.")
		case p.scripts.Proposal != nil && p.scripts.Proposal.Pending:
			a.open(f.proposalMenu(p, task))
		default:
			return f.start(task, p.scripts.Problems)
		}
		return nil
	})
}

func prepare(project model.Project) request[prepared] {
	return func(ctx context.Context, api *client.Client) (p prepared, err error) {
		p.project = project
		if project.ID == uuid.Nil {
			folder := map[string]string{"path": project.Path, "node": api.Node}
			err = api.Do(ctx, "POST /api/projects", folder, &p.project)
		}
		if err == nil {
			p.scripts, err = client.Get[model.ProjectScripts](ctx, api, projectPath(p.project)+"/scripts", nil)
		}
		return p, err
	}
}

// proposalMenu shows a repository's scripts, which never run before the user has accepted them.
func (f *taskForm) proposalMenu(p prepared, task model.NewTask) *menu {
	a, proposal := f.app, p.scripts.Proposal
	m := &menu{app: a, title: "The repository proposes these scripts. They would run as you, in each worktree."}
	for _, name := range model.ScriptNames {
		if script := *proposal.Scripts.Named(name); script != "" {
			// Nothing is left out of them, not even a colour code.
			m.text += name + ":\n    " + strings.ReplaceAll(look.Visible(script), "\n", "\n    ") + "\n"
		}
	}
	decide := func(edit map[string]any) func() tea.Cmd {
		return func() tea.Cmd {
			save := route[nothing]("PATCH /api/projects/"+p.scripts.Owner.String(), edit)
			return call(a, "Saving", save, func(nothing) tea.Cmd {
				a.close(m)
				return f.start(task, p.scripts.Problems)
			})
		}
	}
	m.addLeaving("b", "Go back") // first, so that a doubled Enter decides nothing
	m.add("y", "Accept them, and start",
		decide(map[string]any{"seenProposal": proposal.Digest, "scripts": proposal.Scripts.Or(p.scripts.Scripts)}))
	m.add("n", "Decline them, and start", decide(map[string]any{"seenProposal": proposal.Digest}))
	return m
}

// start also tells of the mistakes in the repository's files, since what they ask for is then left out.
func (f *taskForm) start(task model.NewTask, problems []string) tea.Cmd {
	a := f.app
	return call(a, "Starting", route[model.Task]("POST /api/tasks", task), func(started model.Task) tea.Cmd {
		a.taskForm = nil
		a.close(f)
		a.say(fmt.Sprintf("Started “%s” with %s.", started.Name, look.Counted(len(started.Attempts), "attempt")))
		if len(problems) > 0 {
			a.warn(a.notice + "\n" + strings.Join(problems, "\n"))
		}
		if a.top() == page(a.list) {
			a.list.show(started.Attempts[0].SessionID)
		}
		return nil
	})
}
