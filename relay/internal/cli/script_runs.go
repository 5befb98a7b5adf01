package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

// scriptInWorktree names one script, and the folder in which it runs.
type scriptInWorktree struct {
	Script   string `arg:"" enum:"setup,run,check,teardown" help:"setup, run, check or teardown."`
	Worktree string `arg:"" optional:"" default:"." complete:"projects" help:"Its branch, its directory, or an attempt's id. Defaults to this directory."`
	remote
}

// findScriptFolder takes a project as --project does, or an attempt.
func findScriptFolder(ctx context.Context, api *client.Client, typed string) (uuid.UUID, error) {
	id, err := projectAt(ctx, api, typed, "")
	if !fault.IsNotFound(err) {
		return id, err
	}
	attempt, err := findAttempt(ctx, api, typed)
	return attempt.ProjectID, err
}

func scriptPath(project uuid.UUID, script string) string {
	return projectPath(project) + "/scripts/" + script
}

func readOutput(ctx context.Context, api *client.Client, project uuid.UUID, script string) (model.ScriptOutput, error) {
	return client.Get[model.ScriptOutput](ctx, api, scriptPath(project, script)+"/output", nil)
}

func runCell(run model.ScriptRun) cell {
	styles := map[string]style{model.Running: cyan, model.Passed: green, model.Failed: red}
	if run.Stale {
		return cell{run.State + " (old)", run.State, faint}
	}
	return word(run.State).in(styles[run.State])
}

type scriptsStartCommand struct {
	scriptInWorktree
	Detach bool `short:"d" help:"Return at once. The dev server is never waited for."`
}

func (c *scriptsStartCommand) Run(ctx context.Context, api *client.Client) error {
	project, err := findScriptFolder(ctx, api, c.Worktree)
	if err != nil {
		return err
	}
	if !c.Detach && c.Script != model.RunScript {
		ended, err := runToEnd(ctx, api, project, c.Script)
		if err != nil {
			return err
		}
		return errors.Join(printOutput(ended, c.JSON), outcomeOf(ended.ScriptRun))
	}
	var run model.ScriptRun
	if err := api.Do(ctx, "POST "+scriptPath(project, c.Script)+"/start", nil, &run); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(run)
	}
	note("Started %s. `commander scripts output %s %s` prints its output.", c.Script, c.Script, shortID(project))
	if run.URL != "" {
		stdout.line("%s", inline(run.URL))
	}
	return nil
}

// runToEnd starts a script, and returns it once it has ended.
func runToEnd(ctx context.Context, api *client.Client, project uuid.UUID, script string) (model.ScriptOutput, error) {
	if err := api.Do(ctx, "POST "+scriptPath(project, script)+"/start", nil, nil); err != nil {
		return model.ScriptOutput{}, err
	}
	defer busy("Running %s", script)()
	for pause := firstPause; ; pause = min(pause+firstPause, longestPause) {
		run, err := readOutput(ctx, api, project, script)
		if err != nil || run.State != model.Running {
			return run, err
		}
		if err := client.Sleep(ctx, pause); err != nil {
			return run, err
		}
	}
}

func printOutput(run model.ScriptOutput, asJSON bool) error {
	if asJSON {
		return printJSON(run)
	}
	if run.Output != "" {
		stdout.line("%s", inert(run.Output))
	}
	return nil
}

// outcomeOf says how a run ended, and returns an error unless it passed.
func outcomeOf(run model.ScriptRun) error {
	if run.State != model.Passed {
		return exit(exitFailed, "%s %s", run.Script, run.Outcome())
	}
	note("%s passed.", run.Script)
	return nil
}

type scriptsStopCommand struct{ scriptInWorktree }

func (c *scriptsStopCommand) Run(ctx context.Context, api *client.Client) error {
	project, err := findScriptFolder(ctx, api, c.Worktree)
	if err != nil {
		return err
	}
	if err := api.Do(ctx, "POST "+scriptPath(project, c.Script)+"/stop", nil, nil); err != nil {
		return err
	}
	run, err := readOutput(ctx, api, project, c.Script)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(run.ScriptRun)
	}
	note("%s %s.", c.Script, run.Outcome())
	return nil
}

type scriptsOutputCommand struct{ scriptInWorktree }

func (c *scriptsOutputCommand) Run(ctx context.Context, api *client.Client) error {
	project, err := findScriptFolder(ctx, api, c.Worktree)
	if err != nil {
		return err
	}
	run, err := readOutput(ctx, api, project, c.Script)
	if err != nil {
		return err
	}
	err = printOutput(run, c.JSON)
	if !c.JSON {
		note("%s %s.", c.Script, run.Outcome())
	}
	return err
}

type checkCommand struct {
	Worktree string `arg:"" optional:"" default:"." complete:"projects" help:"Its branch, its directory, or an attempt's id. Defaults to this directory."`
	Send     bool   `help:"If it fails, queue its output for the agent."`
	Last     bool   `help:"Take the last result, and do not run it again."`
	remote
}

func (*checkCommand) Help() string {
	return "It prints the check's output, and exits with 1 unless the check passed."
}

func (c *checkCommand) Run(ctx context.Context, api *client.Client) error {
	project, err := findScriptFolder(ctx, api, c.Worktree)
	if err != nil {
		return err
	}
	obtain := runToEnd
	if c.Last {
		obtain = readOutput
	}
	run, err := obtain(ctx, api, project, model.CheckScript)
	if err == nil {
		err = printOutput(run, c.JSON)
	}
	if err != nil {
		return err
	}
	outcome := outcomeOf(run.ScriptRun)
	if !c.Send || run.State != model.Failed {
		return outcome
	}
	var sent model.CheckSent
	if err := api.Do(ctx, "POST "+scriptPath(project, model.CheckScript)+"/send", nil, &sent); err != nil {
		return errors.Join(outcome, err)
	}
	if sent.Hold != nil {
		return fmt.Errorf("%w; its output is queued for the agent, but %s", outcome, sent.Hold.Message)
	}
	return fmt.Errorf("%w; its output is queued for the agent", outcome)
}
