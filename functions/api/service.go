package api

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"commander/shared/auth"
	"commander/shared/model"
	"commander/shared/version"
)

func (s *server) serviceRoutes() {
	route(s, op{Route: "GET /healthz", ID: "health", Need: auth.Public,
		Summary: "Say whether requests can be served"}, s.health)
	route(s, op{Route: "GET /api/client-config", ID: "clientConfig", Need: auth.AnyToken,
		Summary: "Tell a client where things are and what its token may do"}, s.clientConfig)
	route(s, op{Route: "GET /api/period", ID: "readPeriod", Need: auth.AnyToken,
		Summary: "Read dates as people type them, and give the times that other routes take"}, readPeriod)
	route(s, op{Route: "GET /api/openapi.json", ID: "openAPI", Need: auth.Admin,
		Summary: "Describe every route"}, s.openAPI)
}

type health struct {
	Status string `json:"status" enum:"ok"`
}

func (s *server) health(ctx context.Context, _ *empty) (*body[health], error) {
	return reply(health{"ok"}, s.Store.Ping(ctx))
}

func (s *server) openAPI(context.Context, *empty) (*body[any], error) {
	return reply[any](s.api.OpenAPI(), nil)
}

type clientConfig struct {
	APIURL  string      `json:"apiUrl"`
	WSURL   string      `json:"wsUrl" doc:"A node's socket endpoint; append /events for changes. Empty while every node is down."`
	WSPort  int         `json:"wsPort"`
	Node    string      `json:"node,omitempty" doc:"The node that wsUrl names"`
	Version string      `json:"version"`
	Token   model.Token `json:"token" doc:"The caller's own"`
}

func (s *server) clientConfig(ctx context.Context, _ *empty) (*body[clientConfig], error) {
	cfg := clientConfig{APIURL: cmp.Or(s.APIURL, s.baseURL(ctx)), Version: version.Version, Token: callOf(ctx).token}
	node, err := s.nearestNode(ctx)
	if err != nil || node.URL == "" {
		return reply(cfg, err)
	}
	u, err := url.Parse(node.URL)
	if err != nil {
		return nil, err
	}
	cfg.Node, cfg.WSURL = node.Name, model.SocketURL(node.URL)
	defaultPorts := map[string]string{"http": "80", "https": "443"}
	cfg.WSPort, err = strconv.Atoi(cmp.Or(u.Port(), defaultPorts[u.Scheme]))
	return reply(cfg, err)
}

// nearestNode returns this node as the caller reaches it, else any that is up, else none.
func (s *server) nearestNode(ctx context.Context) (model.Node, error) {
	if s.Node != nil {
		return model.Node{Name: s.Node.Name, URL: s.baseURL(ctx)}, nil
	}
	nodes, err := s.Store.Nodes(ctx)
	for _, n := range nodes {
		if n.Up && n.Machine == nil {
			return n, nil
		}
	}
	return model.Node{}, err
}
