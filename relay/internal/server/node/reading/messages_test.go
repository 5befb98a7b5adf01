package reading

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

const typed = `messages.#(role=="user")#.text`

func expected(root string) apitest.JSON {
	return gjson.ParseBytes(must.Get(os.ReadFile(filepath.Join(root, "expected.json"))))
}

func TestTheCorpusIsReadFromTheBlobsAfterItsFilesAreDeleted(t *testing.T) {
	t.Parallel()
	n := withCorpus(t)
	for _, folder := range []string{n.Home.ClaudeRoot + "/projects", n.Home.CodexRoot + "/sessions"} {
		must.Get(0, os.RemoveAll(folder))
	}
	rescan(n)
	c := stateless(n)
	n.Stop()

	for _, entry := range c.Get("/api/claude-sessions?limit=100").Get("sessions").Array() {
		path := at(strings.ToUpper(entry.Get("id").Str), "prompts?copy="+entry.Get("copy").Str)
		same(t, path+" prompts", int64(len(c.Get(path).Get(typed).Array())), entry.Get("userPrompts").Int())
		for _, view := range []string{path, path + "&detail=full"} {
			same(t, view, pluck(pages(c, view+"&limit=3", "messages"), "@this"), strs(c.Get(view).Get("messages")))
		}
	}
	for path, want := range expected(n.Home.ClaudeRoot).Get("files").Map() {
		sid := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		if len(sid) == len(busy) && !strings.HasPrefix(sid, "aa000008") {
			got, own := strs(c.Get(at(sid, "prompts")).Get(typed)), strs(want.Get("own_prompts"))
			same(t, sid, got[len(got)-len(own):], own)
		}
	}

	apitest.Expect(t, c.Get(at(rewound, "prompts")),
		`messages.#(role=="user")#|#(abandoned==~false)#.text`, `["Kept prompt","Replacement prompt"]`,
		`messages.#(role=="user")#|#(abandoned==true)#|#`, "1")
	codex := expected(n.Home.CodexRoot)
	same(t, "a Codex fork", strs(c.Get(at(codex.Get(`#(key=="emptyfork").id`).Str, "prompts")).Get(typed)),
		append(strs(codex.Get(`#(key=="multi").prompts`)), "Only in the fork"))

	for _, sid := range []string{busy, codex.Get(`#(key=="parent").id`).Str} {
		parent := c.Get(at(sid, "prompts?detail=full"))
		id := parent.Get("subagents.0.id").Str
		same(t, "the call that started it", strings.Contains(parent.Get("messages").Raw, `"subagent":"`+id+`"`), true)
		child := c.Get(at(sid, "prompts?subagent="+id))
		apitest.Expect(t, child, "subagent", id, "messages.0.event", "task", typed, "[]")
		apitest.Expect(t, c.Get(at(sid, "prompts?messageId="+child.Get("messages.1.messageId").Str)),
			"subagent", id,
			"start", "1")
	}
	plain := c.Get(at(busy, "prompts")).Raw
	if strings.Contains(plain, `"result"`) || strings.Contains(plain, `"thinking"`) {
		t.Error("the plain view has results or thinking")
	}
	apitest.Expect(t, c.Do("POST "+at(busy, "brief"), nil), "path", "null")

	c.Refused("GET "+at(madeUp, "prompts"), nil, 404, "no conversation")
	c.Refused("GET "+at(busy, "prompts?subagent=../x"), nil, 404, "no subagent")
	c.Refused("GET "+at(busy, "prompts?messageId=x"), nil, 404, "no message")
	c.Refused("GET "+at(busy, "prompts?cursor=x"), nil, 422, "cursor")
	foreignCursor := c.Get(at(rewound, "prompts?limit=1")).Get("nextCursor").Str
	c.Refused("GET "+at(busy, "prompts?cursor="+foreignCursor), nil, 422, "does not fit")
}

func TestALongConversationIsPagedFromAnywhere(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s script
	var abandoned []string
	for i := range 100 {
		s.ask(fmt.Sprint("prompt ", i))
		kept := s.answer("m", "reply")
		if i%4 == 0 { // more rewinds than a cursor can carry
			abandoned, s.parent = append(abandoned, s.ask("taken back")), kept
		}
	}
	s.save(n, madeUp)
	all := pages(n.Client, at(madeUp, "prompts?limit=7"), "messages")
	same(t, "messages", len(all), 225)
	isKept := func(m apitest.JSON) bool { return !m.Get("abandoned").Bool() }
	same(t, "abandoned", pluck(slices.DeleteFunc(all, isKept), "messageId"), abandoned)

	for query, want := range map[string][]string{
		"messageId=m130&limit=2":          {"129", `["m130","m131"]`},
		"messageId=m130&before=2&limit=3": {"127", `["m128","m129","m130"]`},
		"messageId=m2&before=50&limit=2":  {"0", `["m1","m2"]`},
		"before=2":                        {"223", `["m224","m225"]`},
	} {
		apitest.Expect(t, n.Get(at(madeUp, "prompts?"+query)), "start", want[0], "messages.#.messageId", want[1])
	}

	cursor := n.Get(at(madeUp, "prompts?limit=224")).Get("nextCursor").Str
	s.ask("appended")
	s.save(n, madeUp)
	apitest.Expect(t, n.Get(at(madeUp, "prompts?cursor="+cursor)), "messages.#.text", `["reply","appended"]`)
}

func TestOnlyAMessageTooBigForAPageIsCut(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s script
	for _, size := range []int{900_000, 1_900_000, 10} {
		s.ask(strings.Repeat("x", size))
	}
	s.use("Read", object{"file_path": "/w/big"}, strings.Repeat("y", 15<<20), false, nil)
	last := s.ask("last")
	s.save(n, madeUp)
	all := pages(n.Client, at(madeUp, "prompts?detail=full"), "messages")
	same(t, "truncated", pluck(all, "truncated"), []string{"", "", "", "true", ""})
	same(t, "whole", len(all[1].Get("text").Str), 1_900_000)
	apitest.Expect(t, all[3], "tools.0.input.file_path", "/w/big")
	apitest.Expect(t, n.Get(at(madeUp, "prompts?before=9&messageId="+last)),
		"start", "1",
		"messages|@reverse|0.text", "last")
	apitest.Expect(t, n.Get(at(madeUp, "prompts?before=1&limit=1&messageId=m2")), "messages.#.messageId", `["m1"]`)
}

func TestAnEarlierGenerationIsReadAsACopy(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var first, second script
	first.ask("before the rewrite")
	first.save(n, madeUp)
	old := n.Get("/api/claude-sessions").Get("sessions.0.copy").Str
	second.now = first.now
	second.ask("after")
	second.save(n, madeUp)
	apitest.Expect(t, n.Get(at(madeUp, "prompts")), typed, `["after"]`)
	apitest.Expect(t, n.Get(at(madeUp, "prompts?copy="+old)), typed, `["before the rewrite"]`)
}

func TestSearchInOneConversationCoversToolResults(t *testing.T) {
	t.Parallel()
	n := withCorpus(t)
	var s script
	s.ask("where is the zebrafish")
	s.use("Bash", object{"command": "grep -r zebra"}, "tank.go: io.ErrZebrafish", false, nil)
	detail := object{"persistedOutputPath": "/elsewhere/tool-results/out.txt"}
	s.use("Bash", object{"command": "seq 1e9"}, "too long", false, detail)
	s.answer("m", "the zebrafish is in the tank")
	write(n.Home.ClaudeRoot, "projects/-w/"+madeUp+"/tool-results/out.txt", "1\n2\x00\xff\nspilled zebrafish\n")
	s.save(n, madeUp)

	const search = "/api/transcripts/search?sid=" + madeUp + "&q=zebrafish"
	hits := pages(n.Client, search+"&limit=1", "hits")
	same(t, "roles", pluck(hits, "role"), []string{"assistant", "tool", "tool", "user"})
	same(t, "messages", pluck(hits, "messageId"), []string{"m6", "m4", "m2", "m1"})
	apitest.Expect(t, hits[1], "sid", madeUp, "snippet", "spilled zebrafish", "ranges", "[[8,17]]")
	apitest.Expect(t, n.Get(search+"&role=user"), "hits.#.messageId", `["m1"]`)
	apitest.Expect(t, n.Get(search+"&from=2026-01-01T12:00:02Z&to=2026-01-01T12:00:06Z"),
		"hits.#.messageId", `["m4","m2"]`)
	apitest.Expect(t, n.Get("/api/transcripts/search?q=zebrafish"), "hits.#.messageId", `["m6","m1"]`)
	n.Refused("GET "+search+strings.Repeat("h", 300), nil, 422, "256")

	// Every hit of either kind of search can be jumped to.
	for _, query := range []string{"", "&sid=" + busy, "&sid=" + rewound, "&sid=" + spilling} {
		hits := pages(n.Client, "/api/transcripts/search?q=mock&role=assistant"+query, "hits")
		same(t, query+" has hits", len(hits) > 0, true)
		for _, hit := range hits {
			id := hit.Get("messageId").Str
			page := n.Get(at(hit.Get("sid").Str, "prompts?limit=1&copy="+hit.Get("copy").Str+"&messageId="+id))
			apitest.Expect(t, page, "messages.0.messageId", id, "subagent", hit.Get("subagent").Str)
		}
	}
}

func TestABriefIsWrittenByTheNodeOutsideTheWorkspace(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s, sub script
	s.ask("fix login")
	kept := s.answer("m", "looking")
	s.ask("rewrite it in Rust")
	s.parent = kept
	s.ask("keep the schema")
	s.use("Agent", object{"prompt": "edit it"}, "done", false, object{"agentId": "a1"})
	s.use("Bash", object{"command": "go test"}, "FAIL TestLogin", true, nil)
	sub.ask("delegated words")
	sub.use("Edit", object{"file_path": "/w/login.go"}, "ok", false, nil)
	write(n.Home.ClaudeRoot, "projects/-w/"+madeUp+"/subagents/agent-a1.jsonl", sub.String())
	s.save(n, madeUp)

	for _, c := range []apitest.Client{stateless(n), n.Client} {
		reply := c.Do("POST "+at(madeUp, "brief"), nil)
		markdown, path := reply.Get("markdown").Str, reply.Get("path").Str
		same(t, "folder", filepath.Dir(path), n.Config.DataDir+"/briefs")
		same(t, "file", string(must.Get(os.ReadFile(path))), markdown)
		for text, want := range map[string]bool{
			"> fix login": true, "- keep the schema": true, "`login.go`": true, "FAIL TestLogin": true,
			"Rust": false, "delegated words": false,
		} {
			same(t, text+" in "+markdown, strings.Contains(markdown, text), want)
		}
		must.Get(0, os.Remove(path))
	}
}

func TestAnExcludedConversationIsReadFromItsNode(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var staged, unstaged script
	staged.ask("staged")
	staged.save(n, another)
	exclude(n, madeUpDir)
	unstaged.ask("only on the disk")
	unstaged.answer("gpt-5", "reply")
	unstaged.save(n, madeUp)

	c := stateless(n)
	texts := pluck(pages(c, at(madeUp, "prompts?limit=1"), "messages"), "text")
	same(t, "messages", texts, []string{"only on the disk", "reply"})
	apitest.Expect(t, c.Get("/api/transcripts/search?q=disk&sid="+madeUp), "hits.#.messageId", `["m1"]`)
	apitest.Expect(t, c.Get(at(madeUp, "usage")), "outputTokens", "1000000", "costUsd", "10")
	apitest.Expect(t, c.Do("POST "+at(madeUp, "brief"), nil), "path", n.Config.DataDir+"/briefs/"+madeUp+".md")
	apitest.Expect(t, c.Get("/api/usage"),
		"totals.complete", "false",
		"totals.leftOut.#.reason", `["excluded_populations"]`)

	n.Stop()
	c.Refused("GET "+at(madeUp, "prompts"), nil, 503, "down")
	apitest.Expect(t, c.Get(at(madeUp, "usage")), "available", "false", "reason", "transcript_unreadable")
	apitest.Expect(t, c.Get(at(another, "prompts")), typed, `["staged"]`)
}
