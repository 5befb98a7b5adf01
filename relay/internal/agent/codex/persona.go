package codex

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/shared/fault"
	"commander/shared/model"
)

// Equip implements [agent.Equippable]. Codex takes settings only as arguments, so those name the variables that have
// the secrets.
func (Agent) Equip(l agent.Launch) (agent.Launch, error) {
	added := config("developer_instructions", l.Equipment.Instructions)
	for _, name := range model.SortedKeys(l.Equipment.MCPServers) {
		server := l.Equipment.MCPServers[name]
		var table string
		switch {
		case server.URL == "":
			table = localServer(&l, server)
		case mayHoldSecret(server.URL):
			return l, fault.Invalid("Codex takes the url of the MCP server %s only on its command line, "+
				"so that may have no query or password; give the key in headers", name)
		default:
			table = remoteServer(&l, server)
		}
		added = append(added, "-c", "mcp_servers."+name+"="+table)
	}
	if l.HasTools() { // the user has allowed them by asking for them
		server := "mcp_servers." + agent.ToolsServer
		added = append(added, config(server+".default_tools_approval_mode", "approve")...)
		added = append(added, "-c", fmt.Sprint(server, ".tool_timeout_sec=", agent.LongestToolCall.Seconds()))
	}
	l.Args = slices.Concat(l.Args, added)
	return l, nil
}

// localServer has a shell start the server, since Codex expands no variable in a command or its arguments.
func localServer(l *agent.Launch, server model.MCPServer) string {
	var script strings.Builder
	for _, name := range model.SortedKeys(server.Env) {
		fmt.Fprintf(&script, "export %s=%s\n", name, quote(server.Env[name]))
	}
	script.WriteString("exec " + quote(server.Command))
	for _, arg := range server.Args {
		script.WriteString(" " + quote(arg))
	}
	variable := l.Hide(script.String())
	return fmt.Sprintf(`{command="/bin/sh", args=["-c", 'eval "$%s"'], env_vars=[%q]}`, variable, variable)
}

// quote makes any text one word for a shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func remoteServer(l *agent.Launch, server model.MCPServer) string {
	var headers []string
	for _, name := range model.SortedKeys(server.Headers) {
		variable := l.Hide(server.Headers[name])
		headers = append(headers, tomlString(name)+"="+tomlString(variable))
	}
	return fmt.Sprintf(`{url=%s, env_http_headers={%s}}`, tomlString(server.URL), strings.Join(headers, ", "))
}

func mayHoldSecret(address string) bool {
	parsed, err := url.Parse(address)
	return err != nil || parsed.User != nil || parsed.RawQuery != ""
}
