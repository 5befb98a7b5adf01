package api

import (
	"context"
	"slices"
	"strings"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/transcript/formats"
)

func (s *server) agentRoutes() {
	route(s, op{Route: "GET /api/agents", ID: "listAgents", Need: auth.AnyToken,
		Summary: "List a node's agents, with what each can do and whether it is installed"}, s.listAgents)
}

func (s *server) listAgents(ctx context.Context, in *struct {
	Node  string `query:"node" doc:"Defaults to the node that answers, or else to one that is up"`
	Quick bool   `query:"quick" doc:"Run no program to learn its version; give only those already known"`
}) (*body[model.Agents], error) {
	node, err := s.anyNode(ctx, in.Node)
	if err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, node, func(n *live.Node) (model.Agents, error) {
		agents := n.Agents(ctx, !in.Quick)
		agents.Node, agents.Default = n.Name, formats.DefaultAgent
		return agents, nil
	}))
}

// anyNode is chooseNode for a question that any node can answer.
func (s *server) anyNode(ctx context.Context, name string) (string, error) {
	if name != "" || s.Node != nil {
		return s.chooseNode(ctx, name)
	}
	nodes, err := s.Store.Nodes(ctx)
	if err != nil {
		return "", err
	}
	if len(nodes) == 0 {
		return s.chooseNode(ctx, "")
	}
	for _, node := range nodes {
		if node.Up {
			return node.Name, nil
		}
	}
	return nodes[0].Name, nil // asking it tells the caller that it is down
}

// checkHasHistory refuses to filter by an agent that can have no conversations, so that a typo is not taken for a miss.
func (s *server) checkHasHistory(ctx context.Context, agent string) error {
	var names []string
	for _, format := range formats.All() {
		names = append(names, format.Agent())
	}
	if agent == "" || slices.Contains(names, agent) {
		return nil
	}
	others, err := s.Store.AgentsWithRoots(ctx)
	if err != nil || slices.Contains(others, agent) {
		return err
	}
	names = append(names, others...)
	slices.Sort(names)
	choices := strings.Join(slices.Compact(names), ", ")
	return fault.Invalid("no agent named %.100q has a history; use one of: %s", agent, choices)
}
