package cli

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type personaCommand struct {
	Ls      personaLsCommand      `cmd:"" default:"1" aliases:"list" help:"List the personas."`
	Show    personaShowCommand    `cmd:"" help:"Print a persona, without its secrets."`
	Add     personaAddCommand     `cmd:"" aliases:"create,new" help:"Save a new persona."`
	Set     personaSetCommand     `cmd:"" aliases:"edit" help:"Change a persona. An empty value clears a setting."`
	Default personaDefaultCommand `cmd:"" help:"Make a persona, or none, a project's default."`
	Rm      personaRmCommand      `cmd:"" aliases:"delete" help:"Delete a persona."`
}

func listPersonas(ctx context.Context, api *client.Client) ([]model.PersonaSummary, error) {
	list, err := client.Get[struct{ Personas []model.PersonaSummary }](ctx, api, "/api/personas", nil)
	return list.Personas, err
}

func findPersona(ctx context.Context, api *client.Client, name string) (model.PersonaSummary, error) {
	personas, err := listPersonas(ctx, api)
	if err != nil {
		return model.PersonaSummary{}, err
	}
	for _, p := range personas {
		if p.Name == name {
			return p, nil
		}
	}
	return model.PersonaSummary{}, fault.NotFound("there is no persona %.100q; `commander persona` lists them", name)
}

func suggestPersonas(ctx context.Context, api *client.Client) (all []suggestion) {
	personas, _ := listPersonas(ctx, api)
	for _, p := range personas {
		all = append(all, suggestion{p.Name, strings.TrimSpace(p.Agent + " " + p.Model)})
	}
	return all
}

func personaPath(name string) string { return "/api/personas/" + url.PathEscape(name) }

type personaLsCommand struct{ remote }

func (c *personaLsCommand) Run(ctx context.Context, api *client.Client) error {
	personas, err := listPersonas(ctx, api)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(personas)
	case len(personas) == 0:
		note("There are no personas. `commander persona add --help` says how to make one.")
		return nil
	}
	t := table{columns: []column{
		{title: "name"},
		{title: "agent"},
		{title: "model"},
		{title: "mode"},
		{title: "env", elastic: true},
		{title: "servers", elastic: true},
	}}
	for _, p := range personas {
		t.add(word(p.Name), word(p.Agent), word(p.Model), word(p.PermissionMode),
			word(strings.Join(p.Env, ",")), word(strings.Join(p.MCPServers, ",")))
	}
	t.print()
	return nil
}

type personaShowCommand struct {
	Name string `arg:"" name:"persona" complete:"personas" help:"Its name."`
	remote
}

func (c *personaShowCommand) Run(ctx context.Context, api *client.Client) error {
	p, err := findPersona(ctx, api, c.Name)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(p)
	}
	printSettings([]setting{
		{"name", p.Name},
		{"agent", p.Agent},
		{"surface", p.Surface},
		{"account", p.Account},
		{"model", p.Model},
		{"mode", p.PermissionMode},
		{"args", strings.Join(p.Args, " ")},
		{"env", strings.Join(p.Env, ", ")},
		{"servers", strings.Join(p.MCPServers, ", ")},
		{"tools", p.CommanderTools},
		{"history", p.HistoryScope},
	})
	if p.Instructions != "" {
		stdout.line("\n%s", inert(p.Instructions))
	}
	return nil
}

type personaDefaultCommand struct {
	Name    string `arg:"" name:"persona" complete:"personas" help:"Its name, or none."`
	Project string `short:"p" aliases:"dir" placeholder:"NAME|DIR" complete:"projects" help:"Defaults to this directory."`
	Node    string `placeholder:"NAME" help:"The node that has the directory, if there are several."`
	remote
}

func (c *personaDefaultCommand) Run(ctx context.Context, api *client.Client) error {
	var persona model.PersonaSummary
	var err error
	if c.Name != model.NoPersona {
		if persona, err = findPersona(ctx, api, c.Name); err != nil {
			return err
		}
	}
	id, err := projectAt(ctx, api, cmp.Or(c.Project, "."), c.Node)
	if err != nil {
		return err
	}
	projects, err := listProjects(ctx, api)
	if err != nil {
		return err
	}
	project := projectWithID(projects, &id)
	if project == nil {
		return fault.NotFound("the project has just been removed")
	}
	defaults := project.Defaults
	if persona.Agent != "" && defaults.Agent != "" && persona.Agent != defaults.Agent {
		defaults.Options = model.Options{} // they were the other agent's
		tell("The project's defaults for %s give way to it.", inline(project.Defaults.Agent))
	}
	defaults.Persona = persona.Name
	var edited model.Project
	err = api.Do(ctx, "PATCH "+projectPath(id), map[string]model.Defaults{"defaults": defaults}, &edited)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(edited)
	}
	tell("The persona of %s is now %s.", inline(edited.Name), c.Name)
	return nil
}

type personaRmCommand struct {
	Name string `arg:"" name:"persona" complete:"personas" help:"Its name."`
	remote
}

func (c *personaRmCommand) Run(ctx context.Context, api *client.Client) error {
	p, err := findPersona(ctx, api, c.Name)
	if err == nil {
		err = api.Do(ctx, "DELETE "+personaPath(p.Name), nil, nil)
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(p)
	}
	tell("Deleted the persona %s.", inline(p.Name))
	return nil
}
