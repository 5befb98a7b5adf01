package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type agentsCommand struct {
	Node string `placeholder:"NAME" help:"Whose agents, if there are several nodes."`
	remote
}

func (c *agentsCommand) Run(ctx context.Context, api *client.Client) error {
	list, err := client.Get[model.Agents](ctx, api, "/api/agents", client.Query{"node": c.Node})
	if err != nil {
		return err
	}
	for _, problem := range list.Problems {
		tell("%s", inline(problem))
	}
	if c.JSON {
		return printJSON(list.Agents)
	}
	t := table{columns: []column{
		{title: "name"},
		{title: "title"},
		{title: "version"},
		{title: "surfaces"},
		{title: "can", elastic: true},
	}}
	for _, a := range list.Agents {
		version := word(a.Version)
		if !a.Installed {
			version = word("not installed").in(faint)
		}
		t.add(word(a.Name), word(a.Title), version, word(strings.Join(a.Surfaces, ",")), word(abilities(a.Can)))
	}
	t.print()
	for _, a := range list.Agents {
		if !a.Installed {
			note("For %s, %s.", inline(a.Title), inline(a.Install))
		}
	}
	return nil
}

func abilities(can model.Abilities) string {
	var names []string
	for _, ability := range []struct {
		name string
		has  bool
	}{
		{"prompt", can.Prompt},
		{"state", can.State},
		{"resume", can.Resume},
		{"fork", can.Fork},
		{"history", can.History},
	} {
		if ability.has {
			names = append(names, ability.name)
		}
	}
	return strings.Join(names, ",")
}

// listAgents returns a node's agents at once, without waiting for their versions.
func listAgents(ctx context.Context, api *client.Client, node string) ([]model.Agent, error) {
	list, err := client.Get[model.Agents](ctx, api, "/api/agents", client.Query{"node": node, "quick": "1"})
	return list.Agents, err
}

func agentName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func isBuiltInAgent(typed string) bool { return registry.Named(agentName(typed)) != nil }

// isAgent also knows the agents of a node's agents.toml.
func isAgent(ctx context.Context, api *client.Client, node, typed string) bool {
	if isBuiltInAgent(typed) {
		return true
	}
	if len(strings.Fields(typed)) != 1 {
		return false
	}
	agents, _ := listAgents(ctx, api, node) // the request that follows reports a server that is away
	return slices.ContainsFunc(agents, func(a model.Agent) bool { return a.Name == agentName(typed) })
}

// suggestAgents suggests the node's agents or, while the server is away, the built-in ones.
func suggestAgents(ctx context.Context, server remote, node string) (all []suggestion) {
	if api, err := server.connect(); err == nil {
		agents, _ := listAgents(ctx, api, node)
		for _, a := range agents {
			all = append(all, suggestion{a.Name, a.Title})
		}
	}
	if all == nil {
		for _, a := range registry.All() {
			all = append(all, suggestion{a.Traits().Name, a.Traits().Title})
		}
	}
	return all
}

// taskAgents names the installed agents that can attempt a task or, while the server is away, the built-in ones.
func taskAgents(ctx context.Context, api *client.Client) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	agents, _ := listAgents(ctx, api, "")
	for _, a := range agents {
		if a.Installed && a.Can.Prompt {
			names = append(names, a.Name)
		}
	}
	if names != nil {
		return names
	}
	cannotAttempt := func(a agent.Agent) bool { return !a.Traits().Can.Prompt }
	builtIn := slices.DeleteFunc(registry.All(), cannotAttempt)
	return registry.Names(builtIn)
}
