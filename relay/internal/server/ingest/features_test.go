package ingest

import (
	"encoding/json"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

// Conversations that seedFeatures adds.
var (
	withBang     = uuid.MustParse("aaaaaaaa-0000-4000-8000-000000000001")
	withAdvisor  = uuid.MustParse("aaaaaaaa-0000-4000-8000-000000000002")
	withTeammate = uuid.MustParse("aaaaaaaa-0000-4000-8000-000000000003")
	withPlan     = uuid.MustParse("01900000-0000-7000-8000-000000000004")
	withGoal     = uuid.MustParse("01a2bfb0-7f68-7740-a4f6-84f018045ae9")
	withCd       = uuid.MustParse("313770c3-25ea-4bc7-9346-c9ab53c951fd")
)

func jsonLine(record fields) string { return string(must.Get(json.Marshal(record))) + "\n" }

func (r *rig) seedFeatures() {
	check(os.CopyFS(r.claude, os.DirFS(corpus("../features/claude"))))
	check(os.CopyFS(r.codex, os.DirFS(corpus("../features/codex"))))
}

func (r *rig) listed(id uuid.UUID) apitest.JSON {
	return r.index("match=" + id.String()).Get("sessions.0")
}

func TestPlansGoalsAdvisorsAndTeammatesReachEveryRoute(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.seedFeatures()
	r.rescan()

	expect(t, r.listed(withPlan), "assistantMsgs", "1", "plainSummary", "Plan copy the okapi table")
	expect(t, r.listed(withGoal), "title", "migrate the table", "unknownLines", "0")
	expect(t, r.listed(withTeammate), "userPrompts", "1")
	expect(t, r.listed(withCd), "currentCwd", "/tmp/demo/shop-api/sub", "unknownLines", "0")
	expect(t, r.usage(withAdvisor), "inputTokens", "102000", "outputTokens", "4200", "costUsd", "0.609",
		"contextTokens", "1000", "byModel.@keys.#", "2")

	expect(t, r.search("okapi", "&role=assistant"), `#(sid=="`+withPlan.String()+`")#|#`, "1")
	expect(t, r.search("migrate", "&role=user&agent=codex"), "#.sid", `["`+withGoal.String()+`"]`)
	expect(t, r.search(`"skip the tests"`), "#.role", `["system"]`)

	for id, wanted := range map[uuid.UUID][]string{
		withPlan: {"> - copy the okapi table"},
		withGoal: {"## Goal\n\n> migrate the table", "## The latest plan that the agent proposed\n\n> # Plan"},
		withBang: {"## Goal\n\n> Rename the helper to parseDate"},
	} {
		brief := r.Do("POST /api/claude-sessions/"+id.String()+"/brief", nil).Get("markdown").Str
		for _, want := range wanted {
			if !strings.Contains(brief, want) {
				t.Errorf("no %q in the brief:\n%s", want, brief)
			}
		}
	}
}

func TestABlankFileIsListedOnlyOnceItHasARecordOrASubagent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	grows, delegates, blank := newChat(shop), newChat(shop), newChat(shop)
	r.say(grows)
	r.say(delegates)
	r.say(blank, "\uFEFF\r\n")
	r.rescan()
	expect(t, r.index(""), "sessions.#", "0")
	same(t, "its id is taken",
		must.Get(r.Find(r.ctx, blank.id)), Found{Exists: true, Empty: true, Agent: "claude", Account: "work"})

	r.say(grows, grows.turn("hello"))
	write(r.claude+"/"+delegates.folder()+"/subagents/agent-a1.jsonl", delegates.turn("look around"))
	r.rescan()
	same(t, "listed", sorted(texts(r.index("").Get("sessions.#.id"))), sorted(ids(grows, delegates)))

	write(r.path(grows), "")
	r.rescan()
	expect(t, r.index("match="+grows.id.String()), "sessions.#.title", `["hello"]`)
}

// addFork writes a Codex thread of two prompts, and a fork of it that inherits the first.
func (r *rig) addFork() (parent, fork uuid.UUID) {
	parent, fork = uuid.New(), uuid.New()
	record := func(kind string, payload fields) string {
		return jsonLine(fields{"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload})
	}
	prompt := func(text string) string { return record("event_msg", fields{"type": "user_message", "message": text}) }
	shared := record("session_meta", fields{"id": parent, "cwd": shop}) + prompt("inherited quokka")
	base := fields{"thread_id": parent, "end_byte_offset": len(shared)}
	write(r.codex+"/sessions/rollout-a-"+parent.String()+".jsonl", shared+prompt("private wombat"))
	write(r.codex+"/sessions/rollout-b-"+fork.String()+".jsonl",
		record("session_meta", fields{"id": fork, "cwd": shop, "forked_from_id": parent, "history_base": base}))
	return parent, fork
}

func TestWhatAForkInheritsIsFoundInItOnceItsParentIsGone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	parent, fork := r.addFork()
	r.rescan()
	foundIn := func(word string) []string { return texts(r.search(word).Get("#.sid")) }
	same(t, "while the parent is there", foundIn("quokka"), []string{parent.String()})

	for _, deletion := range []string{"", "?purge=1"} {
		r.Do("DELETE /api/claude-sessions/"+parent.String()+deletion, nil)
		same(t, "inherited"+deletion, foundIn("quokka"), []string{fork.String()})
		same(t, "the parent's own"+deletion, foundIn("wombat"), nil)
	}
	same(t, "stored", r.sql(`SELECT body FROM messages`), []string{"inherited quokka"})
	id := r.search("quokka").Get("0.messageId").Str
	same(t, "the hit's message", r.prompts(fork, "messageId="+id), []string{"inherited quokka"})

	r.reindex()
	same(t, "after a reindex", foundIn("quokka"), []string{fork.String()})
	r.Do("DELETE /api/claude-sessions/"+fork.String()+"?purge=1", nil)
	same(t, "stored at last", r.sql(`SELECT body FROM messages`), nil)
}

func TestUsageLeavesOutOnlyTheExcludedTranscriptsThatWereNeverIndexed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for range 3 {
		r.start(shop, "before")
	}
	r.rescan()
	r.setPolicy("-srv-shop", apitest.Body{"excluded": true})
	r.start(shop, "after")
	r.rescan()
	expect(t, r.Get("/api/usage").Get("totals"), "replies", "3",
		"leftOut.#.detail", `["transcripts in excluded populations, since their exclusion: 1"]`)
}

func TestUsageIsPricedByTierAndIsIncompleteForASpeedWithoutAPrice(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.say(c, c.user("hello"),
		c.replyAs("short", "a", fields{"input_tokens": 150_000}),
		c.replyAs("short too", "b", fields{"input_tokens": 150_000}),
		c.replyAs("long", "c", fields{"input_tokens": 250_000}))
	r.rescan()
	// The second range is summed from the replies, not from the quarters of an hour.
	for _, query := range []string{"", "?from=2001-01-01T00:00:01Z"} {
		expect(t, r.Get("/api/usage"+query).Get("totals"), "costUsd", "2.4", "complete", "true")
	}

	r.say(c, c.replyAs("fast", "d", fields{"input_tokens": 1000, "speed": "fast"}))
	r.rescan()
	expect(t, r.Get("/api/usage").Get("totals"), "costUsd", "2.4", "complete", "false", "inputTokens", "551000",
		"unpricedModels", `["claude-sonnet-4-5 (fast)"]`, "byModel.@keys", `["claude-sonnet-4-5"]`)
}

func TestTitlesAreFilteredInAnyCaseAndScript(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for title, query := range map[string]string{
		"Über den Wolken":    "über  DEN",
		"ПРИВЕТ, мир":        "привет",
		"ΟΔΌΣ":               "οδός",
		"CAFE\u0301 au lait": "café",
		`100% (a.b) [c] \d`:  `% (A.B) [c] \d`,
	} {
		c := r.start(shop, title)
		r.rescan()
		same(t, query, texts(r.index("match="+url.QueryEscape(query)).Get("sessions.#.id")), ids(c))
	}
	expect(t, r.index("match=.*"), "sessions.#", "0")
}

func TestFoldersAreListedInAlphabeticalOrderWhateverTheirCase(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, dir := range []string{"/Zoo", "/apps", "/Mail"} {
		r.start(dir, "hello")
	}
	r.rescan()
	first := r.Get("/api/transcripts/populations?limit=2")
	expect(t, first, "populations.#.cwd", `["/apps","/Mail"]`)
	expect(t, r.Get("/api/transcripts/populations?cursor="+first.Get("nextCursor").Str),
		"populations.#.cwd", `["/Zoo"]`)
}
