package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

const mostAttempts = 10

type taskCommand struct {
	Words []string `arg:"" name:"prompt" text:"strict" help:"What to do. With -, standard input."`

	Agent          []string `short:"a" placeholder:"AGENT[:MODEL]" complete:"agents" help:"The agent; repeat it to compare several. Defaults to the project's."`
	Persona        []string `placeholder:"NAME" complete:"personas" help:"A persona, or none; repeat it to compare several."`
	Attempts       int      `short:"n" default:"1" placeholder:"N" help:"How many attempts each agent makes."`
	Model          string   `short:"m" placeholder:"MODEL" help:"The model of each agent that names none."`
	PermissionMode string   `placeholder:"MODE" help:"One of the agent's own, such as acceptEdits or workspace-write."`
	Base           string   `short:"b" filled:"" placeholder:"BRANCH" complete:"branches" help:"The branch, tag or commit to start from. Defaults to what is checked out."`
	Name           string   `placeholder:"NAME" help:"What to call the task and its branches. Defaults to the start of the prompt."`
	Project        string   `short:"p" aliases:"dir" placeholder:"NAME|DIR" complete:"projects" help:"The repository. Defaults to this directory."`
	Node           string   `placeholder:"NAME" help:"The node that has the directory, if there are several."`
	On             []string `placeholder:"MACHINE" complete:"nodes" help:"Where the attempts run, if not on the project's machine; repeat it to have them take turns."`
	toolFlags

	Detach bool `short:"d" help:"Return at once, while the worktrees are still being prepared."`
	waitFlags
	remote
}

func (*taskCommand) Help() string {
	return "Each attempt gets a branch and a worktree of its own. The command returns once every agent has started. " +
		"Standard output gets the id of each attempt's session.\n\n" +
		"    commander task \"Fix the login test\"\n" +
		"    commander task \"Fix the login test\" -a AGENT:MODEL -a OTHER --wait\n" +
		"    commander task -n 3 --base release - < issue.md"
}

func (c *taskCommand) Run(ctx context.Context, api *client.Client) error {
	req, err := c.request(ctx, api)
	if err != nil {
		return err
	}
	if atTerminal() && !c.JSON {
		if err := offerProposal(ctx, api, req.ProjectID); err != nil {
			return err
		}
	}
	var task model.Task
	if err := api.Do(ctx, "POST /api/tasks", req, &task); err != nil {
		return err
	}
	if !c.JSON {
		note("Started the task %q (%s) from %s.", task.Name, shortID(task.ID), task.Base)
		for _, a := range task.Attempts {
			stdout.line("%s", a.SessionID)
		}
	}
	if c.Wait || !c.Detach {
		task, err = follow(ctx, api, task, task.Attempts, c.waitFlags)
	}
	switch {
	case c.JSON:
		return errors.Join(err, printJSON(task))
	case c.Wait && stdout.terminal() && ctx.Err() == nil:
		return errors.Join(err, printAttempts(ctx, api, task))
	}
	return err
}

func (c *taskCommand) request(ctx context.Context, api *client.Client) (req model.NewTask, err error) {
	if len(c.Words) > 1 && isAgent(ctx, api, c.Node, c.Words[0]) {
		return req, fault.Invalid("choose the agent with --agent %s; "+
			"if the word is part of the prompt, quote the whole prompt", agentName(c.Words[0]))
	}
	req = model.NewTask{Name: c.Name, Base: c.Base}
	attempts, err := c.attempts()
	if err != nil {
		return req, err
	}
	if req.Attempts, err = spread(ctx, api, attempts, c.On); err != nil {
		return req, err
	}
	if req.Prompt, err = textOf(ctx, c.Words); err != nil {
		return req, err
	}
	req.ProjectID, err = projectAt(ctx, api, cmp.Or(c.Project, "."), c.Node)
	return req, err
}

// spread gives the attempts to the machines in turn. With more machines than attempts, those are repeated.
func spread(
	ctx context.Context,
	api *client.Client,
	attempts []model.Options,
	on []string,
) ([]model.NewAttempt, error) {
	names := make([]string, max(len(on), 1)) // without a name, an attempt runs on the project's machine
	for i, typed := range on {
		node, err := findNode(ctx, api, typed)
		if err != nil {
			return nil, err
		}
		names[i] = node.Name
	}
	var all []model.NewAttempt
	for i := range max(len(attempts), len(names)) {
		all = append(all, model.NewAttempt{Options: attempts[i%len(attempts)], Node: names[i%len(names)]})
	}
	return all, nil
}

// orDefault returns the choices or, without any, the one empty choice that leaves it to the project.
func orDefault(choices []string) []string {
	if len(choices) == 0 {
		return []string{""}
	}
	return choices
}

// attempts returns the options of each attempt: so many for each agent with each persona.
func (c *taskCommand) attempts() (all []model.Options, err error) {
	agents, personas := orDefault(c.Agent), orDefault(c.Persona)
	mostOfEach := mostAttempts / (len(agents) * len(personas))
	if c.Attempts < 1 || c.Attempts > mostOfEach {
		return nil, fault.Invalid("a task has from 1 to %d attempts in all; change -n", mostAttempts)
	}
	for _, typed := range agents {
		agent, agentModel, _ := strings.Cut(typed, ":")
		options := model.Options{
			Agent:          agentName(agent),
			Model:          cmp.Or(strings.TrimSpace(agentModel), c.Model),
			PermissionMode: c.PermissionMode,
			Tools:          c.tools(),
		}
		if len(c.Agent) > 0 && options.Agent == "" {
			return nil, fault.Invalid("--agent has no agent's name; `commander agents` lists them")
		}
		for _, persona := range personas {
			options.Persona = persona
			all = append(all, slices.Repeat([]model.Options{options}, c.Attempts)...)
		}
	}
	return all, nil
}
