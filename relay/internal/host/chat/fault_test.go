package chat_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
)

// misbehaving starts a node whose claude is a shell script, for what the real one cannot be made to do.
// Its tests are not parallel: a script cannot run while another fork still has it open for writing.
func misbehaving(t *testing.T, script string) *nodetest.Node {
	return misbehavingAs(t, "claude", script)
}

func misbehavingAs(t *testing.T, name, script string) *nodetest.Node {
	n := nodetest.Start(t)
	program := filepath.Join(n.Home.Dir, "bin", name)
	if err := os.Remove(program); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestACLIThatExitsAtOnceSaysWhyAndIsNotRestarted(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := start(n, body{"args": []string{"--no-such-flag"}, "prompt": "private words"})
	s.Becomes("process", "exited", "unread", "failed")
	dead := watch(s).await("session_dead", "reason", "exited", "exitCode", "1")
	same(t, []string{dead.Get("message").Str}, "error: unknown option '--no-such-flag'")
	contains(t, s.Screen(), "> private words\n\nerror: unknown option")
	if starts := strings.Count(n.Log(), "session started"); starts != 1 {
		t.Errorf("it was started %d times", starts)
	}
}

func TestStrangeOutputDoesNotEndAChat(t *testing.T) {
	n := misbehaving(t, `read initialize; read prompt
echo '{"type":"novelty","secret":"hunter2"}'; echo '{"type":"novelty"}'
echo '{"type":"assistant","torn":"hunter2'; echo '[1]'; echo
echo '{"type":"assistant"}'; echo '{"type":"user","message":7}'
echo '{"type":"control_response","response":{"request_id":"nobody"}}'
head -c 40000000 /dev/zero | tr '\0' x; echo
echo '{"type":"control_request","request_id":"r","request":{"subtype":"hook_callback","token":"hunter2"}}'; read reply
case $reply in *'"subtype":"error"'*) ;; *) exit 9;; esac
echo '{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"never finished"}}}'
echo '{"type":"stream_event","event":{"type":"message_start"}}'
printf '{"type":"assistant","uuid":"a","num_turns":"many","message":{"content":"%s"}}\n' "$(head -c 900000 /dev/zero | tr '\0' y)"
echo '{"type":"result","subtype":"error_max_turns","is_error":true}'
read prompt; echo 'Out of memory'; exit 3`)
	s := start(n)
	v := watch(s)
	v.say("hello")
	skipped := v.await("chat_message", "message.event", "error")
	contains(t, skipped.Raw, "an event of 38 MiB, which is over the limit of 32 MiB")
	contains(t, v.await("chat_message", "message.event", "notice").Raw, "hook_callback")
	v.await("chat_history", "partial.text", "")
	if cut := v.await("chat_message", "message.truncated", "true"); len(cut.Raw) > 257<<10 {
		t.Errorf("a message of %d bytes", len(cut.Raw))
	}
	v.await("chat_message", "message.text", "The turn failed: error_max_turns")
	v.idle()
	apitest.Expect(t, watch(s).history, "skipped.broken", "2", "skipped.unknown", "3", "skipped.oversized", "1")
	v.say("again")
	apitest.Expect(t, v.await("session_dead"), "exitCode", "3", "message", "Out of memory")

	all := n.Log()
	if strings.Count(all, "type=novelty") != 1 {
		t.Errorf("want one line about the unknown event in:\n%s", all)
	}
	for _, f := range v.frames {
		all += f.Raw
	}
	if strings.Contains(all, "hunter2") {
		t.Error("an event's content was passed on")
	}
}

func TestCodexLosesOnlyItsStrangeMessages(t *testing.T) {
	const thread = "01a2b738-531d-7ac2-a555-59ee45f0a202"
	n := misbehavingAs(t, "codex", `read initialize; echo '{"id":1,"result":{}}'
read initialized; read start; read models
echo '{"id":2,"result":{"thread":{"id":"`+thread+`"},"model":"m"}}'; read prompt; echo '{"id":4,"result":{}}'
echo '{"method":"turn/started","params":{"turn":{"id":"t"}}}'
echo '{"method":"item/agentMessage/delta","params":{"torn'; echo '{"method":"item/completed","params":[]}'
echo '{"method":"novelty"}'; echo '{"method":"item/completed","params":{"item":{"type":"novelty"}}}'
head -c 40000000 /dev/zero | tr '\0' x; echo
echo '{"id":0,"method":"item/fileChange/requestApproval","params":{"itemId":"unseen"}}'; read reply
case $reply in *'"error"'*) ;; *) exit 9;; esac
echo '{"method":"item/completed","params":{"item":{"type":"agentMessage","id":"1","text":"Still here.","exitCode":"?"}}}'
read interrupt; echo '{"id":5,"error":{"code":-32600,"message":"no active turn"}}'; read never`)
	s := n.Start(n.Repo, "codex", body{"surface": "chat", "prompt": "hello"})
	s.Shows("Still here.")
	v := watch(s)
	apitest.Expect(t, v.history, "skipped.broken", "3", "skipped.unknown", "2", "skipped.oversized", "1")
	v.send("chat_interrupt") // the end of the turn was among them
	s.Becomes("activity", "idle", "claude_session_id", thread)
}

func TestAChildThatReadsNothingBlocksNobodyAndHistoryStaysBounded(t *testing.T) {
	s := start(misbehaving(t, "exec sleep 600"))
	v := watch(s)
	text := strings.Repeat("x", 1_000_000)
	for sent := 0; ; sent++ {
		v.send("chat_send", body{"text": text})
		reply := v.socket.Until("an answer", func(f json) bool { return f.Get("type").Str != "status" })
		if reply.Get("code").Str == "input_full" {
			break
		}
		if sent > 40 {
			t.Fatal("input is kept without limit")
		}
	}
	if h := watch(s).history; len(h.Raw) > 2<<20+1000 || !h.Get("truncated").Bool() || h.Get("messages.#").Int() < 8 {
		t.Errorf("a history of %d bytes and %s messages", len(h.Raw), h.Get("messages.#"))
	}
	apitest.Expect(t, s.Post("stop"), "process", "exited")
}

func TestAChatWorksWhileASubagentDoesButNotForADevServer(t *testing.T) {
	s := start(misbehaving(t, `read initialize; read prompt
echo '{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_type":"local_bash"},{"task_type":"local_agent"}]}'
echo '{"type":"result","num_turns":1}'
echo '{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{}}}'
read answer; read interrupt
echo '{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_type":"local_bash"}]}'; read never`))
	v := watch(s)
	request := v.ask("delegate")
	v.await("status", "activity", "waiting")
	v.answer(request, body{"allow": true})
	v.await("chat_resolved")
	apitest.Expect(t, v.await("status"), "activity", "working")
	v.send("chat_interrupt")
	v.idle()
}
