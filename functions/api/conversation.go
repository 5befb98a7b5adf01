package api

import (
	"context"
	"path"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"commander/shared/archive"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

// ByConversation is the input of a route that names a conversation.
type ByConversation struct {
	SID  uuid.UUID `path:"sid"`
	Copy copyParam `query:"copy" doc:"Which of its entries, if copies of it diverged; defaults to the newest"`
}

// copyParam is a [model.FileID] in a query.
type copyParam struct{ id model.FileID }

func (c *copyParam) UnmarshalText(text []byte) error { return c.id.UnmarshalText(text) }

func (copyParam) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeString} }

func (s *server) archive() *archive.Archive { return archive.New(s.Store, s.Blobs) }

// history returns the transcript files of the node in this process, or nil.
func (s *server) history() live.History {
	if s.Node == nil {
		return nil
	}
	return s.Node.History
}

// onConversation runs the rest of a route on a conversation. For one in an
// excluded population it is an onNode, so T must be the route's whole body.
// While that node is down, what was staged before the exclusion is read instead.
func onConversation[T any](
	ctx context.Context,
	s *server,
	in ByConversation,
	run func(archive.Conversation) (T, error),
) (result T, err error) {
	node, err := s.Store.UnstagedNode(ctx, in.SID)
	if err != nil {
		return result, err
	}
	var nodeErr error
	if node != "" {
		result, nodeErr = onNode(ctx, s, node, func(n *live.Node) (result T, err error) {
			c, err := n.History.Read(ctx, in.SID, in.Copy.id)
			if err != nil {
				return result, err
			}
			return run(c)
		})
		if !fault.IsNotFound(nodeErr) && !isNodeDown(nodeErr) {
			return result, nodeErr
		}
	}
	c, err := s.archive().Conversation(ctx, in.SID, in.Copy.id)
	switch {
	case err == nil:
		return run(c)
	case !fault.IsNotFound(err):
		return result, err
	case nodeErr != nil:
		return result, nodeErr
	case s.history() == nil:
		return result, err
	}
	// The scan may not have reached it yet.
	onDisk, diskErr := s.history().Read(ctx, in.SID, in.Copy.id)
	if diskErr != nil {
		return result, err
	}
	return run(onDisk)
}

// InProject is the query that narrows a list of conversations.
type InProject struct {
	Project   string `query:"project" maxLength:"4096" doc:"A project's id, a directory's path or a population's dir"`
	Agent     string `query:"agent" doc:"One of those in GET /api/agents"`
	Worktrees bool   `query:"worktrees" doc:"With project: also its repository's other worktrees, and those that were removed"`
}

// where turns the query into the store's filter.
func (s *server) where(ctx context.Context, in InProject) (store.Where, error) {
	w, err := s.whereExactly(ctx, in)
	if err != nil || !in.Worktrees {
		return w, err
	}
	s.noteWorktrees(ctx, w.Node, w.Cwd)
	return s.Store.WithWorktrees(ctx, w)
}

// whereExactly is where without the project's worktrees.
func (s *server) whereExactly(ctx context.Context, in InProject) (store.Where, error) {
	w := store.Where{Agent: in.Agent, Reader: readerOf(ctx)}
	if err := s.checkHasHistory(ctx, in.Agent); err != nil {
		return w, err
	}
	text := strings.TrimSpace(in.Project)
	if id, err := uuid.Parse(text); err == nil {
		p, err := s.Store.Project(ctx, id)
		w.Project, w.Node, w.Cwd = id, p.Node, p.Path
		return w, err
	}
	if strings.HasPrefix(text, "/") {
		w.Cwd = path.Clean(text)
	} else {
		w.Dir = text
	}
	return w, nil
}
