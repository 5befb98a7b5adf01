// Package node wires a relay node together: its data, sessions, scanner,
// sockets, API and console. It is all that `commander serve` runs.
//
//	n, err := node.Start(ctx, cfg)
//	defer n.Close()
//
// Start returns once requests are served, and leaves nothing behind if it
// fails. After Close the agents go on, unless [Config.KeepAgents] is 0.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/local"
	"commander/relay/internal/server/alert"
	"commander/relay/internal/server/ingest"
	"commander/relay/internal/server/landing"
	"commander/relay/internal/server/queue"
	"commander/relay/internal/server/schedule"
	"commander/relay/internal/server/script"
	"commander/relay/internal/server/session"
	"commander/relay/internal/server/socket"
	"commander/relay/internal/server/task"
	"commander/relay/internal/server/worktrees"
	"commander/shared/auth"
)

// Node is a running node: the process's own, or a machine that it serves, for as long as one link to that lasts.
type Node struct {
	Name string
	// URL is where others reach it, and LocalURL where this machine does.
	URL, LocalURL string
	Dir           datadir.Dir
	*Data

	cfg      Config
	identity datadir.Identity
	roots    []agent.Root
	machine  machine.Machine
	local    *local.Machine // the same, for the process's own node
	link     *link          // nil for that
	fleet    *fleet         // the machines that it serves
	renewing sync.Mutex     // held while the owner's token is checked and replaced

	scanner   *ingest.Scanner
	journals  *journalRoots
	scrubber  *scrubber
	surveyor  *worktrees.Surveyor
	sessions  *session.Manager
	scripts   *script.Runner
	tasks     *task.Manager
	lander    *landing.Lander
	alerts    *alert.Sender
	queues    *queue.Sender
	sockets   *socket.Server
	schedules *schedule.Runner
	routes    http.Handler

	life         context.Context // of its background jobs
	shutDown     chan struct{}
	shuttingDown sync.Once
	undo         []func() error // run in reverse by Close
}

// Start starts a node. ctx bounds only the start.
func Start(ctx context.Context, cfg Config) (*Node, error) {
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	// All that the flags say is checked before the data directory is made.
	if err := cfg.check(); err != nil {
		return nil, err
	}
	origins, err := auth.ParseOrigins(append(cfg.AllowOrigin, cfg.PublicURL))
	if err != nil {
		return nil, fmt.Errorf("--allow-origin: %w", err)
	}
	if _, err := cfg.roots(); err != nil {
		return nil, err
	}
	prices, err := cfg.priceFile()
	if err != nil {
		return nil, err
	}

	n := &Node{cfg: cfg, life: context.Background(), shutDown: make(chan struct{})}
	n.fleet = newFleet(n)
	if err := n.start(ctx, origins, prices); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// start starts the node's parts, each after those that it needs. Close stops them in reverse.
func (n *Node) start(ctx context.Context, origins auth.Origins, prices []byte) error {
	ln, err := n.claim()
	if err != nil {
		return err
	}
	if err := n.joinInstallation(ctx, prices); err != nil {
		return err
	}
	n.onClose(n.local.KeepJournals(n.roots))
	if err := n.startScanner(ctx); err != nil {
		return err
	}
	n.startAlerts()
	if err := n.startHosts(ctx); err != nil {
		return err
	}
	if err := n.startSessions(ctx); err != nil {
		return err
	}
	n.startSockets(origins)
	n.startWork(ctx)
	n.routes = n.newRoutes(origins)
	if err := n.fleet.start(ctx); err != nil {
		return err
	}
	n.background(n.heartbeat, n.listen, n.sockets.Run)
	n.serve(ln)
	return nil
}

// joinInstallation opens the database and the blobs, and records the node and its flags there.
func (n *Node) joinInstallation(ctx context.Context, prices []byte) (err error) {
	if n.Data, err = OpenData(ctx, n.Dir, n.cfg.DatabaseURL, n.cfg.BlobURL, n.cfg.Log); err != nil {
		return err
	}
	n.undo = append(n.undo, n.Data.Close)
	if err := n.register(ctx); err != nil {
		return err
	}
	if err := n.Store.SetPrices(ctx, n.Name, prices); err != nil {
		return err
	}
	return n.applySettings(ctx)
}

// Close stops the node. Later calls do nothing.
func (n *Node) Close() (err error) {
	for _, undo := range slices.Backward(n.undo) {
		err = errors.Join(err, undo())
	}
	n.undo = nil
	return err
}

func (n *Node) onClose(undo func()) {
	n.undo = append(n.undo, func() error {
		undo()
		return nil
	})
}

// background runs jobs until Close, which waits for them.
func (n *Node) background(jobs ...func(context.Context)) {
	ctx, cancel := context.WithCancel(n.life)
	var wg sync.WaitGroup
	for _, job := range jobs {
		wg.Go(func() { job(ctx) })
	}
	n.onClose(func() {
		cancel()
		wg.Wait()
	})
}

// claim takes the data directory and the port, which are what another server could have.
func (n *Node) claim() (ln net.Listener, err error) {
	if n.Dir, err = datadir.Find(n.cfg.DataDir, n.cfg.Env); err != nil {
		return nil, err
	}
	unlock, err := n.Dir.Lock()
	if err != nil {
		return nil, err
	}
	n.onClose(unlock)
	if _, err := n.Dir.Read(datadir.Membership); err == nil {
		return nil, fmt.Errorf("the data directory %s is that of a machine which has joined a server; "+
			"run `commander join`, or give this server its own --data-dir", n.Dir)
	}
	if n.local, err = n.cfg.localMachine(n.Dir); err != nil {
		return nil, err
	}
	n.machine, n.roots = n.local, n.local.Roots
	if ln, n.LocalURL, err = n.cfg.listen(); err != nil {
		return nil, err
	}
	n.onClose(func() { ln.Close() })
	n.URL = cmp.Or(n.cfg.PublicURL, n.LocalURL)
	return ln, nil
}
