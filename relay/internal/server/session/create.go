package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"commander/relay/internal/server/birth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

const defaultCols, defaultRows = 120, 40

// Birth implements [live.Sessions].
func (m *Manager) Birth(ctx context.Context, p model.Project, req model.NewSession) (model.Birth, error) {
	next, archived, err := m.planNew(ctx, p, req)
	preview := next.decision.Birth()
	if archived != nil && m.isAtWork(ctx, archived.ID) {
		preview.Busy = &archived.ID
	}
	return preview, err
}

// Create implements [live.Sessions].
func (m *Manager) Create(ctx context.Context, p model.Project, req model.NewSession) (model.Session, error) {
	created, err := m.create(ctx, p, req)
	if err == nil {
		m.awaitSetUp(ctx, created.ID)
	}
	return created, err
}

func (m *Manager) create(ctx context.Context, p model.Project, req model.NewSession) (model.Session, error) {
	// One at a time in a project, so that each decision sees the session before it.
	unlock := m.lockProject(p.ID)
	defer unlock()

	next, err := m.planAndMakeWay(ctx, p, req)
	if err != nil {
		return model.Session{}, err
	}
	if req.From != nil {
		if err := m.Transcripts.Entrust(ctx, *req.From, next.decision.Copy); err != nil {
			return model.Session{}, err
		}
	}
	if next.row, err = m.completeRow(ctx, req, next); err != nil {
		return model.Session{}, err
	}

	var created model.Session
	err = m.operate(next.row.ID, func(s *session) (err error) {
		created, err = s.start(ctx, next)
		return err
	})
	return created, err
}

func (m *Manager) lockProject(id uuid.UUID) (unlock func()) {
	m.mu.Lock()
	turn := cmp.Or(m.creating[id], &sync.Mutex{})
	m.creating[id] = turn
	m.mu.Unlock()
	turn.Lock()
	return turn.Unlock
}

// planAndMakeWay plans a new session, and parks the archived one that has its conversation, if any does.
func (m *Manager) planAndMakeWay(ctx context.Context, p model.Project, req model.NewSession) (plan, error) {
	next, archived, err := m.planNew(ctx, p, req)
	if err != nil || archived == nil {
		return next, err
	}
	if err := m.makeWay(ctx, *archived); err != nil {
		return plan{}, err
	}
	next, _, err = m.planNew(ctx, p, req) // anew, because the CLI writes as it exits
	return next, err
}

// completeRow returns a plan's row with what it takes from the conversation's last session, and from its parent.
func (m *Manager) completeRow(ctx context.Context, req model.NewSession, next plan) (model.Session, error) {
	source, err := m.sourceOf(ctx, next.decision)
	if err != nil {
		return model.Session{}, err
	}
	row := m.inherit(ctx, req, next, source)
	row.Tools = toolsFor(req, next, source)
	row.Birth = next.decision.Birth()
	return m.confine(ctx, req, row)
}

// newRow returns the row of the session that req asks for, as far as the request alone decides it.
func newRow(p model.Project, req model.NewSession) model.Session {
	row := model.Session{
		ID: cmp.Or(req.ID, uuid.New()), Role: req.Role, Env: req.Env,
		ProjectID: p.ID, Node: p.Node, Dir: p.Path, Folder: p.Folder, Key: req.Key,
		Agent: req.Agent, Surface: req.Surface, Account: req.Account, Persona: askedPersona(req),
		Model: strings.TrimSpace(req.Model), PermissionMode: req.PermissionMode, Args: req.Args,
	}
	row.Cols, row.Rows = model.ClampSize(cmp.Or(req.Cols, defaultCols), cmp.Or(req.Rows, defaultRows))
	return row
}

// checkRequest refuses options that cannot work, with the equipment of the row's persona.
func (m *Manager) checkRequest(ctx context.Context, req model.NewSession, row model.Session) error {
	equipment, err := m.equipmentOf(ctx, row)
	if err != nil {
		return err
	}
	chosen := req.Options
	chosen.Account = chosenAccount(req)
	if err := m.checkEquipped(chosen, equipment); err != nil {
		return err
	}
	return m.checkConsistent(req)
}

// planNew says how the session that req asks for would start, and which archived session it would have to displace.
func (m *Manager) planNew(ctx context.Context, p model.Project, req model.NewSession) (plan, *model.Session, error) {
	row := newRow(p, req)
	// First, so that options which cannot work cost no archived session its process.
	if err := m.checkRequest(ctx, req, row); err != nil {
		return plan{}, nil, err
	}
	others, err := m.Store.Sessions(ctx, store.SessionFilter{
		Project: p.ID, States: []string{model.StateOpen, model.StateArchived, model.StateTrashed},
	})
	if err != nil {
		return plan{}, nil, err
	}
	row.Name = cmp.Or(req.Name, freeName(m.agent(row.Agent).Traits().Title, others))

	next := plan{row: row, prompt: req.Prompt, oldArgs: chosenArgs(req) == nil}
	history := takeover{history: m.history(ctx, row), archived: map[uuid.UUID]model.Session{}}
	if next.decision, err = m.decideNew(ctx, req, row, others, history); err != nil {
		return plan{}, nil, err
	}
	if next, err = m.choosePersona(ctx, req, next); err != nil {
		return plan{}, nil, err
	}
	if next.decision, err = m.honour(ctx, req, next.decision); err != nil {
		return plan{}, nil, err
	}

	archived, isHeld := history.archived[next.decision.From]
	if isHeld && next.decision.Kind != model.Fork {
		return next, &archived, nil
	}
	return next, nil, nil
}

// decideNew chooses a new session's conversation, given the other sessions of its project.
func (m *Manager) decideNew(
	ctx context.Context,
	req model.NewSession,
	row model.Session,
	others []model.Session,
	h birth.History,
) (birth.Start, error) {
	traits := m.agent(row.Agent).Traits()
	switch {
	case req.From != nil && !traits.Converses():
		return birth.Start{}, fault.Invalid("%s has no conversations to %s", req.Agent, req.Birth)
	case req.Birth == model.Fork && !traits.Can.Fork:
		return birth.Start{}, fault.Invalid("%s cannot fork a conversation; "+
			"resume it, or start from its brief", req.Agent)
	case req.From != nil:
		m.catchUpAll(ctx, others, req.From)
		return birth.New(row, req.Birth, *req.From, req.Copy, h)
	case req.Birth != model.Auto || !m.converses(row):
		return birth.Start{Kind: model.Blank}, nil
	}
	others = slices.DeleteFunc(others, func(s model.Session) bool { return !m.converses(s) })
	m.catchUpAll(ctx, others, nil)
	if account := chosenAccount(req); account != "" {
		h = birth.UnderAccount(h, account)
	}
	hasPrompt := strings.TrimSpace(req.Prompt) != ""
	decision, err := birth.Auto(row, hasPrompt, others, h)
	if decision.Kind == model.Fork && !traits.Can.Fork {
		return birth.Start{Kind: model.Blank}, nil
	}
	return decision, err
}

// honour makes a decision fit the entry, account and options that the request has chosen, or refuses.
func (m *Manager) honour(ctx context.Context, req model.NewSession, decision birth.Start) (birth.Start, error) {
	if req.Copy != 0 {
		entry, err := m.Store.Conversation(ctx, decision.From, req.Copy)
		if err != nil {
			return decision, err
		}
		if !entry.Resumable {
			return decision, fault.Conflict("that copy of conversation %s has no messages", entry.ID).
				WithCode("transcript_empty")
		}
		if decision.Copy != 0 {
			decision.Account = entry.Account
		}
	}
	decision.Account = cmp.Or(chosenAccount(req), decision.Account)
	if decision.Kind == model.Attach {
		return decision, m.checkAttach(req, decision)
	}
	return decision, nil
}

// checkAttach refuses a request that has chosen anything which a background worker has already.
func (m *Manager) checkAttach(req model.NewSession, decision birth.Start) error {
	root, err := m.rootFor(model.Session{Agent: req.Agent}, decision)
	if err != nil {
		return err
	}
	hasOtherAccount := chosenAccount(req) != "" && chosenAccount(req) != root.Name
	hasSettings := req.Model != req.Defaulted.Model || req.PermissionMode != req.Defaulted.PermissionMode
	hasPersona := askedPersona(req) != "" && req.Defaulted.Persona == ""
	hasExtras := len(chosenArgs(req)) > 0 || chosenTools(req).HasTools()
	if hasOtherAccount || hasSettings || hasPersona || hasExtras || decision.Copy != 0 {
		return fault.Conflict("the conversation is running in the background worker %s, which keeps its own account, "+
			"model, mode, arguments, persona and tools; attach without them, or fork the conversation",
			decision.Worker.Short)
	}
	return nil
}

// freeName returns "Claude", "Claude 2" and so on. A name never comes from the
// prompt, because alerts carry names.
func freeName(title string, others []model.Session) string {
	taken := map[string]bool{}
	for _, s := range others {
		if s.State != model.StateTrashed {
			taken[s.Name] = true
		}
	}
	name := title
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s %d", title, n)
	}
	return name
}
