package api

import (
	"cmp"
	"context"
	"net/http"

	"commander/shared/auth"
	"commander/shared/live"
	"commander/shared/model"
)

func (s *server) personaRoutes() {
	route(s, op{Route: "GET /api/personas", ID: "listPersonas", Need: auth.AnyToken,
		Summary: "List the personas, without their secrets"}, s.listPersonas)
	route(s, op{Route: "POST /api/personas", ID: "addPersona", Need: auth.Admin, Status: http.StatusCreated,
		Summary: "Save a persona, if its agent can take all of it"}, s.addPersona)
	route(s, op{
		Route:   "PATCH /api/personas/{name}",
		ID:      "editPersona",
		Need:    auth.Admin,
		Summary: "Change a persona. Its sessions get the instructions, env and servers at their next start",
	}, s.editPersona)
	route(s, op{Route: "DELETE /api/personas/{name}", ID: "deletePersona", Need: auth.Admin,
		Summary: "Delete a persona that is no project's default"}, s.deletePersona)

	allowNullValues(s.component("PersonaEdit"), "mcpServers")
}

type personaList struct {
	Personas []model.PersonaSummary `json:"personas"`
}

func (s *server) listPersonas(ctx context.Context, _ *empty) (*body[personaList], error) {
	personas, err := s.Store.Personas(ctx)
	summaries := make([]model.PersonaSummary, len(personas))
	for i, p := range personas {
		summaries[i] = p.Summary()
	}
	return reply(personaList{summaries}, err)
}

// ByName is the input of a route that names a persona.
type ByName struct {
	Name string `path:"name"`
}

// CheckedOn is the input of a route that has a node check a persona.
type CheckedOn struct {
	Node string `query:"node" doc:"The node whose agents and accounts it must fit. Defaults to any that is up"`
}

func (s *server) addPersona(ctx context.Context, in *struct {
	CheckedOn
	Body model.Persona
}) (*body[model.PersonaSummary], error) {
	node, err := s.anyNode(ctx, in.Node)
	if err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, node, func(n *live.Node) (model.PersonaSummary, error) {
		if err := checkPersona(n, in.Body); err != nil {
			return model.PersonaSummary{}, err
		}
		return in.Body.Summary(), s.Store.AddPersona(ctx, in.Body)
	}))
}

func (s *server) editPersona(ctx context.Context, in *struct {
	ByName
	CheckedOn
	Body model.PersonaEdit
}) (*body[model.PersonaSummary], error) {
	node, err := s.anyNode(ctx, in.Node)
	if err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, node, func(n *live.Node) (model.PersonaSummary, error) {
		check := func(p model.Persona) error { return checkPersona(n, p) }
		edited, err := s.Store.EditPersona(ctx, in.Name, in.Body, check)
		return edited.Summary(), err
	}))
}

func (s *server) deletePersona(ctx context.Context, in *ByName) (*empty, error) {
	return nil, s.Store.DeletePersona(ctx, in.Name)
}

// checkPersona refuses a persona with which a start on the node would fail. One without an agent is tried on the
// usual one.
func checkPersona(n *live.Node, p model.Persona) error {
	req := model.NewSession{Options: p.Fill(model.Options{})}
	options := withDefaults(req, model.Defaults{}).Options
	return cmp.Or(p.Check(), checkOptions(options), n.CheckPersona(p, options))
}
