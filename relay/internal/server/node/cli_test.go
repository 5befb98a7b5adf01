package node_test

import (
	"path/filepath"
	"testing"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

// cli adds what only the tests of Claude Code's and Codex's own files need.
type cli struct {
	nodetest.CLI
	root string
}

func startCLI(t *testing.T, agent string, adjust ...func(*node.Config, *testkit.Home)) cli {
	t.Helper()
	c := nodetest.StartCLI(t, agent, append(adjust, noGrace)...)
	return cli{c, map[string]string{"claude": c.Home.ClaudeRoot, "codex": c.Home.CodexRoot}[agent]}
}

var allAgents = []string{"claude", "codex", "opencode", "gemini"}

func bothAgents(t *testing.T, test func(*testing.T, cli), adjust ...func(*node.Config, *testkit.Home)) {
	forAgents(t, []string{"claude", "codex"}, test, adjust...)
}

func forAgents(t *testing.T, agents []string, test func(*testing.T, cli), adjust ...func(*node.Config, *testkit.Home)) {
	t.Parallel()
	for _, agent := range agents {
		t.Run(agent, func(t *testing.T) { test(t, startCLI(t, agent, adjust...)) })
	}
}

func (c cli) open(fields ...body) apitest.Session {
	c.T.Helper()
	return c.Start(c.Repo, c.Agent, fields...)
}

// say has a whole turn, and checks that the model was sent exactly these earlier prompts with it.
func (c cli) say(s apitest.Session, prompt string, earlier ...string) {
	c.T.Helper()
	s.Send(prompt)
	c.answered(s, prompt, earlier...)
}

func (c cli) answered(s apitest.Session, prompt string, earlier ...string) {
	c.T.Helper()
	nodetest.Session{Session: s, CLI: c.CLI}.Answered(prompt, earlier...)
}

// transcript returns the one file of a conversation.
func (c cli) transcript(id string) string {
	c.T.Helper()
	inProjects, _ := filepath.Glob(c.root + "/projects/*/" + id + ".jsonl")
	inSessions, _ := filepath.Glob(c.root + "/sessions/*/*/*/*" + id + ".jsonl")
	if files := append(inProjects, inSessions...); len(files) == 1 {
		return files[0]
	}
	c.T.Fatalf("conversation %s has the files %q and %q", id, inProjects, inSessions)
	return ""
}

func (c cli) preview() apitest.JSON {
	c.T.Helper()
	return c.Get("/api/projects/" + c.Repo + "/birth?agent=" + c.Agent)
}
