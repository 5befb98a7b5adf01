package cli

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

// personaFlags have no variables, so that one which was set for `new` does not slip into a persona.
type personaFlags struct {
	Agent          *string  `env:"-" short:"a" placeholder:"AGENT" complete:"agents" help:"Without one, it goes with any agent."`
	Surface        *string  `env:"-" placeholder:"KIND" help:"terminal, or chat for an agent that has one."`
	Model          *string  `env:"-" short:"m" placeholder:"MODEL" help:"The agent's model."`
	PermissionMode *string  `env:"-" placeholder:"MODE" help:"One of the agent's own, such as plan or read-only."`
	Account        *string  `env:"-" placeholder:"NAME" help:"One of those that 'commander accounts' lists."`
	Arg            []string `env:"-" sep:"none" placeholder:"ARG" help:"An extra argument for the agent; repeat it for each."`
	Instructions   *string  `env:"-" short:"i" placeholder:"TEXT" help:"Added to the agent's own. With -, standard input."`
	Env            []string `env:"-" short:"e" sep:"none" placeholder:"NAME[=VALUE]" help:"A variable; repeat it for each. Leave a secret's value out, and it is taken from your environment."`
	MCPConfig      string   `env:"-" name:"mcp-config" placeholder:"FILE" help:"A JSON file with mcpServers. With -, standard input."`
	CommanderTools *string  `env:"-" placeholder:"TOOLS" help:"Let the agent read history, or also start sessions: history, sessions or none."`
	HistoryScope   *string  `env:"-" placeholder:"SCOPE" help:"Whose history those tools read: repository, which is the default, or all."`

	Node string `placeholder:"NAME" help:"The node whose agents and accounts it must fit, if there are several."`
	remote
}

func (f *personaFlags) edit(ctx context.Context) (e model.PersonaEdit, err error) {
	e = model.PersonaEdit{Surface: f.Surface, Model: f.Model, PermissionMode: f.PermissionMode, Account: f.Account}
	e.CommanderTools, e.HistoryScope = f.CommanderTools, f.HistoryScope
	if f.Agent != nil {
		e.Agent = new(agentName(*f.Agent))
	}
	if f.Arg != nil {
		e.Args = new(slices.DeleteFunc(f.Arg, func(arg string) bool { return arg == "" }))
	}
	if e.Instructions, err = textOfFlag(ctx, f.Instructions); err != nil {
		return e, err
	}
	if e.Env, err = variablesOf(f.Env); err != nil {
		return e, err
	}
	e.MCPServers, err = readServers(ctx, f.MCPConfig)
	return e, err
}

func variablesOf(typed []string) (map[string]*string, error) {
	variables := map[string]*string{}
	for i, entry := range typed {
		name, value, isSet := strings.Cut(entry, "=")
		if !isSet {
			value, isSet = os.LookupEnv(name)
		}
		if !isSet { // it is not named, since it may be a secret in the wrong place
			return nil, fault.Invalid("--env number %d names no variable of your environment; "+
				"export it first, or give NAME=VALUE", i+1)
		}
		variables[name] = &value
	}
	return variables, nil
}

func readServers(ctx context.Context, file string) (map[string]*model.MCPServer, error) {
	var text string
	var err error
	switch file {
	case "":
		return map[string]*model.MCPServer{}, nil
	case "-":
		text, err = textOf(ctx, []string{"-"})
	default:
		var content []byte
		content, err = os.ReadFile(file)
		text = string(content)
	}
	if err != nil {
		return nil, fault.Invalid("--mcp-config: %v", err)
	}
	return parseServers(text)
}

func parseServers(text string) (map[string]*model.MCPServer, error) {
	var config struct{ MCPServers map[string]*model.MCPServer }
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	const form = `--mcp-config needs {"mcpServers": {"NAME": {…}}}, ` +
		`each with command, args and env, or url and headers`
	if err := decoder.Decode(&config); err != nil {
		return nil, fault.Invalid("%s (%v)", form, err)
	}
	// A server that is null would be taken out of the persona, which only --remove-mcp is to do.
	hasNull := slices.Contains(slices.Collect(maps.Values(config.MCPServers)), nil)
	if config.MCPServers == nil || hasNull {
		return nil, fault.Invalid("%s", form)
	}
	return config.MCPServers, nil
}

func (f *personaFlags) save(ctx context.Context, api *client.Client, route string, body any) error {
	if f.Node != "" {
		route += client.Query{"node": f.Node}.Encode()
	}
	var saved model.PersonaSummary
	if err := api.Do(ctx, route, body, &saved); err != nil {
		return err
	}
	if f.JSON {
		return printJSON(saved)
	}
	tell("Saved the persona %s.", inline(saved.Name))
	return nil
}

type personaAddCommand struct {
	Name string `arg:"" name:"persona" help:"Up to 40 lower-case letters, digits, - and _."`
	personaFlags
}

func (*personaAddCommand) Help() string {
	return "    commander persona add reviewer -a AGENT --permission-mode plan -i - < review.md\n" +
		"    commander persona add deployer --env DEPLOY_TOKEN --mcp-config servers.json\n" +
		"    commander new --persona reviewer"
}

func (c *personaAddCommand) Run(ctx context.Context, api *client.Client) error {
	edit, err := c.edit(ctx)
	if err != nil {
		return err
	}
	return c.save(ctx, api, "POST /api/personas", model.Persona{Name: c.Name}.Edited(edit))
}

type personaSetCommand struct {
	Name string `arg:"" name:"persona" complete:"personas" help:"Its name."`
	personaFlags
	RemoveEnv []string `env:"-" placeholder:"NAME" help:"A variable to take out."`
	RemoveMCP []string `env:"-" name:"remove-mcp" placeholder:"NAME" help:"An MCP server to take out."`
}

func (c *personaSetCommand) Run(ctx context.Context, api *client.Client) error {
	p, err := findPersona(ctx, api, c.Name)
	if err != nil {
		return err
	}
	edit, err := c.edit(ctx)
	if err != nil {
		return err
	}
	if err := markRemoved(edit.Env, c.RemoveEnv, p.Env); err != nil {
		return err
	}
	if err := markRemoved(edit.MCPServers, c.RemoveMCP, p.MCPServers); err != nil {
		return err
	}
	return c.save(ctx, api, "PATCH "+personaPath(p.Name), edit)
}

// markRemoved refuses a name that is not there, so that a typo does not leave a secret in place.
func markRemoved[V any](changes map[string]*V, names, present []string) error {
	for _, name := range names {
		if !slices.Contains(present, name) {
			return fault.NotFound("the persona has no %.100q to take out; `commander persona show` lists what it has",
				name)
		}
		changes[name] = nil
	}
	return nil
}
