//go:build cloud

package cloudtest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/tidwall/gjson"

	"commander/relay/internal/agent"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/cloudtest"
	"commander/relay/internal/testing/must"
	"commander/shared/blob/s3blob"
	"commander/shared/testtool"
)

// cfn-lint runs AWS's SAM transform, then checks the result against the resource schemas.
func TestTheTemplatesPassTheSAMTransform(t *testing.T) {
	t.Parallel()
	lint, err := testtool.Path("cfn-lint")
	must.Succeed(t, err)
	templates, err := filepath.Glob(inCheckout(t, "infra/*.yaml"))
	must.Succeed(t, err)
	templates = append(templates, inCheckout(t, "template.yaml"))
	if out, err := exec.Command(lint, templates...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestTheStack(t *testing.T) {
	t.Parallel()
	s := deploy(t)
	s.api.As("any").Refused("GET /api/nodes", nil, http.StatusServiceUnavailable, "start a node")
	a, b := s.addNode(t, "a", true), s.addNode(t, "b é|1", false)

	t.Run("PassesTheAPISuite", func(t *testing.T) { apitest.Suite(t, s.api, b.Name) })
	t.Run("AnswersEverySampleEventTwice", s.sampleEvents)
	t.Run("AnswersAsANodeDoes", func(t *testing.T) { s.sameAnswers(t, a) })
	t.Run("AdmitsOnlyTheConfiguredOrigins", func(t *testing.T) { s.origins(t, a, b) })
	t.Run("ServesTheConsole", func(t *testing.T) { s.console(t, a, b) })
	t.Run("CarriesABinaryUpload", func(t *testing.T) { s.upload(t, b) })
	t.Run("BuildsASlowExportOnce", func(t *testing.T) { s.slowExport(t, a) })
	t.Run("StartsALostExportAgainAndThenGivesUp", s.lostExport)
	t.Run("HoldsANodeToItsPolicy", func(t *testing.T) { s.nodePolicy(t, a) })
	t.Run("PurgesAConversation", s.purge)
	t.Run("ServesAMachineThatJoins", s.joinedMachine)
	t.Run("StartsAScheduledRunOnce", func(t *testing.T) { s.scheduledRun(t, b) })
}

func (s *stack) sampleEvents(t *testing.T) {
	want := map[string][]string{
		"index.json": {"sessions.#", "20"}, "exists.json": {"exists", "true"}, "stats.json": {"alert", "false"},
		"flood-status.json": {"alerts", "[]"}, "sweep.json": {"failures", "[]"}, "export.json": {},
	}
	files, err := os.ReadDir(inCheckout(t, "events"))
	must.Succeed(t, err)
	if len(files) != len(want) {
		t.Errorf("events/ has %v", files)
	}
	for _, f := range append(files, files...) {
		if f.Name() == "sweep.json" {
			apitest.Expect(t, s.sweep(t), want[f.Name()]...)
			continue
		}
		var reply apitest.JSON
		apitest.Eventually(t, func() string {
			raw, err := s.Functions["ApiFunction"].Invoke(s.event(t, f.Name()))
			must.Succeed(t, err)
			if reply = gjson.ParseBytes(raw); reply.Get("statusCode").Int() == http.StatusAccepted {
				return f.Name() + " is still being built"
			}
			return ""
		})
		if f.Name() == "export.json" {
			apitest.Expect(t, reply, "statusCode", "303")
			continue
		}
		apitest.Expect(t, reply, "statusCode", "200")
		apitest.Expect(t, gjson.Parse(reply.Get("body").Str), want[f.Name()]...)
	}
	apitest.Expect(t, s.api.In(t).Get("/api/tokens"), `tokens.#(scope=="sweep")#`, "[]")
}

func (s *stack) sameAnswers(t *testing.T, a *cloudtest.Node) {
	const prompt = "pipe|semi;100% sure+日本語 {é}&x=1"
	out, err := a.Command(t.Context(), "claude", "-p", prompt).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	gateway, node := s.api.In(t), s.direct(t, a)
	rescan(gateway)
	paths := []string{
		"/api/claude-sessions", "/api/transcripts/stats", "/api/transcripts/flood-status", "/api/usage?by=model",
		"/api/claude-sessions/" + known + "/prompts?detail=full", "/api/claude-sessions/%61" + known[1:] + "/exists",
		"/api/nodes/a%2Fb%25%20%C3%A9/folders", "/api/claude-sessions?project=" + url.QueryEscape(a.Repo),
	}
	for _, q := range []string{"pipe|semi", "semi;100%", "100% sure+", "日本", "{é}&x=1"} {
		path := "/api/transcripts/search?role=user&q=" + url.QueryEscape(q)
		apitest.Expect(t, gateway.Get(path), "hits.0.snippet", prompt)
		paths = append(paths, path)
	}
	for _, path := range paths {
		gotStatus, got := gateway.Try("GET "+path, nil)
		if status, want := node.Try("GET "+path, nil); gotStatus != status || got.Raw != want.Raw {
			t.Errorf("%s: the gateway gave %d %.500s\nand the node %d %.500s",
				path, gotStatus, got.Raw, status, want.Raw)
		}
	}
	apitest.Expect(t, gateway.Get("/api/client-config"), "apiUrl", s.URL)
	apitest.Expect(t, node.Get("/api/client-config"), "apiUrl", s.URL)
}

func (s *stack) origins(t *testing.T, a, b *cloudtest.Node) {
	c := s.api.In(t)
	session := c.Start(project(c, b), "shell")
	defer session.Post("stop")
	wsURL := session.Get("wsUrl").Str
	if !strings.HasPrefix(wsURL, "wss"+strings.TrimPrefix(b.URL, "https")+"/") {
		t.Errorf("%s is not on %s", wsURL, b.URL)
	}

	c.Header = http.Header{"Origin": {a.URL}}
	resp, _ := s.send(t, http.MethodOptions, s.URL+"/api/sessions", c.Header)
	if resp.StatusCode != http.StatusNoContent || resp.Header.Get("Access-Control-Allow-Origin") != a.URL {
		t.Errorf("the preflight gave %s %v", resp.Status, resp.Header)
	}
	c.Dial(wsURL).Await("snapshot")

	c.Header = http.Header{"Origin": {"https://127.0.0.1:1"}}
	c.Refused("GET /api/sessions", nil, http.StatusForbidden, "may not use")
	c.Refused("OPTIONS /api/sessions", nil, http.StatusForbidden, "may not use")
	if _, status, _ := c.TryDial(wsURL); status != http.StatusForbidden {
		t.Errorf("a foreign page's socket gave %d", status)
	}
}

func (s *stack) console(t *testing.T, nodes ...*cloudtest.Node) {
	c := s.api.In(t)
	var sessions []json.RawMessage
	for i, n := range nodes {
		name := fmt.Sprint("shell-on-node-", i)
		session := c.Start(project(c, n), "shell", apitest.Body{"name": name})
		defer session.Post("stop")
		session.Send("WHERE=" + name)
		sessions = append(sessions, json.RawMessage(session.Raw))
	}
	signIn := c.Do("POST /api/sign-in-links", nil).Get("url").Str
	described, err := json.Marshal(apitest.Body{"signIn": signIn, "api": s.URL, "sessions": sessions})
	must.Succeed(t, err)
	browser := exec.CommandContext(t.Context(), "node_modules/.bin/playwright", "test", "--project=cloud")
	browser.Dir, browser.Env = inCheckout(t, "relay/console"), append(os.Environ(), "TESTBED_STACK="+string(described))
	if out, err := browser.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func (s *stack) upload(t *testing.T, n *cloudtest.Node) {
	c := s.api.In(t)
	session := c.Start(project(c, n), "shell")
	defer session.Post("stop")
	largest := bytes.Repeat([]byte("\x00\xff\r\n"), 1<<20)
	c.Header = http.Header{"Content-Type": {"application/octet-stream"}}
	stored, err := os.ReadFile(c.Do("POST "+session.Path+"/uploads?name=a.bin", largest).Get("path").Str)
	if err != nil || !bytes.Equal(stored, largest) {
		t.Errorf("%d bytes arrived, error %v", len(stored), err)
	}
}

func (s *stack) slowExport(t *testing.T, a *cloudtest.Node) {
	export := s.Functions["ExportFunction"]
	export.Hold(true)
	defer export.Hold(false)
	before := len(export.Events())
	for range 2 {
		resp, _ := s.send(t, http.MethodGet, s.URL+"/api/transcripts/export?link=1", s.bearer())
		if resp.StatusCode != http.StatusAccepted || resp.Header.Get("Retry-After") == "" {
			t.Fatalf("got %s %v", resp.Status, resp.Header)
		}
	}
	events := export.Events()[before:]
	if len(events) != 1 {
		t.Fatalf("two requests sent %q", events)
	}
	deliver := func() {
		_, err := export.Invoke(events[0])
		must.Succeed(t, err)
	}
	deliver()
	deliver()
	link := s.api.In(t).Get("/api/transcripts/export?link=1").Get("url").Str
	deliver()
	resp, body := s.send(t, http.MethodGet, link, http.Header{})
	if !strings.Contains(resp.Header.Get("Content-Disposition"), ".zip") {
		t.Errorf("the link gave %s %v", resp.Status, resp.Header)
	}
	exported(t, unzip(t, body), a, known)
}

func (s *stack) lostExport(t *testing.T) {
	export := s.Functions["ExportFunction"]
	export.Hold(true)
	defer export.Hold(false)
	db, err := pgconn.Connect(t.Context(), s.DatabaseURL())
	must.Succeed(t, err)
	defer db.Close(t.Context())
	c, before := s.api.In(t), len(export.Events())
	for range 3 {
		c.Get("/api/transcripts/export")
		must.Succeed(
			t,
			db.Exec(t.Context(), "UPDATE export_jobs SET touched_at = now() - interval '61 seconds'").Close(),
		)
	}
	c.Refused("GET /api/transcripts/export", nil, http.StatusServiceUnavailable, "keeps ending early")
	if events := export.Events()[before:]; len(events) != 3 || !bytes.Equal(events[0], events[2]) {
		t.Errorf("the export function got %q", events)
	}
}

func (s *stack) nodePolicy(t *testing.T, n *cloudtest.Node) {
	env := agent.Environment(n.Env)
	role := credentials.NewStaticCredentialsProvider(
		env.Get("AWS_ACCESS_KEY_ID"),
		env.Get("AWS_SECRET_ACCESS_KEY"),
		env.Get("AWS_SESSION_TOKEN"),
	)
	config := aws.Config{BaseEndpoint: new(s.S3.URL()), Credentials: role}
	bucket, err := s3blob.New(config, strings.TrimPrefix(s.BlobURL(), "s3://"), "")
	must.Succeed(t, err)
	must.Succeed(t, bucket.Delete(t.Context(), "transcripts/absent"))
	err = bucket.Put(t.Context(), "exports/a.zip", nil)
	if err == nil ||
		!strings.Contains(err.Error(), "AccessDenied") {
		t.Errorf("writing an export gave %v", err)
	}
}

func (s *stack) purge(t *testing.T) {
	c := s.api.In(t)
	before, _ := s.S3.Counts()
	c.Do("DELETE /api/claude-sessions/"+known+"?purge=1", nil)
	apitest.Expect(t, c.Get("/api/claude-sessions/"+known+"/exists"), "exists", "false")
	after, _ := s.S3.Counts()
	left, _ := fs.Glob(s.export(t), "*/*/projects/*/"+known+".jsonl")
	if after["DELETE"] == before["DELETE"] || len(left) > 0 ||
		strings.Contains(s.Functions["ApiFunction"].Log(), "AccessDenied") {
		t.Errorf("S3 requests went from %v to %v; the export has %q", before, after, left)
	}
}

func TestAConversationMovesBetweenNodesAndBack(t *testing.T) {
	t.Parallel()
	s := deploy(t)
	a, b := s.addNode(t, "a", false), s.addNode(t, "b", false)
	c := s.api

	first := c.Start(project(c, a), "claude")
	first.Becomes("activity", "idle")
	ws := first.Open()
	ws.Type("\x1b[200~first on a\x1b[201~\r")
	ws.Sees("Mock reply.")
	conversation := first.Link("")
	first.Becomes("activity", "idle")
	must.Succeed(t, ws.Close())

	first.Edit(apitest.Body{"archived": true})
	apitest.Eventually(t, func() string {
		if report := s.sweep(t); report.Get("parked.0").Str != first.ID {
			return "the sweep parked nothing: " + report.Raw
		}
		return ""
	})
	apitest.Expect(t, s.sweep(t), "parked", "[]", "failures", "[]")
	apitest.Expect(t, first.Now(), "process", "parked")
	rescan(c)
	exported(t, s.export(t), a, conversation)

	turns := []string{"first on a"}
	for _, n := range []*cloudtest.Node{b, a} {
		next := c.Start(project(c, n), "claude", apitest.Body{"birth": "resume", "from": conversation})
		next.Becomes("activity", "idle", "claude_session_id", conversation)
		prompt := "then on " + n.Name
		next.Send(prompt)
		turns = append(turns, prompt)
		if got := n.Claude.Wait(t, prompt).History; !slices.Equal(got, turns) {
			t.Fatalf("on %s the model got %q, want %q", n.Name, got, turns)
		}
		next.Becomes("unread", "done")
		again := apitest.Body{
			"project_id": first.Get("project_id").Str, "agent": "claude", "birth": "resume", "from": conversation,
		}
		c.Refused("POST /api/sessions", again, http.StatusConflict, next.Get("name").Str)
		next.Post("stop") // and no rescan: a user would not ask for one
	}
	rescan(c)
	apitest.Expect(t, c.Get("/api/claude-sessions"),
		"sessions.#", "1", "sessions.0.id", conversation, "sessions.0.userPrompts", "3")
}

func TestASingleMachineMigratesToTheStack(t *testing.T) {
	t.Parallel()
	s := deploy(t)
	n := s.newNode(t, "laptop", true)
	must.Succeed(t, n.StartAlone(t.Context()))
	var err error
	s.api.Token, err = n.Token()
	must.Succeed(t, err)
	alone := s.direct(t, n)
	rescan(alone)
	session := alone.Start(project(alone, n), "shell")
	index := alone.Get("/api/claude-sessions").Raw

	args := []string{"migrate", "--data-dir", n.DataDir, "--database-url", s.DatabaseURL(), "--blob-url", s.BlobURL()}
	migrate := func(ok bool, want string) {
		t.Helper()
		out, err := n.Command(t.Context(), s.Binary(), args...).CombinedOutput()
		if ok != (err == nil) || !strings.Contains(string(out), want) {
			t.Fatalf("migrate: %v; want %q in:\n%s", err, want, out)
		}
	}
	migrate(false, "already using the data directory")
	must.Succeed(t, n.Stop())
	migrate(true, "Copied and verified")
	before, _ := s.S3.Counts()
	migrate(true, "Copied and verified")
	if after, _ := s.S3.Counts(); after["PUT"] != before["PUT"] {
		t.Errorf("the second run took S3 requests from %v to %v", before, after)
	}

	// The old token works, and no node is needed.
	if got := s.api.Get("/api/claude-sessions").Raw; got != index {
		t.Errorf("the index was %s\nand is %s", index, got)
	}
	exported(t, s.export(t), n, known)

	must.Succeed(t, n.Start(t.Context()))
	session.Client = s.api
	session.Post("revive")
	session.Send("echo $((6*7))")
	session.Shows("42")
}
