package ingest

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestAReplyOnSeveralLinesIsBilledOnceAtItsFullest(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for i, extra := range []fields{{}, {"requestId": "req_1"}} {
		c := newChat(shop)
		r.say(c, c.user("count"))
		for _, output := range []int{9, 9, 159} {
			tokens := fields{"input_tokens": 3, "output_tokens": output}
			r.say(c, c.replyAs("msg_"+strconv.Itoa(i), "part", tokens, extra))
			r.rescan()
		}
		expect(t, r.entry(c.id), "assistantMsgs", "1")
		expect(t, r.usage(c.id), "inputTokens", "3", "outputTokens", "159")
	}
}

// forkOf returns a fork of parent and its content, as Claude writes it.
func forkOf(parent *chat, history string) (*chat, string) {
	fork := *parent
	fork.id = uuid.New()
	copied := strings.ReplaceAll(history, parent.id.String(), fork.id.String())
	marked := `"type":"assistant","requestSessionId":"` + parent.id.String() + `"`
	copied = strings.ReplaceAll(copied, `"type":"assistant"`, marked)
	return &fork, copied + fork.turn("only in the fork")
}

func TestAForksRepliesAreBilledOnceToTheParent(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"parent fork", "fork parent", "fork"} {
		r, parent := newRig(t), newChat(shop)
		history := parent.turn("shared walrus")
		fork, forked := forkOf(parent, history)
		for which := range strings.FieldsSeq(order) {
			if which == "parent" {
				r.say(parent, history)
			} else {
				r.say(fork, forked)
			}
			r.rescan()
		}
		expect(t, r.entry(fork.id), "userPrompts", "2", "forkedFrom", parent.id.String())
		expect(t, r.usage(fork.id), "outputTokens", "10")
		expect(t, r.Get("/api/usage?by=conversation"),
			"totals.outputTokens", "20", `rows.#(key=="`+parent.id.String()+`").outputTokens`, "10")
		home := parent
		if order == "fork" {
			home = fork
		}
		same(t, order+": hits", texts(r.search("walrus").Get("#.sid")), ids(home))
	}
}

func TestAForkInAnotherDirectoryLeavesItsParentsUsageWhereItWasSpent(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"parent fork copy", "fork parent copy"} {
		r, parent := newRig(t), newChat(shop)
		history := parent.turn("one") + parent.turn("two")
		elsewhere := *parent
		elsewhere.cwd = bots
		fork, forked := forkOf(&elsewhere, history)
		for which := range strings.FieldsSeq(order) {
			node, c, content := r, parent, history
			switch which {
			case "fork":
				c, content = fork, forked
			case "copy":
				node = r.beside("two")
			}
			node.say(c, content)
			node.rescan()
		}
		expect(t, r.Get("/api/usage?by=project"),
			"rows.#.cwd", `["`+shop+`","`+bots+`"]`, "rows.#.outputTokens", "[20,10]",
			"rows.#.node", `["one","one"]`)
	}
}

func TestAForkThatDoesNotMarkItsCopiesIsNotBilledForThem(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"parent, fork", "fork, parent", "fork parent", "parent, more, fork"} {
		r, parent := newRig(t), newChat(shop)
		history := parent.turn("one") + parent.turn("two")
		fork := *parent
		fork.id = uuid.New()
		forked := strings.ReplaceAll(history, parent.id.String(), fork.id.String()) + fork.turn("only in the fork")
		parent.at = parent.at.Add(time.Hour)
		want := "20"
		for step := range strings.SplitSeq(order, ",") {
			if strings.Contains(step, "parent") {
				r.say(parent, history)
			}
			if strings.Contains(step, "more") {
				r.say(parent, parent.turn("three"))
				want = "30"
			}
			if strings.Contains(step, "fork") {
				r.say(&fork, forked)
			}
			r.rescan()
		}
		same(t, order,
			[]string{r.usage(parent.id).Get("outputTokens").Raw, r.usage(fork.id).Get("outputTokens").Raw},
			[]string{want, "10"})
	}
}

func TestOldSubagentRecordsAreBilledToTheParentAndNotCounted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c, side := r.start(shop, "delegate"), fields{"isSidechain": true}
	r.say(c, c.user("inline task", side), c.reply("inline answer", side))
	beside := "projects/-srv-shop/agent-a1b2c3d4.jsonl"
	write(r.claude+"/"+beside, c.user("file task", side)+c.reply("quokka", side))
	orphan := newChat(shop)
	write(r.claude+"/projects/-srv-shop/agent-ffff.jsonl", orphan.user("lost", side))
	write(r.claude+"/projects/-srv-shop/notes.jsonl", "{}\n")
	r.rescan()
	expect(t, r.index(""), "sessions.#", "1", "sessions.0.userPrompts", "1", "sessions.0.assistantMsgs", "1")
	expect(t, r.usage(c.id), "outputTokens", "30")
	expect(t, r.search("quokka"), "0.sid", c.id.String(), "0.subagent", "a1b2c3d4")
	expect(t, r.Get("/api/transcripts/stats"),
		"kinds", `{"primary":1,"subagent":2,"unknown":1}`, "orphans", "1", "parents", "1",
		"fanOut", `{"median":1,"p90":1,"max":1}`, "unknownPct", "25", "unknownThreshold", "5", "alert", "true")
	r.stagedEqualsDisk()
}

func TestEachShareOfACacheWriteHasItsOwnPrice(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for cost, split := range map[string]fields{
		"0.4875": {"ephemeral_5m_input_tokens": 50_000, "ephemeral_1h_input_tokens": 50_000},
		"0.375":  nil,
		"0.42":   {"ephemeral_5m_input_tokens": 10_000, "ephemeral_1h_input_tokens": 20_000},
	} {
		c := newChat(shop)
		tokens := fields{"cache_creation_input_tokens": 100_000, "cache_creation": split}
		r.say(c, c.user("cache"), c.replyAs(cost, "ok", tokens))
		r.rescan()
		expect(t, r.usage(c.id), "cacheCreationTokens", "100000", "costUsd", cost)
	}
}
