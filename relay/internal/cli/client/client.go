// Package client calls a Commander's routes and opens its sockets.
//
//	c, err := client.Find(client.Settings{}, os.Environ())
//	sessions, err := client.List[model.Session](ctx, c, "/api/sessions", nil, "sessions", 0)
//
// What the server refuses comes back as a [fault.Error], and a server that does
// not answer as an [UnreachableError]. The token never follows a redirect.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"commander/relay/internal/machine/datadir"
	"commander/shared/version"
)

// replyLimit bounds the wait for a reply's headers. Starting a session can take a good part of it.
const replyLimit = 2 * time.Minute

// Client calls one server with one token.
type Client struct {
	URL string
	// Node is the name of the node that was found through the data directory, and is otherwise empty.
	Node string

	token     string
	tokenFile string // where the token was read, if it was not given
	http      *http.Client
	dir       datadir.Dir // of the server, if it was found through that
	orHosts   bool        // see [Settings]
	sandboxed bool        // the environment says that this process has no network
	isMachine bool        // see [ForMachine]
}

// transport is shared, so that a program which finds its server many times keeps one pool of connections.
var transport = sync.OnceValue(func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.ResponseHeaderTimeout = replyLimit
	return t
})

func newClient(server, token string) *Client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{URL: server, token: token, http: &http.Client{Transport: transport(), CheckRedirect: stay}}
}

// Via returns a client of the same server at another address that it has published.
func (c *Client) Via(address string) *Client {
	other := *c
	other.URL, other.Node, other.dir = address, "", ""
	other.orHosts = false
	return &other
}

// Anonymous returns a client of the same server that has no token.
func (c *Client) Anonymous() *Client { return newClient(c.URL, "") }

// Do sends a request, such as "POST /api/sessions". Either of body and reply may be nil.
func (c *Client) Do(ctx context.Context, route string, body, reply any) error {
	resp, err := c.Send(ctx, route, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return c.refusal(resp)
	}
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return c.unreachable(ctx, err)
	}
	if reply != nil && json.Unmarshal(data, reply) != nil {
		return unreachablef("%s does not answer as this version of Commander does; "+
			"check --server, and compare versions with `commander doctor`", c.URL)
	}
	return nil
}

// Send returns the reply to a request, whatever its status.
func (c *Client) Send(ctx context.Context, route string, body any) (*http.Response, error) {
	var data []byte
	header := c.header()
	if body != nil {
		var err error
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/json")
	}
	method, path, _ := strings.Cut(route, " ")
	return c.send(ctx, method, c.URL+path, header, data)
}

func (c *Client) send(
	ctx context.Context,
	method, address string,
	header http.Header,
	body []byte,
) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if c.WithoutServer() {
		return c.askHosts(req)
	}
	req.Header = header
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	return resp, nil
}

func (c *Client) header() http.Header {
	header := http.Header{"User-Agent": {"commander/" + version.Version}}
	if c.token != "" {
		header.Set("Authorization", "Bearer "+c.token)
	}
	return header
}

// Sleep pauses between two tries, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
