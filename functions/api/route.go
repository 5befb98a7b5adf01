package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
)

const (
	// defaultMaxBody leaves room for a paste of 1 MiB after JSON escaping.
	defaultMaxBody = 2 << 20
	// publicMaxBody is all that a caller without a token may send.
	publicMaxBody = 4 << 10
)

// op describes a route.
type op struct {
	Route   string // "METHOD /path/{parameter}"
	ID      string // its name in the OpenAPI document
	Summary string
	Need    auth.Need
	Status  int   // of success, if not 200 (or 204, for an empty reply)
	MaxBody int64 // if not defaultMaxBody
	// ConversationField is the field of the body that names a conversation, if one does.
	ConversationField string
}

// body is the input or output of a route that has nothing but a body.
type body[T any] struct{ Body T }

// reply wraps a result as a route's output.
func reply[T any](v T, err error) (*body[T], error) {
	if err != nil {
		return nil, err
	}
	return &body[T]{v}, nil
}

// orZero returns what an optional body holds, or the zero request if it was left out.
func orZero[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

// empty is the input or output of a route that has none.
type empty = struct{}

// ByID is the input of a route that names one row. It is exported because huma
// reads only exported embedded fields.
type ByID struct {
	ID uuid.UUID `path:"id"`
}

// call is the request being served.
type call struct {
	request *http.Request
	body    []byte
	token   model.Token
	agent   *model.Session // the one whose token it is, if any
}

type callKey struct{}

func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// route registers a handler. The token is checked before anything else is read.
func route[I, O any](s *server, o op, handle func(context.Context, *I) (*O, error)) {
	method, path, _ := strings.Cut(o.Route, " ")
	o.MaxBody = cmp.Or(o.MaxBody, defaultMaxBody)
	operation := huma.Operation{
		Method:        method,
		Path:          path,
		OperationID:   o.ID,
		Summary:       o.Summary,
		Description:   "Needs " + o.Need.String() + ".",
		DefaultStatus: o.Status,
		MaxBodyBytes:  o.MaxBody + 1,
		Middlewares:   huma.Middlewares{s.enter(o)},
	}
	if o.Need != auth.Public {
		operation.Security = []map[string][]string{{"bearer": {}}}
	}
	huma.Register(s.api, operation, func(ctx context.Context, in *I) (*O, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, s.problem(callOf(ctx).request, err)
		}
		return out, nil
	})
}

// enter admits the caller, and keeps the request so that it can be sent on to a node.
func (s *server) enter(o op) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(ctx)
		c, err := s.readCall(w, r, o)
		if err != nil {
			s.writeProblem(w, r, err)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(c.body))
		if r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
			r.Header.Del("Content-Type") // `curl -d` claims this of any body, and no route takes a form
		}
		next(huma.WithValue(ctx, callKey{}, c))
	}
}

// readCall checks a request's token, reads its body, and puts it in the form that the route's handler expects.
func (s *server) readCall(w http.ResponseWriter, r *http.Request, o op) (*call, error) {
	token, err := s.admitTo(r, o)
	if err != nil {
		return nil, err
	}
	if err := checkQuery(r); err != nil {
		return nil, err
	}
	data, err := readBody(w, r, o.MaxBody)
	if err != nil {
		return nil, err
	}
	c := &call{request: r, body: data, token: token}
	if o.Need != auth.Public {
		if err := s.replaceNativeIDs(c, o.ConversationField); err != nil {
			return nil, err
		}
	}
	return c, s.confine(c, o)
}

// admit returns the request's token, if that meets the need.
func (s *server) admit(r *http.Request, need auth.Need) (model.Token, error) {
	if need == auth.Public {
		return model.Token{}, nil
	}
	token, err := s.Store.Authenticate(r.Context(), auth.Bearer(r.Header.Get("Authorization")))
	if err != nil {
		return model.Token{}, err
	}
	return token, token.Check(need)
}

// checkQuery refuses a query with a parameter that cannot be decoded, which would otherwise count as left out.
func checkQuery(r *http.Request) error {
	if _, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B")); err != nil {
		return fault.Invalid("the query is not URL-encoded (%s); write a %% as %%25", err)
	}
	return nil
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		const message = "the request is larger than this route's limit of %d bytes"
		return nil, fault.New(http.StatusRequestEntityTooLarge, message, limit)
	}
	if err != nil {
		return nil, fault.New(http.StatusBadRequest, "the request's body was cut off").WithCause(err)
	}
	return data, nil
}

// baseURL is where the caller reaches this host.
func (s *server) baseURL(ctx context.Context) string {
	return BaseURL(s.PublicURL, callOf(ctx).request)
}

// BaseURL returns publicURL or, without one, the address that r was sent to,
// which also holds behind a forwarded port.
func BaseURL(publicURL string, r *http.Request) string {
	switch {
	case publicURL != "":
		return publicURL
	case r.TLS != nil:
		return "https://" + r.Host
	default:
		return "http://" + r.Host
	}
}

// respond is the output of a route that writes its own reply.
func respond(handle http.HandlerFunc) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		w.Header().Set("Cache-Control", "no-store")
		handle(w, r)
	}}
}
