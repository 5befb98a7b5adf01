// Package socket serves a node's WebSockets: /ws for a session, /ws/events for changes, and /ws/forward for a port.
//
// Make a [Server] with [New], mount its handlers, pass it every change from
// the store, and keep [Server.Run] going.
//
// Everything that can be refused is refused before the upgrade, and so before
// any process starts. A session's socket is then handed to the machine, and
// only its token stays here. Every close that the node initiates is counted with its reason.
package socket

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"commander/relay/internal/host/frame"
	"commander/relay/internal/host/websock"
	"commander/relay/internal/machine"
	"commander/relay/internal/server/metrics"
	"commander/relay/internal/server/session"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// Config is what a Server runs on.
type Config struct {
	Store   *store.Store
	Log     *slog.Logger
	Node    string
	Origins auth.Origins
	// Nodes returns this node, or a machine that it serves.
	Nodes func(name string) Reach
	// BaseURL returns where a request's sender reaches this node.
	BaseURL func(*http.Request) string
	// Refuse answers a request with an error.
	Refuse func(http.ResponseWriter, error)
	// PingEvery is how often a peer is pinged. A peer that misses two pings is dropped.
	PingEvery time.Duration
}

// Reach is how a node can be reached from this process at the moment.
type Reach struct {
	// Sessions and Ports are nil if it cannot be.
	Sessions *session.Manager
	Ports    machine.Ports
	// Lasts ends when that changes.
	Lasts context.Context
}

// Server holds the open sockets.
type Server struct {
	Config
	upgrader websocket.Upgrader
	recheck  chan struct{} // a token has changed
	serving  sync.WaitGroup

	mu     sync.Mutex
	conns  map[*conn]bool
	closed bool
}

const (
	recheckTimeout = 5 * time.Second
	admitTimeout   = 10 * time.Second
)

// New returns a Server with no sockets.
func New(cfg Config) *Server {
	s := &Server{Config: cfg, recheck: make(chan struct{}, 1), conns: map[*conn]bool{}}
	s.upgrader = websocket.Upgrader{
		Subprotocols:    []string{frame.Subprotocol},
		WriteBufferPool: &sync.Pool{},
		CheckOrigin:     func(*http.Request) bool { return true }, // admit has checked it
		Error: func(w http.ResponseWriter, _ *http.Request, status int, reason error) {
			const message = "this address takes only WebSockets; if a proxy is in between, have it pass Upgrade on (%v)"
			s.refuse(w, fault.New(status, message, reason))
		},
	}
	return s
}

// admit checks a request's origin and token.
func (s *Server) admit(ctx context.Context, r *http.Request, need auth.Need) (model.Token, error) {
	secret := auth.Bearer(r.Header.Get("Authorization"))
	for _, offered := range websocket.Subprotocols(r) {
		if token, ok := strings.CutPrefix(offered, frame.BearerPrefix); ok {
			secret = token
		}
	}
	token, err := s.Store.Authenticate(ctx, secret)
	if err != nil {
		return token, err
	}
	if err := s.Origins.Check(r.Header.Get("Origin"), r.Host); err != nil {
		return token, err
	}
	return token, token.Check(need)
}

func badAddress(needs string) error {
	return fault.New(http.StatusBadRequest, "the address needs %s", needs)
}

func (s *Server) refuse(w http.ResponseWriter, err error) {
	f := store.Explain(err)
	reason := strings.ReplaceAll(strings.ToLower(http.StatusText(f.Status)), " ", "_")
	metrics.Refusals.WithLabelValues(reason).Inc()
	s.Log.Info("socket refused", "status", f.Status, "reason", f.Message, "err", f.Cause)
	s.Refuse(w, f)
}

func (s *Server) all() []*conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.conns))
}

// Run closes the sockets of tokens that are revoked or expire, until ctx ends.
func (s *Server) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.recheck:
			s.checkTokens(ctx)
		}
	}
}

// Recheck has the tokens of the open sockets checked soon, which is what notices an expiry. It does not block.
func (s *Server) Recheck() {
	select {
	case s.recheck <- struct{}{}:
	default:
	}
}

func (s *Server) checkTokens(ctx context.Context) {
	conns := s.all()
	if len(conns) == 0 {
		return
	}
	ids := map[uuid.UUID]bool{}
	for _, c := range conns {
		ids[c.token.ID] = true
	}
	ctx, cancel := context.WithTimeout(ctx, recheckTimeout)
	defer cancel()
	valid, err := s.Store.ValidTokens(ctx, slices.Collect(maps.Keys(ids)))
	for _, c := range conns {
		// While the database is away, open sockets carry on until their token's own expiry.
		isExpired := c.token.ExpiresAt != nil && c.token.ExpiresAt.Before(time.Now())
		isRevoked := err == nil && !slices.Contains(valid, c.token.ID)
		if isExpired || isRevoked {
			c.Drop(websock.Revoked)
		}
	}
}

// Close sends what is queued, closes every socket, and waits for their handlers.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	for _, c := range s.all() {
		c.Drop(websock.Shutdown)
	}
	s.serving.Wait()
}
