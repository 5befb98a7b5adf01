package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type commitCommand struct {
	ofWorktree
	Message *string `short:"m" placeholder:"TEXT" help:"The message. With -, standard input. Defaults to a suggested one."`
}

func (c *commitCommand) Run(ctx context.Context, api *client.Client) error {
	w, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	message, err := textOfFlag(ctx, c.Message)
	if err != nil {
		return err
	}
	var made model.Commit
	done := busy("Committing in %s", w.Name)
	err = api.Patient().Do(ctx, "POST "+w.route()+"/commit", model.CommitRequest{Message: message}, &made)
	done()
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(made)
	}
	subject, _, _ := strings.Cut(made.Message, "\n")
	tell("Committed %s on %s as %.7s: %s", counted(made.Files, "file"), inline(made.Branch), inline(made.Commit),
		inline(subject))
	return nil
}

type mergeCommand struct {
	ofWorktree
	Strategy    string `short:"s" enum:"squash,merge,rebase" default:"squash" help:"squash, merge or rebase. Defaults to squash."`
	Message     string `short:"m" placeholder:"TEXT" help:"The message. With -, standard input. Defaults to a suggested one."`
	Into        string `placeholder:"BRANCH" help:"Merge into this branch, in place of the worktree's base."`
	DryRun      bool   `short:"n" help:"Only say what would be merged, or why it cannot be."`
	Resolve     bool   `help:"On a conflict, ask the worktree's agent to resolve it."`
	ClearOthers bool   `help:"Afterwards, discard the task's other attempts."`
	Discard     bool   `help:"Afterwards, discard this worktree too."`
}

func (*mergeCommand) Help() string {
	return "Uncommitted work is included. A conflict changes nothing.\n\n" +
		"    commander merge fix-login\n" +
		"    commander merge fix-login --strategy rebase --clear-others --discard"
}

func (c *mergeCommand) Run(ctx context.Context, api *client.Client) error {
	w, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	if c.DryRun {
		return c.preview(ctx, api, w)
	}
	req := model.MergeRequest{Strategy: c.Strategy, Into: c.Into}
	if req.Message, err = textOf(ctx, []string{c.Message}); err != nil {
		return err
	}
	var merge model.Merge
	done := busy("Merging %s", w.Name)
	err = api.Patient().Do(ctx, "POST "+w.route()+"/merge", req, &merge)
	done()
	if hasCode(err, "conflict") {
		return c.offerResolving(ctx, api, w, err)
	}
	if err != nil {
		return err
	}
	if !c.JSON {
		tell("Merged %s into %s as %.7s: %s.", inline(merge.Branch), inline(merge.Base), inline(merge.Commit),
			describeTotals(merge.Totals))
	}
	if merge.AgentWorking {
		tell("Its agent was in the middle of a turn; merge again for what it writes from now on.")
	}
	discards, err := c.clearUp(ctx, api, w, merge)
	if c.JSON {
		return errors.Join(err, printJSON(mergeReport{merge, discards}))
	}
	return err
}

// mergeReport is a merge, with the worktrees that were discarded after it.
type mergeReport struct {
	model.Merge
	Discards []model.Discard `json:"discards"`
}

func describeTotals(t model.DiffTotals) string {
	return fmt.Sprintf("%s, +%d -%d", counted(t.Files, "file"), t.Additions, t.Deletions)
}

func (c *mergeCommand) preview(ctx context.Context, api *client.Client, w worktree) error {
	query := client.Query{"strategy": c.Strategy, "into": c.Into}
	landing, err := client.Get[model.Landing](ctx, api, w.route()+"/landing", query)
	switch {
	case err != nil:
		return err
	case c.JSON:
		err = printJSON(landing)
	case landing.Obstacle == nil:
		tell("%s would be merged into %s: %s. The suggested message is:", inline(landing.Branch), inline(landing.Base),
			describeTotals(landing.Totals))
		stdout.line("%s", inert(landing.MergeMessage))
	}
	if landing.AgentWorking {
		tell("Its agent is in the middle of a turn, so the work may be half done.")
	}
	if landing.Obstacle != nil {
		return errors.Join(err, errors.New(landing.Obstacle.Message))
	}
	return err
}

// offerResolving has the agent resolve a conflict, if the user wants that. Either way, the merge has failed.
func (c *mergeCommand) offerResolving(ctx context.Context, api *client.Client, w worktree, conflict error) error {
	if !c.Resolve && !c.agrees(ctx, inline(conflict.Error())+".\nAsk the agent now?") {
		return fmt.Errorf("%w\nTo ask it, run this again with --resolve", conflict)
	}
	req := model.ResolveRequest{Strategy: c.Strategy, Into: c.Into}
	if w.session != nil && w.session.Agent != "shell" {
		req.SessionID = &w.session.ID
	}
	var asked model.Resolution
	if err := api.Patient().Do(ctx, "POST "+w.route()+"/resolve", req, &asked); err != nil {
		return fmt.Errorf("%w\nThe agent was not asked: %w", conflict, err)
	}
	if c.JSON {
		if err := printJSON(asked); err != nil {
			return err
		}
	}
	if asked.Hold != "" {
		tell("%s See `commander queue %s`.", inline(asked.Hold), shortID(asked.SessionID))
	}
	return fmt.Errorf("nothing is merged yet; the agent has been asked to resolve %s. "+
		"After `commander wait %s`, merge again", strings.Join(asked.Files, ", "), shortID(asked.SessionID))
}

// noteOthers points to the attempts that a merge has left behind.
func noteOthers(w worktree, others []model.Sibling) {
	if len(others) > 0 {
		note("`commander discard %s --others` clears away the task's %s.", shortID(w.ID),
			counted(len(others), "other attempt"))
	}
}

// clearUp discards what the user no longer wants after a merge.
func (c *mergeCommand) clearUp(
	ctx context.Context,
	api *client.Client,
	w worktree,
	merge model.Merge,
) (discards []model.Discard, err error) {
	discards = []model.Discard{}
	others := counted(len(merge.Others), "other attempt")
	switch {
	case len(merge.Others) == 0:
	case c.ClearOthers || c.agrees(ctx, "Discard the task's "+others+"? That can be undone."):
		discards, err = discardOthers(ctx, api, w)
	default:
		noteOthers(w, merge.Others)
	}
	if c.Discard && err == nil {
		var own model.Discard
		if own, err = discard(ctx, api, w); err == nil {
			discards = append(discards, own)
		}
	}
	if !c.JSON {
		tellDiscarded(discards)
	}
	return discards, err
}
