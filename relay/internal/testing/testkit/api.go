package testkit

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// patience is how long Wait waits. A loaded machine starts a CLI slowly.
const patience = 2 * time.Minute

// slowPace is how long the reply to a prompt with [slow] takes.
const slowPace = 20 * time.Second

// Request is one step of a conversation, as a model API received it. Side calls, such as for a title, are left out.
type Request struct {
	Conversation string `json:"conversation"`
	Model        string `json:"model"`
	// History is every prompt that the request carried, oldest first. It proves a fork or a resume.
	History []string `json:"history"`
	// Prompt is the last of History.
	Prompt string `json:"prompt"`
	// Images has the size, in base64, of each image in Claude's prompts.
	Images []int `json:"images,omitempty"`
	// AfterTool marks the request that returns a tool's result; ToolResult is that result's JSON.
	AfterTool  bool   `json:"afterTool"`
	ToolResult string `json:"toolResult,omitempty"`
	// Notice marks a request that the CLI made unprompted, as when a background task ends.
	Notice   bool `json:"notice"`
	Subagent bool `json:"subagent"`
	// Account is its bearer token. Refused marks one that met a limit or the like: see [API.Limit].
	Account string `json:"account,omitempty"`
	Refused bool   `json:"refused,omitempty"`

	results int // of tools, since the prompt
}

// API is a scripted model API on loopback, with a ledger of its requests. GET URL/ledger returns them as JSON.
type API struct {
	URL     string
	server  *httptest.Server
	latency atomic.Int64

	mu      sync.Mutex
	ledger  []Request
	heard   string        // all that the last request carried, apart from the model's own words
	changed chan struct{} // closed and replaced at each request
	scripts map[string][]Call
	limits  map[string]limit // by account

	keepsBodies atomic.Bool
	bodies      []string
}

func newAPI(route string, serve func(*API, http.ResponseWriter, *http.Request)) *API {
	a := &API{
		ledger:  []Request{},
		changed: make(chan struct{}),
		scripts: map[string][]Call{},
		limits:  map[string]limit{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Duration(a.latency.Load()))
		a.keepBody(r)
		serve(a, w, r)
	})
	mux.HandleFunc("GET /ledger", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, a.Requests())
	})
	a.server = httptest.NewServer(mux)
	a.URL = a.server.URL
	return a
}

// SetLatency makes each request wait before it is recorded and answered.
func (a *API) SetLatency(d time.Duration) { a.latency.Store(int64(d)) }

// Close stops the server.
func (a *API) Close() {
	a.server.CloseClientConnections()
	a.server.Close()
}

// Requests returns the ledger, oldest first.
func (a *API) Requests() []Request {
	requests, _ := a.snapshot()
	return requests
}

// Wait returns the first request whose prompt contains text, once there is one.
func (a *API) Wait(t testing.TB, text string) Request {
	t.Helper()
	return a.WaitFor(t, func(r Request) bool { return strings.Contains(r.Prompt, text) })
}

// WaitFor returns the first request that matches, once there is one.
func (a *API) WaitFor(t testing.TB, match func(Request) bool) Request {
	t.Helper()
	timeout := time.After(patience)
	for {
		requests, changed := a.snapshot()
		if i := slices.IndexFunc(requests, match); i >= 0 {
			return requests[i]
		}
		select {
		case <-changed:
		case <-timeout:
			t.Fatalf("the model API never got the request; it got %+v", requests)
		}
	}
}

func (a *API) snapshot() ([]Request, <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.ledger), a.changed
}

// Heard returns, as JSON, the messages of the last request that are not the model's own.
// Unlike History, it has the prompts that a CLI passes on inside a turn.
func (a *API) Heard() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.heard
}

func (a *API) record(r Request, heard string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ledger = append(a.ledger, r)
	a.heard = heard
	close(a.changed)
	a.changed = make(chan struct{})
}

func (r *Request) addPrompt(text string) {
	r.History = append(r.History, text)
	r.Prompt = text
	r.AfterTool, r.ToolResult, r.Notice = false, "", false
	r.results = 0
}
