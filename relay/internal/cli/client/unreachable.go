package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/shared/fault"
)

// UnreachableError means that no Commander answered.
type UnreachableError struct{ Message string }

func (e *UnreachableError) Error() string { return e.Message }

func unreachablef(format string, args ...any) error {
	return &UnreachableError{fmt.Sprintf(format, args...)}
}

// Passing reports whether err may go away by itself, as it does when a server restarts.
func Passing(err error) bool {
	if _, isAway := errors.AsType[*UnreachableError](err); isAway {
		return true
	}
	f, isRefusal := errors.AsType[*fault.Error](err)
	return isRefusal && f.Status >= http.StatusBadGateway && f.Status <= http.StatusGatewayTimeout
}

// refusal reads the problem in a reply.
func (c *Client) refusal(resp *http.Response) error {
	const longestProblem = 1 << 20
	var problem struct {
		Detail, Code string // Commander's
		Message      string // API Gateway's
	}
	body := io.LimitReader(resp.Body, longestProblem)
	_ = json.NewDecoder(body).Decode(&problem) // a proxy's page leaves it empty
	switch location := resp.Header.Get("Location"); {
	case location != "":
		return unreachablef("%s redirects to %.200s; give that address as --server if it is yours", c.URL, location)
	case problem.Detail == "":
		return c.foreignRefusal(resp, problem.Message != "")
	case resp.StatusCode == http.StatusUnauthorized && !c.isMachine:
		return c.badToken()
	}
	return fault.New(resp.StatusCode, "%s", problem.Detail).WithCode(problem.Code)
}

// foreignRefusal explains a reply that came from something in front of Commander, or in its place.
func (c *Client) foreignRefusal(resp *http.Response, isFromGateway bool) error {
	switch {
	case resp.StatusCode == http.StatusRequestEntityTooLarge:
		return fault.Invalid("the request is too large for %s", c.URL)
	case resp.StatusCode == http.StatusTooManyRequests:
		return unreachablef("%s is getting too many requests; try again in a moment", c.URL)
	case resp.StatusCode == http.StatusInternalServerError && isFromGateway:
		// API Gateway answers so when every instance of the function is busy, and does not tell that from a failure.
		return unreachablef("%s is getting too many requests, or could not start the API; try again in a moment", c.URL)
	}
	return unreachablef("%s answered %q, which is not from Commander; "+
		"check --server, and that Commander is running behind it", c.URL, resp.Status)
}

func (c *Client) badToken() error {
	if c.tokenFile != "" {
		const advice = "restart `commander serve`, which writes a new one"
		return fault.Unauthorized("the token in %s has been revoked; %s", c.tokenFile, advice)
	}
	return fault.Unauthorized("the token from --token or COMMANDER_TOKEN is unknown, revoked or expired; " +
		"make a new one with `commander token create` on the server's machine")
}

// isSandboxed reports whether an agent runs this command, and keeps it off the network.
func isSandboxed(env agent.Environment) bool {
	return slices.ContainsFunc(registry.All(), func(a agent.Agent) bool {
		marker := a.Traits().OfflineMarker
		return marker != "" && env.Get(marker) != ""
	})
}

const leaveSandbox = "run this command outside the agent's sandbox, or give that sandbox the network"

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the URL, which may be a download link
	}
	return unreachablef("cannot reach Commander at %s (%v); %s", c.URL, err, c.advice(err))
}

// advice says what to do about a request that got no answer. It never advises a second server beside one that runs.
func (c *Client) advice(err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	operation, ok := errors.AsType[*net.OpError](err)
	neverConnected := ok && operation.Op == "dial"
	isRunning := c.dir != "" && c.dir.InUse()
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case isInvalid && invalid.Reason == x509.Expired:
		return "put this machine's clock right, or else renew the server's certificate"
	case untrusted:
		return "use the name that its certificate is for, and have this machine trust whoever signed it"
	case c.sandboxed, errors.Is(err, fs.ErrPermission):
		return "this process may not use the network; " + leaveSandbox
	case c.isMachine:
		return "check that the server is running, and that this machine can reach that address"
	case isRunning && neverConnected:
		return "it is running, so unless it is just starting or stopping, this process is cut off from it; " +
			leaveSandbox
	case isRunning:
		return "it is running, so try again, and see its log if that fails too"
	}
	return "start it with `commander up`, or check --server"
}
