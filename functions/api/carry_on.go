package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
)

// carryOnRoutes are the ways to go on after a failed turn, apart from a restart under another account.
func (s *server) carryOnRoutes() {
	route(s, op{Route: "POST /api/sessions/{id}/carry-on", ID: "carryOn", Need: auth.Control,
		Summary: "Carry on after a failed turn, now or when its limit resets. The queue goes on afterwards"}, s.carryOn)
	route(s, op{Route: "DELETE /api/sessions/{id}/carry-on", ID: "cancelCarryOn", Need: auth.Control,
		Summary: "Drop a session's plan to carry on"}, s.cancelCarryOn)
	route(s, op{Route: "POST /api/sessions/{id}/hand-over", ID: "handOver", Need: auth.Control,
		Status:  http.StatusCreated,
		Summary: "Start a session from this one's brief, give it the queue, and stop this one"}, s.handOver)
	route(s, op{Route: "GET /api/accounts", ID: "listAccounts", Need: auth.Watch,
		Summary: "List the accounts, with what their agents last said of their limits"}, s.listAccounts)
}

type restartRequest struct {
	Account string `json:"account,omitempty" maxLength:"100" doc:"Go on under this account, with or without a live process. A failed turn is carried on, and then the queue."`
}

func (s *server) restartSession(ctx context.Context, in *struct {
	ByID
	Body *restartRequest
}) (*body[model.Session], error) {
	if in.Body == nil || strings.TrimSpace(in.Body.Account) == "" {
		return s.sessionAction(live.Sessions.Restart)(ctx, &in.ByID)
	}
	return s.changeSession(ctx, in.ID, func(n *live.Node) error {
		return n.Starts.SwitchAccount(ctx, in.ID, strings.TrimSpace(in.Body.Account))
	})
}

type carryOnRequest struct {
	When string `json:"when" enum:"now,reset"`
}

func (s *server) carryOn(ctx context.Context, in *struct {
	ByID
	Body carryOnRequest
}) (*body[model.Session], error) {
	if in.Body.When == "reset" { // a plan needs no node until its time comes
		if err := s.Store.PlanCarryOn(ctx, in.ID); err != nil {
			return nil, err
		}
		return reply(s.session(ctx, in.ID))
	}
	return s.changeSession(ctx, in.ID, func(n *live.Node) error { return n.Starts.Retry(ctx, in.ID) })
}

func (s *server) cancelCarryOn(ctx context.Context, in *ByID) (*body[model.Session], error) {
	if err := s.Store.CancelCarryOn(ctx, in.ID); err != nil {
		return nil, err
	}
	return reply(s.session(ctx, in.ID))
}

func (s *server) handOver(ctx context.Context, in *struct {
	ByID
	Body model.Options
}) (*body[model.Session], error) {
	if err := callOf(ctx).token.Check(auth.Transcripts); err != nil { // the new session shows the brief
		return nil, err
	}
	return reply(onSessionNode(ctx, s, in.ID, func(n *live.Node) (model.Session, error) {
		old, err := s.Store.Session(ctx, in.ID)
		if err != nil {
			return old, err
		}
		successor, err := s.startSuccessor(ctx, n, old, in.Body)
		if err != nil {
			return successor, err
		}
		// From here on, giving up would leave two agents on the same work.
		ctx := context.WithoutCancel(ctx)
		if err := s.Store.HandQueueOver(ctx, old.ID, successor.ID); err != nil {
			return successor, err
		}
		// Some agents carry on by themselves when their limit resets.
		if err := n.Sessions.Stop(ctx, old.ID); err != nil && !errors.Is(err, model.ErrNotLive) {
			return successor, err
		}
		return s.session(ctx, successor.ID)
	}))
}

// startSuccessor starts a session in the project of old, from its brief.
func (s *server) startSuccessor(
	ctx context.Context,
	n *live.Node,
	old model.Session,
	options model.Options,
) (successor model.Session, err error) {
	if old.Link == nil {
		return successor, fault.Conflict("the session has no conversation to write a brief from; start a new session")
	}
	c, err := n.History.Read(ctx, *old.Link, 0)
	if err != nil {
		return successor, err
	}
	brief, err := c.Brief(ctx)
	if err != nil {
		return successor, err
	}
	project, err := s.Store.Project(ctx, old.ProjectID)
	if err != nil {
		return successor, err
	}
	req := model.NewSession{ProjectID: project.ID, Options: options, Birth: model.Blank, Cols: old.Cols, Rows: old.Rows}
	req.Prompt = brief + "\n\nContinue from this handoff."
	if req, err = s.completeSession(ctx, req, project.Defaults); err != nil {
		return successor, err
	}
	if req.Agent == "shell" {
		return successor, fault.Invalid("a shell cannot take over from a brief; choose an agent")
	}
	if err := checkNewSession(req); err != nil {
		return successor, err
	}
	return startSession(ctx, n, project, req)
}

type accountList struct {
	Accounts []model.Account `json:"accounts" nullable:"false"`
}

func (s *server) listAccounts(ctx context.Context, _ *empty) (*body[accountList], error) {
	accounts, err := s.Store.Accounts(ctx)
	return reply(accountList{accounts}, err)
}
