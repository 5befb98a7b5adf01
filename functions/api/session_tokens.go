package api

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/secret"
	"commander/shared/store"
)

// agentCall is a request with a session's token.
type agentCall struct {
	*server
	call   *call
	caller model.Session
	query  url.Values // replaces the request's
}

// agentRoute says which tools open a route to a session's token. confine then refuses the request, or narrows it to
// what that session may reach.
type agentRoute struct {
	tools   string
	confine func(agentCall, context.Context) error
}

// agentRoutes are all the routes that a session's token reaches, by their ids. It meets no [auth.Need].
var agentRoutes = map[string]agentRoute{
	"clientConfig":      {model.HistoryTools, agentCall.unconfined},
	"readPeriod":        {model.HistoryTools, agentCall.unconfined},
	"search":            {model.HistoryTools, agentCall.toOwnHistory},
	"listConversations": {model.HistoryTools, agentCall.toOwnHistory},
	"getConversation":   {model.HistoryTools, agentCall.toOwnHistory},
	"readConversation":  {model.HistoryTools, agentCall.toOwnHistory},
	"blameSessionFile":  {model.HistoryTools, agentCall.toItself},

	"createSession": {model.SessionTools, agentCall.unconfined}, // see asChild
	"listSessions":  {model.SessionTools, agentCall.toChildren},
	"getSession":    {model.SessionTools, agentCall.toItselfOrChild},
	"readScreen":    {model.SessionTools, agentCall.toChild},
	"readReply":     {model.SessionTools, agentCall.toChildsReply},
	"stopSession":   {model.SessionTools, agentCall.toChild},
	"stopTree":      {model.SessionTools, agentCall.toChild},
	"sendInput":     {model.SessionTools, agentCall.toPrompt},
	"reviveSession": {model.SessionTools, agentCall.toParkedChild},
}

// admitTo is admit for a route, which may be open to a session's token. [server.confine] must follow.
func (s *server) admitTo(r *http.Request, o op) (model.Token, error) {
	token, err := s.admit(r, o.Need)
	_, isOpen := agentRoutes[o.ID]
	if isOpen && token.Scope == auth.Session {
		return token, nil
	}
	return token, err
}

// confine refuses or narrows a request that has a session's token. Whatever that reads is masked.
func (s *server) confine(c *call, o op) error {
	if c.token.Scope != auth.Session {
		return nil
	}
	ctx := c.request.Context()
	caller, err := s.Store.Session(ctx, *c.token.Session)
	if err != nil {
		return err
	}
	open := agentRoutes[o.ID]
	if open.tools == model.SessionTools && caller.CommanderTools != model.SessionTools {
		return fault.Forbidden(
			"this session's token only reads history; the user can start one with the tools for sessions",
		)
	}
	a := agentCall{s, c, caller, c.request.URL.Query()}
	if err := open.confine(a, ctx); err != nil {
		return err
	}
	a.query.Set("redact", "1")
	c.request.URL.RawQuery = a.query.Encode()
	c.agent = &caller
	return nil
}

// hasSessionToken reports whether a request has a session's token.
func hasSessionToken(ctx context.Context) bool {
	c := callOf(ctx)
	return c != nil && c.agent != nil
}

// maskedSession masks what a session quotes: a title, and the words with which a turn or a process failed.
func maskedSession(s model.Session) model.Session {
	var masker secret.Masker
	s.Name = masker.Text(s.Name)
	if s.LastError != nil {
		s.LastError = new(*s.LastError)
		s.LastError.Message = masker.Text(s.LastError.Message)
	}
	if s.Ending != nil {
		s.Ending = new(*s.Ending)
		s.Ending.Message = masker.Text(s.Ending.Message)
	}
	return s
}

// unconfined is for a route that has nothing to hide from an agent, or that confines the request itself.
func (agentCall) unconfined(context.Context) error { return nil }

// readerOf returns the request's [store.Where.Reader], which is "" unless an agent asks about its own repository.
func readerOf(ctx context.Context) string {
	if !hasSessionToken(ctx) {
		return ""
	}
	agent := callOf(ctx).agent
	if agent.HistoryScope == model.AllHistory {
		return ""
	}
	return agent.Node
}

const widerHistory = "the user can start a session whose history scope is all"

// toOwnHistory keeps a request to the history that the caller's scope allows, without the excluded populations.
func (a agentCall) toOwnHistory(ctx context.Context) error {
	a.query.Del("includeExcluded")
	own := a.caller.ProjectID.String()
	isNarrow := a.caller.HistoryScope != model.AllHistory
	if isNarrow {
		asked := strings.TrimSuffix(strings.TrimSpace(a.query.Get("project")), "/")
		if !slices.Contains([]string{"", own, a.caller.Dir}, asked) {
			return fault.Forbidden("this session's token reads only its own repository's history; "+
				"name no project, or %s", widerHistory)
		}
		a.query.Set("project", own)
		a.query.Set("worktrees", "1")
	}
	for _, named := range []string{a.call.request.PathValue(conversationParam), a.query.Get(conversationParam)} {
		if named == "" {
			continue
		}
		if err := a.checkReadable(ctx, named, isNarrow); err != nil {
			return err
		}
	}
	return nil
}

// checkReadable does not tell a conversation that is out of reach from one that does not exist.
func (a agentCall) checkReadable(ctx context.Context, named string, isNarrow bool) error {
	id, err := uuid.Parse(named)
	if err != nil {
		return fault.Invalid("%.100q is not a conversation's id; give the whole id, as a search shows it", named)
	}
	var within store.Where
	missing := fault.NotFound("there is no conversation %s in the history", id)
	if isNarrow {
		missing = fault.NotFound("there is no conversation %s in this repository's history; "+
			"for another's, %s", id, widerHistory)
		if within, err = a.where(ctx, InProject{Project: a.caller.ProjectID.String(), Worktrees: true}); err != nil {
			return err
		}
		within.Reader = a.caller.Node
	}
	isWithin, err := a.Store.IsWithin(ctx, id, within, a.caller.ID)
	if err == nil && !isWithin {
		return missing
	}
	return err
}

// namedSession returns the id in the request's path. A malformed one gives [uuid.Nil], which is no session's.
func (a agentCall) namedSession() uuid.UUID {
	id, _ := uuid.Parse(a.call.request.PathValue("id"))
	return id
}

func (a agentCall) toItself(context.Context) error {
	if a.namedSession() != a.caller.ID {
		return fault.Forbidden("a session's token blames only the files in that session's own folder")
	}
	return nil
}

func (a agentCall) toItselfOrChild(ctx context.Context) error {
	if a.toItself(ctx) == nil {
		return nil
	}
	return a.toChild(ctx)
}

func (a agentCall) toChildren(context.Context) error {
	a.query.Set("parent", a.caller.ID.String())
	return nil
}

func (a agentCall) toChild(ctx context.Context) error {
	_, err := a.child(ctx)
	return err
}

// toChildsReply does not take a machine's word for it that the child is on another node's conversation.
func (a agentCall) toChildsReply(ctx context.Context) error {
	child, err := a.child(ctx)
	if err != nil || child.Link == nil {
		return err
	}
	isWithheld, err := a.Store.IsWithheld(ctx, child.Node, *child.Link)
	if isWithheld {
		return fault.Forbidden("that session's conversation is another node's, and nobody has sent it to this machine")
	}
	return err
}

// child returns the session that the path names, if the caller started it.
func (a agentCall) child(ctx context.Context) (model.Session, error) {
	session, err := a.Store.Session(ctx, a.namedSession())
	isAnothers := err == nil && !session.IsChildOf(a.caller.ID)
	if isAnothers || fault.IsNotFound(err) {
		err = fault.Forbidden("this session's token reaches only the sessions that it started, and that is not one")
	}
	return session, err
}

// toPrompt lets an agent send its child a whole prompt, but no keys.
func (a agentCall) toPrompt(ctx context.Context) error {
	if err := a.toChild(ctx); err != nil {
		return err
	}
	var input inputRequest
	if json.Unmarshal(a.call.body, &input) != nil || !input.Submit {
		return fault.Forbidden("a session's token sends only whole prompts, since only the user presses keys")
	}
	return model.CheckAgentPrompt(input.Text)
}

// toParkedChild keeps an agent from undoing a stop.
func (a agentCall) toParkedChild(ctx context.Context) error {
	child, err := a.child(ctx)
	switch {
	case err != nil || child.Process == model.Live:
		return err
	case child.Process != model.Parked:
		return fault.Forbidden("that session has ended, and a session's token cannot start it again; start a new one")
	}
	return a.Store.CheckRoomForChild(ctx, a.caller.ID)
}
