package ingest

import (
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

// rollouts returns the Codex corpus's expected figures, by key.
func rollouts() map[string]apitest.JSON {
	byKey := map[string]apitest.JSON{}
	for _, file := range gjson.Parse(read(corpus("codex/expected.json"))).Array() {
		byKey[file.Get("key").Str] = file
	}
	return byKey
}

func threadOf(key string) uuid.UUID { return uuid.MustParse(rollouts()[key].Get("id").Str) }

func (r *rig) rollout(key string) string { return r.codex + "/" + rollouts()[key].Get("file").Str }

func TestTheClaudeCorpusHasItsExpectedFigures(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	check(os.CopyFS(r.claude, os.DirFS(corpus("claude"))))
	r.rescan()
	expected, index := gjson.Parse(read(corpus("claude/expected.json"))), r.index("").Get("sessions")
	output, primaries := map[string]int64{}, 0
	for name, want := range expected.Get("files").Map() {
		dir, rest, _ := strings.Cut(name, "/")
		id := rest[:36]
		if output[id] += want.Get("own.output_tokens").Int(); strings.Contains(rest, "/") {
			continue
		}
		primaries++
		content := read(r.claude + "/projects/" + name)
		expect(t, index.Get(`#(id=="`+id+`")#|#(dir=="`+dir+`")`),
			"agent", "claude", "node", "one", "onDisk", "true", "active", "false",
			"userPrompts", want.Get("in_file.prompts").Raw, "assistantMsgs", want.Get("in_file.api_messages").Raw,
			"toolUses", want.Get("in_file.tool_uses").Raw, "sizeBytes", strconv.Itoa(len(content)),
			"lines", strconv.Itoa(strings.Count(content, "\n")))
		for _, prompt := range texts(want.Get("own_prompts")) {
			if hits := r.search(`"`+prompt+`"`, "&role=user"); !hits.Get(`#(sid=="` + id + `")`).Exists() {
				t.Errorf("%q is not found in %s: %s", prompt, id, hits.Raw)
			}
		}
	}
	expect(t, index, "#", strconv.Itoa(primaries))
	for id, want := range output {
		same(t, id+" output tokens", r.usage(uuid.MustParse(id)).Get("outputTokens").Int(), want)
	}
	totals := expected.Get("unique_totals")
	expect(t, r.Get("/api/usage?by=model").Get("totals"),
		"inputTokens", totals.Get("input_tokens").Raw, "outputTokens", totals.Get("output_tokens").Raw,
		"cacheReadTokens", totals.Get("cache_read_input_tokens").Raw,
		"cacheCreationTokens", totals.Get("cache_creation_input_tokens").Raw)
	expect(t, r.Get("/api/transcripts/stats"),
		"kinds.primary", strconv.Itoa(primaries), "kinds.subagent", "2", "kinds.unknown", "0", "orphans", "0",
		"parents", "2", "fanOut.max", "1", "alert", "false")
	expect(t, r.Get("/api/nodes"),
		"nodes.0.indexing.done", strconv.Itoa(primaries+2), "nodes.0.indexing.total", strconv.Itoa(primaries+2),
		"nodes.0.roots.#.status", `["ok","absent"]`)
}

// Input leaves out what was cached.
func TestTheCodexCorpusHasItsExpectedFigures(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.seed()
	r.rescan()
	all := rollouts()
	// What an entry counts beside its own file, and whose usage it is billed for.
	inherits := map[string][]string{
		"fork":       {"multi"},
		"emptyfork":  {"multi", "fork"},
		"legacyfork": {"legacy"},
		"rewind":     {"rewind2"},
	}
	billed := map[string][]string{"parent": {"child"}, "rewind": {"rewind2"}}
	sum := func(field string, keys ...string) (n int64) {
		for _, key := range keys {
			n += all[key].Get(field).Int()
		}
		return n
	}
	for key, want := range all {
		if key == "child" || key == "rewind2" {
			continue
		}
		entry, usage := r.entry(threadOf(key)), r.usage(threadOf(key))
		counted, paid := append(inherits[key], key), append(billed[key], key)
		same(t, key+" counts",
			[]int64{entry.Get("userPrompts").Int(), entry.Get("assistantMsgs").Int(), entry.Get("toolUses").Int()},
			[]int64{sum("prompts.#", counted...), sum("assistant_messages", counted...), sum("tool_calls", counted...)})
		same(
			t,
			key+" tokens",
			[]int64{
				usage.Get("inputTokens").Int(),
				usage.Get("cacheReadTokens").Int(),
				usage.Get("outputTokens").Int(),
			},
			[]int64{
				sum("tokens.input", paid...) - sum("tokens.cached_input", paid...),
				sum("tokens.cached_input", paid...),
				sum("tokens.output", paid...),
			},
		)
		if name := want.Get("name").Str; name != "" {
			expect(t, entry, "title", name)
		}
	}
	expect(t, r.index("agent=codex"), "sessions.#", strconv.Itoa(len(all)-2))
	expect(t, r.entry(threadOf("fork")), "forkedFrom", threadOf("multi").String())
	expect(t, r.search("checkout refactor", "&role=title&agent=codex"), "#", "3")
}

// The newest files are indexed first, so a fork usually arrives before what it refers to.
func TestACodexForkGainsItsHistoryWhenItsAncestorsArrive(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for i, key := range []string{"emptyfork", "fork", "multi"} {
		write(r.rollout(key), read(corpus("codex/"+rollouts()[key].Get("file").Str)))
		r.rescan()
		expect(t, r.entry(threadOf("emptyfork")), "userPrompts", []string{"0", "1", "4"}[i])
	}
	expect(t, r.entry(threadOf("emptyfork")), "title", "First question")
}

func TestACompressedOrArchivedRolloutIsStillOneConversation(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id, plain := threadOf("multi"), r.rollout("multi")
	content := read(corpus("codex/" + rollouts()["multi"].Get("file").Str))
	packed := string(must.Get(zstd.NewWriter(nil)).EncodeAll([]byte(content), nil))
	archived := r.codex + "/archived_sessions/" + path.Base(plain)
	write(plain, content)
	r.rescan()
	before := r.index("").Get("sessions.0").Raw
	for _, step := range []func(){
		func() { write(plain+".zst", packed[:len(packed)/2]) }, // still being written, beside the plain file
		func() { write(plain+".zst", packed); check(os.Remove(plain)) },
		func() { write(archived+".zst", packed); check(os.Remove(plain + ".zst")) },
		func() { write(archived, content); check(os.Remove(archived + ".zst")) },
	} {
		step()
		r.rescan()
		expect(t, r.index(""), "sessions.#", "1", "sessions.0", before)
		expect(t, r.Get("/api/transcripts/storage"), "files", "1", "rawBytes", strconv.Itoa(len(content)))
	}
	same(t, "archived", must.Get(r.Restore(r.ctx, id, r.tracker.roots[1].Root, shop)), true)

	// A file first seen compressed, and one whose compressed form is damaged.
	other := newRig(t)
	write(other.rollout("multi")+".zst", packed)
	other.rescan()
	expect(t, other.entry(id), "userPrompts", "3", "sizeBytes", strconv.Itoa(len(content)))
	write(other.rollout("multi")+".zst", packed[:len(packed)/2])
	other.rescan()
	expect(t, other.index(""), "sessions.#", "1", "sessions.0.userPrompts", "3")
	must.Get(other.Restore(other.ctx, id, other.tracker.roots[1].Root, shop))
	same(t, "the restored file", read(other.rollout("multi")), content)
}
