package session

import (
	"context"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/shared/model"
)

// toolsFor returns the tools that a new session gets. One that continues a conversation has those of its source,
// unless the request names others, or another persona.
func toolsFor(req model.NewSession, next plan, source model.Session) model.Tools {
	tools := req.Tools
	if source.ID != uuid.Nil && source.Persona == next.row.Persona {
		tools = chosenTools(req).Or(source.Tools)
	}
	if !tools.HasTools() || next.decision.Kind == model.Attach { // a background worker keeps the servers that it has
		return model.Tools{}
	}
	return tools
}

// chosenTools leaves out what a request has from its project.
func chosenTools(req model.NewSession) (chosen model.Tools) {
	if req.Defaulted.CommanderTools == "" {
		chosen.CommanderTools = req.CommanderTools
	}
	if req.Defaulted.HistoryScope == "" {
		chosen.HistoryScope = req.HistoryScope
	}
	return chosen
}

// confine returns a new session's row with permissions that are no wider than its parent's are at this moment.
func (m *Manager) confine(ctx context.Context, req model.NewSession, row model.Session) (model.Session, error) {
	if req.Parent == nil {
		return row, nil
	}
	parent, err := m.currentRow(ctx, *req.Parent)
	if err != nil {
		return row, err
	}
	wasAsked := req.PermissionMode != req.Defaulted.PermissionMode
	settings, err := agent.Confine(m.kin(row), m.kin(parent), wasAsked)
	row.Parent = req.Parent
	return row.With(settings), err
}

func (m *Manager) kin(row model.Session) agent.Kin {
	return agent.Kin{Agent: m.agent(row.Agent), Settings: row.Settings()}
}
