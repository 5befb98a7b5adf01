package opencode

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"commander/relay/internal/agent"
	"commander/shared/fault"
	"commander/shared/model"
)

// contentVariable has settings that are laid over those in OpenCode's files.
const contentVariable = "OPENCODE_CONFIG_CONTENT"

type object = map[string]any

// Equip implements [agent.Equippable]. It keeps the settings that the user has in the same variable.
func (Agent) Equip(l agent.Launch) (agent.Launch, error) {
	var config object
	own := cmp.Or(l.Env.Get(contentVariable), "{}")
	if err := json.Unmarshal([]byte(own), &config); err != nil || config == nil {
		return l, fault.Invalid("%s is not a plain JSON object, so a persona cannot add to it", contentVariable)
	}
	if l.Equipment.Instructions != "" {
		files, _ := config["instructions"].([]any) // there may be none
		config["instructions"] = append(files, instructionsFile(l))
	}
	servers, ok := config["mcp"].(object)
	if !ok {
		servers = object{}
	}
	for name, server := range l.Equipment.MCPServers {
		settings := settingsOf(server)
		if name == agent.ToolsServer && l.HasTools() {
			settings.Timeout = agent.LongestToolCall.Milliseconds()
		}
		servers[name] = settings
	}
	config["mcp"] = servers
	content, _ := json.Marshal(config) // it holds only what came from JSON
	l.Env = l.Env.With(contentVariable, string(content))
	return l, nil
}

type serverSettings struct {
	Type        string            `json:"type"`
	Command     []string          `json:"command,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	URL         string            `json:"url,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
	Timeout     int64             `json:"timeout,omitempty"`
}

func settingsOf(s model.MCPServer) serverSettings {
	if s.URL != "" {
		return serverSettings{Type: "remote", URL: s.URL, Headers: s.Headers}
	}
	return serverSettings{Type: "local", Command: append([]string{s.Command}, s.Args...), Environment: s.Env}
}

// instructionsFile is named for its content, because OpenCode reads it at each turn: an edit must not reach a
// process that is running.
func instructionsFile(l agent.Launch) string {
	sum := sha256.Sum256([]byte(l.Equipment.Instructions))
	return filepath.Join(l.OwnDir, fmt.Sprintf("persona-%x.md", sum[:8]))
}

func provideInstructions(l agent.Launch) error {
	if l.Equipment.Instructions == "" {
		return nil
	}
	return agent.Provide(instructionsFile(l), []byte(l.Equipment.Instructions))
}
