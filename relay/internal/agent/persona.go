package agent

import (
	"slices"
	"strconv"
	"strings"

	"commander/shared/fault"
	"commander/shared/model"
)

// Equippable is an [Agent] that takes a persona's instructions and MCP servers.
type Equippable interface {
	// Equip returns l with the Args and Env that give the CLI those of l.Equipment, for its Command to pass on. It
	// refuses what the CLI cannot take, with a fault. Nothing of a server but its name may be in Args or in a file.
	Equip(l Launch) (Launch, error)
}

// secretPrefix starts the variables that carry the settings of MCP servers.
const secretPrefix = "COMMANDER_MCP_"

// Equipped returns l with all of its persona's equipment in its Args and Env.
func Equipped(a Agent, l Launch) (Launch, error) {
	traits, equipment := a.Traits(), l.Equipment
	// These would move the agent's files, or hide its processes, without Commander knowing.
	reserved := []string{"HOME", "PWD", "COMMANDER_RUN", traits.RootVariable}
	for _, name := range model.SortedKeys(equipment.Env) {
		if slices.Contains(reserved, name) || strings.HasPrefix(name, secretPrefix) {
			return l, fault.Invalid("a persona cannot set %s, which Commander decides; "+
				"to use another folder of the agent's, choose an account", name)
		}
		l.Env = l.Env.With(name, equipment.Env[name])
	}
	if equipment.Instructions == "" && len(equipment.MCPServers) == 0 {
		return l, nil
	}
	equippable, ok := a.(Equippable)
	if !ok && l.HasTools() {
		return l, fault.Invalid("%s takes no MCP servers, so it cannot have Commander's tools", traits.Title)
	}
	if !ok {
		return l, fault.Invalid("%s takes no instructions or MCP servers from a persona", traits.Title)
	}
	return equippable.Equip(l)
}

// Hide puts a secret in a new variable of l.Env, and returns that variable's name.
func (l *Launch) Hide(secret string) (variable string) {
	earlier := l.Env.Only(secretPrefix + "*")
	variable = secretPrefix + strconv.Itoa(len(earlier)+1)
	l.Env = l.Env.With(variable, secret)
	return variable
}

// HideServers returns l's MCP servers with ${VARIABLE} in place of every value, for a CLI that expands those.
func (l *Launch) HideServers() map[string]model.MCPServer {
	refer := func(value string) string {
		if value == "" {
			return ""
		}
		return "${" + l.Hide(value) + "}"
	}
	referEach := func(values map[string]string) map[string]string {
		references := map[string]string{}
		for _, name := range model.SortedKeys(values) {
			references[name] = refer(values[name])
		}
		return references
	}
	hidden := map[string]model.MCPServer{}
	for _, name := range model.SortedKeys(l.Equipment.MCPServers) {
		s := l.Equipment.MCPServers[name]
		server := model.MCPServer{
			Command: refer(s.Command),
			Env:     referEach(s.Env),
			URL:     refer(s.URL),
			Headers: referEach(s.Headers),
		}
		for _, arg := range s.Args {
			server.Args = append(server.Args, refer(arg))
		}
		hidden[name] = server
	}
	return hidden
}
