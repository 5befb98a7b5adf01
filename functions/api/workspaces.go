package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
)

// workspaceRoutes are those that need git on the project's node.
func (s *server) workspaceRoutes() {
	route(s, op{Route: "GET /api/sessions/{id}/changes", ID: "readChanges", Need: auth.Watch,
		Summary: "Read the diff of the folder that the session works in, untracked files included"}, s.readChanges)
	route(s, op{Route: "GET /api/projects/{id}/changes", ID: "readProjectChanges", Need: auth.Watch,
		Summary: "Read the diff of a project's folder, untracked files included"}, s.readProjectChanges)
	route(s, op{
		Route: "DELETE /api/projects/{id}/worktree",
		ID:    "removeWorktree",
		Need:  auth.Admin,
		Summary: "Delete a worktree that has no changes and no live session, " +
			"with its project and sessions; or discard any",
	}, s.removeWorktree)
	s.api.OpenAPI().Paths["/api/projects/{id}/worktree"].Delete.Responses["204"] = &huma.Response{
		Description: "No Content",
	}
}

func (s *server) readChanges(ctx context.Context, in *struct {
	ByID
	model.ChangesQuery
}) (*body[model.Changes], error) {
	return inWorkFolder(ctx, s, in.ID, func(n *live.Node, p model.Project) (model.Changes, error) {
		if in.Base == model.SinceReview {
			return n.Reviews.Changes(ctx, in.ID, p, in.ChangesQuery)
		}
		return n.Workspaces.Changes(ctx, p, in.ChangesQuery)
	})
}

func (s *server) readProjectChanges(ctx context.Context, in *struct {
	ByID
	model.ChangesQuery
}) (*body[model.Changes], error) {
	if in.Base == model.SinceReview {
		return nil, fault.Invalid("a review belongs to a session; read that session's changes")
	}
	return reply(onProjectNode(ctx, s, in.ID, func(n *live.Node, p model.Project) (model.Changes, error) {
		return n.Workspaces.Changes(ctx, p, in.ChangesQuery)
	}))
}

// removal has a body only after a discard.
type removal struct {
	Status int
	Body   *model.Discard
}

func (s *server) removeWorktree(ctx context.Context, in *struct {
	ByID
	Discard bool `query:"discard" doc:"End its sessions, keep all its work under a ref, and delete its branch too. Otherwise the branch stays, and the reply is empty."`
}) (*removal, error) {
	discard, err := onProjectNode(ctx, s, in.ID, func(n *live.Node, p model.Project) (*model.Discard, error) {
		if !in.Discard {
			return nil, n.Workspaces.Remove(ctx, p)
		}
		discard, err := n.Landing.Discard(ctx, p)
		return &discard, err
	})
	if discard == nil {
		return &removal{Status: http.StatusNoContent}, err
	}
	return &removal{http.StatusOK, discard}, err
}
