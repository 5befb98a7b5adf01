package cli

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

type scriptsCommand struct {
	Show    scriptsShowCommand    `cmd:"" default:"1" aliases:"ls" help:"Show the project's scripts, and those that its .commander.toml proposes."`
	Accept  scriptsAcceptCommand  `cmd:"" help:"Let the proposed scripts run."`
	Decline scriptsDeclineCommand `cmd:"" help:"Keep the scripts as they are, and stop asking about those proposed."`
	Set     scriptsSetCommand     `cmd:"" help:"Set scripts of your own, or have each turn checked."`
	Start   scriptsStartCommand   `cmd:"" aliases:"run" help:"Run a script in a worktree."`
	Stop    scriptsStopCommand    `cmd:"" help:"End a script that is running."`
	Output  scriptsOutputCommand  `cmd:"" aliases:"log" help:"Print what a script's last run has written."`
}

// ofProject is the flags of a command that reads or changes a project's scripts.
type ofProject struct {
	Project string `short:"p" default:"." placeholder:"NAME|DIR" complete:"projects" help:"Defaults to this directory."`
	remote
}

func (c *ofProject) describe(ctx context.Context, api *client.Client) (model.ProjectScripts, error) {
	id, err := projectAt(ctx, api, c.Project, "")
	if err != nil {
		return model.ProjectScripts{}, err
	}
	return describeScripts(ctx, api, id)
}

// edit changes the project that owns the scripts, and shows them as they then are.
func (c *ofProject) edit(ctx context.Context, api *client.Client, owner uuid.UUID, change map[string]any) error {
	if err := api.Do(ctx, "PATCH "+projectPath(owner), change, nil); err != nil {
		return err
	}
	return (&scriptsShowCommand{*c}).Run(ctx, api)
}

func describeScripts(ctx context.Context, api *client.Client, project uuid.UUID) (model.ProjectScripts, error) {
	return client.Get[model.ProjectScripts](ctx, api, projectPath(project)+"/scripts", nil)
}

type scriptsShowCommand struct{ ofProject }

func (c *scriptsShowCommand) Run(ctx context.Context, api *client.Client) error {
	described, err := c.describe(ctx, api)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(described)
	}
	writeScripts(stdout, described.Scripts)
	if described.Scripts == (model.Scripts{}) {
		note("No script is set. `commander scripts set --help` says how to set one.")
	}
	if described.CheckEachTurn {
		note("Worktrees are checked after each turn.")
	}
	tellProblems(described)
	if p := described.Proposal; p != nil && p.Pending {
		tellProposal(*p)
		note("They do not run until `commander scripts accept`.")
	}
	return nil
}

// writeScripts writes every character of each script, since the user may be about to accept it.
func writeScripts(to stream, scripts model.Scripts) {
	const nameWidth = 10
	indent := strings.Repeat(" ", nameWidth)
	for _, name := range model.ScriptNames {
		if command := *scripts.Named(name); command != "" {
			indented := strings.ReplaceAll(look.Visible(command), "\n", "\n"+indent)
			to.line("%s%s%s", to.paint(bold, name), indent[len(name):], indented)
		}
	}
}

func tellProblems(described model.ProjectScripts) {
	for _, problem := range described.Problems {
		tell("%s %s", stderr.paint(yellow, "warning:"), inline(problem))
	}
}

func tellProposal(p model.Proposal) {
	tell("This repository's .commander.toml proposes scripts, which would run as you:\n")
	writeScripts(stderr, p.Scripts)
	tell("")
}

// acceptance sets the very scripts that were shown, whatever the file holds by now.
func acceptance(described model.ProjectScripts) map[string]any {
	p := described.Proposal
	return map[string]any{"scripts": p.Scripts.Or(described.Scripts), "seenProposal": p.Digest}
}

// offerProposal asks about proposed scripts that the user has not answered for. After a no, it asks again next time.
func offerProposal(ctx context.Context, api *client.Client, project uuid.UUID) error {
	described, err := describeScripts(ctx, api, project)
	if err != nil || described.Proposal == nil || !described.Proposal.Pending {
		return err
	}
	tellProposal(*described.Proposal)
	if yes, err := confirm(ctx, "Accept them?"); !yes {
		return err
	}
	return api.Do(ctx, "PATCH "+projectPath(described.Owner), acceptance(described), nil)
}

// proposed is [ofProject.describe] for a command that answers a proposal.
func (c *ofProject) proposed(ctx context.Context, api *client.Client) (model.ProjectScripts, error) {
	described, err := c.describe(ctx, api)
	if err == nil && described.Proposal == nil {
		tellProblems(described)
		err = fault.Conflict("the repository proposes no scripts; write them in .commander.toml, under [scripts]")
	}
	return described, err
}

type scriptsAcceptCommand struct {
	Yes bool `short:"y" help:"Do not ask. Without a terminal, nothing is accepted unless this is given."`
	ofProject
}

func (c *scriptsAcceptCommand) Run(ctx context.Context, api *client.Client) error {
	described, err := c.proposed(ctx, api)
	if err != nil {
		return err
	}
	if !c.Yes {
		tellProposal(*described.Proposal)
		if !atTerminal() {
			return fault.Invalid("there is no terminal to ask at; read the scripts, and accept them with --yes")
		}
		yes, err := confirm(ctx, "Accept them?")
		if err != nil {
			return err
		}
		if !yes {
			return exit(exitFailed, "the scripts were not accepted")
		}
	}
	return c.edit(ctx, api, described.Owner, acceptance(described))
}

type scriptsDeclineCommand struct{ ofProject }

func (c *scriptsDeclineCommand) Run(ctx context.Context, api *client.Client) error {
	described, err := c.proposed(ctx, api)
	if err != nil {
		return err
	}
	return c.edit(ctx, api, described.Owner, map[string]any{"seenProposal": described.Proposal.Digest})
}

type scriptsSetCommand struct {
	Setup         *string `placeholder:"COMMAND" help:"Runs in a new worktree, before the agent starts."`
	Serve         *string `name:"run" placeholder:"COMMAND" help:"Starts the dev server on $$PORT."`
	Check         *string `placeholder:"COMMAND" help:"Tests the work, and exits with 0 if it is good."`
	Teardown      *string `placeholder:"COMMAND" help:"Runs before a worktree is removed."`
	CheckEachTurn *bool   `negatable:"" help:"Run check in a worktree whenever its agent ends a turn."`
	ofProject
}

func (*scriptsSetCommand) Help() string {
	return "An empty command takes the script away. The others stay as they are.\n\n" +
		"    commander scripts set --setup 'npm ci' --check 'npm test' --check-each-turn"
}

func (c *scriptsSetCommand) Run(ctx context.Context, api *client.Client) error {
	described, err := c.describe(ctx, api)
	if err != nil {
		return err
	}
	change := map[string]any{}
	for name, command := range map[string]*string{
		model.SetupScript:    c.Setup,
		model.RunScript:      c.Serve,
		model.CheckScript:    c.Check,
		model.TeardownScript: c.Teardown,
	} {
		if command != nil {
			*described.Scripts.Named(name) = strings.TrimSpace(*command)
			change["scripts"] = &described.Scripts
		}
	}
	if c.CheckEachTurn != nil {
		change["checkEachTurn"] = *c.CheckEachTurn
	}
	if len(change) == 0 {
		return fault.Invalid("say what to set, as in --setup 'npm ci'")
	}
	return c.edit(ctx, api, described.Owner, change)
}
