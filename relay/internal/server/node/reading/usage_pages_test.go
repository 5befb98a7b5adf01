package reading

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func TestALongUsageReportIsSummedOnce(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	c := stateless(n)
	// Usage outlives its conversations, so rows of it can stand alone.
	db := must.Get(pgx.Connect(t.Context(), n.Config.DatabaseURL))
	defer db.Close(t.Context())
	const count = 2300
	must.Get(db.Exec(t.Context(), `
		INSERT INTO usage (conversation, file, model, at, replies, input, output, cache_read, cache_write_5m, cache_write_1h)
		SELECT gen_random_uuid(), i, 'm', '2026-01-01', 1, 0, i, 0, 0, 0 FROM generate_series(1, $1) i`, count))
	const route = "/api/usage?by=conversation"
	cursor := c.Get(route).Get("nextCursor").Str

	// Whatever sums again sees this.
	must.Get(db.Exec(t.Context(), `UPDATE usage SET output = output + 1000000`))
	var want, got []string
	for output := count - 1000; output > 0; output-- {
		want = append(want, fmt.Sprint(output))
	}
	for next := cursor; next != ""; {
		page := c.Get(route + "&limit=333&cursor=" + next)
		apitest.Expect(t, page, "totals.outputTokens", fmt.Sprint(count*(count+1)/2))
		got, next = append(got, strs(page.Get("rows.#.outputTokens"))...), page.Get("nextCursor").Str
	}
	same(t, "the later pages", got, want)

	summedAgain := func(query string) {
		t.Helper()
		apitest.Expect(t, c.Get(route+query), "rows.0.outputTokens", "1001300")
	}
	summedAgain("&from=2020-01-01&cursor=" + cursor)
	summedAgain("&cursor=" + base64.RawURLEncoding.EncodeToString([]byte("1000")))
	must.Get(db.Exec(t.Context(), `UPDATE saved_reports SET saved_at = saved_at - interval '1 hour'`))
	summedAgain("&cursor=" + cursor)
}

func TestSummariesGiveWhatEachSessionsOwnRoutesDo(t *testing.T) {
	t.Parallel()
	n := withCorpus(t)
	var unpriced script
	unpriced.ask("what is this model?")
	unpriced.answer("no-such-model", "mine")
	unpriced.save(n, madeUp)
	for _, sid := range []string{busy, madeUp, spilling} {
		session := n.Start(n.Repo, "claude")
		session.Post("stop")
		n.Do("PATCH "+session.Path, apitest.Body{"claude_session_id": sid, "archived": sid == spilling})
	}

	c := stateless(n)
	for state, want := range map[string][]string{"open": {busy, madeUp}, "archived": {spilling}, "trashed": nil} {
		summaries := pages(c, "/api/session-summaries?limit=1&state="+state, "summaries")
		same(t, state, pluck(summaries, "sid"), want)
		for _, summary := range summaries {
			sid := summary.Get("sid").Str
			usage := c.Get(at(sid, "usage"))
			apitest.Expect(t, summary, "title", c.Get(strings.TrimSuffix(at(sid, ""), "/")).Get("title").Str,
				"contextTokens", usage.Get("contextTokens").Raw, "costUsd", usage.Get("costUsd").Raw)
		}
	}
}
