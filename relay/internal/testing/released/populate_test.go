package released

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/secret/secrettest"
	"commander/shared/testtool"
	"commander/shared/transcript"
)

type body = apitest.Body

// corpusConversation is one of Claude's in the corpus.
const corpusConversation = "aa000002-0000-4000-8000-000000000002"

// populate stores something of every kind, and returns the routes that read it back.
// Those routes answer from the database and the blobs alone, since a fixture has no repository.
func populate(t *testing.T) (*nodetest.Node, []string) {
	n := nodetest.Start(t, func(_ *node.Config, home *testkit.Home) { seedCorpora(t, home) })
	return n, slices.Concat(
		storeHistory(t, n),
		storeBulk(t, n),
		storeSettings(n),
		storeSessions(n),
		storeSharing(t, n),
		storeReview(t, n),
		storeTasks(t, n),
		storeMachine(n),
	)
}

func seedCorpora(t *testing.T, home *testkit.Home) {
	corpora := filepath.Join(must.Get(testtool.Root()), "shared/transcript/testdata/corpus")
	gemini := os.DirFS(filepath.Join(corpora, "gemini"))
	if err := errors.Join(home.SeedCorpus(), os.CopyFS(home.GeminiRoot, gemini)); err != nil {
		t.Fatal(err)
	}
	database := apitest.ReadFile(t, filepath.Join(corpora, "opencode/opencode.db"))
	apitest.WriteFile(t, filepath.Join(home.OpenCodeRoot, "opencode.db"), database)
}

func storeHistory(t *testing.T, n *nodetest.Node) []string {
	n.Rescan()
	const all = "/api/claude-sessions?limit=200&includeArchive=1"
	if count := n.Get(all).Get("sessions.#").Int(); count < 20 {
		t.Fatalf("the corpus has %d conversations", count)
	}
	n.Do("PUT /api/transcripts/populations/-tmp-demo-other/policy", body{"excluded": false, "hotMax": 1})
	n.Do("DELETE /api/claude-sessions/aa000004-0000-4000-8000-000000000004", nil)
	n.Do("DELETE /api/claude-sessions/aa000003-0000-4000-8000-000000000003?purge=1", nil)

	routes := []string{
		all,
		"/api/claude-sessions/" + corpusConversation + "/prompts",
		"/api/transcripts/search?role=user&q=the",
		"/api/transcripts/search?role=tool&tools=1&q=1017",
		"/api/transcripts/files",
		"/api/usage?by=model",
		"/api/transcripts/export?scope=both&population=" + url.QueryEscape("-tmp-demo-shop-api"),
	}
	for _, agent := range []string{"codex", "opencode", "gemini"} {
		id := n.Get("/api/claude-sessions?agent=" + agent).Get("sessions.0.id").Str
		if id == "" {
			t.Fatalf("the corpus has no conversation of %s", agent)
		}
		routes = append(routes, "/api/claude-sessions/"+id+"/prompts")
	}
	return routes
}

// storeBulk has one scan find so many files that it packs the small ones, and compresses a large one with S2.
func storeBulk(t *testing.T, n *nodetest.Node) []string {
	const folder = "/tmp/demo/bulk"
	aside := t.TempDir()
	var small *apitest.Transcript
	for i := range 100 {
		small = apitest.NewTranscript(t, folder).Prompt(fmt.Sprint("Count to ", i))
		small.Save(aside)
	}
	large := apitest.NewTranscript(t, folder).Prompt("Build it")
	for range 100 {
		large.Run("make", strings.Repeat("compiling\n", 2000))
	}
	large.Prompt("Thank you").Save(aside)

	population := filepath.Join("projects", transcript.Population(folder))
	must.Succeed(t, os.Rename(filepath.Join(aside, population), filepath.Join(n.Home.ClaudeRoot, population)))
	n.Rescan()

	page := "/api/claude-sessions/" + large.ID + "/prompts?before=1"
	n.Get(page) // stores its outline
	return []string{
		page,
		"/api/claude-sessions/" + small.ID + "/prompts",
		"/api/transcripts/export?sid=" + small.ID,
		"/api/transcripts/export?sid=" + large.ID,
	}
}

func storeSettings(n *nodetest.Node) []string {
	n.NewToken("viewer", "transcript-search")
	n.Do("PATCH /api/projects/"+n.Repo, body{"muted": true, "defaults": body{"agent": "codex", "model": "m"}})
	n.Get("/api/alert-targets/push-key") // made when first asked for
	n.Do("POST /api/alert-targets", body{"kind": "webhook", "url": "http://127.0.0.1:9/hook"})
	n.Do("POST /api/personas", body{
		"name":         "reviewer",
		"agent":        "claude",
		"instructions": "Be brief.",
		"env":          body{"STAGE": "north"},
	})
	return []string{
		"/api/tokens",
		"/api/projects",
		"/api/alert-targets",
		"/api/alert-targets/push-key",
		"/api/personas",
	}
}

func storeSessions(n *nodetest.Node) []string {
	n.Do("DELETE "+n.Start(n.Repo, "shell").Path, nil)

	const script = `printf '\033[31mred\033[m 漢字\n'; exec cat`
	s := n.Start(n.Repo, "shell", body{"name": "Kept é", "args": []string{"-c", script}})
	s.Shows("red")
	s.Post("stop")
	s.Edit(body{"archived": true, "claude_session_id": corpusConversation})
	return []string{"/api/sessions?state=open,archived,trashed", s.Path + "/screen", s.Path + "/usage"}
}

func storeSharing(t *testing.T, n *nodetest.Node) []string {
	conversation := apitest.NewTranscript(t, n.Home.Repo).Prompt("Deploy it")
	conversation.Write("deploy.sh", "make deploy\n")
	conversation.Run("cat token", secrettest.Fakes(1)[0].Text)
	conversation.Save(n.Home.ClaudeRoot)
	n.Rescan()

	path := "/api/claude-sessions/" + conversation.ID
	n.Do("POST "+path+"/shares", body{"expiresAt": "2999-01-01T00:00:00Z"})
	n.Get("/api/transcripts/secrets") // stores where they are
	return []string{
		path + "/prompts?redact=1&detail=full",
		path + "/files",
		"/api/transcripts/secrets?sid=" + conversation.ID,
		"/api/shares",
	}
}

func storeReview(t *testing.T, n *nodetest.Node) []string {
	apitest.WriteFile(t, filepath.Join(n.Home.Repo, "notes.txt"), "one\ntwo\n")
	s := n.Start(n.Repo, "shell")
	s.Post("review/done")
	n.Do("POST "+s.Path+"/review/drafts", body{"path": "notes.txt", "line": 2, "text": "Shorten this"})
	n.Do("PATCH "+s.Path+"/queue", body{"paused": true})
	n.Do("POST "+s.Path+"/queue", body{"text": "Then run the tests"})
	s.Post("stop")
	return []string{s.Path + "/review", s.Path + "/queue"}
}

// storeTasks lets a setup fail, so that it needs no agent.
func storeTasks(t *testing.T, n *nodetest.Node) []string {
	n.Do("PATCH /api/projects/"+n.Repo, body{"scripts": body{"setup": "touch begun; exit 4"}})
	schedule := "/api/schedules/" + n.Do("POST /api/schedules", body{
		"project_id": n.Repo,
		"cron":       apitest.YearlyCron(),
		"tz":         "Asia/Tokyo",
		"prompt":     "Tidy up",
		"worktree":   true,
	}).Get("id").Str
	n.Do("POST "+schedule+"/run", nil)
	failed := apitest.Becomes(t, func() apitest.JSON { return n.Get(schedule) }, "runs.0.state", "failed")
	n.Do("PATCH "+schedule, body{"paused": true}) // or its time would come in some later test

	task := n.Get("/api/tasks/" + failed.Get("runs.0.task_id").Str)
	n.Do("DELETE /api/projects/"+task.Get("attempts.0.project_id").Str+"/worktree?discard=1", nil)
	return []string{schedule, "/api/tasks?quick=1", "/api/discards"}
}

func storeMachine(n *nodetest.Node) []string {
	code := n.Do("POST /api/node-invites", nil).Get("code").Str
	joining := body{"code": code, "name": "box", "instance": uuid.NewString(), "credential": uuid.NewString()}
	n.As("").Do("POST /api/node-joins", joining)
	return []string{`/api/nodes#nodes.#(name=="box")`}
}
