package mcp_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"commander/relay/internal/cli"
	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

// A node gives its sessions its own binary, which here is the test's.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(cli.Main(&cli.Commands{}, os.Args[1:]))
	}
	os.Exit(testkit.Main(m))
}

type body = apitest.Body

type world struct {
	*nodetest.Node
	t *testing.T
}

func newWorld(t *testing.T, adjust ...func(*node.Config, *testkit.Home)) world {
	t.Helper()
	t.Parallel()
	return world{nodetest.Start(t, adjust...), t}
}

// standIn shows its session's token and its arguments, and then does nothing.
const standIn = `#!/bin/sh
env | grep -o 'cmdr_[a-z2-7]*'
echo "$@" | sed 's/{.*}//'
echo started
exec sleep 600
`

// withStandIns is for the tests of rules, which need many sessions and no model.
func withStandIns(t *testing.T) func(*node.Config, *testkit.Home) {
	return func(_ *node.Config, home *testkit.Home) {
		for _, name := range []string{"claude", "codex", "opencode"} {
			path := filepath.Join(home.Dir, "bin", name)
			must.Succeed(t, os.Remove(path))
			must.Succeed(t, os.WriteFile(path, []byte(standIn), 0o700))
		}
	}
}

var tokenForm = regexp.MustCompile(`cmdr_\w+`)

// agentOf returns a client with the token that a stand-in shows.
func (w world) agentOf(s apitest.Session) apitest.Client {
	w.t.Helper()
	s.Client = w.Client
	return w.As(tokenForm.FindString(s.Shows("started")))
}

// mcp runs `commander mcp` in the repository, with a token or, for "", as the owner.
func (w world) mcp(token string, args ...string) *apitest.MCP {
	w.t.Helper()
	self, err := os.Executable()
	must.Succeed(w.t, err)
	cmd := w.Home.Command(w.t.Context(), self, append([]string{"mcp", "--data-dir", w.Config.DataDir}, args...)...)
	cmd.Env = append(cmd.Env, "COMMANDER_TOKEN="+token)
	return apitest.StartMCP(w.t, cmd)
}

// commander returns the output of a command that must succeed.
func (w world) commander(args ...string) string {
	w.t.Helper()
	self, err := os.Executable()
	must.Succeed(w.t, err)
	out, err := w.Home.Command(w.t.Context(), self, append(args, "--data-dir", w.Config.DataDir)...).Output()
	must.Succeed(w.t, err)
	return strings.TrimSpace(string(out))
}

// session returns the session that has a name.
func (w world) session(name string) apitest.Session {
	w.t.Helper()
	found := w.Get("/api/sessions").Get(`sessions.#(name=="` + name + `")`)
	id := found.Get("id").Str
	return apitest.Session{JSON: found, ID: id, Path: "/api/sessions/" + id, Client: w.Client}
}

// remember stages a conversation of prompts in a folder, and returns its id.
func (w world) remember(dir string, prompts ...string) string {
	w.t.Helper()
	conversation := apitest.NewTranscript(w.t, dir)
	for _, prompt := range prompts {
		conversation.Prompt(prompt)
	}
	conversation.Save(w.Home.ClaudeRoot)
	w.Rescan()
	return conversation.ID
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%s", part, text)
		}
	}
}
