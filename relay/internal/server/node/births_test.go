package node_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"commander/relay/internal/testing/apitest"
)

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
		resume := body{"project_id": c.Repo, "agent": c.Agent, "birth": "resume", "from": forked}
		c.Refused("POST /api/sessions", resume, 409, fork.ID)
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

func TestAConversationInAnotherTerminalIsForkedButNotOpenedTwice(t *testing.T) {
	bothAgents(t, func(t *testing.T, c cli) {
		// A shell session is as good as any terminal: Commander did not start the CLI.
		outside := c.Start(c.Repo, "shell")
		outside.Send(map[string]string{"claude": "claude apple", "codex": "codex --no-daemon apple"}[c.Agent])
		id := c.Model.Wait(t, "apple").Conversation
		outside.Becomes("activity", "idle", "unread", "done")
		apitest.Eventually(t, func() string {
			_, entry := c.Try("GET /api/claude-sessions/"+id, nil)
			if !entry.Get("active").Bool() || entry.Get("holder.kind").Str != "terminal" {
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
	folder := filepath.Dir(c.transcript(s.Link("")))
	write(t, filepath.Join(folder, id+".jsonl"), `{"type":"custom-title","customTitle":"x","sessionId":"`+id+`"}`+"\n")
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
