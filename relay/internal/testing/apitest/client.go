// Package apitest drives a Commander through its public routes and sockets, as
// any client would. [Suite] holds what must be true of every way of hosting it.
//
// Whatever is not meant to fail fails the test. Replies are read as [JSON], so
// that a test breaks when a name on the wire changes.
package apitest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// Patience bounds every wait. It only has to be longer than a busy machine needs.
const Patience = 150 * time.Second

// JSON is a reply or a frame.
type JSON = gjson.Result

// Body is a request or a frame.
type Body = map[string]any

// Client calls one host with one token.
type Client struct {
	T          testing.TB
	URL, Token string
	// Header is sent with every request and socket.
	Header http.Header
	// HTTP defaults to [http.DefaultClient]. Sockets use its TLS configuration too.
	HTTP *http.Client
}

// As returns a client with another token.
func (c Client) As(token string) Client {
	c.Token = token
	return c
}

// In returns a client that reports to another test.
func (c Client) In(t testing.TB) Client {
	c.T = t
	return c
}

// Try sends a request, such as "GET /api/nodes". A body of bytes is sent as it is.
func (c Client) Try(route string, body any) (status int, reply JSON) {
	c.T.Helper()
	status, data := c.send(route, body)
	return status, gjson.ParseBytes(data)
}

// Metric returns the value of a series, such as `go_goroutines` or `name{label="value"}`, or 0 without one.
func (c Client) Metric(series string) float64 {
	c.T.Helper()
	_, page := c.send("GET /metrics", nil)
	_, rest, _ := strings.Cut(string(page), "\n"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return gjson.Parse(value).Float()
}

func (c Client) send(route string, body any) (status int, reply []byte) {
	c.T.Helper()
	data, raw := body.([]byte)
	if !raw && body != nil {
		data = must(c.T, func() ([]byte, error) { return json.Marshal(body) })
	}
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequest(method, c.URL+path, bytes.NewReader(data))
	if err != nil {
		c.T.Fatal(err)
	}
	req.Header = c.header()
	if !raw && body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := cmp.Or(c.HTTP, http.DefaultClient).Do(req)
	if err != nil {
		c.T.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, must(c.T, func() ([]byte, error) { return io.ReadAll(resp.Body) })
}

func (c Client) header() http.Header {
	h := http.Header{}
	maps.Copy(h, c.Header)
	if c.Token != "" {
		h.Set("Authorization", "Bearer "+c.Token)
	}
	return h
}

// Do sends a request that must succeed.
func (c Client) Do(route string, body any) JSON {
	c.T.Helper()
	status, reply := c.Try(route, body)
	if status >= 300 {
		c.T.Fatalf("%s: %d %s", route, status, reply.Raw)
	}
	return reply
}

// Get is Do for a GET.
func (c Client) Get(path string) JSON {
	c.T.Helper()
	return c.Do("GET "+path, nil)
}

// Refused sends a request that must fail with status, and a problem whose detail mentions cause.
func (c Client) Refused(route string, body any, status int, cause string) JSON {
	c.T.Helper()
	got, reply := c.Try(route, body)
	hasStatus := got == status && reply.Get("status").Int() == int64(status)
	if !hasStatus || !strings.Contains(reply.Get("detail").Str, cause) {
		c.T.Fatalf("%s: got %d %s, want %d about %q", route, got, reply.Raw, status, cause)
	}
	return reply
}

// NewToken makes a token and returns a client that uses it.
func (c Client) NewToken(scope string, features ...string) Client {
	c.T.Helper()
	made := c.Do("POST /api/tokens", Body{"name": scope, "scope": scope, "features": append([]string{}, features...)})
	return c.As(made.Get("token").Str)
}

// Project adds a folder as a project, and returns its id.
func (c Client) Project(dir string) string {
	c.T.Helper()
	return c.Do("POST /api/projects", Body{"path": dir}).Get("id").Str
}
