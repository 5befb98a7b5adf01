package node_test

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
)

func TestAPromptStaysText(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		prompts := map[string][]string{"claude": {"agents"}, "codex": {"!touch ran", "logout"}}[c.Agent]
		for _, prompt := range append(prompts, `--version "a" '$(touch ran)'`) {
			s := c.open(body{"birth": "blank", "prompt": prompt})
			c.answered(s, prompt)
			s.Post("stop")
		}
		s := c.open(body{"birth": "blank", "model": "mock-other"})
		long := strings.Repeat("a line of \"text\" with é and $(touch ran)\n", 400) + "the end"
		s.Send(strings.Replace(long, "the end", "the\x1b[201~\r\n end", 1))
		request := c.Model.Wait(t, "the[201~\n end")
		s.Becomes("unread", "done")
		if len(request.History) != 1 || strings.Count(request.Prompt, "$(touch ran)") != 400 ||
			request.Model != "mock-other" {
			t.Errorf("%s was sent %d prompts, the last of %d bytes",
				request.Model, len(request.History), len(request.Prompt))
		}
		if _, err := os.Stat(filepath.Join(c.Home.Repo, "ran")); err == nil {
			t.Error("a prompt ran as a command")
		}
	})
}

func TestActivityAndUnread(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		s := c.open(body{"permissionMode": map[string]string{"claude": "default", "codex": "on-request"}[c.Agent]})
		s.Send("[slow]")
		expect(t, s.Now(), "activity", "working")
		s.Edit(body{"archived": true})
		expect(t, sweep(c.Node), "parked", "[]")
		c.Model.Wait(t, "[slow]")
		s.Press("\x1b")
		expect(t, s.Becomes("activity", "idle"), "unread", "null")

		s.Press("\x15") // Claude puts an interrupted prompt back
		s.Send("ESCALATE: touch made")
		s.Becomes("activity", "waiting", "waitingFor", "permission")
		c.Refused("POST "+s.Path+"/input", body{"text": "not now", "submit": true}, 409, "permission dialog")
		expect(t, sweep(c.Node), "parked", "[]")
		s.Press("\x1b")
		expect(t, s.Becomes("activity", "idle"), "unread", "null", "waitingFor", "null")

		ws := s.Open()
		ws.Await("status")
		s.Send("watched")
		ws.Await("status", "activity", "working")
		ws.Await("status", "activity", "idle")
		expect(t, s.Becomes("activity", "idle"), "unread", "null")

		ws.Send(body{"type": "focus", "visible": false})
		c.Dial(s.Get("wsUrl").Str + "&visible=0").Await("status")
		s.Send("[err400]")
		s.Becomes("activity", "idle", "unread", "failed")
		expect(t, s.Post("viewed"), "unread", "null")

		s.Send("[slow] again")
		s.Becomes("activity", "working")
		c.Restart()
		expect(t, s.Now(), "process", "parked", "unread", "interrupted", "activity", "null")
		if _, err := os.Stat(filepath.Join(c.Home.Repo, "made")); err == nil {
			t.Error("a command ran without permission")
		}
	})
}

func TestAKeyAnswersADialogThatHasJustAppeared(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		s := c.open(body{"permissionMode": map[string]string{"claude": "default", "codex": "on-request"}[c.Agent]})
		s.Send("ESCALATE: touch allowed")
		s.Becomes("activity", "waiting")
		s.Press("1")
		s.Becomes("activity", "idle", "unread", "done")

		s.Send("ESCALATE: touch denied")
		s.Becomes("activity", "waiting")
		no := regexp.MustCompile(`(\d)\. No`).FindStringSubmatch(s.Shows(". No"))[1]
		// No Enter must take the highlighted yes.
		c.Refused("POST "+s.Path+"/input", body{"text": "x", "submit": true}, 409, "permission dialog")
		expect(t, s.Now(), "activity", "waiting")
		s.Send(no)
		s.Becomes("activity", "idle")
		if made, _ := filepath.Glob(c.Home.Repo + "/*ed"); len(made) != 1 || filepath.Base(made[0]) != "allowed" {
			t.Errorf("made %q", made)
		}
	})
}

func TestAnUntrustedFolderIsNotAnsweredBlindly(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		dir := t.TempDir()
		if err := c.Home.Command(t.Context(), "git", "init", dir).Run(); err != nil {
			t.Fatal(err)
		}
		s := c.Start(c.Project(dir), c.Agent)
		c.Refused("POST "+s.Path+"/input", body{"text": "hello", "submit": true}, 409, "trust dialog")
		expect(t, s.Now(), "activity", "waiting", "waitingFor", "trust")
	})
}

func TestToolCommandsHoldOffParkingAndNeverMoveTheLink(t *testing.T) {
	forAgents(t, allAgents, func(t *testing.T, c cli) {
		s := c.open(body{"permissionMode": map[string]string{"codex": "danger-full-access"}[c.Agent]})
		s.Becomes("activity", "idle")
		c.say(s, "hello")
		link := s.Link("")
		nested := map[string]string{
			"claude":   "claude -p nested",
			"codex":    "codex exec nested </dev/null",
			"gemini":   "gemini -p nested </dev/null",
			"opencode": "opencode run nested </dev/null",
		}[c.Agent]
		script := "#!/bin/sh\n" + nested + "\necho $$ >job.pid\nuntil [ -e go ]; do sleep 0.1; done\n"
		write(t, filepath.Join(c.Home.Repo, "job"), script)
		// These two have no tool for the background.
		prompts := map[string]string{"codex": "RUN: ./job", "opencode": "RUN: ./job >/dev/null 2>&1 &"}
		s.Send(cmp.Or(prompts[c.Agent], "BACKGROUND: ./job"))
		job := processIn(t, c.Home, "job.pid")
		s.Becomes("activity", "idle", "claude_session_id", link)
		s.Edit(body{"archived": true})
		if expect(t, sweep(c.Node), "parked", "[]"); !running(job) {
			t.Fatal("the command has ended")
		}
		write(t, filepath.Join(c.Home.Repo, "go"), "")
		park(c.Node, s)

		s.Post("revive")
		write(t, filepath.Join(c.Home.Repo, "job"), "#!/bin/sh\n"+stubborn("left.pid")+"\nsleep 600\n")
		sendAsItStarts(c, s, "RUN: ./job again")
		left := processIn(t, c.Home, "left.pid")
		if s.Post("stop"); running(left) {
			t.Error("a tool command outlived the session")
		}
	})
}

// sendAsItStarts submits a prompt to a CLI that is starting. The only refusal that it accepts, and answers with another
// try, is that the start has outlasted the whole of a delivery's wait, as it may on an overloaded machine.
func sendAsItStarts(c cli, s apitest.Session, prompt string) {
	c.T.Helper()
	apitest.Eventually(c.T, func() string {
		status, reply := c.Try("POST "+s.Path+"/input", body{"text": prompt, "submit": true})
		if strings.Contains(reply.Get("detail").Str, "has not finished starting") {
			return reply.Raw
		}
		if status != http.StatusNoContent {
			c.T.Fatalf("%q got %d %s\n%s", prompt, status, reply.Raw, s.Screen())
		}
		return ""
	})
}
