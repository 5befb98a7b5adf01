package chat_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
	"commander/shared/transcript"
)

// exchange has a prompt answered on either surface, and returns the prompts that the model got with it.
func exchange(n *nodetest.Node, s apitest.Session, prompt string) []string {
	n.T.Helper()
	s.Send(prompt)
	history := n.Home.Claude.Wait(n.T, prompt).History
	s.Becomes("activity", "idle")
	return history
}

// park sweeps until an archived session is parked.
func park(n *nodetest.Node, s apitest.Session) {
	n.T.Helper()
	apitest.Eventually(n.T, func() string {
		n.Do("POST /api/admin/sweep", nil)
		return strings.TrimPrefix(s.Now().Get("process").Str, "parked")
	})
}

func transcriptOf(n *nodetest.Node, id string) string {
	return filepath.Join(n.Home.ClaudeRoot, "projects", transcript.Population(n.Home.Repo), id+".jsonl")
}

func TestChatsAndTerminalsForkAndResumeEachOther(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	first := start(n)
	same(t, exchange(n, first, "alpha"), "alpha")
	source := first.Link("")

	terminal := n.Start(n.Repo, "claude")
	apitest.Expect(t, terminal.JSON, "birth.kind", "fork", "birth.from", source)
	same(t, exchange(n, terminal, "beta"), "alpha", "beta")

	fork := start(n)
	apitest.Expect(t, fork.JSON, "birth.kind", "fork", "birth.from", terminal.Link(""))
	inherited := []string{"user: alpha", "assistant: Mock reply.", "user: beta", "assistant: Mock reply."}
	same(t, watch(fork).lines(), inherited...)
	fork.Post("stop") // before it has a transcript of its own
	same(t, watch(fork).lines(), inherited...)
	fork.Post("revive")
	same(t, exchange(n, fork, "gamma"), "alpha", "beta", "gamma")

	resume := body{"project_id": n.Repo, "birth": "resume", "from": source}
	n.Refused("POST /api/sessions", resume, 409, first.Get("name").Str)
	first.Post("stop")
	terminal.Post("stop")
	same(t, exchange(n, n.Start(n.Repo, "claude", body{"birth": "resume", "from": source}), "delta"), "alpha", "delta")
	resumed := start(n, body{"birth": "resume", "from": terminal.Link(""), "prompt": "epsilon"})
	same(t, n.Home.Claude.Wait(t, "epsilon").History, "alpha", "beta", "epsilon")
	resumed.Becomes("activity", "idle")
	same(t, watch(resumed).lines(), append(inherited, "user: epsilon", "assistant: Mock reply.")...)
	same(t, exchange(n, start(n, body{"birth": "blank"}), "zeta"), "zeta")
}

func TestAParkedChatKeepsItsHistoryAndReopens(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, func(cfg *node.Config, _ *testkit.Home) { cfg.ParkAfter = 1 })
	s := start(n)
	v := watch(s)
	v.turn("[parallel]")
	v.turn("[toolerr]")
	v.socket.Close()
	s.Edit(body{"archived": true})
	park(n, s)
	contains(t, s.Screen(), "Done with the tools.")

	watcher := s
	watcher.Client = n.NewToken("viewer")
	still := watch(watcher)
	still.await("session_dead", "reason", "parked")
	same(t, still.withoutTimes(), v.withoutTimes()...)

	n.Do("POST /api/admin/rescan", nil)
	if err := os.Remove(transcriptOf(n, s.Link(""))); err != nil {
		t.Fatal(err)
	}
	same(t, watch(watcher).withoutTimes(), v.withoutTimes()...)

	reopened := watch(s)
	same(t, reopened.withoutTimes(), v.withoutTimes()...)
	reopened.say("[slow]")
	same(t, n.Home.Claude.Wait(t, "[slow]").History, "[parallel]", "[toolerr]", "[slow]")
	still.await("chat_delta")

	reopened.socket.Close()
	still.socket.Close()
	n.Restart()
	s.Becomes("process", "parked", "unread", "interrupted")
	contains(t, strings.Join(watch(s).lines(), "\n"), "user: [slow]")
}

func TestAChatIsNotParkedWhileItsCommandRuns(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, func(cfg *node.Config, _ *testkit.Home) { cfg.ParkAfter = 1 })
	s := start(n, body{"prompt": "BACKGROUND: until test -e enough; do sleep 0.2; done"})
	s.Shows("Done with the tools.")
	s.Becomes("activity", "idle")
	s.Edit(body{"archived": true})
	apitest.Expect(t, n.Do("POST /api/admin/sweep", nil), "parked", "[]")
	if err := os.WriteFile(filepath.Join(n.Home.Repo, "enough"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	park(n, s)
}

func TestTheLinkFollowsClearButNotANestedCLI(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := start(n)
	old := s.Link("")
	v := watch(s)
	v.turn("RUN: claude -p nested")
	contains(t, v.last(1).Get("tools.0.result.text").Str, "Mock reply.")
	nested := n.Home.Claude.WaitFor(t, func(r testkit.Request) bool { return r.Prompt == "nested" })
	if nested.Conversation == old {
		t.Fatal("the nested CLI had no conversation of its own")
	}
	apitest.Expect(t, s.Now(), "claude_session_id", old)

	v.say("/clear")
	v.send("chat_send", body{"text": "afresh"})
	v.await("chat_message", "message.text", "Mock reply.")
	v.idle()
	same(t, v.lines(), "user: /clear", "user: afresh", "assistant: Mock reply.")
	same(t, []string{s.Link(old)}, n.Home.Claude.Wait(t, "afresh").Conversation)

	s.Post("restart-cc")
	v.await("chat_history")
	same(t, v.lines(), "system/command: /clear", "user: afresh", "assistant: Mock reply.")
	history := strings.Join(exchange(n, s, "still here"), "\n")
	if contains(t, history, "afresh"); strings.Contains(history, "nested") {
		t.Errorf("the cleared conversation came back: %s", history)
	}
}

func TestOnlyTheEndOfALongConversationIsSent(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	id := uuid.NewString()
	var records strings.Builder
	for i := range 600 {
		const prompt = `{"type":"user","uuid":%q,"sessionId":%q,"cwd":%q,` +
			`"message":{"role":"user","content":"prompt %d"}}`
		fmt.Fprintf(&records, prompt+"\n", uuid.NewString(), id, n.Home.Repo, i)
		fmt.Fprintf(&records, `{"type":"api-request","padding":%q}`+"\n", strings.Repeat("x", 30_000))
	}
	file := transcriptOf(n, id)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(records.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	s := start(n)
	s.Post("stop")
	s.Edit(body{"claude_session_id": id})
	h := watch(s).history
	apitest.Expect(t, h, "truncated", "true", "messages.#", "500")
	apitest.Expect(t, h, "messages.0.text", "prompt 100", "messages.499.text", "prompt 599")
	n.Do("POST /api/admin/rescan", nil)
	oldest := h.Get("messages.0.messageId").Str
	earlier := n.Get("/api/claude-sessions/" + id + "/prompts?detail=full&before=1&limit=1&messageId=" + oldest)
	apitest.Expect(t, earlier, "messages.0.text", "prompt 99")
}
