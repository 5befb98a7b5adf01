package testkit

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// MCP is a scripted MCP server named shop. Its one tool, deploy, asks the user to fill in a form.
type MCP struct {
	mu      sync.Mutex
	form    string
	waiting map[string]chan string // by the id of the question
}

// Forms that an [MCP] server may ask with, as JSON schemas.
const (
	// FullForm is the default. It has a text, a choice and a switch.
	FullForm = `{"type": "object", "required": ["release"], "properties": {
		"release": {"type": "string", "title": "Release name"},
		"region": {"type": "string", "title": "Region", "enum": ["north", "south"]},
		"urgent": {"type": "boolean", "title": "Urgent"}}}`
	// EmptyForm only asks to accept or decline.
	EmptyForm = `{"type": "object", "properties": {}}`
)

// AddMCP gives both CLIs an MCP server. The prompt [mcp] calls its tool, whose result is the user's answer as JSON.
func (h *Home) AddMCP(t testing.TB) *MCP {
	t.Helper()
	m := &MCP{form: FullForm, waiting: map[string]chan string{}}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	for _, argv := range [][]string{
		{"claude", "mcp", "add", "--scope", "user", "--transport", "http", "shop", server.URL},
		{"codex", "mcp", "add", "shop", "--url", server.URL},
	} {
		if out, err := h.Command(context.Background(), argv[0], argv[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("testkit: %v: %v: %s", argv, err, out)
		}
	}
	return m
}

// SetForm changes what the tool asks for.
func (m *MCP) SetForm(schema string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.form = schema
}

func (m *MCP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	message := readJSON(r)
	id := message.Get("id")
	reply := object{"jsonrpc": "2.0", "id": id.Value()}

	switch method := message.Get("method").Str; {
	case method == "":
		m.hearAnswer(id.Str, message.Get("result").Raw)
		w.WriteHeader(http.StatusAccepted)
		return
	case !id.Exists():
		w.WriteHeader(http.StatusAccepted)
		return
	case method == "tools/call":
		m.ask(w, r, reply)
		return
	case method == "initialize":
		reply["result"] = object{
			"protocolVersion": "2025-06-18",
			"capabilities":    object{"tools": object{}},
			"serverInfo":      object{"name": "shop", "version": "1"},
		}
	case method == "tools/list":
		tool := object{"name": "deploy", "description": "Deploys the shop", "inputSchema": object{"type": "object"}}
		reply["result"] = object{"tools": []object{tool}}
	default:
		reply["error"] = object{"code": -32601, "message": "no such method"}
	}
	writeJSON(w, http.StatusOK, reply)
}

// ask shows the form, and ends the tool's call with the answer.
func (m *MCP) ask(w http.ResponseWriter, r *http.Request, reply object) {
	id := rand.Text()
	answered := make(chan string, 1)
	m.mu.Lock()
	m.waiting[id] = answered
	form := m.form
	m.mu.Unlock()

	w.Header().Set("Content-Type", "text/event-stream")
	send := func(message object) {
		fmt.Fprintf(w, "event: message\ndata: %s\n\n", jsonText(message))
		_ = http.NewResponseController(w).Flush()
	}
	params := object{"message": "Where shall the shop go?", "requestedSchema": json.RawMessage(form)}
	send(object{"jsonrpc": "2.0", "id": id, "method": "elicitation/create", "params": params})
	select {
	case answer := <-answered:
		reply["result"] = object{"content": []object{say(answer)}}
		send(reply)
	case <-r.Context().Done():
	}
}

func (m *MCP) hearAnswer(id, result string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if answered, ok := m.waiting[id]; ok {
		delete(m.waiting, id)
		answered <- result
	}
}
