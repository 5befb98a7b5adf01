package node_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

// cli adds what only the tests of Claude Code's and Codex's own files need.
type cli struct {
	nodetest.CLI
	root string
}

func startCLI(t *testing.T, agent string, adjust ...func(*node.Config, *testkit.Home)) cli {
	t.Helper()
	c := nodetest.StartCLI(t, agent, append(adjust, noGrace)...)
	return cli{c, map[string]string{"claude": c.Home.ClaudeRoot, "codex": c.Home.CodexRoot}[agent]}
}

var allAgents = []string{"claude", "codex", "opencode", "gemini"}

func bothAgents(t *testing.T, test func(*testing.T, cli), adjust ...func(*node.Config, *testkit.Home)) {
	forAgents(t, []string{"claude", "codex"}, test, adjust...)
}

func forAgents(t *testing.T, agents []string, test func(*testing.T, cli), adjust ...func(*node.Config, *testkit.Home)) {
	t.Parallel()
	for _, agent := range agents {
		t.Run(agent, func(t *testing.T) { test(t, startCLI(t, agent, adjust...)) })
	}
}

func (c cli) open(fields ...body) apitest.Session {
	c.T.Helper()
	return c.Start(c.Repo, c.Agent, fields...)
}

// say has a whole turn, and checks that the model was sent exactly these earlier prompts with it.
func (c cli) say(s apitest.Session, prompt string, earlier ...string) {
	c.T.Helper()
	s.Send(prompt)
	c.answered(s, prompt, earlier...)
}

func (c cli) answered(s apitest.Session, prompt string, earlier ...string) {
	c.T.Helper()
	nodetest.Session{Session: s, CLI: c.CLI}.Answered(prompt, earlier...)
}

// transcript returns the one file of a conversation.
func (c cli) transcript(id string) string {
	c.T.Helper()
	inProjects, _ := filepath.Glob(c.root + "/projects/*/" + id + ".jsonl")
	inSessions, _ := filepath.Glob(c.root + "/sessions/*/*/*/*" + id + ".jsonl")
	if files := append(inProjects, inSessions...); len(files) == 1 {
		return files[0]
	}
	c.T.Fatalf("conversation %s has the files %q and %q", id, inProjects, inSessions)
	return ""
}

func (c cli) preview() apitest.JSON {
	c.T.Helper()
	return c.Get("/api/projects/" + c.Repo + "/birth?agent=" + c.Agent)
}

func TestAutoStartsBlankThenForksThenResumes(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		c.Start(c.Repo, "shell") // does not count
		first := c.open()
		expect(t, first.JSON, "birth", `{"kind":"blank"}`)
		expect(t, c.preview(), "kind", "blank")
		c.say(first, "apple")
		source := first.Link("")
		first.Post("stop") // so that it writes no more
		before, _ := os.ReadFile(c.transcript(source))

		expect(t, c.preview(), "kind", "fork", "from", source)
		fork := c.open()
		expect(t, fork.JSON, "birth.kind", "fork", "birth.from", source)
		fork.Becomes("activity", "idle")
		fork.Post("restart-cc") // before any prompt
		c.say(fork, "banana", "apple")
		forked := fork.Link(source)
		if after, _ := os.ReadFile(c.transcript(source)); string(after) != string(before) {
			t.Error("the fork changed its source")
		}
		c.Refused(
			"POST /api/sessions",
			body{"project_id": c.Repo, "agent": c.Agent, "birth": "resume", "from": forked},
			409,
			fork.ID,
		)
		first.Post("viewed")
		expect(t, c.preview(), "from", source)

		blank := c.open(body{"birth": "blank"})
		blank.Becomes("activity", "idle")
		blank.Post("restart-cc")
		c.say(blank, "cherry")
		last := blank.Link("")
		for _, s := range []apitest.Session{first, fork, blank} {
			c.Do("DELETE "+s.Path, nil)
		}
		resumed := c.open()
		expect(t, resumed.JSON, "birth.kind", "resume", "birth.from", last, "claude_session_id", last)
		c.say(resumed, "damson", "cherry")

		blank.Post("restore")
		c.Refused("POST "+blank.Path+"/revive", nil, 409, resumed.ID)
		ws := blank.Open()
		ws.Send(body{"type": "revive"})
		ws.Await("error", "code", "conversation_in_use")
	})
}

func TestTheLinkFollowsTheProcessAndSurvivesParkingAndDeletion(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		s := c.open(body{"prompt": "apple"})
		c.answered(s, "apple")
		first := s.Link("")
		s.Send("/clear")
		second := s.Link(first)
		c.say(s, "banana")
		s.Post("restart-cc")
		c.say(s, "cherry", "banana")
		expect(t, c.Get("/api/claude-sessions/"+first+"/exists"), "exists", "true")

		park(c.Node, s)
		s.Shows("cherry")
		c.Do("POST /api/admin/rescan", nil)
		if err := os.Remove(c.transcript(second)); err != nil {
			t.Fatal(err)
		}
		ws := s.Open()
		ws.Send(body{"type": "focus", "visible": false})
		ws.Await("status", "process", "live", "claude_session_id", second)
		c.say(s, "damson", "banana", "cherry")

		if c.Agent == "claude" {
			s.Send("/branch")
		} else {
			s.Send("/fork")
			s.Shows("Where should the forked conversation run")
			s.Press("\r")
		}
		s.Link(second)
		s.Send("/resume " + first)
		s.Becomes("claude_session_id", first)
		c.Restart()
		s.Post("revive")
		c.say(s, "elder", "apple")
	})
}

func TestSessionsStartedAtOnceKeepTheirOwnConversations(t *testing.T) {
	forAgents(t, allAgents, func(t *testing.T, c cli) {
		a, b := c.open(body{"birth": "blank", "prompt": "apple"}), c.open(body{"birth": "blank", "prompt": "banana"})
		c.answered(a, "apple")
		c.answered(b, "banana")
		c.Restart()
		b.Post("revive")
		sockets := make([]*apitest.Socket, 20)
		var opening sync.WaitGroup
		for i := range sockets {
			opening.Go(func() { sockets[i] = a.Open() })
		}
		opening.Wait()
		for _, ws := range sockets {
			ws.Sees("Mock reply")
			ws.Close()
		}
		if started := strings.Count(c.Log(), "session started"); started != 4 {
			t.Errorf("%d processes were started, want two for each session", started)
		}
		a.Becomes("activity", "idle") // a delivery waits only so long for a CLI to start
		b.Becomes("activity", "idle")
		c.say(a, "apricot", "apple")
		c.say(b, "blueberry", "banana")
	})
}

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
			t.Errorf(
				"%s was sent %d prompts, the last of %d bytes",
				request.Model,
				len(request.History),
				len(request.Prompt),
			)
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
		write(
			t,
			filepath.Join(c.Home.Repo, "job"),
			"#!/bin/sh\n"+nested+"\necho $$ >job.pid\nuntil [ -e go ]; do sleep 0.1; done\n",
		)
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
		s.Send("RUN: ./job again")
		left := processIn(t, c.Home, "left.pid")
		if s.Post("stop"); running(left) {
			t.Error("a tool command outlived the session")
		}
	})
}

func TestAConversationInAnotherTerminalIsForkedButNotOpenedTwice(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		// A shell session is as good as any terminal: Commander did not start the CLI.
		outside := c.Start(c.Repo, "shell")
		outside.Send(map[string]string{"claude": "claude apple", "codex": "codex --no-daemon apple"}[c.Agent])
		id := c.Model.Wait(t, "apple").Conversation
		outside.Becomes("activity", "idle", "unread", "done")
		apitest.Eventually(t, func() string {
			if _, entry := c.Try(
				"GET /api/claude-sessions/"+id,
				nil,
			); !entry.Get("active").Bool() ||
				entry.Get("holder.kind").Str != "terminal" {
				return "not shown as running: " + entry.Raw
			}
			return ""
		})
		resume := body{"project_id": c.Repo, "agent": c.Agent, "birth": "resume", "from": id}
		c.Refused("POST /api/sessions", resume, 409, "a terminal outside Commander")
		expect(t, c.preview(), "kind", "blank")
		fork := c.open(body{"birth": "fork", "from": id})
		c.say(fork, "banana", "apple")

		outside.Post("stop")
		c.say(c.open(resume), "cherry", "apple")
	})
}

func TestAForkRunsUnderItsSourcesAccount(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		first := c.open(body{"account": "work", "prompt": "apple"})
		c.answered(first, "apple")
		fork := c.open()
		expect(t, fork.JSON, "account", "work", "birth.kind", "fork")
		c.say(fork, "banana", "apple")
		c.root += "-work"
		c.transcript(fork.Link(""))
	}, withWorkAccounts)
}

func TestAFileWithOnlyMetadataMeansANewID(t *testing.T) {
	c := startCLI(t, "claude")
	s := c.open(body{"prompt": "apple"})
	c.answered(s, "apple")
	blank := c.open(body{"birth": "blank"})
	id := blank.Link("")
	blank.Post("stop")
	write(
		t,
		filepath.Join(filepath.Dir(c.transcript(s.Link(""))), id+".jsonl"),
		`{"type":"custom-title","customTitle":"x","sessionId":"`+id+`"}`+"\n",
	)
	blank.Post("revive")
	blank.Link(id)
	c.say(blank, "banana")

	s.Edit(body{"claude_session_id": "00000000-0000-4000-8000-000000000001"})
	c.Refused("POST "+s.Path+"/restart-cc", nil, 409, "neither on disk nor kept")
	expect(t, s.Now(), "process", "live")
}

func TestABackgroundWorkerIsFollowedAttachedToAndLeftRunning(t *testing.T) {
	c := startCLI(t, "claude")
	s := c.open(body{"prompt": "apple"})
	c.answered(s, "apple")
	first := s.Link("")
	s.Press("\x1b[D")
	worker := s.Link(first)
	daemon := func() (found apitest.JSON) {
		apitest.Eventually(t, func() string {
			_, entry := c.Try("GET /api/claude-sessions/"+worker, nil)
			if found = entry.Get("daemon"); !found.Get("live").Bool() || strings.Contains(entry.Raw, "Auth") {
				return "no worker in " + entry.Raw
			}
			return ""
		})
		return found
	}
	expect(t, daemon(), "short", worker[:8], "cwd", c.Home.Repo, "root", c.root)

	expect(t, s.Post("restart-cc"), "birth.kind", "attach", "claude_session_id", worker)
	c.say(s, "banana", "apple")
	resume := body{"project_id": c.Repo, "agent": "claude", "birth": "resume", "from": worker}
	c.Refused("POST /api/sessions", resume, 409, s.ID)
	park(c.Node, s)
	c.Restart()
	daemon()

	attached := c.open(resume)
	expect(t, attached.JSON, "birth.kind", "attach", "birth.from", worker)
	c.say(attached, "cherry", "apple", "banana")
	attached.Post("stop")
	if output, err := c.Home.Command(t.Context(), "claude", "stop", worker[:8]).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	apitest.Eventually(t, func() string { return c.Get("/api/claude-sessions/" + worker).Get("daemon").Raw })
	resumed := c.open(resume)
	expect(t, resumed.JSON, "birth.kind", "resume")
	c.say(resumed, "damson", "apple", "banana", "cherry")
}

func TestAnArchivedCodexThreadIsResumed(t *testing.T) {
	c := startCLI(t, "codex")
	s := c.open(body{"prompt": "apple"})
	c.answered(s, "apple")
	s.Post("stop")
	if output, err := c.Home.Command(t.Context(), "codex", "archive", s.Link("")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s.Post("revive")
	c.say(s, "banana", "apple")
}

func TestACodexForkOfARewoundThreadComesBackWhole(t *testing.T) {
	c := startCLI(t, "codex")
	s := c.open(body{"prompt": "apple"})
	c.answered(s, "apple")
	c.say(s, "discarded", "apple")
	s.Press("\x1b")
	s.Shows("esc again")
	s.Press("\x1b")
	s.Hides("esc again")
	s.Press("\r")
	s.Hides("reply to: discarded")
	s.Press("\x15")
	c.say(s, "banana", "apple")
	fork := c.open()
	c.say(fork, "cherry", "apple", "banana")
	s.Post("stop")
	fork.Post("stop")

	c.Do("POST /api/admin/rescan", nil)
	if err := os.RemoveAll(filepath.Join(c.root, "sessions")); err != nil {
		t.Fatal(err)
	}
	fork.Post("revive")
	c.say(fork, "damson", "apple", "banana", "cherry")
}
