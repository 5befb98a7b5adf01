package reading

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

// counts are input, output, cache read and cache creation tokens.
type counts [4]int64

func (c counts) plus(j apitest.JSON, fields ...string) counts {
	for i, field := range fields {
		c[i] += j.Get(field).Int()
	}
	return c
}

func (c counts) reported(j apitest.JSON) counts {
	return c.plus(j, "inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
}

func (c counts) claude(j apitest.JSON) counts {
	return c.plus(j, "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
}

func (c counts) codex(j apitest.JSON) counts {
	c[0] -= j.Get("cached_input").Int()
	return c.plus(j, "input", "output", "cached_input")
}

func TestUsageAddsUpToTheCorpusExpectedFigures(t *testing.T) {
	t.Parallel()
	n := withCorpus(t)
	claude, codex := expected(n.Home.ClaudeRoot), expected(n.Home.CodexRoot)
	want := map[string]counts{}
	for path, file := range claude.Get("files").Map() {
		sid := strings.Split(path, "/")[1][:len(busy)]
		want[sid] = want[sid].claude(file.Get("own"))
	}
	all := counts{}.claude(claude.Get("unique_totals"))
	same(t, "Claude", counts{}.reported(n.Get("/api/usage?agent=claude").Get("totals")), all)
	for _, file := range codex.Array() {
		sid := file.Get("id").Str
		if file.Get("key").Str == "child" {
			sid = codex.Get(`#(key=="parent").id`).Str
		}
		want[sid], all = want[sid].codex(file.Get("tokens")), all.codex(file.Get("tokens"))
	}
	for sid, tokens := range want {
		got := n.Get(at(sid, "usage"))
		apitest.Expect(t, got, "available", "true")
		same(t, sid, counts{}.reported(got), tokens)
	}
	queries := []string{"by=day", "by=project", "by=model", "by=conversation", "by=day&from=2020-01-01T00:00:01Z"}
	for _, query := range queries {
		var sum counts
		for _, row := range pages(n.Client, "/api/usage?limit=4&"+query, "rows") {
			sum = sum.reported(row)
		}
		totals := counts{}.reported(n.Get("/api/usage?limit=1&" + query).Get("totals"))
		same(t, query+", the rows", sum, all)
		same(t, query+", the totals", totals, all)
	}

	// The CLI recorded $0.0046 for the same tokens.
	apitest.Expect(t, n.Get(at("aa000001-0000-4000-8000-000000000001", "usage")),
		"costUsd", "0.0046", "contextTokens", "1130", "byModel.claude-opus-5-6.replies", "4", "unpricedModels", "[]")
	apitest.Expect(t, n.Get(at(rewound, "usage")), "costUsd", "null", "unpricedModels", `["mock-model"]`)
	apitest.Expect(t, n.Get("/api/usage?by=model"),
		`rows.#(key=="mock-model").costUsd`, "null",
		"rows.0.key", "claude-opus-5-6",
		"totals.complete", "false",
		"totals.leftOut.#.reason", `["unpriced_models"]`)
	apitest.Expect(t, n.Get("/api/usage?by=conversation"), `rows.#(key=="`+busy+`").name`, "Checkout refactor ✓")

	n.Do("DELETE /api/claude-sessions/"+busy+"?purge=1", nil)
	same(t, "after a purge", counts{}.reported(n.Get("/api/usage?by=project").Get("totals")), all)
}

func TestDaysBeginInTheCallersZone(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s script
	for _, when := range []string{"2026-03-07T18:20:00Z", "2026-03-07T18:40:00Z", "2026-03-09T04:30:00Z"} {
		s.now = must.Get(time.Parse(time.RFC3339, when))
		s.answer("gpt-5", "x")
	}
	s.save(n, madeUp)
	for query, want := range map[string]string{
		"":                    `[["2026-03-07",20],["2026-03-09",10]]`,
		"tz=Asia/Calcutta":    `[["2026-03-07",10],["2026-03-08",10],["2026-03-09",10]]`,
		"tz=+05:30":           `[["2026-03-07",10],["2026-03-08",10],["2026-03-09",10]]`,
		"tz=-0500":            `[["2026-03-07",20],["2026-03-08",10]]`,
		"tz=America/New_York": `[["2026-03-07",20],["2026-03-09",10]]`, // the clocks went forward
		"tz=Asia/Kolkata&from=2026-03-08&to=2026-3-8":            `[["2026-03-08",10]]`,
		"from=2026-03-07T19:21:00+01:00&to=2026-03-09T04:30:01Z": `[["2026-03-07",10]]`,
		"to=2026-03-06":  `[]`,
		"project=/other": `[]`,
	} {
		same(t, query, n.Get("/api/usage?"+query).Get("rows.#.[key,costUsd]").Raw, want)
	}
	apitest.Expect(t, n.Get("/api/usage?by=project&project=/w"),
		"rows.#.[key,name,node]", `[["/w","w","one"]]`,
		"totals.complete", "true")
	for query, cause := range map[string]string{
		"tz=Mars/Olympus":               "time zone",
		"tz=../../etc/passwd":           "time zone",
		"from=03/04/2026":               "2026-01-31",
		"to=2026-02-30":                 "not a date",
		"from=2026-03-02&to=2026-03-01": "swap",
		"by=colour":                     "day, project",
	} {
		n.Refused("GET /api/usage?"+query, nil, 422, cause)
	}
}

func TestASessionsUsageSaysWhyItIsUnavailable(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	session := n.Start(n.Repo, "shell")
	usage := func() apitest.JSON { return n.Get(session.Path + "/usage") }
	apitest.Expect(t, usage(), "@ugly", `{"available":false,"reason":"session_not_linked"}`)
	session.Edit(apitest.Body{"claude_session_id": madeUp})
	apitest.Expect(t, usage(), "reason", "transcript_not_found")
	var s script
	s.WriteString("not JSON\n")
	s.save(n, madeUp)
	apitest.Expect(t, usage(), "reason", "transcript_unreadable")
	s.answer("gpt-5", "x")
	s.answer("unheard-of", "x")
	s.save(n, madeUp)
	apitest.Expect(t, usage(),
		"available", "true",
		"outputTokens", "2000000",
		"costUsd", "10",
		"unpricedModels", `["unheard-of"]`)
}

func TestANodesPriceFileIsUsedByEveryHost(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s script
	s.answer("mine", "x")
	s.save(n, madeUp)
	c := stateless(n)

	n.Stop()
	n.Config.Prices = filepath.Join(t.TempDir(), "prices.json")
	for content, cause := range map[string]string{
		`{"models": {"mine": {"input": 1}}}`: `model "mine"`,
		strings.Repeat(" ", 2<<20):           "1 MiB",
	} {
		must.Get(0, os.WriteFile(n.Config.Prices, []byte(content), 0o600))
		if _, err := node.Start(t.Context(), n.Config); err == nil || !strings.Contains(err.Error(), cause) {
			t.Fatalf("got %v, want an error about %s", err, cause)
		}
	}
	must.Get(0, os.WriteFile(n.Config.Prices, []byte(`{"models": {"mine": {"input": 1, "output": 2.5}}}`), 0o600))
	n.Restart()
	apitest.Expect(t, c.Get("/api/usage"), "totals.costUsd", "2.5")
	n.Config.Prices = ""
	n.Restart()
	apitest.Expect(t, c.Get("/api/usage"), "totals.costUsd", "null")
}
