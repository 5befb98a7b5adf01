package remote

import (
	"slices"
	"sync"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/custom"
	"commander/relay/internal/agent/registry"
)

// catalogLife lets one start look an agent up many times for one round trip.
const catalogLife = time.Second

// catalog is the agents that both the server and the machine have.
type catalog struct {
	m *Machine

	mu      sync.Mutex
	defined Definitions
	askedAt time.Time
}

// builtIn returns the server's own agents, without those that need a root and have none on the machine.
func (c *catalog) builtIn() []agent.Agent {
	return slices.DeleteFunc(registry.All(), func(a agent.Agent) bool {
		isItsRoot := func(r agent.Root) bool { return r.Agent == a.Traits().Name }
		return a.Traits().HasAccounts() && !slices.ContainsFunc(c.m.Layout().Roots, isItsRoot)
	})
}

func (c *catalog) All() (agents []agent.Agent, problems []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.askedAt) > catalogLife {
		c.refreshLocked()
	}
	agents = c.builtIn()
	for _, d := range c.defined.Agents {
		agents = append(agents, custom.Agent{Definition: d})
	}
	return agents, c.defined.Problems
}

func (c *catalog) refreshLocked() {
	defined, err := askQuickly[Definitions](c.m, "Machine.Definitions")
	if err != nil {
		return // the last answer stands, and the next call says that the machine is away
	}
	defined.Agents = keepFirst(defined.Agents, mostAgents, func(d agent.Definition) bool {
		return isOwnAgent(d.Name) && len(d.Command) > 0 && d.Title == word(d.Title)
	})
	c.defined, c.askedAt = defined, time.Now()
}

func (c *catalog) Named(name string) agent.Agent {
	agents := c.builtIn()
	if registry.Named(name) == nil {
		agents, _ = c.All()
	}
	if i := slices.Index(registry.Names(agents), name); i >= 0 {
		return agents[i]
	}
	return nil
}
