package node

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"commander/functions/api"
	"commander/relay/console"
	"commander/relay/internal/server/review"
	"commander/shared/auth"
	"commander/shared/live"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// drainTimeout is how long a shutdown waits for the requests under way.
	drainTimeout = 5 * time.Second
)

// forRoutes returns the node as the API sees it.
func (n *Node) forRoutes() *live.Node {
	return &live.Node{
		Name:       n.Name,
		Sessions:   n.sessions,
		Starts:     n.sessions,
		Requests:   n.sessions,
		Tasks:      n.tasks,
		Landing:    n.lander,
		Scripts:    n.scripts,
		History:    n.scanner,
		Folders:    n.machine.Folders(),
		Sources:    n.machine.Sources(),
		Worktrees:  n.surveyor,
		Sweep:      n.sweep,
		Shutdown:   n.shutdown,
		Agents:     n.machine.Agents,
		CheckUp:    n.checkUp,
		Scrub:      n.scrubber.afterPurge,
		TestAlert:  n.alerts.Test,
		SaveBrief:  n.machine.Briefs().Save,
		SaveUpload: n.machine.Uploads().Save,
		ReadImage:  n.machine.Uploads().ReadImage,
		Reviews:    review.Reviewer{Store: n.Store, Git: n.machine.Git()},
		Workspaces: n.workspaces(),
		Carry:      n.carrier().Session,

		CheckPersona: n.sessions.CheckPersona,
		RunSchedule:  n.schedules.RunNow,
	}
}

func (n *Node) newRoutes(origins auth.Origins) http.Handler {
	own := n.forRoutes()
	own.RenewOwner = n.ensureOwner
	own.Served = n.fleet.served
	own.AddMachine = n.fleet.add
	return api.New(api.Config{
		Store:     n.Store,
		Blobs:     n.Blobs,
		Log:       n.cfg.Log,
		PublicURL: n.cfg.PublicURL,
		APIURL:    n.cfg.APIURL,
		Origins:   origins,
		Node:      own,
	})
}

// serve answers requests until Close.
func (n *Node) serve(ln net.Listener) {
	mux := http.NewServeMux()
	mux.Handle("/api/", n.routes)
	mux.Handle("/healthz", n.routes)
	mux.HandleFunc("GET /ws", n.sockets.Session)
	mux.HandleFunc("GET /ws/events", n.sockets.Events)
	mux.HandleFunc("GET /ws/forward", n.sockets.Forward)
	mux.HandleFunc("GET /ws/machine", n.fleet.accept)
	mux.Handle("GET /metrics", n.forAdmins(promhttp.Handler()))
	mux.Handle("/", console.Handler(n.cfg.basePath(), n.consoleTargets))

	server := &http.Server{
		Handler:           withoutBase(n.cfg.basePath(), mux),
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(n.cfg.Log.Handler(), slog.LevelDebug),
	}
	n.background(func(context.Context) {
		if err := server.Serve(ln); !errors.Is(err, http.ErrServerClosed) {
			n.cfg.Log.Error("no longer listening", "err", err)
		}
	})
	n.onClose(func() {
		ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			server.Close()
		}
	})
}

func (n *Node) baseURL(r *http.Request) string { return api.BaseURL(n.cfg.PublicURL, r) }

func refuse(w http.ResponseWriter, err error) { api.ProblemOf(err).Write(w) }

func (n *Node) forAdmins(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, err := n.Store.Authenticate(r.Context(), auth.Bearer(r.Header.Get("Authorization")))
		if err == nil {
			err = token.Check(auth.Admin)
		}
		if err != nil {
			refuse(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// consoleTargets returns the origins that the console may connect to: the API, and every node's sockets.
func (n *Node) consoleTargets(r *http.Request) []string {
	urls := []string{n.baseURL(r), n.cfg.APIURL}
	ctx, cancel := context.WithTimeout(r.Context(), time.Second)
	defer cancel()
	nodes, _ := n.Store.Nodes(ctx) // while the database is away, the page still loads and says so
	for _, node := range nodes {
		urls = append(urls, node.URL)
	}
	var targets []string
	for _, url := range urls {
		origins, _ := auth.ParseOrigins([]string{url}) // an address that is not set, or not valid, gives none
		if len(origins) != 1 || slices.Contains(targets, origins[0]) {
			continue
		}
		ofSockets := "ws" + strings.TrimPrefix(origins[0], "http")
		targets = append(targets, origins[0], ofSockets)
	}
	return targets
}
