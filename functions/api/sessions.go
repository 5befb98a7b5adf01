package api

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// sessionRoutes are those that need only the row, and so work while its node is down.
func (s *server) sessionRoutes() {
	route(s, op{Route: "GET /api/sessions", ID: "listSessions", Need: auth.AnyToken,
		Summary: "List sessions, oldest first"}, s.listSessions)
	route(s, op{Route: "GET /api/sessions/{id}", ID: "getSession", Need: auth.AnyToken,
		Summary: "Get a session"}, s.getSession)
	route(s, op{Route: "PATCH /api/sessions/{id}", ID: "editSession", Need: auth.Control,
		Summary: "Rename, archive or link a session", ConversationField: "claude_session_id"}, s.editSession)
	route(s, op{
		Route:   "DELETE /api/sessions/{id}",
		ID:      "trashSession",
		Need:    auth.Control,
		Summary: "Move a session to the trash, which ends its process and leaves its conversation alone",
	}, s.trashSession)
	route(s, op{Route: "POST /api/sessions/{id}/restore", ID: "restoreSession", Need: auth.Control,
		Summary: "Take a session out of the trash"}, s.restoreSession)
	route(s, op{Route: "POST /api/sessions/{id}/viewed", ID: "markViewed", Need: auth.Control,
		Summary: "Mark a session active, and read unless its turn was interrupted"}, s.markViewed)
}

// forCaller gives a session the socket URL that works for the caller, and masks it for an agent.
func (s *server) forCaller(ctx context.Context, session model.Session) model.Session {
	if hasSessionToken(ctx) {
		session = maskedSession(session)
	}
	if s.Node == nil {
		return session.Via("", "")
	}
	return session.Via(s.Node.Name, s.baseURL(ctx))
}

// session returns a session as the caller is to see it.
func (s *server) session(ctx context.Context, id uuid.UUID) (model.Session, error) {
	session, err := s.Store.Session(ctx, id)
	return s.forCaller(ctx, session), err
}

type sessionList struct {
	Sessions []model.Session `json:"sessions"`
	Paged
}

func (s *server) listSessions(ctx context.Context, in *struct {
	Project uuid.UUID `query:"project"`
	Parent  uuid.UUID `query:"parent" doc:"Only those that this session started"`
	State   []string  `query:"state" enum:"open,archived,trashed" doc:"Defaults to open,archived"`
	Scripts bool      `query:"scripts" doc:"Also list the shells that run a project's scripts"`
	Paging
}) (*body[sessionList], error) {
	filter := store.SessionFilter{Project: in.Project, Parent: in.Parent, States: in.State, NoScripts: !in.Scripts}
	fetch := func(page store.Page) ([]model.Session, error) {
		filter.Page = page
		sessions, err := s.Store.Sessions(ctx, filter)
		for i := range sessions {
			sessions[i] = s.forCaller(ctx, sessions[i])
		}
		return sessions, err
	}
	position := func(row model.Session) store.Position { return store.Position{Time: row.CreatedAt, ID: row.ID} }
	sessions, next, err := listPage(in.Paging, fetch, position)
	return reply(sessionList{sessions, next}, err)
}

func (s *server) getSession(ctx context.Context, in *ByID) (*body[model.Session], error) {
	return reply(s.session(ctx, in.ID))
}

// link is a conversation id that tells null from absent.
type link struct {
	given bool
	text  *string
}

func (l *link) UnmarshalJSON(data []byte) error {
	l.given = true
	return json.Unmarshal(data, &l.text)
}

func (link) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true}
}

type sessionEdit struct {
	Name     *string `json:"name,omitempty" maxLength:"200"`
	Archived *bool   `json:"archived,omitempty"`
	Dismiss  bool    `json:"dismiss,omitempty" doc:"Clear the mark of an interrupted turn, without carrying it on"`
	Link     link    `json:"claude_session_id,omitempty" doc:"The conversation that the next process resumes; null clears it"`

	AutoCarryOn *int `json:"autoCarryOn,omitempty" minimum:"0" maximum:"10" doc:"How many times in a row it may carry on by itself after a limit or an overload. 0 is never, whatever its project says."`
}

func (s *server) editSession(ctx context.Context, in *struct {
	ByID
	Body sessionEdit
}) (*body[model.Session], error) {
	edit := store.SessionEdit{
		Name:     in.Body.Name,
		Archived: in.Body.Archived,
		Dismiss:  in.Body.Dismiss,
		Relink:   in.Body.Link.given,
	}
	if err := requireName(edit.Name); err != nil {
		return nil, err
	}
	if text := in.Body.Link.text; text != nil {
		// Parse takes any two characters around a UUID for braces, which Validate does not.
		typed := strings.TrimSpace(*text)
		id, err := uuid.Parse(typed)
		if err != nil || uuid.Validate(typed) != nil || id == uuid.Nil {
			return nil, fault.Invalid("claude_session_id must be a conversation's UUID, or null to clear the link")
		}
		edit.Link = &id
	}
	if tries := in.Body.AutoCarryOn; tries != nil {
		if err := s.Store.SetAutoCarryOn(ctx, in.ID, *tries); err != nil {
			return nil, err
		}
	}
	return s.applySessionEdit(ctx, in.ID, edit)
}

func (s *server) trashSession(ctx context.Context, in *struct {
	ByID
	Purge bool `query:"purge" doc:"Delete it for good now, with its saved screen and uploads. Its conversation stays."`
}) (*empty, error) {
	session, err := s.Store.EditSession(ctx, in.ID, store.SessionEdit{Trashed: new(true)})
	if err != nil {
		return nil, err
	}
	if n := s.inProcess(session.Node); n != nil { // another node hears of it, now or when it is back
		if err := n.Sessions.Settle(ctx, in.ID); err != nil {
			return nil, err
		}
	}
	if !in.Purge {
		return nil, nil
	}
	if err := s.Store.PurgeSession(ctx, in.ID); err != nil {
		return nil, err
	}
	if err := s.scrub(ctx); err != nil {
		s.Log.Warn("a purged session's files are left for the next sweep", "session", in.ID, "err", err)
	}
	return nil, nil
}

func (s *server) restoreSession(ctx context.Context, in *ByID) (*body[model.Session], error) {
	return s.applySessionEdit(ctx, in.ID, store.SessionEdit{Trashed: new(false)})
}

func (s *server) markViewed(ctx context.Context, in *ByID) (*body[model.Session], error) {
	return s.applySessionEdit(ctx, in.ID, store.SessionEdit{Viewed: true})
}

func (s *server) applySessionEdit(
	ctx context.Context,
	id uuid.UUID,
	edit store.SessionEdit,
) (*body[model.Session], error) {
	session, err := s.Store.EditSession(ctx, id, edit)
	return reply(s.forCaller(ctx, session), err)
}
