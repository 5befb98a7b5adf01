package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"commander/relay/internal/host/link"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/datadir"
	"commander/shared/auth"
	"commander/shared/model"
)

// While no server runs, the hosts of a data directory still hold its agents. A client that was found with
// [Settings.OrHosts] then answers by itself, from what they say, the few routes that list and show sessions.

// WithoutServer reports whether the client is answering from the hosts.
func (c *Client) WithoutServer() bool { return c.orHosts && c.dir.Unused() }

func runningHosts(dir datadir.Dir) []protocol.Dir {
	return slices.DeleteFunc(protocol.Dirs(dir), func(host protocol.Dir) bool { return !host.IsRunning() })
}

func notRunning(dir datadir.Dir) error {
	message := fmt.Sprintf("Commander is not running (data directory %s); start it with `commander up`", dir)
	if len(runningHosts(dir)) > 0 {
		message += ". Its agents go on meanwhile, and `ls`, `attach` and `screen` reach them"
	}
	return &UnreachableError{message}
}

// heldSession is a session, and the host that has it.
type heldSession struct {
	protocol.Listed
	host protocol.Dir
}

func (c *Client) heldSessions(ctx context.Context) ([]heldSession, error) {
	hosts := runningHosts(c.dir)
	if len(hosts) == 0 {
		return nil, notRunning(c.dir)
	}
	var all []heldSession
	for _, host := range hosts {
		listed, err := callHost[[]protocol.Listed](ctx, host, protocol.PathList, struct{}{})
		if err != nil {
			return nil, err
		}
		for _, one := range listed {
			all = append(all, heldSession{one, host})
		}
	}
	slices.SortFunc(all, func(a, b heldSession) int {
		return a.Label.Session.CreatedAt.Compare(b.Label.Session.CreatedAt)
	})
	return all, nil
}

func callHost[Reply any](ctx context.Context, host protocol.Dir, path string, request any) (Reply, error) {
	hostClient := link.New(host)
	defer hostClient.Close()
	return link.Call[Reply](ctx, hostClient, path, request)
}

// askHosts answers a request as the server would.
func (c *Client) askHosts(req *http.Request) (*http.Response, error) {
	held, err := c.heldSessions(req.Context())
	if err != nil {
		return nil, err
	}
	reply, err := c.replyFrom(held, req)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(reply)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, err
}

func (c *Client) replyFrom(held []heldSession, req *http.Request) (any, error) {
	sessions := []model.Session{}
	projects := map[uuid.UUID]model.Project{}
	states := strings.Split(req.URL.Query().Get("state"), ",")
	for _, s := range held {
		if row := s.Row(); slices.Contains(states, row.State) {
			sessions = append(sessions, row.Via(cmp.Or(row.Server, row.Node), c.URL))
		}
		for _, p := range s.Label.Places {
			projects[p.ID] = p
		}
		if req.URL.Path == "/api/sessions/"+s.Run.Session.String()+"/screen" {
			text, err := callHost[string](req.Context(), s.host, protocol.PathText, protocol.Target{Run: s.Run.ID})
			return map[string]string{"text": text}, err
		}
	}
	switch req.Method + " " + req.URL.Path {
	case "GET /api/sessions":
		return map[string]any{"sessions": sessions, "nextCursor": nil}, nil
	case "GET /api/projects":
		return map[string]any{"projects": slices.Collect(maps.Values(projects)), "nextCursor": nil}, nil
	case "GET /api/client-config":
		return map[string]any{"node": c.Node, "token": model.Token{Grant: auth.Owner()}}, nil
	}
	return nil, notRunning(c.dir)
}

// joinAtHost opens a session's socket at the host that has it.
func (c *Client) joinAtHost(ctx context.Context, session uuid.UUID) (*Socket, error) {
	held, err := c.heldSessions(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range held {
		if s.Run.Session != session {
			continue
		}
		dialer := websocket.Dialer{
			NetDialContext:   func(ctx context.Context, _, _ string) (net.Conn, error) { return s.host.Dial(ctx) },
			HandshakeTimeout: dialLimit,
		}
		return c.dial(ctx, dialer, "ws://host"+protocol.PathSocket+"?session="+session.String(), nil)
	}
	return nil, notRunning(c.dir)
}
