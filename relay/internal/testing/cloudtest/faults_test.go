//go:build cloud

package cloudtest_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func TestHistoryOutlastsItsNodes(t *testing.T) {
	t.Parallel()
	s := deploy(t)
	a, b := s.addNode(t, "a", true), s.addNode(t, "b", false)
	c := s.api
	onA, onB := c.Start(project(c, a), "shell"), c.Start(project(c, b), "shell")

	// After a crash the heartbeat still counts, so the function finds out by calling.
	a.Kill()
	c.Refused("GET "+onA.Path+"/screen", nil, http.StatusServiceUnavailable, `node "a"`)
	onB.Send("echo $((6*7))")
	onB.Shows("42")
	onB.Edit(apitest.Body{"archived": true})
	apitest.Eventually(t, func() string {
		report := s.sweep(t)
		apitest.Expect(t, report, "failures.#", "1", "failures.0.node", "a")
		if report.Get("parked.0").Str != onB.ID {
			return "the sweep parked nothing: " + report.Raw
		}
		return ""
	})

	must.Succeed(t, b.Stop())
	another := apitest.Body{"project_id": onB.Get("project_id").Str, "agent": "shell"}
	c.Refused("POST /api/sessions", another, http.StatusServiceUnavailable, `node "b" is down`)
	c.Refused("POST /api/admin/reconcile-transcript-links", nil, http.StatusConflict, "down")
	apitest.Expect(t, s.sweep(t), "failures.#", "2")
	apitest.Expect(t, c.Get("/api/claude-sessions?limit=3"), "sessions.#", "3")
	apitest.Expect(t, c.Get("/api/claude-sessions/"+known+"/exists"), "exists", "true")
	apitest.Expect(t, c.Get("/api/transcripts/stats"), "alert", "false")
	apitest.Expect(t, c.Get("/api/transcripts/flood-status"), "alerts", "[]")
	apitest.Expect(t, c.Get("/api/transcripts/search?q=mock&limit=2"), "hits.#", "2")
	exported(t, s.export(t), a, known)
}

func TestTerminalsCarryOnAndStagingCatchesUp(t *testing.T) {
	t.Parallel()
	s := deploy(t)
	n := s.addNode(t, "a", false)
	session := s.api.Start(project(s.api, n), "claude")
	session.Becomes("activity", "idle")
	ws := session.Open()
	say := func(prompt, reply string) {
		t.Helper()
		ws.Type("\x1b[200~" + prompt + "\x1b[201~\r")
		ws.Sees(reply)
	}
	found := func(words string) {
		t.Helper()
		apitest.Eventually(t, func() string {
			_, reply := s.api.Try("GET /api/transcripts/search?role=user&q="+url.QueryEscape(words), nil)
			if reply.Get("hits.#").Int() != 1 {
				return words + " gives " + reply.Raw
			}
			return ""
		})
	}
	say("while all is well", "Mock reply.")
	found("well")
	conversation := session.Link("")

	s.S3.Cut()
	say("[tool] without the bucket", "Done with the tools.")
	apitest.Eventually(t, func() string {
		if _, refused := s.S3.Counts(); refused == 0 {
			return "the node has not tried to stage"
		}
		return ""
	})
	s.api.Refused("GET /api/claude-sessions/"+conversation+"/prompts", nil, http.StatusServiceUnavailable, "blob store")
	apitest.Eventually(t, func() string {
		status, reply := s.api.Try("GET /api/transcripts/export", nil)
		if !strings.Contains(reply.Get("detail").Str, "the export failed") {
			return http.StatusText(status) + reply.Raw
		}
		return ""
	})
	s.S3.Mend()
	found("bucket")

	s.Postgres.Cut()
	say("[md] without the database", "func main")
	s.api.Refused("GET /api/claude-sessions", nil, http.StatusServiceUnavailable, "not answering")
	reply, _, err := s.Functions["ApiFunction"].ColdStart(s.event(t, "index.json"))
	if err != nil || !strings.Contains(string(reply), `"statusCode":503`) {
		t.Errorf("a cold start gave %s, %v", reply, err)
	}
	s.Postgres.Mend()
	found("database")

	apitest.Eventually(t, func() string {
		if status, reply := s.api.Try("POST "+session.Path+"/stop", nil); status >= 300 {
			return reply.Raw
		}
		return ""
	})
	rescan(s.api)
	exported(t, s.export(t), n, conversation)
	apitest.Expect(t, s.api.Get("/api/claude-sessions"), "sessions.#", "1", "sessions.0.userPrompts", "3")
}
