//go:build faults

package faulttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/host/link"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/server/alert/alerttest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

var blank = body{"birth": "blank"}

// timesPrompted counts how often a model was given a prompt that contains text.
func timesPrompted(api *testkit.API, text string) (times int) {
	for _, r := range api.Requests() {
		if strings.Contains(r.Prompt, text) && !r.AfterTool && !r.Notice {
			times++
		}
	}
	return times
}

func snapshot(s apitest.Session) string {
	ws := s.Open()
	defer ws.Close()
	return ws.Await("snapshot").Get("data").Str
}

func TestAgentsKeepTheirTurnsAndRequestsThroughEveryKindOfStop(t *testing.T) {
	t.Parallel()
	w := newKeepingWorld(t)
	asking := body{"permissionMode": "default"}
	terminal := w.Start(w.project, "claude", blank, asking, body{"prompt": "ESCALATE: touch by-terminal"})
	chat := w.Start(w.project, "claude", blank, asking, body{"prompt": "ESCALATE: touch by-chat", "surface": "chat"})
	codex := w.Start(w.project, "codex", blank, body{"prompt": "RUN: " + untilReleased("codex")})
	shell := w.Start(w.project, "shell", body{"args": []string{"-c", "seq 5000; exec cat"}})
	terminal.Becomes("waitingFor", "permission")
	chat.Becomes("waitingFor", "permission")
	w.home.Codex.Wait(t, "released-codex")
	shell.Shows("5000")

	everything := func() (state string) {
		for _, s := range []apitest.Session{terminal, chat, codex, shell} {
			state += fmt.Sprintln(w.run(s).PID, s.Now().Get("process"), w.Get(s.Path+"/request").Get("request.id"))
		}
		return state + snapshot(shell)
	}
	before := everything()
	for _, fault := range []struct {
		name string
		stop func()
	}{
		{"a stop", func() { must.Succeed(t, w.server.Stop()) }},
		{"a kill", func() { w.server.Kill() }},
		{"a kill of the database too", func() {
			w.killPostgres()
			w.server.Kill()
		}},
	} {
		fault.stop()
		w.serve()
		if now := everything(); now != before {
			t.Fatalf("after %s:\n%.400s\nbefore:\n%.400s", fault.name, now, before)
		}
	}

	for file, s := range map[string]apitest.Session{"by-terminal": terminal, "by-chat": chat} {
		request := w.Get(s.Path + "/request").Get("request")
		allow := request.Get(`options.#(kind=="allow").id`).Str
		w.Do("POST "+s.Path+"/answer", body{"requestId": request.Get("id").Str, "optionId": allow})
		s.Becomes("activity", "idle", "turns", "1", "lastOutcome", "done")
		must.Get(os.Stat(filepath.Join(w.home.Repo, file)))
		if times := timesPrompted(w.home.Claude, file); times != 1 {
			t.Errorf("the model got the prompt %s %d times", file, times)
		}
	}
	w.release("codex")
	codex.Becomes("activity", "idle", "turns", "1", "lastOutcome", "done")
}

func TestNothingFromTheGapIsLost(t *testing.T) {
	t.Parallel()
	w := newKeepingWorld(t)
	hook := alerttest.Webhook(w.Client)
	busy := w.Start(w.project, "claude", blank, body{"prompt": "RUN: " + untilReleased("turn")})
	leaving := w.Start(w.project, "shell", body{"args": []string{"-c", untilReleased("exit") + "; echo bye; exit 7"}})
	cleared := w.Start(w.project, "claude", blank)
	cleared.Becomes("activity", "idle")
	oldLink := cleared.Link("")
	w.home.Claude.Wait(t, "released-turn")

	w.server.Kill()
	w.release("turn")
	w.release("exit")
	run, host := w.held(cleared)
	input := protocol.Input{Run: run.ID, Text: "/clear", Submit: true}
	must.Get(link.Call[protocol.Run](t.Context(), link.New(host), protocol.PathInput, input))
	w.awaitRun(busy, "the turn has ended", func(r protocol.Run) bool { return r.Turns == 1 })
	w.awaitRun(leaving, "the shell has exited", func(r protocol.Run) bool { return r.Ending != nil })
	w.awaitRun(cleared, "it has moved", func(r protocol.Run) bool { return r.Conversation.String() != oldLink })
	newLink := w.run(cleared).Conversation.String()

	w.serve()
	apitest.Expect(t, busy.Now(), "process", "live", "activity", "idle", "unread", "done", "turns", "1")
	apitest.Expect(t, leaving.Now(), "process", "exited", "ending.exitCode", "7")
	contains(t, leaving.Screen(), "bye")
	apitest.Expect(t, cleared.Now(), "claude_session_id", newLink)
	apitest.Expect(t, hook.Await(1).JSON, "event", "done", "sessionId", busy.ID)
	apitest.Eventually(t, func() string {
		found := w.Get("/api/transcripts/search?q=Done+with+the+tools")
		if found.Get("hits.0.sid").Str != busy.Link("") {
			return "the end of the turn has not been staged: " + found.Raw
		}
		return ""
	})

	// A session's alerts go in order, so a repeat would come before the next.
	w.server.Kill()
	w.serve()
	busy.Send("[err400]")
	apitest.Expect(t, hook.Await(2).JSON, "event", "failed", "sessionId", busy.ID)
}

func TestTheCommandLineReachesAgentsWhileNoServerRuns(t *testing.T) {
	t.Parallel()
	w := newKeepingWorld(t)
	s := w.Start(w.project, "shell", body{"name": "builder"})
	s.Send("echo before-$((6*7))")
	must.Succeed(t, w.server.Stop())
	contains(t, w.serverLog(), "1 agent goes on", "commander shutdown")

	contains(t, w.command("ls"), "builder")
	contains(t, w.command("screen", "builder"), "before-42")
	attached := w.window("attach", "builder")
	attached.shows("before-42")
	attached.press("echo alone-$((6*7))\r")
	attached.shows("alone-42")

	// It moves to the server that comes, and back to the host when that dies.
	w.serve()
	s.Send("echo served-$((6*7))")
	attached.shows("served-42")
	s.Send(untilReleased("again") + "; echo again-$((6*7))")
	w.server.Kill()
	w.release("again")
	attached.shows("again-42")

	contains(t, w.command("shutdown"), "parked 1 session")
	w.awaitNothingLeft()
	contains(t, w.command("shutdown"), "not running")
	attached.press("\x1d") // or it would open the session on the next server, and so resume it
	attached.shows("Detached from")
	w.serve()
	apitest.Expect(t, s.Now(), "process", "parked")
	contains(t, s.Screen(), "again-42")
}

func TestWithoutAServerEachSessionIsParkedAsItComesToRest(t *testing.T) {
	t.Parallel()
	w := newKeepingWorld(t, "--keep-agents=1s")
	idle, running := w.Start(w.project, "shell"), w.Start(w.project, "shell")
	running.Send("echo began-$((6*7)); sh -c '" + untilReleased("all") + "'")
	running.Shows("began-42")
	working := w.Start(w.project, "claude", blank, body{"prompt": "RUN: " + untilReleased("all")})
	w.home.Claude.Wait(t, "released-all")

	w.server.Kill()
	w.awaitRun(idle, "the idle shell is parked", func(r protocol.Run) bool { return r.Ending != nil })
	if w.run(running).Ending != nil || w.run(working).Ending != nil {
		t.Fatal("a command or a turn was cut short")
	}
	w.release("all")
	w.awaitNothingLeft()

	w.serve()
	apitest.Expect(t, idle.Now(), "process", "parked")
	apitest.Expect(t, running.Now(), "process", "parked")
	apitest.Expect(t, working.Now(), "process", "parked", "unread", "done", "lastOutcome", "done")
}
