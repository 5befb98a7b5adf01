package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type nodeCommand struct {
	Ls     nodeLsCommand     `cmd:"" default:"1" aliases:"list" help:"List the machines, and how each is doing."`
	Add    nodeAddCommand    `cmd:"" help:"Add a machine that the server can reach over SSH, or upgrade one."`
	Invite nodeInviteCommand `cmd:"" help:"Print the command with which one machine joins the server."`
	Rm     nodeRmCommand     `cmd:"" aliases:"remove" help:"Remove a machine at once, and park its sessions. Its history stays."`
}

// findNode returns the node that has a name, as people type it.
func findNode(ctx context.Context, api *client.Client, typed string) (model.Node, error) {
	nodes, err := listNodes(ctx, api)
	if err != nil {
		return model.Node{}, err
	}
	typed = strings.TrimSpace(typed)
	for _, matches := range []func(model.Node) bool{
		func(n model.Node) bool { return n.Name == typed },
		func(n model.Node) bool { return folded(n.Name) == folded(typed) },
		func(n model.Node) bool { return typed != "" && n.Machine != nil && n.Machine.SSH == typed },
	} {
		if i := slices.IndexFunc(nodes, matches); i >= 0 {
			return nodes[i], nil
		}
	}
	return model.Node{}, fault.NotFound("there is no machine %.100q; `commander node ls` lists them", typed)
}

type nodeLsCommand struct{ remote }

func (c *nodeLsCommand) Run(ctx context.Context, api *client.Client) error {
	nodes, err := listNodes(ctx, api)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(nodes)
	}
	t := table{columns: []column{
		{title: "name"},
		{title: "state"},
		{title: "link", elastic: true},
		{title: "round trip"},
		{title: "load"},
		{title: "version"},
		{title: "agents", elastic: true},
	}}
	for _, n := range nodes {
		t.add(nodeRow(n)...)
	}
	t.print()
	for _, n := range nodes {
		if !n.Up && n.Machine != nil && n.Machine.Problem != "" {
			tell("%s: %s", inline(n.Name), inline(n.Machine.Problem))
		}
	}
	return nil
}

func nodeRow(n model.Node) []cell {
	state, link := word("up"), word("server")
	var roundTrip, load, agents cell
	if !n.Up {
		state = word("down").in(red)
	}
	if m := n.Machine; m != nil {
		link, agents = word("joined"), word(strings.Join(m.Agents, ","))
		if m.SSH != "" {
			link = word("ssh " + m.SSH)
		}
		if n.Up {
			roundTrip = word(fmt.Sprintf("%.0f ms", m.RoundTripMS))
			load = word(fmt.Sprintf("%.1f/%d", m.Load, m.CPUs))
		}
	}
	return []cell{word(n.Name), state, link, roundTrip, load, word(n.Version), agents}
}

type nodeAddCommand struct {
	Target  string `arg:"" name:"ssh-target" help:"As you would give it to ssh, such as user@box."`
	Name    string `aliases:"node" placeholder:"NAME" help:"What to call it. Defaults to the target's host."`
	Archive string `placeholder:"FILE" help:"A release archive, for a machine of another platform than the server's."`
	Via     string `placeholder:"NODE" help:"Which node dials it, if there are several."`
	Yes     bool   `short:"y" help:"Put Commander in your home there without asking."`
	remote
}

func (*nodeAddCommand) Help() string {
	return "The server uses your own ssh, with its configuration. The login has to work without a question.\n\n" +
		"    commander node add me@box"
}

func (c *nodeAddCommand) Run(ctx context.Context, api *client.Client) error {
	node, err := c.add(ctx, api)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(node)
	}
	agents, err := listAgents(ctx, api, node.Name)
	if err != nil {
		return fmt.Errorf("%s was added, but its agents cannot be listed: %w", node.Name, err)
	}
	var installed []string
	for _, a := range agents {
		if a.Installed {
			installed = append(installed, a.Name)
		}
	}
	stdout.line("%s is up, with these agents: %s.", inline(node.Name), inline(strings.Join(installed, ", ")))
	note("Start a session there with `commander new --node %s --dir '~/FOLDER'`.", inline(shellquote.Join(node.Name)))
	return nil
}

// add has the server reach the machine. Without --yes, it asks before Commander is put there.
func (c *nodeAddCommand) add(ctx context.Context, api *client.Client) (model.Node, error) {
	req := model.NewMachine{SSH: c.Target, Name: c.Name, Archive: c.Archive, Server: c.Via, Install: c.Yes}
	if _, err := os.Stat(c.Archive); err == nil { // otherwise it is a path on the server
		req.Archive, _ = filepath.Abs(c.Archive)
	}
	node, err := addMachine(ctx, api, req)
	if !hasCode(err, "needs_install") {
		return node, err
	}
	req.Install, _ = confirm(ctx, inline(err.Error())+". Put it there?") // an interruption is no
	if !req.Install {
		return node, cmp.Or(ctx.Err(), exit(exitFailed, "nothing was installed; to go ahead unasked, add --yes"))
	}
	return addMachine(ctx, api, req)
}

func addMachine(ctx context.Context, api *client.Client, req model.NewMachine) (model.Node, error) {
	defer busy("Reaching %s", req.SSH)()
	var node model.Node
	err := api.Patient().Do(ctx, "POST /api/nodes", req, &node)
	return node, err
}

type nodeInviteCommand struct {
	Name string `aliases:"node" placeholder:"NAME" help:"What to call the machine. Defaults to what it calls itself."`
	remote
}

func (c *nodeInviteCommand) Run(ctx context.Context, api *client.Client) error {
	var invite model.NodeInvite
	if err := api.Do(ctx, "POST /api/node-invites", map[string]string{"name": c.Name}, &invite); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(invite)
	}
	note("Run this on the machine. It works once, until %s.", invite.ExpiresAt.Local().Format("15:04"))
	stdout.line("%s", inline(invite.Command))
	if invite.Warning != "" {
		tell("%s", inline(invite.Warning))
	}
	return nil
}

type nodeRmCommand struct {
	Name string `arg:"" name:"machine" complete:"nodes" help:"Its name."`
	remote
}

func (c *nodeRmCommand) Run(ctx context.Context, api *client.Client) error {
	node, err := findNode(ctx, api, c.Name)
	if err != nil {
		return err
	}
	if err := api.Do(ctx, "DELETE /api/nodes/"+url.PathEscape(node.Name), nil, nil); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(node)
	}
	tell("Removed %s. Its projects and its history stay.", inline(node.Name))
	if !node.Up && node.Machine != nil {
		tell("It could not be told, so agents may still be running there; `commander shutdown` on it ends them.")
	}
	return nil
}

func suggestNodes(ctx context.Context, api *client.Client) (all []suggestion) {
	nodes, _ := listNodes(ctx, api)
	for _, n := range nodes {
		all = append(all, suggestion{n.Name, n.Version})
	}
	return all
}

func listNodes(ctx context.Context, api *client.Client) ([]model.Node, error) {
	reply, err := client.Get[struct{ Nodes []model.Node }](ctx, api, "/api/nodes", nil)
	return reply.Nodes, err
}
