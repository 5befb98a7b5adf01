package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"commander/shared/fault"
	"commander/shared/model"
)

// nodeHeader marks a request that was sent on, and names the node it is for.
// Such a request is never sent on again.
const nodeHeader = "Commander-Node"

// nodeClient gives up before API Gateway does, at 29 s, so that the caller
// learns which node is at fault. It follows no redirect: the request has a token.
var nodeClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		DialContext:           (&net.Dialer{Timeout: 3 * time.Second}).DialContext,
		TLSHandshakeTimeout:   3 * time.Second,
		ResponseHeaderTimeout: 25 * time.Second,
		IdleConnTimeout:       30 * time.Second,
	},
}

// sentTo returns the node that the request was sent on to, or "" for a client's own.
func sentTo(ctx context.Context) string {
	name, _ := url.PathUnescape(callOf(ctx).request.Header.Get(nodeHeader))
	return name
}

// forward repeats the caller's request at a node. It turns the node's problem
// into a fault; any other response is the caller's to close.
func (s *server) forward(ctx context.Context, name string) (*http.Response, error) {
	node, err := s.nodeToForwardTo(ctx, name)
	if err != nil {
		return nil, err
	}
	var wasSent atomic.Bool
	trace := &httptrace.ClientTrace{WroteHeaders: func() { wasSent.Store(true) }}
	req, err := callOf(ctx).requestTo(httptrace.WithClientTrace(ctx, trace), node)
	if err != nil {
		return nil, errUnreachable(name, err)
	}
	resp, err := s.Client.Do(req)
	mayHaveChanged := wasSent.Load() && req.Method != http.MethodGet
	if mayHaveChanged && errors.Is(err, context.DeadlineExceeded) {
		return nil, errUnconfirmed(name, err)
	}
	if err != nil {
		return nil, errUnreachable(name, err)
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = resp.Body.Close() }()
		return nil, faultIn(resp, name)
	}
	return resp, nil
}

// nodeToForwardTo returns the named node, or says why the request cannot be sent there.
func (s *server) nodeToForwardTo(ctx context.Context, name string) (model.Node, error) {
	node, err := s.Store.Node(ctx, name)
	isGone := fault.IsNotFound(err)
	switch {
	case err != nil && !isGone:
		return node, err
	// This server would have its own machine in this process, if that had a link.
	case node.Machine != nil && (!node.Up || s.isLocal(node.Machine.Server)):
		return node, model.ErrUnreachable(name)
	case sentTo(ctx) != "":
		return node, fault.Unavailable("the URL of node %q leads to another host; correct its --public-url", name)
	case isGone:
		const message = "there is no node %q, or it has been removed; add it, or move the project to another node"
		return node, errNodeDown(message, name)
	case !node.Up:
		return node, errNodeDown("node %q is down; start it, or move the project to another node", name)
	}
	return node, nil
}

// requestTo returns a copy of the caller's request, addressed to a node.
func (c *call) requestTo(ctx context.Context, node model.Node) (*http.Request, error) {
	address := node.URL + c.request.URL.RequestURI()
	req, err := http.NewRequestWithContext(ctx, c.request.Method, address, bytes.NewReader(c.body))
	if err != nil {
		return nil, err
	}
	for _, header := range []string{"Authorization", "Content-Type", keyHeader} {
		req.Header[header] = c.request.Header[header]
	}
	req.Header.Set(nodeHeader, url.PathEscape(node.Name))
	return req, nil
}

// faultIn reads a node's refusal. One that is not a problem comes from something else at the node's URL.
func faultIn(resp *http.Response, node string) error {
	var p Problem
	if err := json.NewDecoder(resp.Body).Decode(&p); err != nil || p.Detail == "" {
		return errUnreachable(node, fault.New(resp.StatusCode, "its URL answered %s", resp.Status))
	}
	return fault.New(resp.StatusCode, "%s", p.Detail).WithCode(p.Code)
}

// errNodeDown refuses what needs a node that cannot be asked. Routes that can do without it test for [isNodeDown].
func errNodeDown(format string, args ...any) *fault.Error {
	return fault.Unavailable(format, args...).WithCode(model.CodeNodeDown)
}

func isNodeDown(err error) bool { return err != nil && fault.From(err).Code == model.CodeNodeDown }

func errUnreachable(node string, cause error) error {
	const message = "node %q is not answering; check that it runs and that its --public-url can be reached"
	return errNodeDown(message, node).WithCause(cause)
}

// errUnconfirmed is for a change that outlasts the wait for it, as a merge with a slow hook does.
func errUnconfirmed(node string, cause error) error {
	const message = "node %q was sent the request, but is not answering in time; " +
		"it may still carry it out, so look before you try again"
	return errNodeDown(message, node).WithCause(cause)
}
