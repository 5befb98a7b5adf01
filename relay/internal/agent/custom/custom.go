// Package custom runs the agents that a user defines in agents.toml.
//
// Commander knows nothing of such an agent's screen or files. So its terminal has no activity, unless the program
// reports one itself, and no conversation. Its chats are kept in a journal.
package custom

import (
	"cmp"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
)

// The placeholders.
const (
	promptMark = "{prompt}"
	idMark     = "{id}"
)

// Agent is one that has been defined.
type Agent struct{ Definition agent.Definition }

// Traits implements [agent.Agent].
func (a Agent) Traits() agent.Traits {
	d := a.Definition
	traits := agent.Traits{
		Name:     d.Name,
		Title:    cmp.Or(d.Title, d.Name),
		IsCustom: true,
		Program:  d.Command[0],
		Install:  "install it, or correct the command of [" + d.Name + "] in agents.toml",
		Surfaces: []string{model.Terminal},
		Can:      model.Abilities{Prompt: d.Prompt != nil, Resume: d.Resume != nil},
	}
	if d.ACP != nil {
		traits.Surfaces = append(traits.Surfaces, model.Chat)
		traits.Can.History = true
		traits.Can.Resume = true
		traits.TakesID = true
	}
	return traits
}

// Command implements [agent.Agent].
func (a Agent) Command(l agent.Launch) (agent.Command, error) {
	d := a.Definition
	added := d.ACP
	if l.Surface != model.Chat {
		var err error
		if added, err = a.terminalArgs(l); err != nil {
			return agent.Command{}, err
		}
	}
	// In one pass, so that a prompt which holds a placeholder stays as it is.
	values := strings.NewReplacer(promptMark, l.Prompt, idMark, cmp.Or(l.NativeID, l.Session.String()))
	argv := slices.Concat(fill(d.Command, values), l.Args, fill(added, values))
	return agent.Command{Argv: argv, Env: l.Env}, nil
}

// terminalArgs returns what the definition adds to the command for a launch in a terminal.
func (a Agent) terminalArgs(l agent.Launch) ([]string, error) {
	d := a.Definition
	isResume := l.Kind == model.Resume
	hasPrompt := strings.TrimSpace(l.Prompt) != ""
	hasSettings := l.Model != "" || l.PermissionMode != ""
	hasID := func(arg string) bool { return strings.Contains(arg, idMark) }
	takesID := slices.ContainsFunc(d.Command, hasID) || slices.ContainsFunc(d.Resume, hasID)

	switch {
	case isResume && !takesID:
		return nil, fault.Invalid("%s cannot continue a conversation in a terminal; use a chat, "+
			`or say how it does in agents.toml, as in resume = ["--resume", "%s"]`, d.Name, idMark)
	case hasSettings && !l.Again: // a session that has been a chat keeps its settings for when it is one again
		return nil, fault.Invalid("Commander does not know how %s takes a model or a permission mode; "+
			"give its own flags as args", d.Name)
	case hasPrompt && d.Prompt == nil:
		return nil, fault.Invalid("%s takes no first prompt; "+
			`say how it does in agents.toml, as in prompt = ["%s"]`, d.Name, promptMark)
	case isResume && hasPrompt:
		return slices.Concat(d.Resume, d.Prompt), nil
	case hasPrompt:
		return d.Prompt, nil
	case isResume || l.Again:
		return d.Resume, nil
	}
	return nil, nil
}

func fill(args []string, values *strings.Replacer) []string {
	filled := make([]string, len(args))
	for i, arg := range args {
		filled[i] = values.Replace(arg)
	}
	return filled
}

// Observe implements [agent.Agent].
func (Agent) Observe(agent.Process) surface.Report { return surface.Report{} }

// Holders implements [agent.Agent].
func (Agent) Holders(agent.Root) ([]model.Holder, error) { return nil, nil }

// Daemons implements [agent.Agent].
func (Agent) Daemons(agent.Root) proc.Spared { return proc.Spared{} }

// Undefined stands for an agent that a session was started with, and that agents.toml no longer has.
func Undefined(name string) Agent {
	return Agent{Definition: agent.Definition{Name: name, Command: []string{name}}}
}
