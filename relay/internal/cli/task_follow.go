package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// failureLines is how much of a failed setup's output is shown unasked.
const failureLines = 15

func taskPath(task model.Task) string { return "/api/tasks/" + task.ID.String() }

// follow waits until some of a task's attempts are prepared and, if asked, until their turns have ended.
// It returns the task as it was last seen.
func follow(
	ctx context.Context,
	api *client.Client,
	task model.Task,
	some []model.Attempt,
	flags waitFlags,
) (model.Task, error) {
	limited, cancel := withTimeout(ctx, flags.Timeout)
	defer cancel()
	_ = stdout.Flush() // Main reports it
	attempts, err := awaitPrepared(limited, api, task, some)
	failures := []error{err}
	for _, a := range attempts {
		failures = append(failures, tellPrepared(ctx, api, a))
	}
	for _, a := range attempts {
		if flags.Wait && a.State == model.Ready && limited.Err() == nil {
			failures = append(failures, awaitTurn(limited, api, a))
		}
	}
	if limited.Err() != nil && ctx.Err() == nil {
		timedOut := exit(exitTimeout, "timed out after %s; the attempts go on, and `commander tasks %s` shows them",
			time.Duration(flags.Timeout), shortID(task.ID))
		failures = []error{timedOut}
	}
	if latest, err := client.Get[model.Task](ctx, api, taskPath(task), nil); err == nil {
		task = latest
	}
	return task, errors.Join(failures...)
}

// awaitPrepared returns the attempts once none of them is being prepared.
func awaitPrepared(
	ctx context.Context,
	api *client.Client,
	task model.Task,
	some []model.Attempt,
) ([]model.Attempt, error) {
	var doing atomic.Pointer[string]
	doing.Store(new("Preparing"))
	defer progress(func() string { return *doing.Load() })()
	isOther := func(a model.Attempt) bool {
		return !slices.ContainsFunc(some, func(wanted model.Attempt) bool { return wanted.SessionID == a.SessionID })
	}
	answered := time.Now()
	for pause := firstPause; ; pause = min(pause+firstPause, longestPause) {
		// The quick list, since measuring the diffs again and again would slow the checkouts.
		query := client.Query{"project": some[0].ProjectID.String(), "quick": "true"}
		found, err := client.List[model.Task](ctx, api, "/api/tasks", query, "tasks", 1)
		switch {
		case err != nil && !isBriefOutage(err, answered):
			return nil, err
		case err != nil: // it is asked again after the pause
		case len(found) == 0:
			return nil, exit(exitNotFound, "the task %q has been removed", task.Name)
		default:
			answered = time.Now()
			attempts := slices.DeleteFunc(found[0].Attempts, isOther)
			i := slices.IndexFunc(attempts, func(a model.Attempt) bool { return a.State == model.Preparing })
			if i < 0 {
				return attempts, nil
			}
			doing.Store(new(describeStep(ctx, api, attempts[i])))
		}
		if err := client.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// describeStep says what an attempt is at, with the last line of its setup.
func describeStep(ctx context.Context, api *client.Client, a model.Attempt) string {
	text := a.Branch + ": " + stepWords[a.Step]
	if a.Step == model.StepSetup && stderr.capable() {
		if run, err := readOutput(ctx, api, a.ProjectID, model.SetupScript); err == nil && run.Output != "" {
			text += " · " + lastLines(run.Output, 1)
		}
	}
	return text
}

var stepWords = map[string]string{
	model.StepCheckout: "checking out",
	model.StepSetup:    "setting up",
	model.StepAgent:    "starting",
}

// tellPrepared says how an attempt's preparation ended, and returns its failure.
func tellPrepared(ctx context.Context, api *client.Client, a model.Attempt) error {
	for _, warning := range a.Warnings {
		tell("%s %s: %s", stderr.paint(yellow, "warning:"), inline(a.Branch), inline(warning))
	}
	if a.State != model.Failed {
		note("%s (%s, %s) is %s.", a.Branch, a.Agent, shortID(a.SessionID), a.State)
		return nil
	}
	retry := fmt.Sprintf("`commander retry %s` tries again", a.Branch)
	if a.Step == model.StepSetup {
		retry += ", and --skip-setup goes on without it"
		if run, err := readOutput(ctx, api, a.ProjectID, model.SetupScript); err == nil && run.Output != "" {
			tell("%s", inert(lastLines(run.Output, failureLines)))
		}
	}
	return exit(exitFailed, "%s: %s. %s", a.Branch, a.Error, retry)
}

func awaitTurn(ctx context.Context, api *client.Client, a model.Attempt) error {
	s, err := client.Get[model.Session](ctx, api, sessionPathOf(a.SessionID), nil)
	if err != nil {
		return err
	}
	return (&waitCommand{quiet: true}).await(ctx, api, s)
}

func lastLines(text string, count int) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(len(lines)-count, 0):], "\n")
}

type retryCommand struct {
	Attempt   string `arg:"" complete:"attempts" help:"Its branch, or the start of its id."`
	SkipSetup bool   `help:"Start the agent without a setup that has failed or is still running."`
	waitFlags
	remote
}

func (c *retryCommand) Run(ctx context.Context, api *client.Client) error {
	attempt, err := findAttempt(ctx, api, c.Attempt)
	if err != nil {
		return err
	}
	action := "/retry"
	if c.SkipSetup {
		action = "/skip-setup"
	}
	var task model.Task
	if err := api.Do(ctx, "POST /api/attempts/"+attempt.SessionID.String()+action, nil, &task); err != nil {
		return err
	}
	task, err = follow(ctx, api, task, []model.Attempt{attempt}, c.waitFlags)
	if c.JSON {
		return errors.Join(err, printJSON(task))
	}
	return err
}
