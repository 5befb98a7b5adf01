package chat_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
)

// scripted starts a chat with testdata/agent.cjs, as a user's own agent. Its terminal only prints its arguments.
func scripted(t *testing.T, flag string) trial {
	t.Parallel()
	script, err := filepath.Abs("testdata/agent.cjs")
	if err != nil {
		t.Fatal(err)
	}
	tr := trial{subject: subject{agent: "mine"}, Node: nodetest.Start(t)}
	define(tr.Node, fmt.Sprintf(`[mine]
title = "Mine"
command = ["env"]
acp = ["node", %q, %q]
resume = ["sh", "-c", 'echo "resumed $0"; exec cat', "{id}"]`, script, flag))
	tr.session = tr.chat()
	return tr
}

func TestAUsersOwnAgentHasAHistory(t *testing.T) {
	tr := scripted(t, "")
	s, v := tr.session, tr.ready()
	v.say("work")
	request := v.waiting()
	apitest.Expect(t, request, "options.#.id", `["1","3","4"]`, "options.2.label", "Never", "options.2.kind", "deny")
	contains(t, request.Get("detail").Str, "cart.go\n+package trolley")
	tr.reply(request, body{"optionId": "1"})
	v.idle()
	v.answer(v.ask("question"), body{"allow": true, "answers": body{"colour": "teal"}})
	v.idle()
	live := []string{
		"user: work", "assistant: ", "assistant: Plan", "assistant: Edit", "assistant: The pelican is in.",
		"user: question", "assistant: You chose teal.",
	}
	same(t, v.lines(), live...)

	id := s.Link("")
	apitest.Eventually(t, func() string { // with no rescan, although the agent came after the server
		if found := tr.Get("/api/transcripts/search?agent=mine&q=teal").Raw; !strings.Contains(found, id) {
			return "not found: " + found
		}
		return ""
	})
	contains(t, tr.Get("/api/claude-sessions?agent=mine").Raw, `"title":"The cart"`)
	contains(t, tr.Get("/api/claude-sessions/"+id).Raw, `"nativeId":"session-1"`)
	contains(t, tr.Get("/api/projects/"+tr.Repo+"/blame?path=cart.go").Raw, id)

	// The agent gives the same id again, and cannot fork.
	second := tr.chat(body{"prompt": "more"})
	second.Link(id)
	second.Shows("Heard more.")
	tr.Refused("POST /api/sessions", body{"project_id": tr.Repo, "agent": "mine", "birth": "fork", "from": id},
		422, "cannot fork")

	s.Post("stop")
	tr.Rescan()
	if err := os.Remove(filepath.Join(tr.Config.DataDir, "journals", "mine", "chats", id+".jsonl")); err != nil {
		t.Fatal(err)
	}
	tr.Restart()
	s.Post("revive")
	reopened := tr.ready()
	same(t, reopened.withoutTimes(), v.withoutTimes()...)
	reopened.turn("again")
	live = append(live, "user: again", "assistant: Heard again.")
	same(t, reopened.lines(), live...)

	s.Move("terminal")
	s.Shows("resumed session-1")
	s.Move("chat")
	same(t, tr.ready().lines(), live...)
}

func TestAnAgentThatCannotLoadSaysThatItHasForgotten(t *testing.T) {
	tr := scripted(t, "--forgetful")
	tr.ready().turn("one")
	id := tr.session.Link("")
	tr.session.Post("restart-cc")
	v := tr.ready()
	v.turn("two")
	same(t, v.lines(), "user: one", "assistant: Heard one.",
		"system/notice: Mine cannot reopen a conversation, so it does not remember the messages above.",
		"user: two", "assistant: Heard two.")
	tr.session.Becomes("claude_session_id", id)
}

func TestAnAgentThatIsSignedOutSaysSo(t *testing.T) {
	s := scripted(t, "--signed-out").session
	s.Becomes("process", "exited")
	contains(t, watch(s).await("session_dead").Get("message").Str, "Authentication required")
}

func TestAnACPAgentLosesOnlyItsStrangeMessages(t *testing.T) {
	tr := scripted(t, "")
	v := tr.ready()
	v.turn("strange")
	apitest.Expect(t, v.last(0), "text", "Before, and after -32601.")
	history := watch(tr.session).history
	apitest.Expect(t, history, "skipped.broken", "3", "skipped.unknown", "2", "skipped.oversized", "1")

	v.send("chat_send", body{"uploads": []string{
		tr.Do("POST "+tr.session.Path+"/uploads?name=a.png", noise(t, 8)).Get("path").Str,
	}})
	v.await("error", "code", "bad_upload")
	v.send("chat_set", body{"model": "any"})
	v.await("error", "code", "bad_setting")

	tr.session.Send("silence") // it is confirmed, although the agent shows no sign of it
	v.send("chat_interrupt")
	v.send("chat_interrupt")
	v.await("chat_message", "message.event", "interrupt")
	tr.session.Send("still there")
	tr.session.Shows("Heard still there.")
}
