// Package shell launches the user's shell as an agent that has no conversations.
package shell

import (
	"cmp"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
)

// Agent is $SHELL.
type Agent struct{}

// Traits implements [agent.Agent].
func (Agent) Traits() agent.Traits {
	return agent.Traits{
		Name:     "shell",
		Title:    "Shell",
		Icon:     "terminal",
		Install:  "set SHELL to a shell that exists",
		Surfaces: []string{model.Terminal},
	}
}

// Command implements [agent.Agent].
func (Agent) Command(l agent.Launch) (agent.Command, error) {
	if l.Prompt != "" || l.Model != "" || l.PermissionMode != "" {
		return agent.Command{}, fault.Invalid("a shell takes no prompt, model or permission mode; " +
			"send it input once it runs")
	}
	program := cmp.Or(l.Env.Get("SHELL"), "/bin/sh")
	return agent.Command{Argv: append([]string{program}, l.Args...), Env: l.Env}, nil
}

// Observe implements [agent.Agent].
func (Agent) Observe(agent.Process) surface.Report { return surface.Report{} }

// Holders implements [agent.Agent].
func (Agent) Holders(agent.Root) ([]model.Holder, error) { return nil, nil }

// Daemons implements [agent.Agent].
func (Agent) Daemons(agent.Root) proc.Spared { return proc.Spared{} }
