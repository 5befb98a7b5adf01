package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/live"
	"commander/shared/model"
)

// processRoutes are those that need the session's node.
func (s *server) processRoutes() {
	route(s, op{Route: "POST /api/sessions", ID: "createSession", Need: auth.Control, Status: http.StatusCreated,
		Summary: "Start a session", ConversationField: "from"}, s.createSession)
	route(s, op{Route: "POST /api/sessions/{id}/restart-cc", ID: "restartSession", Need: auth.Control,
		Summary: "Replace a live process with a new one on the same conversation"}, s.restartSession)
	route(s, op{Route: "POST /api/sessions/{id}/revive", ID: "reviveSession", Need: auth.Control,
		Summary: "Start a process for a session that has none"}, s.sessionAction(live.Sessions.Revive))
	route(s, op{Route: "POST /api/sessions/{id}/stop", ID: "stopSession", Need: auth.Control,
		Summary: "End a live process and all that it started"}, s.sessionAction(live.Sessions.Stop))
	route(s, op{Route: "POST /api/sessions/{id}/input", ID: "sendInput", Need: auth.Control,
		Summary: "Give a live process text or keys"}, s.sendInput)
	route(s, op{Route: "GET /api/sessions/{id}/screen", ID: "readScreen", Need: auth.Watch,
		Summary: "Read the screen as text: the last there was, if the process has ended"}, s.readScreen)
}

// sessionAction makes a route of an action on a session's process.
func (s *server) sessionAction(
	action func(live.Sessions, context.Context, uuid.UUID) error,
) func(context.Context, *ByID) (*body[model.Session], error) {
	return func(ctx context.Context, in *ByID) (*body[model.Session], error) {
		return s.changeSession(ctx, in.ID, func(n *live.Node) error { return action(n.Sessions, ctx, in.ID) })
	}
}

// changeSession runs change on a session's node, and answers with the session as that leaves it.
func (s *server) changeSession(
	ctx context.Context,
	id uuid.UUID,
	change func(*live.Node) error,
) (*body[model.Session], error) {
	return reply(onSessionNode(ctx, s, id, func(n *live.Node) (model.Session, error) {
		if err := change(n); err != nil {
			return model.Session{}, err
		}
		return s.session(ctx, id)
	}))
}

type inputRequest struct {
	Text   string `json:"text" doc:"Pasted as text. Without submit, a single character, or nothing but control keys, is typed instead."`
	Submit bool   `json:"submit,omitempty" doc:"Press Enter after it"`
}

func (s *server) sendInput(ctx context.Context, in *struct {
	ByID
	Body inputRequest
}) (*empty, error) {
	return onSessionNode(ctx, s, in.ID, func(n *live.Node) (*empty, error) {
		return nil, n.Sessions.Input(ctx, in.ID, in.Body.Text, in.Body.Submit)
	})
}

type screenText struct {
	Text string `json:"text"`
}

func (s *server) readScreen(ctx context.Context, in *ShownSession) (*body[screenText], error) {
	session, err := s.Store.Session(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if session.Process != model.Live || session.Unreachable {
		saved, err := s.Store.Screen(ctx, in.ID)
		if err != nil {
			return nil, err
		}
		return reply(s.shownScreen(ctx, session, in.Redaction, saved.Text))
	}
	return reply(onNode(ctx, s, session.Node, func(n *live.Node) (screenText, error) {
		text, err := n.Sessions.Screen(ctx, in.ID)
		if err != nil {
			return screenText{}, err
		}
		return s.shownScreen(ctx, session, in.Redaction, text)
	}))
}
