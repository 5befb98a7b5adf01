// Package api is Commander's REST API: one handler, for Lambda and for a node.
//
// Make it with [New]. There is a file per resource; each registers its routes
// through route, which states what the route needs of a token.
//
// The handler keeps no state between requests beyond Postgres and the blob
// store. A route that needs a process or a disk goes through onNode, so it is
// written once and runs wherever that node is. Every error is an RFC 9457
// problem, and no page of a list passes 2.5 MB.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/blob"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/store"
)

// Config is what the handler runs on.
type Config struct {
	Store *store.Store
	Blobs blob.Store
	Log   *slog.Logger
	// Node is the node in this process. It is nil on Lambda.
	Node *live.Node
	// Client calls the other nodes. It defaults to a plain one.
	Client *http.Client
	// StartExport has [RunExport] called elsewhere, on a host that cannot stream a reply.
	// Blobs must then be a Presigner.
	StartExport func(ctx context.Context, job uuid.UUID) error

	// PublicURL is where clients reach this host. Without it, each request's own host is used.
	PublicURL string
	// APIURL is where the console sends its requests, if not to this host.
	APIURL string
	// ConsoleURL is where sign-in links lead. It defaults to this node, else to any that is up.
	ConsoleURL string
	// Origins are the other web origins whose pages may call the API.
	Origins auth.Origins
}

type server struct {
	Config
	api     huma.API
	signIns *throttle
	// shareGuesses is apart from signIns, so that a dead link locks nobody out of the console.
	shareGuesses *throttle
}

// New returns the handler for /api/ and /healthz.
func New(cfg Config) http.Handler {
	mux := http.NewServeMux()
	s := newServer(cfg, mux)
	mux.HandleFunc("/", s.unknownRoute)
	return s.crossOrigin(mux)
}

// OpenAPI returns the document that describes every route.
func OpenAPI() *huma.OpenAPI {
	return newServer(Config{}, http.NewServeMux()).api.OpenAPI()
}

func newServer(cfg Config, mux *http.ServeMux) *server {
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	cfg.Client = cmp.Or(cfg.Client, nodeClient)

	doc := huma.DefaultConfig("Commander", "1")
	doc.OpenAPIPath, doc.DocsPath, doc.SchemasPath, doc.CreateHooks = "", "", "", nil
	doc.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"bearer": {Type: "http", Scheme: "bearer"}}

	s := &server{Config: cfg, api: humago.New(mux, doc), signIns: newThrottle(), shareGuesses: newThrottle()}
	s.serviceRoutes()
	s.tokenRoutes()
	s.nodeRoutes()
	s.machineRoutes()
	s.agentRoutes()
	s.personaRoutes()
	s.projectRoutes()
	s.sessionRoutes()
	s.processRoutes()
	s.startRoutes()
	s.treeRoutes()
	s.requestRoutes()
	s.queueRoutes()
	s.carryOnRoutes()
	s.reviewRoutes()
	s.inboxRoutes()
	s.uploadRoutes()
	s.interruptedRoutes()
	s.workspaceRoutes()
	s.landingRoutes()
	s.taskRoutes()
	s.scriptRoutes()
	s.scheduleRoutes()
	s.alertRoutes()
	s.sweepRoutes()
	s.conversationRoutes()
	s.searchRoutes()
	s.editRoutes()
	s.blameRoutes()
	s.populationRoutes()
	s.rescanRoutes()
	s.messageRoutes()
	s.usageRoutes()
	s.exportRoutes()
	s.secretRoutes()
	s.shareRoutes()
	s.describeFrames()
	s.describeNativeIDs()
	return s
}

func (s *server) unknownRoute(w http.ResponseWriter, r *http.Request) {
	_, err := s.admit(r, auth.Admin)
	if err == nil {
		err = fault.NotFound("there is no route %s %.200s; GET /api/openapi.json lists them", r.Method, r.URL.Path)
	}
	s.writeProblem(w, r, err)
}
