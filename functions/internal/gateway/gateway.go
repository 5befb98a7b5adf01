// Package gateway serves API Gateway's REST events with Commander's handler. It is the only user of
// aws-lambda-go-api-proxy.
package gateway

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"

	"commander/functions/api"
	"commander/shared/fault"
)

const (
	// maxReply is Lambda's limit, which counts the envelope, less a margin.
	maxReply = 6<<20 - 4<<10
	// timeToAnswer is kept back from the function's time, so that a caller gets a problem and not a bare 502.
	timeToAnswer = time.Second
)

// Serve answers one event. The reply always fits Lambda's limit.
func Serve(
	ctx context.Context,
	h http.Handler,
	event events.APIGatewayProxyRequest,
) (events.APIGatewayProxyResponse, error) {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-timeToAnswer))
		defer cancel()
	}
	if len(event.MultiValueHeaders) == 0 {
		event.MultiValueHeaders = nil // or the proxy ignores Headers
	}
	// The proxy prints a path that it cannot parse, and one may hold a download's code.
	if _, err := url.ParseRequestURI(event.Path); err != nil {
		return refuse(nil, fault.New(http.StatusBadRequest, "the path is not percent-encoded correctly"))
	}
	r, err := new(core.RequestAccessor).EventToRequestWithContext(ctx, event)
	if err != nil {
		return refuse(nil, fault.New(http.StatusBadRequest, "the request is malformed"))
	}
	w := core.NewProxyResponseWriter()
	w.WriteHeader(http.StatusOK) // as net/http does for a handler that writes nothing
	h.ServeHTTP(w, r)
	reply, err := w.GetProxyResponse()
	if err == nil && tooLarge(reply) {
		return refuse(w.Header(), fault.New(http.StatusBadGateway,
			"the reply is larger than Lambda's limit of 6 MB; ask for less with limit, or send the request to a node"))
	}
	return reply, err
}

func tooLarge(reply events.APIGatewayProxyResponse) bool {
	if len(reply.Body) < maxReply/8 { // escaping makes at most six bytes of one
		return false
	}
	var size counter
	encoder := json.NewEncoder(&size)
	encoder.SetEscapeHTML(false) // as the runtime has it
	return encoder.Encode(reply) != nil || size > maxReply
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// refuse answers with a problem. It keeps the CORS headers, without which a page could not read it.
func refuse(header http.Header, cause error) (events.APIGatewayProxyResponse, error) {
	w := core.NewProxyResponseWriter()
	for name, values := range header {
		if !strings.HasPrefix(name, "Content-") {
			w.Header()[name] = values
		}
	}
	api.ProblemOf(cause).Write(w)
	return w.GetProxyResponse()
}

// BaseURL is where the caller reaches the API. On the gateway's own domain, it ends with the stage.
func BaseURL(event events.APIGatewayProxyRequest) string {
	c := event.RequestContext
	stage := "/" + c.Stage
	if c.Path != event.Path && strings.HasPrefix(c.Path, stage+"/") {
		return "https://" + c.DomainName + stage
	}
	return "https://" + c.DomainName
}
