package ingest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"commander/relay/internal/testing/must"
	"commander/shared/fault"
)

func (r *rig) restore(c *chat) {
	r.t.Helper()
	if _, err := r.Restore(r.ctx, c.id, r.tracker.roots[0].Root, c.cwd); err != nil {
		r.t.Fatal(err)
	}
}

func TestADeletedConversationIsStillThereAndIsPutBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "remember the narwhal")
	write(r.claude+"/"+c.folder()+"/tool-results/big.txt", "spilled")
	write(r.claude+"/"+c.folder()+"/subagents/agent-ab12.jsonl", c.user("task", fields{"isSidechain": true}))
	longAgo := time.Now().AddDate(0, 0, -31)
	check(os.Chtimes(r.path(c), longAgo, longAgo))
	r.rescan()
	files := tree(r.claude)
	check(os.RemoveAll(r.claude + "/projects"))
	r.rescan()

	expect(t, r.index(""), "sessions.#", "1", "sessions.0.onDisk", "false")
	expect(t, r.Get(c.route()+"/exists"), "exists", "true", "complete", "true", "onDisk", "false")
	expect(t, r.search("narwhal"), "#", "1")
	same(t, "the export", r.export(shop), files)
	same(
		t,
		"found",
		must.Get(r.Find(r.ctx, c.id)),
		Found{Exists: true, Resumable: true, Agent: "claude", Account: "work"},
	)

	r.restore(c)
	same(t, "the files", tree(r.claude), files)
	if st := must.Get(os.Stat(r.path(c))); time.Since(st.ModTime()) > time.Hour || st.Mode().Perm() != 0o600 {
		t.Errorf("the file came back as %v, written at %v", st.Mode(), st.ModTime())
	}
	expect(t, r.index(""), "sessions.#", "1", "sessions.0.onDisk", "true", "sessions.0.generation", "0")
	r.changesNothing(func() { r.restore(c) })

	// Resumed from another directory, it goes where the CLI looks from there.
	check(os.RemoveAll(r.claude + "/projects"))
	c.cwd = "/srv/moved"
	r.restore(c)
	same(t, "the side file", read(r.claude+"/"+c.folder()+"/tool-results/big.txt"), "spilled")
	r.say(c, c.turn("carry on"))
	r.rescan()
	expect(t, r.index(""), "sessions.#", "1", "sessions.0.userPrompts", "2")
}

// P10
func TestAConversationMovesBetweenNodesAndBack(t *testing.T) {
	t.Parallel()
	a := newRig(t)
	b := a.beside("two")
	c := a.start(shop, "on one")
	a.rescan()
	b.restore(c)
	a.say(c, `{"type":"cost-state"}`+"\n") // as the first process exits
	b.say(c, c.turn("on two"))
	a.rescan()
	b.rescan()
	expect(t, a.index(""), "sessions.#", "1", "sessions.0.node", "two", "sessions.0.userPrompts", "2")

	a.restore(c)
	same(t, "the file", read(a.path(c)), read(b.path(c)))
	a.say(c, c.turn("on one again"))
	a.rescan()
	b.restore(c)
	same(t, "the file", read(b.path(c)), read(a.path(c)))
	expect(t, a.index(""), "sessions.#", "1")
	same(t, "the prompts", b.prompts(c.id), []string{"on one", "on two", "on one again"})
	expect(t, a.usage(c.id), "outputTokens", "30")
	expect(t, a.search(`"on two"`), "#", "1")
}

func TestCopiesThatDivergedAreSeparateAndNeitherIsOverwritten(t *testing.T) {
	t.Parallel()
	a := newRig(t)
	b := a.beside("two")
	c := a.start(shop, "shared")
	a.rescan()
	b.restore(c)
	a.say(c, c.turn("left"))
	b.say(c, c.turn("right"), c.turn("further"))
	b.rescan()
	before := read(a.path(c))
	a.restore(c)
	same(t, "the local file", read(a.path(c)), before)

	index := a.index("")
	expect(t, index, "sessions.#.node", `["two","one"]`)
	left := "copy=" + index.Get("sessions.1.copy").Str
	same(t, "the newest", a.prompts(c.id), []string{"shared", "right", "further"})
	same(t, "the other", a.prompts(c.id, left), []string{"shared", "left"})
	a.Refused("DELETE "+c.route(), nil, 409, index.Get("sessions.1.copy").Str)
	a.Refused("GET "+c.route()+"?copy=00000000000000aa", nil, 404, "no copy")
	a.Do("DELETE "+c.route()+"?purge=1&"+left, nil)
	expect(t, a.index(""), "sessions.#.node", `["two"]`)
	expect(t, a.search("shared"), "#", "1")
	expect(t, a.search("left"), "#", "0")
	a.restore(c)
	same(t, "the file", read(a.path(c)), read(b.path(c)))
	expect(t, a.index(""), "sessions.#", "1")
}

// forkOfRewound writes a Codex fork of the corpus's rewound thread, and returns its id.
func (r *rig) forkOfRewound() uuid.UUID {
	id := uuid.Must(uuid.NewV7())
	base := read(r.rollout("rewind2"))
	lines := strings.Split(strings.TrimSpace(base), "\n")
	meta := fields{"timestamp": "2026-12-26T10:00:00Z", "type": "session_meta", "payload": fields{
		"id":             id,
		"cwd":            "/tmp/demo/shop-api",
		"source":         "cli",
		"forked_from_id": threadOf("rewind"),
		"history_base": fields{
			"thread_id":             threadOf("rewind"),
			"end_ordinal_exclusive": gjson.Get(lines[len(lines)-1], "ordinal").Int() + 1,
			"end_byte_offset":       len(base),
		},
	}}
	write(
		r.codex+"/sessions/2026/12/26/rollout-2026-12-26T10-00-00-"+id.String()+".jsonl",
		string(must.Get(json.Marshal(meta)))+"\n",
	)
	return id
}

// P11
func TestACodexForkIsPutBackWithEveryAncestor(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, key := range []string{"rewind", "rewind2"} {
		write(r.rollout(key), read(corpus("codex/"+rollouts()[key].Get("file").Str)))
	}
	fork := r.forkOfRewound()
	files := tree(r.codex)
	// Nothing has been scanned: finding the fork stages its ancestors too.
	same(t, "found",
		must.Get(r.Find(r.ctx, fork)), Found{Exists: true, Resumable: true, Agent: "codex", Account: "default"})
	same(t, "its history", r.prompts(fork), []string{"Kept prompt", "Replacement prompt"})

	// The ancestors' bytes outlast their purge, until the fork's.
	r.Do("DELETE /api/claude-sessions/"+threadOf("rewind").String()+"?purge=1", nil)
	same(t, "the files after the purge", tree(r.codex), files)
	check(os.RemoveAll(r.codex))
	same(t, "archived", must.Get(r.Restore(r.ctx, fork, r.tracker.roots[1].Root, shop)), false)
	same(t, "the files", tree(r.codex), files)
	r.rescan()
	same(t, "listed", texts(r.index("").Get("sessions.#.id")), []string{fork.String()})
	r.Do("DELETE /api/claude-sessions/"+fork.String()+"?purge=1", nil)
	same(t, "what is left", len(tree(r.codex))+len(r.blobKeys()), 0)
}

func TestAForkWhoseAncestorIsLostSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	write(r.rollout("fork"), read(corpus("codex/"+rollouts()["fork"].Get("file").Str)))
	_, err := r.Restore(r.ctx, threadOf("fork"), r.tracker.roots[1].Root, shop)
	if f := fault.From(err); f.Status != 409 || !strings.Contains(f.Message, threadOf("multi").String()) {
		t.Errorf("got %v", err)
	}
}

func TestFindIsLevelWithTheDiskAndStagesNothingElse(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.start(shop, "another")
	same(t, "no file", must.Get(r.Find(r.ctx, c.id)), Found{})
	r.say(c, `{"type":"mode"}`+"\n")
	same(t, "only metadata",
		must.Get(r.Find(r.ctx, c.id)), Found{Exists: true, Empty: true, Agent: "claude", Account: "work"})
	r.say(c, c.turn("hello"))
	same(t, "a prompt",
		must.Get(r.Find(r.ctx, c.id)), Found{Exists: true, Resumable: true, Agent: "claude", Account: "work"})
	same(t, "staged", texts(r.index("").Get("sessions.#.id")), ids(c))
	r.Do("DELETE "+c.route(), nil)
	same(t, "trashed", must.Get(r.Find(r.ctx, c.id)).Trashed, true)

	write(r.codex, "not a directory")
	if _, err := r.Find(r.ctx, uuid.New()); fault.From(err).Status != 503 || !strings.Contains(err.Error(), r.codex) {
		t.Errorf("a miss with an unreadable root gave %v", err)
	}
	same(t, "a hit all the same", must.Get(r.Find(r.ctx, c.id)).Exists, true)
}

func TestNewestSkipsWhatNobodyWouldResumeAndReadsLittle(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.seed()
	var want []uuid.UUID
	for range 60 {
		c := r.start(shop, "real")
		check(os.Chtimes(r.path(c), c.at, c.at))
		want = slices.Insert(want, 0, c.id)
	}
	scripted, empty, trashed := newChat(shop), newChat(shop), r.start(shop, "unwanted")
	r.say(scripted, scripted.user("batch", fields{"entrypoint": "sdk-cli"}))
	r.say(empty, empty.user("<command-name>/clear</command-name>"))
	r.Do("DELETE "+trashed.route(), nil)
	same(t, "newest", must.Get(r.Newest(r.ctx, "claude", shop)), want[:newestCount])
	if staged := r.index("").Get("sessions.#").Int(); staged > 3*newestCount {
		t.Errorf("it staged %d conversations", staged)
	}
	same(t, "Codex has none here", must.Get(r.Newest(r.ctx, "codex", shop)), nil)
	same(t, "Codex's own", len(must.Get(r.Newest(r.ctx, "codex", "/tmp/demo/shop-api"))), newestCount)
}

func TestAScanRemovesWhatAKilledRestoreLeft(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "remember the narwhal")
	side := r.claude + "/" + c.folder() + "/tool-results/"
	write(side+".commander-notes", "not a restore's")
	files := tree(r.claude)
	write(side+".commander-restore-earlier-1", "half")
	write(filepath.Join(filepath.Dir(r.path(c)), ".commander-restore-earlier-2"), "half")
	r.rescan()
	same(t, "the files", tree(r.claude), files)
}
