package session

import (
	"cmp"
	"context"

	"commander/relay/internal/server/birth"
	"commander/shared/fault"
	"commander/shared/model"
)

// CheckPersona is Check for options that a persona has filled in.
func (m *Manager) CheckPersona(p model.Persona, o model.Options) error {
	own := model.NewSession{Options: p.Fill(model.Options{Agent: o.Agent})}
	return cmp.Or(m.checkEquipped(o, p.Equipment), m.checkConsistent(own))
}

// equipmentOf returns what a session's persona gives its next process.
func (m *Manager) equipmentOf(ctx context.Context, row model.Session) (model.Equipment, error) {
	if row.Persona == "" {
		return model.Equipment{}, nil
	}
	persona, err := m.Store.Persona(ctx, row.Persona)
	if fault.IsNotFound(err) {
		err = fault.Conflict("the session's persona %s has been deleted; make one of that name, "+
			"or continue the conversation in a new session", row.Persona).WithCode("persona_not_found")
	}
	return persona.Equipment, err
}

// askedPersona returns the name of the persona that a request has, or "".
func askedPersona(req model.NewSession) string {
	if req.Persona == model.NoPersona {
		return ""
	}
	return req.Persona
}

// choosePersona gives a plan that continues a conversation the persona of that, unless the request has chosen one.
// Where the request has left the conversation open, one that another persona had is passed over.
func (m *Manager) choosePersona(ctx context.Context, req model.NewSession, next plan) (plan, error) {
	if next.decision.Kind == model.Blank {
		return next, nil
	}
	had, isKnown, err := m.personaOn(ctx, next.decision)
	if err != nil || had == next.row.Persona {
		return next, err
	}
	isChosen := req.Persona != req.Defaulted.Persona
	switch {
	case req.From == nil && req.Persona != "":
		next.decision = birth.Start{Kind: model.Blank}
	case isChosen:
		return next, m.checkNewInstructions(ctx, next.row)
	case isKnown:
		next.row.Persona = had
	}
	return next, nil
}

// personaOn returns the persona that a conversation last had. It is unknown if no session had the conversation, or
// if the persona has been deleted.
func (m *Manager) personaOn(ctx context.Context, start birth.Start) (name string, isKnown bool, err error) {
	source, err := m.Store.LastSessionOn(ctx, start.From)
	if source == nil || source.Persona == "" {
		return "", source != nil, err
	}
	if _, err = m.Store.Persona(ctx, source.Persona); fault.IsNotFound(err) {
		return "", false, nil
	}
	return source.Persona, true, err
}

// checkNewInstructions refuses a persona whose instructions would never reach a conversation that has begun.
func (m *Manager) checkNewInstructions(ctx context.Context, row model.Session) error {
	equipment, err := m.equipmentOf(ctx, row)
	traits := m.agent(row.Agent).Traits()
	if traits.KeepsInstructions && equipment.Instructions != "" {
		return fault.Invalid("%s takes instructions only as a conversation begins, so those of the persona %s "+
			"would not reach this one; start blank, or from its brief", traits.Title, row.Persona)
	}
	return err
}
