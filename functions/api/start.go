package api

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
)

const keyHeader = "Idempotency-Key"

// keyedStartLimit bounds a start that goes on after its caller has hung up. It outlasts a worktree's checkout.
const keyedStartLimit = 10 * time.Minute

// keyedStarts lets repeats wait for the start that is under way. They all reach the project's node, so they meet here.
var keyedStarts singleflight.Group

func (s *server) createSession(ctx context.Context, in *struct {
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"A repeat of the request with this key and token starts nothing, and gives the first answer"`
	Body model.NewSession
}) (*body[model.Session], error) {
	key, err := startKey(ctx, in.Key, in.Body)
	if err != nil {
		return nil, err
	}
	if key != nil { // the node checks again, but this way a repeat is answered while the node is down
		first, err := s.Store.StartedWith(ctx, *key)
		if err != nil {
			return nil, err
		}
		if first != nil {
			return reply(s.forCaller(ctx, *first), nil)
		}
	}
	project, err := s.Store.Project(ctx, in.Body.ProjectID)
	if err != nil {
		return nil, err
	}
	req, err := s.completeForCaller(ctx, in.Body, project)
	if err != nil {
		return nil, err
	}
	req.Key = key
	if err := checkNewSession(req); err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, project.Node, func(n *live.Node) (model.Session, error) {
		session, err := s.startSessionOnce(ctx, n, project, req)
		return s.forCaller(ctx, session), err
	}))
}

// startKey returns nil for a request without a key. Each token has keys of its own.
func startKey(ctx context.Context, key string, req any) (*model.StartKey, error) {
	if key == "" {
		return nil, nil
	}
	request, err := json.Marshal(req)
	return &model.StartKey{
		Key:    fmt.Sprintf("%s/%x", callOf(ctx).token.ID, sha256.Sum256([]byte(key))),
		Digest: fmt.Sprintf("%x", sha256.Sum256(request)),
	}, err
}

// startSessionOnce is startSession, except that all the requests with one key share one session.
func (s *server) startSessionOnce(
	ctx context.Context,
	n *live.Node,
	project model.Project,
	req model.NewSession,
) (model.Session, error) {
	if req.Key == nil {
		return startSession(ctx, n, project, req)
	}
	shared, err, _ := keyedStarts.Do(req.Key.Key+req.Key.Digest, func() (any, error) {
		// The caller that hangs up is the one that will repeat its request.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keyedStartLimit)
		defer cancel()
		first, err := s.Store.StartedWith(ctx, *req.Key)
		if err != nil {
			return nil, err
		}
		if first != nil {
			return *first, nil
		}
		return startSession(ctx, n, project, req)
	})
	session, _ := shared.(model.Session) // nil comes with an error
	return session, err
}

func (s *server) startRoutes() {
	route(s, op{Route: "POST /api/sessions/{id}/surface", ID: "moveSession", Need: auth.Control,
		Summary: "Continue a session as a chat or in a terminal, with its model and mode"}, s.moveSession)
	route(s, op{Route: "GET /api/projects/destination", ID: "findDestination", Need: auth.Control,
		Summary: "Say in which project a conversation of a folder is best continued"}, s.findDestination)
}

type surfaceRequest struct {
	Surface string `json:"surface" enum:"terminal,chat"`
}

func (s *server) moveSession(ctx context.Context, in *struct {
	ByID
	Body surfaceRequest
}) (*body[model.Session], error) {
	return s.changeSession(ctx, in.ID, func(n *live.Node) error { return n.Starts.Move(ctx, in.ID, in.Body.Surface) })
}

// startSession starts a session in a project, or in a new worktree of it.
func startSession(ctx context.Context, n *live.Node, p model.Project, req model.NewSession) (model.Session, error) {
	if req.Worktree == "" {
		return n.Sessions.Create(ctx, p, req)
	}
	switch {
	case req.Birth == model.Auto: // whatever an earlier worktree at that path left behind is not this one's
		req.Birth = model.Blank
	case req.Birth == model.Fork && req.From == nil:
		current, err := currentConversation(ctx, n, p, req)
		if err != nil {
			return model.Session{}, err
		}
		req.From = current
	}
	var made model.Project
	var session model.Session
	err := n.Workspaces.Branch(ctx, p, req.Worktree, func(worktree model.Project) (err error) {
		if err := n.Tasks.CopyIncluded(ctx, worktree); err != nil {
			return err
		}
		made = worktree
		session, err = n.Sessions.Create(ctx, worktree, req)
		return err
	})
	if err != nil {
		return session, err
	}
	// This comes last, since a worktree with a running script could not be taken back.
	n.Tasks.StartSetup(ctx, made)
	return session, nil
}

// currentConversation returns the conversation that an automatic start of req in the project would go on from.
func currentConversation(ctx context.Context, n *live.Node, p model.Project, req model.NewSession) (*uuid.UUID, error) {
	auto := model.NewSession{Options: req.Options, Defaulted: req.Defaulted, Birth: model.Auto}
	auto.Persona, auto.Defaulted.Persona = "", "" // it is the current one, whichever persona it has
	birth, err := n.Sessions.Birth(ctx, p, auto)
	if err != nil {
		return nil, err
	}
	if birth.From == nil {
		const message = "the project has no current %s conversation to fork; name one with from, or start blank"
		return nil, fault.Conflict(message, req.Agent)
	}
	return birth.From, nil
}
