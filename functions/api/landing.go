package api

import (
	"context"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/live"
	"commander/shared/model"
)

// landingRoutes bring a worktree's work to its end.
func (s *server) landingRoutes() {
	route(s, op{Route: "GET /api/projects/{id}/landing", ID: "previewLanding", Need: auth.Control,
		Summary: "Say what a commit or a merge would do now, and suggest its message"}, s.previewLanding)
	route(s, op{Route: "POST /api/projects/{id}/commit", ID: "commitWork", Need: auth.Control,
		Summary: "Commit all that is uncommitted, untracked files included"}, landingChange(s, live.Landing.Commit))
	route(s, op{Route: "POST /api/projects/{id}/merge", ID: "mergeWork", Need: auth.Control,
		Summary: "Merge a worktree's work, committed or not, into its base"}, landingChange(s, live.Landing.Merge))
	route(s, op{Route: "POST /api/projects/{id}/resolve", ID: "resolveConflicts", Need: auth.Control,
		Summary: "Ask a worktree's agent to resolve its conflicts with its base"},
		landingChange(s, live.Landing.Resolve))
	route(s, op{Route: "GET /api/projects/{id}/pull-request", ID: "readPullRequest", Need: auth.Watch,
		Summary: "Ask gh for the branch's pull request and its checks"}, landingCall(s, live.Landing.PullRequest))
	route(s, op{Route: "POST /api/projects/{id}/pull-request", ID: "openPullRequest", Need: auth.Control,
		Summary: "Commit, push, and open a pull request unless one is open"},
		landingChange(s, live.Landing.OpenPullRequest))
	route(s, op{Route: "POST /api/projects/{id}/discard-others", ID: "discardOtherAttempts", Need: auth.Admin,
		Summary: "Discard the other attempts at this worktree's task"}, landingCall(s, live.Landing.DiscardOthers))
	route(s, op{Route: "GET /api/discards", ID: "listDiscards", Need: auth.AnyToken,
		Summary: "List the 500 worktrees that were discarded last, newest first"}, s.listDiscards)
	route(s, op{Route: "POST /api/discards/{id}/undo", ID: "undoDiscard", Need: auth.Admin,
		Summary: "Bring a discarded worktree back, with its branch, project and sessions"}, s.undoDiscard)
}

// landingCall makes a route of a call about a project that takes no request.
func landingCall[T any](
	s *server,
	call func(live.Landing, context.Context, model.Project) (T, error),
) func(context.Context, *ByID) (*body[T], error) {
	return func(ctx context.Context, in *ByID) (*body[T], error) {
		return reply(onProjectNode(ctx, s, in.ID, func(n *live.Node, p model.Project) (T, error) {
			return call(n.Landing, ctx, p)
		}))
	}
}

// landingInput names a project, and may have a request.
type landingInput[R any] struct {
	ByID
	Body *R
}

// landingChange makes a route of a call about a project whose request may be left out.
func landingChange[R, T any](
	s *server,
	call func(live.Landing, context.Context, model.Project, R) (T, error),
) func(context.Context, *landingInput[R]) (*body[T], error) {
	return func(ctx context.Context, in *landingInput[R]) (*body[T], error) {
		req := orZero(in.Body)
		return reply(onProjectNode(ctx, s, in.ID, func(n *live.Node, p model.Project) (T, error) {
			return call(n.Landing, ctx, p, req)
		}))
	}
}

func (s *server) previewLanding(ctx context.Context, in *struct {
	ByID
	Strategy string `query:"strategy" enum:"squash,merge,rebase" doc:"Defaults to squash"`
	Into     string `query:"into" maxLength:"1000" doc:"A local branch to merge into, in place of the base"`
}) (*body[model.Landing], error) {
	return reply(onProjectNode(ctx, s, in.ID, func(n *live.Node, p model.Project) (model.Landing, error) {
		return n.Landing.Preview(ctx, p, model.MergeRequest{Strategy: in.Strategy, Into: in.Into})
	}))
}

func (s *server) listDiscards(ctx context.Context, in *struct {
	Project uuid.UUID `query:"project" doc:"Only the worktrees of this repository's project"`
}) (*body[model.Discards], error) {
	const most = 500
	rows, err := s.Store.Discards(ctx, in.Project, most)
	list := model.Discards{Discards: []model.Discard{}}
	for _, row := range rows {
		list.Discards = append(list.Discards, row.Discard)
	}
	return reply(list, err)
}

func (s *server) undoDiscard(ctx context.Context, in *ByID) (*body[model.Restored], error) {
	discard, err := s.Store.Discard(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, discard.Node, func(n *live.Node) (model.Restored, error) {
		return n.Landing.Undo(ctx, in.ID)
	}))
}
