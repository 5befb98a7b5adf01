package typing_test

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

var pasteTags = regexp.MustCompile(`</?pasted_content[^>]*>`)

// lastPrompt returns the last prompt as it was sent, without the tags that Claude Code puts around a long paste.
func (w world) lastPrompt() string {
	requests := w.Model.Requests()
	return strings.TrimSpace(pasteTags.ReplaceAllString(requests[len(requests)-1].Prompt, ""))
}

func TestTextThatThePromptTreatsSpeciallyArrivesAsItIs(t *testing.T) {
	bothAgents(t, func(t *testing.T, w world) {
		s := w.open()
		for _, text := range []string{
			"!touch ran", "look at @READ", "it costs $ski", "smile :smil", `ends in \`, "?", "y", "# a note", "& more",
			"/usr/bin/env is broken", " /nosuch is text", "1. Yes\n2. No", "❯ 1. Yes", "────────────\n❯ x\n────────────",
			"two\n\n\nparagraphs", "日本語 é 🎉 שלום", "esc to cancel · enter to submit", "[Pasted text #1 +4 lines]",
			strings.Repeat("word ", 150) + "end", strings.Repeat("a line\n", 70) + "end",
		} {
			s.say(text)
			if got := w.lastPrompt(); got != strings.TrimSpace(text) {
				t.Fatalf("%.60q arrived as %.60q\n%s", text, got, s.Screen())
			}
		}
		if w.Made("ran") {
			t.Error("a prompt ran as a command")
		}

		sent := len(w.Model.Requests())
		s.Refuses("/nosuch thing", "not_confirmed")
		s.Refuses("/nosuch a\n\nb", "not_confirmed")
		s.Refuses("/mod", "not_confirmed") // and does not become /model
		if w.Agent == "claude" {
			s.Refuses("exit", "not_ready")
		}
		s.say("alone")
		if got := w.lastPrompt(); got != "alone" || len(w.Model.Requests()) != sent+1 {
			t.Errorf("after the refusals came %q", got)
		}
		long := strings.Repeat("long ", 40_000) + "end"
		if s.say(long); w.lastPrompt() != long {
			t.Errorf("a text of %d bytes arrived with %d", len(long), len(w.lastPrompt()))
		}
	})
}

func TestAPersonsDraftIsNeitherSentNorLost(t *testing.T) {
	bothAgents(t, func(t *testing.T, w world) {
		s := w.open()
		s.Becomes("activity", "idle")
		person := s.Open()
		person.Await("status")
		person.Type("delete the")
		s.Shows("delete the")
		s.Refuses("tests are green", "draft")
		s.Refuses("", "draft")
		person.Type("\x1b[200~ cache\x1b[201~")
		s.Shows("delete the cache")
		s.Press("\r")
		if got := w.Model.Wait(t, "delete the").Prompt; got != "delete the cache" {
			t.Errorf("the draft became %q", got)
		}
		s.Becomes("activity", "idle")

		s.Press("one, ")
		s.Press("2")
		s.say(", three")
		s.Press("typed first")
		s.say("")
		if history := w.Model.Wait(t, "typed first").History; history[1] != "one, 2, three" || len(history) != 3 {
			t.Errorf("the composed prompts were %q", history)
		}

		s.Press("ours")
		person.Type(" and theirs")
		s.Shows("ours and theirs")
		s.Refuses("more", "draft")
	})
}

func TestCtrlZDoesNotSuspendAnAgentForGood(t *testing.T) {
	bothAgents(t, func(t *testing.T, w world) {
		s := w.open()
		s.say("before")
		s.Press("\x1a")
		s.Send("after")
		w.Model.Wait(t, "after")
	})
}

func TestAnAgentInAShellIsGuardedUntilItIsGone(t *testing.T) {
	w := newWorld(t, "claude")
	s := session{w.Start(w.Repo, "shell"), w}
	s.Send(`claude --permission-mode default; stty sane; printf '\033c'; echo gone-$((1+1))`)
	s.Becomes("activity", "idle")
	s.Send("ESCALATE: touch risky.txt")
	s.asks("permission", "touch risky.txt")
	s.Refuses("No, do not run that", "waiting")
	s.choose("permission", "No")
	s.Becomes("activity", "idle")

	s.Send("RUN: kill -9 $CLAUDE_PID") // so that it says no farewell
	s.Becomes("activity", "null")
	s.Shows("gone-2")
	s.Send("echo $((6*7))-back")
	s.Shows("42-back")
}

// The CLIs call themselves idle at most of these. Whatever each shows, text must arrive whole or be refused.
func TestTextIsRefusedAtEveryMenu(t *testing.T) {
	bothAgents(t, func(t *testing.T, w world) {
		s := w.open()
		s.say("first")
		const ofClaude = "/model haiku,/config,/model,/permissions,/resume,/rewind,/help,/theme,/memory,/status," +
			"/export,/add-dir"
		const ofCodex = "/model,/permissions,/resume,/review,/rename,/keymap,/experimental,/skills,/theme," +
			"/statusline,/memories,/presets"
		for command := range strings.SplitSeq(w.either(ofClaude, ofCodex), ",") {
			s.Send(command)
			request := s.asks("", `"id"`)
			s.Becomes("activity", "waiting")
			s.Refuses("run the tests", "waiting")
			s.closeDialogs(request.Get("title").Str)
		}
		s.say("last")
		if heard := w.Model.Heard(); strings.Contains(heard, "run the tests") || w.lastPrompt() != "last" {
			t.Errorf("the model heard %s", heard)
		}
	})
}

// closeDialogs says no until the agent is at its prompt.
func (s session) closeDialogs(what string) {
	s.w.T.Helper()
	for range 6 {
		request := s.request()
		if !request.IsObject() {
			s.Becomes("activity", "idle")
			return
		}
		s.deny(request)
	}
	s.w.T.Fatalf("%s does not close:\n%s", what, s.Screen())
}

func TestTheModelHasAPromptThatWasSentDuringAResumeBeforeTheSessionIsIdle(t *testing.T) {
	bothAgents(t, func(t *testing.T, w world) {
		s := w.open()
		s.say("first")
		w.Model.SetLatency(200 * time.Millisecond)
		for _, prompt := range []string{"one", "two", "three"} {
			s.Post("restart-cc")
			if s.say(prompt); w.lastPrompt() != prompt {
				t.Fatalf("the session is idle, and the model's last prompt is %q, not %q", w.lastPrompt(), prompt)
			}
		}
	})
}

// Claude Code may go from one turn's end to the next one's dialog without a word of work between.
func TestASessionIsNeverIdleBetweenAPromptAndItsDialog(t *testing.T) {
	s := newWorld(t, "claude").open()
	for range 6 {
		s.say("plain")
		s.Send("[write]")
		if s.Now().Get("activity").Str == "idle" {
			t.Fatalf("it is idle at:\n%s", s.Screen())
		}
		s.deny(s.asks("permission", "created.txt"))
		s.Becomes("activity", "idle")
	}
}
