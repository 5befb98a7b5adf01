package ingest

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"

	"commander/shared/transcript"
)

func TestAHugeLineIsReadAndOnePastTheLimitIsStillStaged(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	filler := strings.Repeat(strings.Repeat("x", 1023)+" ", 1024)
	r.say(c, c.user("before"), c.user(strings.Repeat(filler, 15)+"needle"), c.user("between"))
	r.say(c, `{"type":"user","pad":"`, strings.Repeat("y", transcript.MaxLine), "\"}\n", c.user("after"))
	r.rescan()
	expect(t, r.entry(c.id), "userPrompts", "4", "lines", "5", "skippedLines", "1")
	for _, word := range []string{"before", "needle", "between", "after"} {
		expect(t, r.search(word), "#", "1")
	}
	r.stagedEqualsDisk()
}

func TestUnknownBrokenAndUnfinishedLinesAreCounted(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	first, last := c.user("first"), c.user("last one")
	r.say(c, `{"type":"hologram"}`+"\n", "{broken\n", first, last[:40])
	r.rescan()
	expect(t, r.entry(c.id), "userPrompts", "1", "unknownLines", "1", "brokenLines", "1", "lines", "3")
	for _, rest := range []string{last[40 : len(last)-1], "\n"} {
		r.say(c, rest)
		r.rescan()
		expect(t, r.entry(c.id), "userPrompts", "2", "brokenLines", "1", "lines", "4")
		expect(t, r.search("last"), "#", "1")
	}
}

func TestTextThatPostgresRefusesIsIndexedAndKept(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat("/srv/BAD")
	line := c.user("alpha BAD omega", fields{"gitBranch": "BAD"})
	line = strings.ReplaceAll(line, "BAD", `\u0000 \ud800 `+"\xff\xfe")
	r.say(c, line, `{"type":"custom-title","customTitle":"a\u0000b"}`+"\n")
	r.rescan()
	for _, q := range []string{"omega", "alpha\x00 omega", "\xff omega"} {
		expect(t, r.search(q), "#", "1")
	}
	r.stagedEqualsDisk()
	r.Refused("GET /api/claude-sessions?project=%00", nil, 422, "NUL")
	r.Refused("GET /api/transcripts/search?q="+strings.Repeat("a", 300), nil, 422, "256")
}

func TestAFileCopiedThroughAnotherSystemGivesTheSameResult(t *testing.T) {
	t.Parallel()
	c := newChat(shop)
	clean := c.turn("one") + c.turn("two")
	var results []string
	for _, content := range []string{clean, "\uFEFF" + strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\r\n\r\n"))} {
		r := newRig(t)
		if content != clean {
			check(os.Remove(r.claude))
			check(os.Symlink(t.TempDir(), r.claude))
		}
		r.say(c, content)
		r.rescan()
		entry := r.entry(c.id).Get("[title,summary,userPrompts,assistantMsgs,lines,brokenLines,firstTs,lastTs]")
		hits := r.search("two").Get("#.[messageId,snippet]")
		results = append(results, entry.Raw+r.usage(c.id).Raw+hits.Raw)
		r.stagedEqualsDisk()
	}
	same(t, "the results", results[1], results[0])
}

func TestNoFileStopsAScanOrHidesAnother(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	good, dir := r.start(shop, "survivor"), r.claude+"/projects/-srv-shop/"
	name := func() string { return dir + uuid.NewString() + ".jsonl" }
	check(syscall.Mkfifo(name(), 0o600))
	check(os.Mkdir(name(), 0o700))
	check(os.Symlink("nowhere", name()))
	check(os.Symlink("..", dir+"loop"))
	write(name(), "")
	write(name(), "\x00\xff\x1f\x8b binary")
	write(name(), strings.Repeat("[", 100_000)+"\n")
	odd := newChat(shop)
	tokens := fields{"input_tokens": 1e30, "output_tokens": -5}
	r.say(odd, odd.user("odd", fields{"timestamp": "0000-01-01T00:00:00+23:00"}),
		odd.replyAs(strings.Repeat("i", 9000), "x", tokens, fields{"timestamp": "9999-12-31T23:59:59-23:00"}))
	write(r.codex+"/sessions/rollout-x-"+uuid.NewString()+".jsonl.zst", "not zstd")
	twin := "/rollout-x-" + threadOf("plain").String() + ".jsonl"
	write(r.codex+"/sessions"+twin, read(corpus("codex/"+rollouts()["plain"].Get("file").Str)))
	write(r.codex+"/archived_sessions"+twin, read(corpus("codex/"+rollouts()["multi"].Get("file").Str)))
	r.rescan()
	expect(t, r.Get("/api/nodes"), "nodes.0.roots.#.status", `["ok","ok"]`)
	expect(t, r.index(""), "sessions.#", "6")
	same(t, "hits", texts(r.search("survivor").Get("#.sid")), ids(good))
	r.changesNothing(r.rescan)
}

func TestAFileThatTheDatabaseRefusesIsReportedAndTheRestAreIndexed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sql(`ALTER TABLE messages ADD CHECK (body <> 'poison')`)
	good, bad := r.start(shop, "fine"), r.start(shop, "poison")
	r.rescan()
	same(t, "listed", texts(r.index("").Get("sessions.#.id")), ids(good))
	root := r.Get("/api/nodes").Get("nodes.0.roots.0")
	if root.Get("status").Str != "unreadable" || !strings.Contains(root.Get("error").Str, bad.id.String()) {
		t.Errorf("the root does not name the file: %s", root.Raw)
	}
}
