package member

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/remote"
)

// listenForTools gives the agents' `commander mcp` an address on this machine, since one that is reached over SSH has
// none of the server's. The server admits only the tokens of this machine's own sessions there.
func (m *Member) listenForTools() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:        http.HandlerFunc(m.passOn),
		ReadTimeout:    10 * time.Second,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(m.Log.Handler(), slog.LevelDebug),
	}
	go func() { _ = server.Serve(listener) }() // it ends as it is closed
	m.undo = append(m.undo, func() { server.Close() })
	return m.Dir.Write(datadir.URL, "http://"+listener.Addr().String())
}

// passOn has the server answer a request.
func (m *Member) passOn(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, remote.MaxToolRequest))
	if err != nil {
		refuse(w, http.StatusRequestEntityTooLarge, "the request is too large, or did not arrive whole")
		return
	}
	l := m.served.Line()
	if l == nil {
		refuse(w, http.StatusServiceUnavailable, "this machine has no link to its server just now")
		return
	}
	request := remote.ToolRequest{
		Method:        r.Method,
		Target:        r.URL.RequestURI(),
		Authorization: r.Header.Get("Authorization"),
	}
	var answer remote.ToolAnswer
	s, release, err := l.Begin(r.Context(), "Tools.Ask", request)
	if err == nil {
		defer release()
		_ = s.Copy(bytes.NewReader(body)) // a refusal need not wait for it
		err = s.Result(&answer)
	}
	if err != nil {
		refuse(w, http.StatusBadGateway, "the server did not answer this machine, and may have done this all the same")
		return
	}
	w.Header().Set("Content-Type", answer.ContentType)
	w.WriteHeader(answer.Status)
	if _, err := io.Copy(w, s); err != nil {
		panic(http.ErrAbortHandler) // so that half an answer is not taken for a whole one
	}
}

// refuse answers in the API's form.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	problem := map[string]any{"title": http.StatusText(status), "status": status, "detail": message}
	_ = json.NewEncoder(w).Encode(problem) // fails only if the caller has gone
}
