package mcp_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"commander/relay/internal/server/node"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

// results returns what the tools gave a model for a prompt, once it has had so many results.
func results(t *testing.T, s apitest.Session, api *testkit.API, prompt string, count int) (all []string) {
	t.Helper()
	apitest.Eventually(t, func() string {
		all = nil
		for _, r := range api.Requests() {
			if r.Prompt == prompt && r.AfterTool {
				all = append(all, r.ToolResult)
			}
		}
		if len(all) < count {
			return "the model lacks results for " + prompt + ":\n" + s.Screen()
		}
		return ""
	})
	return all
}

func TestClaudeFindsAnOldFactAndHasACodexChildWorkOnIt(t *testing.T) {
	w := newWorld(t)
	old := w.Start(w.Repo, "codex", body{"surface": "chat", "prompt": "The staging database is called heron-7"})
	conversation := old.Becomes("turns", "1").Get("claude_session_id").Str
	old.Post("stop")
	w.Rescan()

	tool := func(name string, input body) testkit.Call {
		return testkit.Call{Tool: "mcp__commander__" + name, Input: input}
	}
	w.Home.Claude.Script(
		"Have the staging database checked",
		tool("search_history", body{"query": "staging database"}),
		tool("read_conversation", body{"conversation": conversation}),
		tool("start_session", body{
			"agent": "codex", "name": "checker", "worktree": "check", "prompt": "Check heron-7",
		}),
		tool("wait", body{"session": "checker", "timeout": 300}),
		tool("send", body{"session": "checker", "text": "ESCALATE: touch checked"}),
		tool("wait", body{"session": "checker", "timeout": 300}),
		tool("send", body{"session": "checker", "text": "Yes, go ahead"}),
		tool("wait", body{"session": "checker", "timeout": 300}),
		tool("read_screen", body{"session": "checker"}),
	)
	parent := w.Start(w.Repo, "claude", body{
		"commanderTools": "sessions", "permissionMode": "default", "prompt": "Have the staging database checked",
	})
	got := results(t, parent, w.Home.Claude, "Have the staging database checked", 7)
	contains(t, got[0], "conversation "+conversation, "codex", "heron-7")
	contains(t, got[1], "Mock reply to: The staging database is called heron-7")
	contains(t, got[3], "Mock reply to: Check heron-7")
	contains(t, got[5], "waiting for the user")
	contains(t, got[6], "only the user can answer")

	child := w.session("checker")
	apitest.Expect(t, child.JSON, "parent", parent.ID, "permissionMode", "read-only", "waitingFor", "permission")
	apitest.Expect(t, w.Get("/api/projects").Get(`projects.#(name=="check")`),
		"id", child.Get("project_id").Str, "parent", w.Repo)
	request := w.Get("/api/inbox").Get(`rows.#(session.id=="` + child.ID + `").request`)
	allow := request.Get(`options.#(kind=="allow").id`).Str
	w.Do("POST "+child.Path+"/answer", body{"requestId": request.Get("id").Str, "optionId": allow})
	got = results(t, parent, w.Home.Claude, "Have the staging database checked", 9)
	contains(t, got[7], "The tool finished.")
	contains(t, got[8], "touch checked")

	parent.Becomes("turns", "1")
	w.Rescan()
	tree := w.Get(child.Path + "/tree")
	apitest.Expect(t, tree, "sessions.1.costUsd", "null", "unpricedModels", `["mock-model"]`)
	if cost := tree.Get("costUsd").Float(); cost == 0 || cost != tree.Get("sessions.0.costUsd").Float() {
		t.Errorf("the tree's cost is not that of its priced session: %s", tree.Raw)
	}
}

// finds has a session's agent search the history, under the name that its CLI gives the tool.
func (w world) finds(s apitest.Session, api *testkit.API, tool, step string) {
	w.t.Helper()
	prompt := "Look it up " + step
	api.Script(prompt, testkit.Call{Tool: tool, Input: body{"query": "heron"}})
	s.Client = w.Client // the server may have moved
	turns := s.Becomes("activity", "idle").Get("turns").Int()
	s.Send(prompt)
	contains(w.t, results(w.t, s, api, prompt, 1)[0], "is grey")
	apitest.Eventually(w.t, func() string {
		if s.Now().Get("turns").Int() == turns {
			return "the turn goes on:\n" + s.Screen()
		}
		return ""
	})
}

func TestTheToolsHoldInCodexsSandboxThroughARestartAParkAndAFork(t *testing.T) {
	w := newWorld(t, func(cfg *node.Config, _ *testkit.Home) { cfg.KeepAgents, cfg.ParkAfter = time.Hour, 0 })
	w.remember(w.Home.Repo, "The heron is grey")
	settings := filepath.Join(w.Home.CodexRoot, "config.toml")
	s := w.Start(w.Repo, "codex", body{"commanderTools": "history", "permissionMode": "read-only"})
	w.finds(s, w.Home.Codex, "search_history", "at first")

	w.Config.Listen = "127.0.0.1:0"
	w.Restart()
	s.Client = w.Client
	w.finds(s, w.Home.Codex, "search_history", "on another port")

	s.Edit(body{"archived": true})
	apitest.Eventually(t, func() string {
		w.Do("POST /api/admin/sweep", nil)
		if s.Now().Get("process").Str != "parked" {
			return "it is not parked"
		}
		return ""
	})
	s.Post("revive")
	w.finds(s, w.Home.Codex, "search_history", "after a park")

	fork := w.Start(w.Repo, "codex", body{"surface": "chat", "birth": "fork", "from": s.Link("")})
	w.finds(fork, w.Home.Codex, "search_history", "in a fork")
	written, err := os.ReadFile(settings)
	must.Succeed(t, err)
	lacks(t, string(written), "commander")
}

func TestTheOtherAgentsAndSurfacesGetTheTools(t *testing.T) {
	w := newWorld(t)
	w.remember(w.Home.Repo, "The heron is grey")
	for _, c := range []struct {
		agent, surface, tool string
		api                  *testkit.API
	}{
		{"claude", "chat", "mcp__commander__search_history", w.Home.Claude},
		{"opencode", "terminal", "commander_search_history", w.Home.OpenCode},
		{"gemini", "chat", "mcp_commander_search_history", w.Home.Gemini},
	} {
		s := w.Start(w.Repo, c.agent, body{"birth": "blank", "surface": c.surface, "commanderTools": "history"})
		w.finds(s, c.api, c.tool, "as "+c.agent)
		s.Post("stop")
	}
	w.Refused("POST /api/sessions", body{"project_id": w.Repo, "agent": "gemini", "commanderTools": "history"},
		422, "only in a chat")
}
