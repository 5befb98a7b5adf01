package ingest

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/testing/must"
	"commander/shared/archive"
	"commander/shared/blob"
	"commander/shared/search"
	"commander/shared/store"
)

// call writes a call and its result. It returns both records, and the id of the call's message.
func (c *chat) call(output string) (call, result, messageID string) {
	id := "toolu_" + uuid.NewString()
	use := fields{"type": "tool_use", "id": id, "name": "Bash", "input": fields{"command": "make"}}
	call = c.record("assistant", fields{"id": "msg_" + id, "role": "assistant", "content": []fields{use}})
	messageID = c.parent.(string)
	answer := fields{"type": "tool_result", "tool_use_id": id, "content": output}
	return call, c.record("user", fields{"role": "user", "content": []fields{answer}}), messageID
}

func (c *chat) ran(output string) string {
	call, result, _ := c.call(output)
	return call + result
}

// spilled writes a call whose output is in a side file with that name.
func (c *chat) spilled(name string) string {
	return c.ran("Output too large. Full output saved to: /home/x/.claude/" + c.folder() + "/tool-results/" + name)
}

// inOutput returns the conversations whose tool output matches, once for each hit.
func (r *rig) inOutput(q string, more ...string) []string {
	return texts(r.search(q, append(more, "&role=tool&limit=1000")...).Get("#.sid"))
}

// pages returns a field of every hit, following the cursors.
func (r *rig) pages(query, field string) (all []string) {
	for cursor := ""; ; {
		page := r.Get("/api/transcripts/search?" + query + "&cursor=" + cursor)
		all = append(all, texts(page.Get("hits.#."+field))...)
		if cursor = page.Get("nextCursor").Str; cursor == "" {
			return all
		}
	}
}

func numberedLines(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "compiled unit %d of the program without any warning\n", i+1)
	}
	return text.String()
}

func TestToolOutputComesAfterWhatWasSaidAndOnlyOnRequest(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	said, other := r.start(shop, "why the segfault"), newChat("/srv/other")
	call, result, messageID := other.call("ok\n\x1b[31mSegfault\x1b[0m in net.DialTimeout\n")
	r.say(other, other.turn("build it"), call, result, other.ran("a second segfault"), other.ran("segfault again"))
	r.rescan()

	same(t, "without tools", texts(r.search("segfault").Get("#.sid")), ids(said))
	expect(t, r.lambda().Get("/api/transcripts/search?q=segfault&tools=1"), "complete", "true", "leftOut", "[]",
		"hits.#.role", `["user","tool","tool","tool"]`, "hits.3.messageId", messageID, "hits.3.tool", "Bash",
		"hits.3.line", "2", "hits.3.snippet", "Segfault in net.DialTimeout", "hits.3.ranges", "[[0,8]]")
	for limit := 1; limit <= 4; limit++ {
		same(t, "in pages", r.pages(fmt.Sprint("q=segfault&tools=1&limit=", limit), "snippet"),
			[]string{"why the segfault", "segfault again", "a second segfault", "Segfault in net.DialTimeout"})
	}
	expect(t, r.search("segfault", "&tools=1&role=user"), "#.role", `["user"]`)
	for _, q := range []string{"net.DialTim", "timeout", `"segfault in net"`, "dialtimeout ok"} {
		same(t, q, r.inOutput(q), ids(other))
	}
	for _, q := range []string{"net.DialTim ", `"in segfault"`, "again second", "31mSegfault"} {
		same(t, q, r.inOutput(q), nil)
	}
	for _, filter := range []string{"&project=" + shop, "&agent=codex", "&to=2020-01-01", "&from=2999-01-01"} {
		same(t, filter, r.inOutput("segfault", filter), nil)
	}
	same(t, "in its project", r.inOutput("again", "&project=/srv/other&agent=claude&from=2020-01-01"), ids(other))
}

func TestAWordIsFoundAndReadHoweverDeepInAResultOrASideFile(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	long := numberedLines(50_000)
	r.say(c, c.turn("build"), c.ran("alpha\n"+long+"deep axolotl\n"), c.spilled("big.txt"))
	// One word lies across two segments.
	padding := strings.Repeat(" ", archive.MaxSegment-len("beta\n")-4)
	side := r.claude + "/" + c.folder() + "/tool-results/big.txt"
	write(side, "beta\n"+padding+"straddling\n"+long+"deep \x1b[1mpangolin\xff\n")
	subagent := newChat(shop)
	subagent.id = c.id
	write(r.claude+"/"+c.folder()+"/subagents/agent-a1.jsonl", subagent.user("look")+subagent.ran("a narwhal"))
	r.rescan()

	for q, line := range map[string]int{"axolotl alpha": 50_002, "pangolin beta": 50_003, "straddling": 2} {
		hits := r.search(q, "&tools=1")
		expect(t, hits, "#", "1", "0.line", fmt.Sprint(line))
		place := "?messageId=" + hits.Get("0.messageId").Str + "&toolId=" + hits.Get("0.toolId").Str
		part := r.Get(c.route() + "/tool-output" + place + "&q=" + url.QueryEscape(q))
		before, _, found := strings.Cut(part.Get("text").Str, strings.Fields(q)[0])
		same(t, q+" is in the part", found && part.Get("matched").Bool(), true)
		same(t, q+": its line", int(part.Get("line").Int())+strings.Count(before, "\n"), line)
		expect(t, r.search(q, "&sid="+c.id.String()), "#.messageId", hits.Get("#.messageId").Raw, "0.role", "tool")
	}
	expect(t, r.search("narwhal", "&tools=1"), "#", "1", "0.subagent", "a1", "0.sid", c.id.String())

	appendTo(side, "later quetzal\n")
	r.rescan()
	same(t, "after the side file grew", r.inOutput("quetzal beta"), ids(c))
	same(t, "its filters", r.sql(`SELECT count(*)::text FROM output_blocks WHERE spill <> ''`), []string{"1"})
}

func TestAnOutputIsReadInPartsThatFitTogether(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	output := strings.Repeat("登录é🎉\n", 20)
	call, result, messageID := c.call(output)
	r.say(c, c.user("go"), call, result, c.reply("Done."))
	r.rescan()
	path, joined := c.route()+"/tool-output?messageId="+messageID, ""
	for offset := 0; offset < len(output); offset += 31 {
		joined += r.Get(fmt.Sprint(path, "&length=31&offset=", offset)).Get("text").Str
	}
	same(t, "joined", joined, output)
	expect(t, r.Get(path+"&offset=99999999999&q=absent"),
		"text", "", "matched", "false", "size", fmt.Sprint(len(output)))
	r.Refused("GET "+path+"&toolId=other", nil, 404, "no such call")
	r.Refused("GET "+c.route()+"/tool-output?messageId="+c.parent.(string), nil, 404, "no such call")
}

func TestTheResultsOfALiveConversationShareAFilter(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "go")
	r.rescan()
	var want []string
	for i := range 8 {
		call, result, messageID := c.call(fmt.Sprintf("passed step%d", i))
		for _, record := range []string{call, result} {
			r.say(c, record)
			r.rescan()
		}
		want = append([]string{messageID}, want...)
		same(t, "the newest", r.inOutput(fmt.Sprintf("step%d", i)), ids(c))
	}
	same(t, "the calls", r.pages("q=passed&role=tool&limit=3", "messageId"), want)
	same(t, "filters", r.sql(`SELECT count(*)::text FROM output_blocks`), []string{"1"})
}

func TestASearchThatRunsOutOfTimeGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	r, start := newRig(t), time.Now().Add(-time.Hour).Truncate(time.Second)
	const conversations = 140 // more than one query gives
	for i := range conversations {
		c := newChat(shop)
		c.at = start.Add(time.Duration(i/2) * time.Second) // pairs share their times, and each overlaps the next
		first := c.ran("heron one")
		c.at = c.at.Add(1500 * time.Millisecond)
		r.say(c, first, c.ran("heron two"))
	}
	r.rescan()
	q := archive.OutputSearch{Search: store.Search{Query: must.Get(search.Parse("heron")), Limit: 1000}}
	want := must.Get(r.archive.SearchOutputs(r.ctx, q)).Hits
	same(t, "hits", len(want), 2*conversations)

	var got []archive.OutputHit
	pages := 0
	for q.Deadline = start; ; pages++ {
		page := must.Get(r.archive.SearchOutputs(r.ctx, q))
		if got = append(got, page.Hits...); page.Resume == nil {
			break
		}
		q.After = *page.Resume
	}
	same(t, "in many pages", pages > 10, true)
	same(t, "hits", got, want)
}

func TestAPurgeLeavesNoFilterButOfWhatAForkInherits(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.say(c, c.turn("go"), c.ran("private heron"), c.spilled("a.txt"))
	write(r.claude+"/"+c.folder()+"/tool-results/a.txt", "private egret")
	parent, fork := uuid.New(), uuid.New()
	record := func(kind string, payload fields) string {
		return jsonLine(fields{"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload})
	}
	ran := func(id, output string) string {
		return record("response_item", fields{"type": "function_call", "call_id": id, "name": "shell"}) +
			record("response_item", fields{"type": "function_call_output", "call_id": id, "output": output})
	}
	shared := record("session_meta", fields{"id": parent, "cwd": shop}) + ran("c1", "inherited quokka")
	write(r.codex+"/sessions/rollout-a-"+parent.String()+".jsonl", shared+ran("c2", "private wombat"))
	write(r.codex+"/sessions/rollout-b-"+fork.String()+".jsonl", record("session_meta",
		fields{"id": fork, "cwd": shop, "history_base": fields{"thread_id": parent, "end_byte_offset": len(shared)}}))
	r.rescan()
	same(t, "while the parent is there", r.inOutput("quokka"), []string{parent.String()})
	same(t, "before", len(r.inOutput("private")), 3)

	for _, deletion := range []string{"", "?purge=1"} {
		r.Do("DELETE /api/claude-sessions/"+parent.String()+deletion, nil)
		r.Do("DELETE "+c.route()+deletion, nil)
		r.rescan()
		same(t, "inherited"+deletion, r.inOutput("quokka"), []string{fork.String()})
		same(t, "their own"+deletion, r.inOutput("private"), nil)
	}
	inherited := search.NewFilterBuilder()
	inherited.Add("inherited quokka")
	same(t, "the filters", r.sql(`SELECT encode(filter, 'hex') FROM output_blocks`),
		[]string{fmt.Sprintf("%x", inherited.Finish(0))})
	r.Do("DELETE /api/claude-sessions/"+fork.String()+"?purge=1", nil)
	same(t, "the filters", r.sql(`SELECT spill FROM output_blocks`), nil)
}

func TestASearchSaysWhatItCouldNotCover(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.say(c, c.turn("a heron"), c.ran("another heron"), c.spilled("a.txt"))
	write(r.claude+"/"+c.folder()+"/tool-results/a.txt", "a spilled heron")
	write(r.claude+"/"+c.folder()+"/subagents/agent-a1.meta.json", "{}")
	r.rescan()
	check(os.RemoveAll(r.claude + "/projects"))
	r.outdate()
	const path = "/api/transcripts/search?q=heron&tools=1"
	says := func(hits, reason string) {
		t.Helper()
		expect(t, r.Get(path), "hits.#", hits, "complete", "false", "leftOut.#.reason", `["`+reason+`"]`)
	}
	says("1", "indexing")
	expect(t, r.Get("/api/nodes"), "nodes.0.indexing", `{"done":0,"total":3}`)

	must.Get(r.upgraderWith(func() error { return blob.ErrNotFound }).pass(r.ctx, 1))
	says("1", "unreadable")
	expect(t, r.Get("/api/nodes"), "nodes.0.indexing", `{"done":1,"total":1}`)

	r.restart()
	r.upgrade(r.ctx)
	expect(t, r.Get(path), "hits.#", "3", "complete", "true")

	for _, key := range slices.Clone(r.blobKeys()) {
		check(r.blobs.Delete(r.ctx, key))
	}
	says("1", "damaged")
}
