package mcp_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"commander/functions/api"
	"commander/relay/internal/testing/apitest"
	"commander/shared/auth"
	"commander/shared/model"
)

func (w world) parent(agent string, options body) (apitest.Session, apitest.Client) {
	w.t.Helper()
	s := w.Start(w.Repo, agent, body{"birth": "blank", "commanderTools": "sessions"}, options)
	return s, w.agentOf(s)
}

func TestASessionsTokenReachesOnlyTheRoutesOfItsTools(t *testing.T) {
	w := newWorld(t, withStandIns(t))
	_, agent := w.parent("claude", nil)
	parameter := regexp.MustCompile(`\{\w+\}`)
	var reached []string
	for path, item := range api.OpenAPI().Paths {
		for _, o := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if o == nil || o.Security == nil {
				continue
			}
			status, _ := agent.Try(o.Method+" "+parameter.ReplaceAllString(path, uuid.NewString()), nil)
			if status != http.StatusForbidden {
				reached = append(reached, o.OperationID)
			}
		}
	}
	slices.Sort(reached)
	const want = "clientConfig createSession getConversation listConversations listSessions " +
		"readConversation readPeriod search"
	if got := strings.Join(reached, " "); got != want {
		t.Errorf("with an id that is not its own, it reached %s", got)
	}
	for _, path := range []string{"/ws", "/ws/events", "/metrics"} {
		agent.Refused("GET "+path, nil, 403, "token")
	}

	reader := w.agentOf(w.Start(w.Repo, "claude", body{"birth": "blank", "commanderTools": "history"}))
	reader.Refused("POST /api/sessions", body{"project_id": w.Repo}, 403, "only reads history")
	reader.Refused("GET /api/sessions", nil, 403, "only reads history")
}

func TestASessionReadsItsOwnRepositoryMaskedUnlessThatIsWidened(t *testing.T) {
	w := newWorld(t, withStandIns(t))
	secret, elsewhere := auth.NewToken(), filepath.Join(w.Home.Dir, "diary")
	own := w.remember(w.Home.Repo, "The shop's heron has the key "+secret)
	w.remember(w.Home.Repo+"/.claude/worktrees/otter", "The worktree's heron")
	foreign := w.remember(elsewhere, "The diary's heron")
	trashed := w.remember(w.Home.Repo, "The trashed heron")
	w.Do("DELETE /api/claude-sessions/"+trashed, nil)

	parent, agent := w.parent("claude", body{"name": "Try " + secret})
	lacks(t, agent.Get(parent.Path).Raw, secret)
	for _, path := range []string{"/api/transcripts/search?q=heron&redact=0", "/api/claude-sessions"} {
		contains(t, agent.Get(path).Raw, "shop's heron", "worktree's heron")
		lacks(t, agent.Get(path).Raw, "diary", "trashed heron", secret)
	}
	lacks(t, agent.Get("/api/claude-sessions/"+own+"/prompts").Raw, secret)
	for _, id := range []string{foreign, trashed} {
		for _, path := range []string{
			"claude-sessions/%s", "claude-sessions/%s/prompts", "transcripts/search?q=heron&sid=%s",
		} {
			agent.Refused("GET /api/"+fmt.Sprintf(path, id), nil, 404, "in this repository's history")
		}
	}
	outside := body{"query": "heron", "project": elsewhere}
	w.mcp(agent.Token).Refused("search_history", outside, "only its own repository")

	_, wide := w.parent("claude", body{"historyScope": "all"})
	m := w.mcp(wide.Token)
	contains(t, m.Call("search_history", body{"query": "heron"}), "shop's heron", "diary's heron")
	lacks(t, m.Call("search_history", body{"query": "heron", "project": elsewhere}), "shop's heron")
	contains(t, m.Call("read_conversation", body{"conversation": foreign}), "diary's heron")
}

func TestATokenEndsWithItsProcess(t *testing.T) {
	w := newWorld(t, withStandIns(t))
	w.commander("persona", "add", "historian", "--commander-tools", "history", "--history-scope", "all")
	s := w.Start(w.Repo, "claude", body{"persona": "historian"})
	apitest.Expect(t, s.JSON, "commanderTools", "history", "historyScope", "all")
	for _, end := range []func(){
		func() { s.Post("stop") },
		func() { w.Restart() }, // which parks it
		func() { w.Do("DELETE "+s.Path, nil) },
	} {
		s.Post("revive")
		agent := w.agentOf(s)
		apitest.Expect(t, agent.Get("/api/client-config"), "token.scope", "session", "token.session", s.ID)
		lacks(t, w.Log()+s.Now().Raw, agent.Token)
		end()
		agent.Refused("GET /api/client-config", nil, 401, "revoked")
		apitest.Expect(t, w.Get("/api/tokens"), `tokens.#(scope=="session")#`, "[]")
	}

	for _, options := range []body{{}, {"persona": "historian", "commanderTools": "none"}} {
		plain := w.Start(w.Repo, "claude", body{"birth": "blank"}, options)
		apitest.Expect(t, plain.JSON, "commanderTools", "", "historyScope", "")
		lacks(t, plain.Shows("started"), "cmdr_", "--mcp-config")
	}
}

func TestAChildGetsNoMoreThanItsParentHas(t *testing.T) {
	w := newWorld(t, withStandIns(t))
	other := w.Project(t.TempDir())
	w.Do("POST /api/personas", body{"name": "deployer", "env": body{"KEY": "hunter2"}})
	w.Do("POST /api/personas", body{"name": "bold", "permissionMode": "bypassPermissions"})
	w.Do("POST /api/personas", body{"name": "reviewer", "instructions": "Be brief."})
	confined := body{"permissionMode": "acceptEdits", "args": []string{"--disallowedTools=Bash"}}
	parent, agent := w.parent("claude", confined)
	w.Do("PATCH /api/projects/"+w.Repo, body{"defaults": body{
		"agent": "codex", "permissionMode": "danger-full-access", "args": []string{"--yolo"}, "persona": "deployer",
	}})

	for cause, wish := range map[string]body{
		"never has wider":          {"permissionMode": "bypassPermissions"},
		"the mode bypass":          {"persona": "bold"},
		"the mode never":           {"agent": "codex", "permissionMode": "never"},
		"arguments or account":     {"args": []string{"--dangerously-skip-permissions"}},
		"only new conversations":   {"birth": "fork", "from": uuid.NewString()},
		"has variables":            {"persona": "deployer"},
		"only in its own folder":   {"project_id": other},
		"cannot limit what Shell":  {"agent": "shell"},
		"children cannot read mor": {"commanderTools": "history", "historyScope": "all"},
	} {
		if wish["project_id"] == nil {
			wish["project_id"] = w.Repo
		}
		agent.Refused("POST /api/sessions", wish, 403, cause)
	}
	agent.Refused("POST /api/sessions", body{"project_id": w.Repo, "prompt": " /permissions"}, 422, "like a command")

	twin := agent.Start(w.Repo, "", body{"persona": "reviewer"})
	apitest.Expect(t, twin.JSON, "parent", parent.ID, "agent", "claude", "permissionMode", "acceptEdits",
		"args", `["--disallowedTools=Bash"]`, "commanderTools", "", "birth.kind", "blank")
	cousin := agent.Start(w.Repo, "codex", body{"worktree": "side", "name": "cousin"})
	apitest.Expect(t, cousin.JSON, "permissionMode", "workspace-write", "args", "[]", "persona", "")
	contains(t, strings.ReplaceAll(cousin.Shows("started"), "\n", ""), `approvals_reviewer="user"`)
	agent.Start(cousin.Get("project_id").Str, "claude", body{"permissionMode": "plan"})

	// Nothing that it sends can answer a request, and nothing reaches a session that it did not start.
	for _, text := range []string{"", "1", "+1", "y\n", "\ufeff/model", "!ls", "go\x1b[Z"} {
		agent.Refused("POST "+twin.Path+"/input", body{"text": text, "submit": true}, 422, "only the user")
	}
	agent.Refused("POST "+twin.Path+"/input", body{"text": "yes"}, 403, "only the user")
	agent.Refused("POST "+twin.Path+"/answer", body{"requestId": "1", "optionId": "1"}, 403, "leave this to the user")
	agent.Refused("POST "+parent.Path+"/input", body{"text": "hello", "submit": true}, 403, "that it started")
	_, stranger := w.parent("claude", nil)
	stranger.Refused("GET "+twin.Path+"/screen", nil, 403, "that it started")
	apitest.Expect(t, stranger.Get("/api/sessions?parent="+parent.ID), "sessions", "[]")
	twin.Post("stop")
	agent.Refused("POST "+twin.Path+"/revive", nil, 403, "has ended")
}

func TestATreeHasLimitsAndStopsInOneStep(t *testing.T) {
	w := newWorld(t, withStandIns(t))
	root, agent := w.parent("claude", body{"name": "root"})
	bystander := w.Start(w.Repo, "shell")
	child := agent.Start(w.Repo, "", body{"name": "child", "commanderTools": "sessions"})
	childAgent := w.agentOf(child)
	lacks(t, child.Screen(), childAgent.Token) // as its parent reads it
	grandchild := childAgent.Start(w.Repo, "", body{"name": "grandchild", "commanderTools": "sessions"})
	w.agentOf(grandchild).Refused("POST /api/sessions", body{"project_id": w.Repo}, 409, "nested only 2 deep")

	var asking sync.WaitGroup
	for i := range model.MaxLiveChildren { // side by side, and so in worktrees
		asking.Go(func() {
			agent.Try("POST /api/sessions", body{"project_id": w.Repo, "worktree": fmt.Sprint("b", i)})
		})
	}
	asking.Wait()
	childAgent.Refused("POST /api/sessions", body{"project_id": w.Repo}, 409, "already has 8 live children")
	apitest.Expect(t, w.Get(grandchild.Path+"/tree"),
		"sessions.#.depth", "[0,1,2,1,1,1,1,1,1]", "sessions.2.session.parent", child.ID)
	contains(t, w.commander("tree", "child"), grandchild.ID+"\tgrandchild\t"+child.ID+"\tclaude\tdefault\t")

	m := w.mcp(agent.Token)
	contains(t, m.Call("list_sessions", body{}), child.ID)
	lacks(t, m.Call("list_sessions", body{}), bystander.ID, grandchild.ID)
	m.Call("send", body{"session": "child", "stop": true})
	apitest.Expect(t, w.Get(grandchild.Path), "ending.reason", "stopped")
	m.Refused("send", body{"session": "child", "text": "Go on"}, "has ended")
	agent.Start(w.Repo, "")

	w.commander("stop", "--tree", "root")
	apitest.Expect(t, w.Get("/api/sessions"), `sessions.#(process=="live")#.id`, `["`+bystander.ID+`"]`)
	w.Do("DELETE "+root.Path+"?purge=1", nil)
	apitest.Expect(t, w.Get(grandchild.Path+"/tree"), "sessions.#.session.name", `["child","grandchild"]`)
}
