package landing

import (
	"cmp"
	"context"
	"strings"

	"commander/relay/internal/machine"
	"commander/shared/model"
	"commander/shared/transcript"
)

// PullRequest implements [live.Landing].
func (l *Lander) PullRequest(ctx context.Context, p model.Project) (model.PullRequestState, error) {
	found, err := l.Git.PullRequest(ctx, p.Path)
	if err != nil || found == nil {
		return model.PullRequestState{}, err
	}
	// Its commits cannot tell whose it is: GitHub may have added some, and a later branch may have them from its base.
	isOfEarlierBranch := found.ClosedAt != nil && found.ClosedAt.Before(p.CreatedAt)
	if isOfEarlierBranch {
		return model.PullRequestState{}, nil
	}
	state := model.PullRequestState{PullRequest: found}
	if found.State != "merged" {
		return state, nil
	}
	totals, err := l.Git.Totals(ctx, p.Path, p.Base)
	if err != nil {
		return state, err
	}
	return state, l.Store.MarkAttemptMerged(ctx, p.ID, totals)
}

// OpenPullRequest implements [live.Landing].
func (l *Lander) OpenPullRequest(
	ctx context.Context,
	p model.Project,
	req model.PullRequestRequest,
) (model.PullRequest, error) {
	const longestTitle = 256 // that GitHub takes
	ctx = context.WithoutCancel(ctx)
	suggested, work, err := l.mergeOrder(ctx, p, model.MergeRequest{Into: req.Into})
	if err != nil {
		return model.PullRequest{}, err
	}
	title, body, _ := strings.Cut(suggested.Message, "\n")
	if req.Body != nil {
		body = *req.Body
	}
	given := transcript.Headline(req.Title, longestTitle)
	order := machine.PullRequestOrder{
		Target: suggested.Target, Title: cmp.Or(given, transcript.Headline(title, longestTitle)),
		CommitMessage: suggested.CommitMessage, Draft: req.Draft, Force: req.Force,
	}
	if work.Commits == 0 {
		order.CommitMessage = order.Title
	}
	if order.Body, err = cleanMessage(body); err != nil {
		return model.PullRequest{}, err
	}
	return l.Git.OpenPullRequest(ctx, p.Path, order)
}
