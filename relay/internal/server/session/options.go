package session

import (
	"cmp"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/custom"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/server/birth"
	"commander/shared/fault"
	"commander/shared/model"
)

// Check implements [live.Sessions].
func (m *Manager) Check(o model.Options) error { return m.checkEquipped(o, model.Equipment{}) }

// checkEquipped is Check for a session that also has a persona's equipment.
func (m *Manager) checkEquipped(o model.Options, e model.Equipment) error {
	a, err := m.agentFor(o)
	if err != nil {
		return err
	}
	launch := agent.Launch{Kind: model.Blank, Options: o, Equipment: e, Definition: definitionOf(a)}
	if !a.Traits().HasAccounts() && o.Account != "" {
		return fault.Invalid("%s has no accounts", a.Traits().Title)
	}
	if a.Traits().HasAccounts() {
		asked := model.Session{Agent: o.Agent, Account: o.Account}
		if launch.Root, err = m.rootFor(asked, birth.Start{}); err != nil {
			return err
		}
	}
	return m.processes.CheckLaunch(o.Agent, launch)
}

// agentFor returns the agent that o names, if it has o's surface.
func (m *Manager) agentFor(o model.Options) (agent.Agent, error) {
	a := m.Agents.Named(o.Agent)
	if a == nil {
		return nil, m.errNoAgent(o.Agent)
	}
	if traits := a.Traits(); !slices.Contains(traits.Surfaces, o.Surface) {
		return nil, fault.Invalid("%s has no %s surface; use terminal", traits.Title, o.Surface)
	}
	return a, nil
}

func (m *Manager) errNoAgent(name string) error {
	agents, problems := m.Agents.All()
	names := strings.Join(registry.Names(agents), ", ")
	if len(problems) > 0 {
		return fault.Invalid("node %q has no agent %.100q; it has %s, and this mistake: %s",
			m.Node, name, names, problems[0])
	}
	return fault.Invalid("node %q has no agent %.100q; use one of %s, or define it in agents.toml", m.Node, name, names)
}

// definitionOf returns nil for a built-in agent.
func definitionOf(a agent.Agent) *agent.Definition {
	if defined, ok := a.(custom.Agent); ok {
		return &defined.Definition
	}
	return nil
}

// converses reports whether a session's next process is on a conversation. A user's own agent has one in a terminal
// only if it began as a chat.
func (m *Manager) converses(row model.Session) bool {
	traits := m.agent(row.Agent).Traits()
	hasConversation := traits.Converses() && row.Link != nil
	return hasConversation || traits.ConversesOn(row.Surface)
}

// rootFor returns the account to run under: the worker's, else the decision's, else the session's, else the default.
func (m *Manager) rootFor(row model.Session, decision birth.Start) (agent.Root, error) {
	var names []string
	byName := map[string]agent.Root{}
	for _, root := range m.Roots {
		if root.Agent != row.Agent {
			continue
		}
		if root.Path == decision.Worker.Root {
			return root, nil
		}
		names = append(names, root.Name)
		byName[root.Name] = root
	}
	for _, name := range []string{decision.Account, cmp.Or(row.Account, names[0])} {
		if root, ok := byName[name]; ok {
			return root, nil
		}
	}
	if row.Process != "" && len(names) == 1 { // it ran before, on another node or before the root was renamed
		return byName[names[0]], nil
	}
	return agent.Root{}, fault.Invalid("node %q has no %s account named %q; it has: %s",
		m.Node, row.Agent, row.Account, strings.Join(names, ", "))
}
