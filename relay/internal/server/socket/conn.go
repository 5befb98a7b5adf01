package socket

import (
	"net/http"

	"github.com/gorilla/websocket"

	"commander/relay/internal/host/websock"
	"commander/relay/internal/server/metrics"
	"commander/shared/fault"
	"commander/shared/model"
)

// conn is one open socket.
type conn struct {
	*websock.Conn
	token model.Token
	// eventsAt is set on a socket for changes, to where its client reaches this node.
	eventsAt string
}

// serve upgrades a request and calls run, which returns once the socket has ended, with why it was dropped.
func (s *Server) serve(w http.ResponseWriter, r *http.Request, c *conn, run func(*websocket.Conn) websock.Reason) {
	c.Conn = websock.New(s.PingEvery)
	defer c.Drop(websock.Shutdown) // which frees its context
	// Listed before the client knows that it is open, so that it misses no change and no revocation.
	if !s.add(c) {
		s.refuse(w, fault.Unavailable("node %q is shutting down; try again once it is back", s.Node))
		return
	}
	defer s.remove(c)
	ws, err := s.upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}

	why := run(ws)
	if why != "" {
		metrics.Drops.WithLabelValues(string(why)).Inc()
	}
	if why != "" && why != websock.Shutdown {
		s.Log.Info("socket dropped", "reason", string(why), "token", c.token.ID)
	}
}

// sendOnly runs a socket in this process, and ignores what its peer sends.
func (c *conn) sendOnly(ws *websocket.Conn) websock.Reason {
	c.Serve(ws, func([]byte) {})
	return c.Dropped()
}

// add lists an open socket, unless the Server is closed.
func (s *Server) add(c *conn) (isAdded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	s.conns[c] = true
	s.serving.Add(1)
	return true
}

func (s *Server) remove(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c)
	s.serving.Done()
}
