package api

import (
	"context"
	"strings"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
)

func (s *server) nodeRoutes() {
	route(s, op{Route: "GET /api/nodes", ID: "listNodes", Need: auth.AnyToken,
		Summary: "List the nodes, with their roots and indexing progress"}, s.listNodes)
	route(s, op{Route: "DELETE /api/nodes/{name}", ID: "forgetNode", Need: auth.Admin,
		Summary: "Forget a lost node, or remove and revoke a machine, keeping its history"}, s.forgetNode)
	route(s, op{Route: "GET /api/nodes/{name}/folders", ID: "listFolders", Need: auth.Admin,
		Summary: "List the folders in a folder, for picking a project"}, s.listFolders)
	route(s, op{Route: "GET /api/nodes/{name}/checkup", ID: "checkNode", Need: auth.Control,
		Summary: "Have a node try the programs that its sessions need"}, s.checkNode)
	route(s, op{Route: "POST /api/nodes/{name}/shutdown", ID: "shutDownNode", Need: auth.Admin,
		Summary: "Park every session of a node, and end its server and its hosts"}, s.shutDownNode)
}

type nodeList struct {
	Nodes []model.Node `json:"nodes"`
}

func (s *server) listNodes(ctx context.Context, _ *empty) (*body[nodeList], error) {
	nodes, err := s.Store.Nodes(ctx)
	return reply(nodeList{nodes}, err)
}

func (s *server) forgetNode(ctx context.Context, in *struct {
	Name string `path:"name"`
}) (*empty, error) {
	return nil, s.Store.ForgetNode(ctx, in.Name)
}

func (s *server) listFolders(ctx context.Context, in *struct {
	Name string `path:"name"`
	Path string `query:"path" maxLength:"4096" doc:"Defaults to the home directory"`
}) (*body[model.Listing], error) {
	return reply(onChosenNode(ctx, s, in.Name, func(n *live.Node) (model.Listing, error) {
		return n.Folders.List(in.Path)
	}))
}

func (s *server) checkNode(ctx context.Context, in *struct {
	Name string `path:"name"`
}) (*body[model.Checkup], error) {
	return reply(onChosenNode(ctx, s, in.Name, func(n *live.Node) (model.Checkup, error) { return n.CheckUp(ctx) }))
}

func (s *server) shutDownNode(ctx context.Context, in *struct {
	Name string `path:"name"`
}) (*body[live.Shutdown], error) {
	return reply(onChosenNode(ctx, s, in.Name, func(n *live.Node) (live.Shutdown, error) { return n.Shutdown(ctx) }))
}

// chooseNode checks a node's name. Without one it picks this node, or the only one there is.
func (s *server) chooseNode(ctx context.Context, name string) (string, error) {
	if name != "" {
		_, err := s.Store.Node(ctx, name)
		return name, err
	}
	if s.Node != nil {
		return s.Node.Name, nil
	}
	nodes, err := s.Store.Nodes(ctx)
	if err != nil {
		return "", err
	}
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.Name
	}
	switch len(names) {
	case 0:
		return "", fault.Unavailable("no node has joined yet; run `commander serve` against this database")
	case 1:
		return names[0], nil
	}
	return "", fault.Invalid("there are several nodes; set node to one of: %s", strings.Join(names, ", "))
}
