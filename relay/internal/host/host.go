// Package host is the process that owns the agents: their PTYs and emulators, or their pipes and chats, and the
// sockets of those who watch them. It has no database and no token, and it outlives the server.
//
//	h, err := host.Open(cfg)
//	h.Run(ctx)
//
// A server drives it through package protocol. The host goes on reading, and answering the terminals' queries, while
// no server is there, and no server that is slow or gone can hold an agent up. Each session is one goroutine around
// [rules.Step], and a panic ends only the session that it happens in.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"commander/relay/internal/agent/registry"
	"commander/relay/internal/host/chat"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/host/terminal"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/upload"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/version"
)

// Config says which host to be.
type Config struct {
	DataDir datadir.Dir
	ID      string
	// Instance is the data directory's id. It marks the sessions' processes.
	Instance uuid.UUID
	// Build tells this binary from others of the same version.
	Build string
	// Log takes what is logged while no server is there to hear it.
	Log io.Writer
}

func (c Config) dir() protocol.Dir { return protocol.DirOf(c.DataDir, c.ID) }

// scope names the host's own unit under systemd.
func (c Config) scope() string { return "commander-host-" + c.ID + ".scope" }

// Host holds sessions.
type Host struct {
	Config
	log      *slog.Logger
	lock     *os.File
	listener net.Listener
	surfaces map[string]surface.Kind

	changed    chan struct{} // something has happened that may end the host's life
	lastTypist atomic.Pointer[viewer]
	viewerIDs  atomic.Int64
	serving    sync.WaitGroup // the viewers

	mu       sync.Mutex
	sessions map[uuid.UUID]*session
	runs     map[uuid.UUID]*run         // until they are forgotten
	states   map[uuid.UUID]protocol.Run // of those runs, as last published
	viewers  map[*viewer]bool
	server   *link          // nil while there is none
	hello    protocol.Hello // the last server's
	servers  int            // how many there have been
	closing  bool
}

// Open takes the host's folder, and listens on its socket.
func Open(cfg Config) (*Host, error) {
	h := &Host{
		Config:   cfg,
		changed:  make(chan struct{}, 1),
		sessions: map[uuid.UUID]*session{},
		runs:     map[uuid.UUID]*run{},
		states:   map[uuid.UUID]protocol.Run{},
		viewers:  map[*viewer]bool{},
	}
	h.log = slog.New(slog.NewJSONHandler(logWriter{h}, nil))
	h.surfaces = map[string]surface.Kind{
		model.Terminal: terminal.Kind{Readers: registry.ScreenReaders()},
		model.Chat:     chat.Kind{Uploads: upload.Dir(cfg.DataDir.Path(datadir.Uploads)), Log: h.log},
	}

	_ = proc.GiveScope(cfg.scope(), os.Getpid()) // each session reports a failure
	var err error
	h.lock, err = cfg.dir().Take(protocol.Identity{
		ID:       cfg.ID,
		PID:      os.Getpid(),
		Protocol: protocol.Version,
		Version:  version.Version,
		Build:    cfg.Build,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot make its folder: %w", err)
	}
	if h.listener, err = cfg.dir().Listen(); err != nil {
		h.lock.Close()
		return nil, fmt.Errorf("cannot open its socket: %w", err)
	}
	return h, nil
}

// Run serves until the host is no longer needed. If ctx ends first, it parks every session.
func (h *Host) Run(ctx context.Context) {
	server := &http.Server{Handler: h.routes(), ErrorLog: slog.NewLogLogger(h.log.Handler(), slog.LevelError)}
	go func() {
		if err := server.Serve(h.listener); !errors.Is(err, http.ErrServerClosed) {
			h.log.Error("no longer listening", "err", err)
		}
	}()
	h.awaitEnd(ctx)
	h.shutDown()
	server.Close()
	h.lock.Close()
}

var errClosing = fault.Unavailable("the host is ending its sessions; try again in a moment").
	WithCode(protocol.CodeClosing)

var errNoRun = fault.NotFound("the host has no such process").WithCode(protocol.CodeNoRun)

// find returns a run that has been spawned and not forgotten.
func (h *Host) find(id uuid.UUID) (*run, error) {
	h.mu.Lock()
	r := h.runs[id]
	h.mu.Unlock()
	if r == nil || !r.awaitSpawn() {
		return nil, errNoRun
	}
	return r, nil
}

// allRuns returns the runs that have been spawned and not forgotten.
func (h *Host) allRuns() []*run {
	h.mu.Lock()
	runs := slices.Collect(maps.Values(h.runs))
	h.mu.Unlock()
	return slices.DeleteFunc(runs, func(r *run) bool { return !r.awaitSpawn() })
}

func (h *Host) isClosing() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.closing
}

// daemons names the agents' own background processes, which the end of a session must spare.
func (h *Host) daemons() proc.Spared {
	h.mu.Lock()
	roots := h.hello.Roots
	h.mu.Unlock()
	return registry.Daemons(roots)
}
