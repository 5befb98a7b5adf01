package node

import (
	"context"
	"io"
	"net/http"
	"strings"

	"commander/relay/internal/machine/line"
	"commander/relay/internal/machine/remote"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/store"
)

// toolCallsAtOnce bounds what one machine can have the server do at a time. Further calls wait.
const toolCallsAtOnce = 16

// toolCalls is all that a machine may ask: the requests of its agents' `commander mcp`.
type toolCalls struct {
	own     *Node
	machine string
}

// Ask answers a request whose body follows on s, and then sends the answer's.
func (t toolCalls) Ask(ctx context.Context, s *line.Stream, asked remote.ToolRequest) error {
	w := &answerWriter{stream: s, header: http.Header{}}
	r, err := t.admit(ctx, s, asked)
	if err != nil {
		refuse(w, store.Explain(err))
	} else {
		t.own.routes.ServeHTTP(w, r)
	}
	w.WriteHeader(http.StatusOK) // for a route that has written nothing
	return s.End(nil)
}

// admit lets a machine use none but its own sessions' tokens, so that its link is no way in for a user's.
func (t toolCalls) admit(ctx context.Context, body io.Reader, asked remote.ToolRequest) (*http.Request, error) {
	token, err := t.own.Store.Authenticate(ctx, auth.Bearer(asked.Authorization))
	if err != nil {
		return nil, err
	}
	notItsOwn := fault.Forbidden("only this machine's own agents reach the server this way; give --server")
	if token.Session == nil {
		return nil, notItsOwn
	}
	session, err := t.own.Store.Session(ctx, *token.Session)
	if err != nil {
		return nil, err
	}
	if session.Node != t.machine {
		return nil, notItsOwn
	}
	r, err := http.NewRequestWithContext(ctx, asked.Method, t.own.LocalURL+asked.Target,
		io.LimitReader(body, remote.MaxToolRequest))
	if err != nil || !strings.HasPrefix(asked.Target, "/api/") {
		return nil, fault.Invalid("that is not a request for the API")
	}
	r.ContentLength = -1
	r.Header.Set("Authorization", asked.Authorization)
	r.Header.Set("Content-Type", "application/json")
	return r, nil
}

// answerWriter is an [http.ResponseWriter] on a call's stream.
type answerWriter struct {
	stream  *line.Stream
	header  http.Header
	hasHead bool
}

func (w *answerWriter) Header() http.Header { return w.header }

func (w *answerWriter) WriteHeader(status int) {
	if !w.hasHead {
		w.hasHead = true
		// If it fails, so does the next write.
		_ = w.stream.Reply(remote.ToolAnswer{Status: status, ContentType: w.header.Get("Content-Type")}, nil)
	}
}

func (w *answerWriter) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.stream.Write(p)
}
