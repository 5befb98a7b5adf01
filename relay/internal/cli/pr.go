package cli

import (
	"context"
	"fmt"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type prCommand struct {
	ofWorktree
	Title  string  `short:"t" placeholder:"TEXT" help:"Defaults to a suggested one."`
	Body   *string `short:"b" placeholder:"TEXT" help:"The description. With -, standard input."`
	Into   string  `placeholder:"BRANCH" help:"Propose it for this branch, in place of the worktree's base."`
	Draft  bool    `help:"Open it as a draft."`
	Force  bool    `xor:"push" help:"Replace the remote's branch, after a rebase for instance."`
	Status bool    `xor:"push" help:"Only show the pull request's state and checks."`
}

func (*prCommand) Help() string {
	return "It commits what is uncommitted, pushes the branch, and uses your own gh. Run it again to push more.\n\n" +
		"    commander pr fix-login --draft\n" +
		"    commander pr fix-login --status"
}

func (c *prCommand) Run(ctx context.Context, api *client.Client) error {
	w, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	obtain := c.open
	if c.Status {
		obtain = readPullRequest
	}
	pr, err := obtain(ctx, api, w)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(pr)
	}
	tell("#%d %s is %s.", pr.Number, inline(pr.Title), inline(describePullRequest(pr)))
	for _, check := range pr.Checks {
		state := stderr.paint(checkStyles[check.State], fmt.Sprintf("%-7s", inline(check.State)))
		tell("  %s  %s  %s", state, inline(check.Name), stderr.paint(faint, inline(check.URL)))
	}
	stdout.line("%s", inline(pr.URL))
	if pr.State == "merged" {
		landing, _ := client.Get[model.Landing](ctx, api, w.route()+"/landing", nil) // only for a hint
		noteOthers(w, landing.Others)
	}
	return nil
}

func (c *prCommand) open(ctx context.Context, api *client.Client, w worktree) (pr model.PullRequest, err error) {
	body, err := textOfFlag(ctx, c.Body)
	if err != nil {
		return pr, err
	}
	defer busy("Pushing %s", w.Name)()
	req := model.PullRequestRequest{Title: c.Title, Body: body, Into: c.Into, Draft: c.Draft, Force: c.Force}
	err = api.Patient().Do(ctx, "POST "+w.route()+"/pull-request", req, &pr)
	if hasCode(err, "push_behind") {
		err = fmt.Errorf("%w\nTo replace them, run this again with --force", err)
	}
	return pr, err
}

func readPullRequest(ctx context.Context, api *client.Client, w worktree) (model.PullRequest, error) {
	defer busy("Asking gh")()
	state, err := client.Get[model.PullRequestState](ctx, api, w.route()+"/pull-request", nil)
	if err != nil {
		return model.PullRequest{}, err
	}
	if state.PullRequest == nil {
		return model.PullRequest{}, fault.NotFound("%s has no pull request; `commander pr %s` opens one",
			w.Name, shortID(w.ID))
	}
	return *state.PullRequest, nil
}

var checkStyles = map[string]style{"passed": green, "failed": red, "pending": yellow}

// How a sentence about a pull request goes on, by the state of its review and of its checks.
var (
	reviewWords = map[string]string{
		"approved":          ", and approved",
		"changes_requested": ", with changes requested",
		"review_required":   ", and needs a review",
	}
	checksWords = map[string]string{
		"passed":  "; its checks have passed",
		"failed":  "; a check has failed",
		"pending": "; its checks are running",
	}
)

func describePullRequest(pr model.PullRequest) string {
	text := pr.State
	if pr.State == "draft" {
		text = "a draft"
	}
	text += reviewWords[pr.Review]
	if pr.Conflicting {
		text += "; it conflicts with " + pr.Base
	}
	return text + checksWords[pr.ChecksState]
}
