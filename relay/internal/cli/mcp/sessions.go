package mcp

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

const pageSessions, nameRoom = 15, 80

func sessionPath(id uuid.UUID) string { return "/api/sessions/" + id.String() }

// findSession takes an id, the start of one, or a whole name.
func findSession(ctx context.Context, api *client.Client, typed string) (model.Session, error) {
	const shortestID = 4
	typed = strings.TrimSpace(typed)
	if id, err := uuid.Parse(typed); err == nil {
		return client.Get[model.Session](ctx, api, sessionPath(id), nil)
	}
	sessions, err := client.List[model.Session](ctx, api, "/api/sessions", nil, "sessions", 0)
	sessions = slices.DeleteFunc(sessions, func(s model.Session) bool {
		isID := len(typed) >= shortestID && strings.HasPrefix(s.ID.String(), strings.ToLower(typed))
		return !isID && !strings.EqualFold(s.Name, typed)
	})
	switch {
	case err != nil:
		return model.Session{}, err
	case len(sessions) != 1:
		return model.Session{}, fault.NotFound("%d of your sessions fit %.100q; give an id from list_sessions",
			len(sessions), typed)
	}
	return sessions[0], nil
}

// describeSession says in one line what a session is, and what it is doing.
func (a *answer) describeSession(s model.Session) {
	facts := []string{strconv.Quote(headline(s.Name, nameRoom)), s.Agent, look.StatusOf(s).Text}
	if s.PermissionMode != "" {
		facts = append(facts, "mode "+s.PermissionMode)
	}
	if s.Link != nil {
		facts = append(facts, "conversation "+s.Link.String())
	}
	a.say("session %s: %s", s.ID, strings.Join(facts, ", "))
}

type listInput struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"From the page before"`
}

func (*tools) listSessions(ctx context.Context, api *client.Client, in listInput) (string, error) {
	q := client.Query{"state": model.StateOpen, "limit": strconv.Itoa(pageSessions), "cursor": in.Cursor}
	page, err := client.Get[struct {
		Sessions   []model.Session
		NextCursor string
	}](ctx, api, "/api/sessions", q)
	var a answer
	for _, s := range page.Sessions {
		a.describeSession(s)
	}
	if len(page.Sessions) == 0 {
		a.say("There are none. start_session starts one.")
	}
	a.offerMore(page.NextCursor)
	return a.String(), err
}

type screenInput struct {
	Session string `json:"session" jsonschema:"Its id or name"`
}

func (*tools) readScreen(ctx context.Context, api *client.Client, in screenInput) (string, error) {
	s, err := findSession(ctx, api, in.Session)
	if err != nil {
		return "", err
	}
	screen, err := client.Get[struct{ Text string }](ctx, api, sessionPath(s.ID)+"/screen", client.Query{"redact": "1"})
	var a answer
	a.describeSession(s)
	// The end is what matters, and an agent leaves gaps above it.
	text := strings.TrimSpace(plain(screen.Text))
	lines := slices.Compact(strings.Split(text, "\n"))
	first, room := len(lines), a.room()
	for ; first > 0; first-- {
		room -= weigh(lines[first-1] + "\n")
		if room < 0 {
			break
		}
	}
	if first > 0 {
		a.say("The screen's first %d lines are left out.", first)
	}
	a.quote(strings.Join(lines[first:], "\n"))
	return a.String(), err
}

type startInput struct {
	Prompt         string `json:"prompt" jsonschema:"The whole task, with all that the agent needs to know"`
	Agent          string `json:"agent,omitempty" jsonschema:"Its command's name. Defaults to your own"`
	Worktree       string `json:"worktree,omitempty" jsonschema:"A new branch's name: it works there, in a git worktree made from the last commit"`
	Beside         string `json:"beside,omitempty" jsonschema:"A session in whose folder it works. Defaults to your own folder"`
	Project        string `json:"project,omitempty" jsonschema:"Another folder, unless Commander itself started you"`
	Name           string `json:"name,omitempty" jsonschema:"What the user sees it called"`
	Model          string `json:"model,omitempty"`
	Surface        string `json:"surface,omitempty" jsonschema:"terminal or chat"`
	Persona        string `json:"persona,omitempty" jsonschema:"One that the user has named"`
	PermissionMode string `json:"permissionMode,omitempty" jsonschema:"One of that agent's own, and no wider than yours"`
	CommanderTools string `json:"commanderTools,omitempty" jsonschema:"history or sessions, to give it these tools too"`
}

func (t *tools) startSession(ctx context.Context, api *client.Client, in startInput) (string, error) {
	if err := model.CheckAgentPrompt(in.Prompt); err != nil {
		return "", err
	}
	project, err := t.projectFor(ctx, api, in)
	if err != nil {
		return "", err
	}
	req := model.NewSession{
		ProjectID: project, Birth: model.Blank, Name: in.Name, Prompt: in.Prompt, Worktree: in.Worktree,
		Options: model.Options{
			Agent: strings.ToLower(strings.TrimSpace(in.Agent)), Model: in.Model, Persona: in.Persona,
			Surface: in.Surface, PermissionMode: in.PermissionMode,
			Tools: model.Tools{CommanderTools: in.CommanderTools},
		},
	}
	var s model.Session
	if err := api.Do(ctx, "POST /api/sessions", req, &s); err != nil {
		return "", err
	}
	var a answer
	a.describeSession(s)
	if in.Worktree != "" {
		a.say("It works on the branch %s, in a worktree of its own.", in.Worktree)
	}
	a.say("It has started. Call wait for its answer.")
	return a.String(), nil
}

func (t *tools) projectFor(ctx context.Context, api *client.Client, in startInput) (uuid.UUID, error) {
	own, err := t.ownSession(ctx, api)
	switch {
	case err != nil:
		return uuid.Nil, err
	case in.Project != "" && (own != nil || in.Beside != ""):
		return uuid.Nil, fault.Invalid("leave project out: a child works in your own folder, in a new worktree, " +
			"or beside another session")
	case in.Beside == "" && own == nil:
		return t.FindProject(ctx, api, cmp.Or(in.Project, "."))
	case in.Beside == "":
		in.Beside = own.String()
	}
	s, err := findSession(ctx, api, in.Beside)
	return s.ProjectID, err
}

type sendInput struct {
	Session string `json:"session" jsonschema:"Its id or name"`
	Text    string `json:"text,omitempty" jsonschema:"The prompt"`
	Stop    bool   `json:"stop,omitempty" jsonschema:"End it for good instead, with the sessions that it started"`
}

func (t *tools) send(ctx context.Context, api *client.Client, in sendInput) (string, error) {
	s, err := findSession(ctx, api, in.Session)
	switch {
	case err != nil:
		return "", err
	case in.Stop && in.Text != "":
		return "", fault.Invalid("give either text or stop; " +
			"to let it finish first, send the text, wait, and then stop it")
	case in.Stop:
		if err := api.Do(ctx, "POST "+sessionPath(s.ID)+"/stop-tree", nil, nil); err != nil {
			return "", err
		}
		return "It has no process now. Its conversation and its files stay.", nil
	case s.Process == model.Exited:
		return "", fault.Conflict("that session has ended, so nothing was sent; start a new one")
	}
	if err := model.CheckAgentPrompt(in.Text); err != nil {
		return "", err
	}
	if s.Process == model.Parked {
		if err := api.Do(ctx, "POST "+sessionPath(s.ID)+"/revive", nil, nil); err != nil {
			return "", err
		}
	}
	began := time.Now()
	err = api.Do(ctx, "POST "+sessionPath(s.ID)+"/input", map[string]any{"text": in.Text, "submit": true}, nil)
	if err != nil {
		return "", notSent(err)
	}
	t.note(s.ID, func(p *progress) { p.sentAt = began })
	return "The agent has the prompt. Call wait for its answer.", nil
}

// notSent says what a model can do about a prompt that was refused.
func notSent(err error) error {
	switch fault.From(err).Code {
	case "waiting":
		return fault.Conflict("nothing was sent, since the session has a request that only the user can answer; " +
			"call wait")
	case "busy":
		return fault.Conflict("nothing was sent, since this agent takes no text during a turn; " +
			"call wait, and send again")
	}
	return err
}
