package workspace_test

import (
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestDefaultsReachTheAgentAndARequestOverridesThem(t *testing.T) {
	var work string
	n := nodetest.Start(t, func(cfg *node.Config, home *testkit.Home) {
		work = filepath.Join(home.Dir, "work")
		cfg.ClaudeRoot = []string{home.ClaudeRoot, "work=" + work}
		if err := home.SeedClaude(work); err != nil {
			t.Fatal(err)
		}
	})
	n.Do("PATCH /api/projects/"+n.Repo, body{"defaults": body{
		"agent":          "claude",
		"surface":        "chat",
		"birth":          "blank",
		"account":        "work",
		"model":          "default-model",
		"permissionMode": "plan",
		"args":           []string{"--settings", `{"env": {"FROM_ARGS": "yes"}}`},
	}})
	first := n.Do("POST /api/sessions", body{"project_id": n.Repo, "prompt": "first"})
	apitest.Expect(t, first, "agent", "claude", "surface", "chat", "account", "work", "permissionMode", "plan")
	if got := n.Home.Claude.Wait(t, "first"); got.Model != "default-model" {
		t.Fatalf("the model was %q", got.Model)
	}

	second := n.Start(n.Repo, "claude", body{
		"surface":        "terminal",
		"model":          "own-model",
		"permissionMode": "default",
		"prompt":         "RUN: echo $FROM_ARGS $CLAUDE_CONFIG_DIR",
	})
	got := n.Home.Claude.WaitFor(t, func(r testkit.Request) bool { return r.AfterTool })
	if got.Model != "own-model" || len(got.History) != 1 || !strings.Contains(got.ToolResult, "yes "+work) {
		t.Fatalf("the agent sent %+v", got)
	}
	apitest.Expect(t, second.JSON, "birth.kind", "blank")
	plain := n.Start(n.Repo, "claude", body{"args": []string{}, "account": "claude"})
	apitest.Expect(t, plain.JSON, "args", "[]", "account", "claude")
	apitest.Expect(t, n.Start(n.Repo, "shell").JSON, "surface", "terminal", "model", "", "args", "[]")
}

func TestDefaultsThatNoSessionCouldStartWithAreRefused(t *testing.T) {
	n := nodetest.Start(t)
	other := n.Beside("two")
	for cause, defaults := range map[string]body{
		"no permission mode":      {"agent": "codex", "permissionMode": "plan"},
		"no chat surface":         {"agent": "shell", "surface": "chat"},
		"no claude account named": {"account": "nobody"},
		"may not hold --resume":   {"args": []string{"--resume"}},
		"a shell takes no":        {"agent": "shell", "model": "opus"},
	} {
		other.Refused("PATCH /api/projects/"+n.Repo, body{"defaults": defaults}, 422, cause)
		n.Refused("POST /api/projects", body{"path": "~", "defaults": defaults}, 422, cause)
	}
	apitest.Expect(t, project(n, n.Repo), "defaults", "{}")
	n.Stop()
	edited := other.Do("PATCH /api/projects/"+n.Repo, body{"defaults": body{"agent": "codex"}})
	apitest.Expect(t, edited, "defaults.agent", "codex")
}
