package host

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/host/websock"
)

// maxLogLines is how many lines wait for a server that is not reading.
const maxLogLines = 100

// link is the connection to the server. Only ids wait in it, so a server that stops reading costs no memory.
type link struct {
	wake chan struct{}
	end  context.CancelFunc

	// Guarded by Host.mu.
	changed map[uuid.UUID]bool
	log     []json.RawMessage
}

// serveLink streams news for as long as its caller is the server.
func (h *Host) serveLink(w http.ResponseWriter, r *http.Request) {
	hello, ok := decode[protocol.Hello](w, r)
	if !ok {
		return
	}
	ctx, end := context.WithCancel(r.Context())
	defer end()
	l := &link{wake: make(chan struct{}, 1), end: end, changed: map[uuid.UUID]bool{}}
	if err := h.admit(l, hello); err != nil {
		refuse(w, err)
		return
	}
	defer h.dismiss(l)
	if err := h.dir().Save(protocol.RootsFile, hello.Roots); err != nil {
		h.log.Warn("cannot note the agents' roots", "err", err)
	}

	stream := json.NewEncoder(w)
	for {
		if err := stream.Encode(h.takeNews(l)); err != nil {
			return
		}
		if err := http.NewResponseController(w).Flush(); err != nil {
			return
		}
		select {
		case <-l.wake:
		case <-ctx.Done():
			return
		}
	}
}

// admit makes l the link. An earlier one is that of a server which has ended, since only one has the data directory.
func (h *Host) admit(l *link, hello protocol.Hello) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	lastServerKeptNothing := h.servers > 0 && h.hello.KeepAgents == 0
	if h.closing || lastServerKeptNothing {
		return errClosing
	}
	if h.server != nil {
		h.server.end()
	}
	h.server, h.hello = l, hello
	h.servers++
	for id := range h.states {
		l.changed[id] = true
	}
	for v := range h.viewers {
		if v.server == nil { // through the server, it can also start a process
			v.conn.Drop(websock.Moved)
		}
	}
	h.noteChange()
	return nil
}

// dismiss leaves the host without a server, unless another has taken l's place.
func (h *Host) dismiss(l *link) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.server == l {
		h.server = nil
		h.noteChange()
	}
}

func (h *Host) hasServer() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.server != nil
}

// takeNews returns what the server has yet to hear, which then counts as heard.
func (h *Host) takeNews(l *link) protocol.News {
	h.mu.Lock()
	defer h.mu.Unlock()
	news := protocol.News{Log: l.log}
	for id := range l.changed {
		news.Runs = append(news.Runs, h.states[id])
	}
	l.log = nil
	clear(l.changed)
	return news
}

// publish takes a run's new state.
func (h *Host) publish(state protocol.Run) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.states[state.ID] = state
	if l := h.server; l != nil {
		l.changed[state.ID] = true
		surface.Signal(l.wake)
	}
	if state.Ending != nil {
		h.noteChange()
	}
}

// logWriter sends the log to the server's, where its owner looks.
type logWriter struct{ host *Host }

func (w logWriter) Write(line []byte) (int, error) {
	h := w.host
	h.mu.Lock()
	l := h.server
	hasRoom := l != nil && !h.closing && len(l.log) < maxLogLines
	if hasRoom {
		l.log = append(l.log, bytes.Clone(line))
		surface.Signal(l.wake)
	}
	h.mu.Unlock()
	if hasRoom {
		return len(line), nil
	}
	return h.Log.Write(line)
}
