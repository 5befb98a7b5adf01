package node_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"commander/relay/internal/host/proc"
	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func noGrace(c *node.Config, _ *testkit.Home) { c.ParkAfter = 0 }

// written waits for a file in the repository to hold a line, and returns its text.
func written(t *testing.T, home *testkit.Home, name string) (text string) {
	t.Helper()
	apitest.Eventually(t, func() string {
		data, _ := os.ReadFile(filepath.Join(home.Repo, name))
		if text = string(data); !strings.HasSuffix(text, "\n") {
			return name + " has not been written"
		}
		return ""
	})
	return strings.TrimSpace(text)
}

// processIn returns the process that wrote its pid to a file in the repository.
func processIn(t *testing.T, home *testkit.Home, name string) proc.Process {
	t.Helper()
	pid, _ := strconv.Atoi(written(t, home, name))
	p, ok := proc.Lookup(pid)
	if !ok {
		t.Fatalf("%s names no running process", name)
	}
	return p
}

func running(p proc.Process) bool {
	_, ok := proc.Running(p.PID, p.Start)
	return ok
}

// stubborn starts a command that has no parent, a session of its own, and no regard for polite signals.
func stubborn(pidFile string) string {
	return `perl -e 'use POSIX; exit if fork; setsid; $SIG{HUP} = $SIG{TERM} = "IGNORE"; close STDOUT; close STDERR; ` +
		`open F, ">` + pidFile + `"; print F "$$\n"; close F; sleep 600'`
}

func sweep(n *nodetest.Node) apitest.JSON {
	n.T.Helper()
	return n.Do("POST /api/admin/sweep", nil)
}

// park archives a session and sweeps until it is parked.
func park(n *nodetest.Node, s apitest.Session) {
	n.T.Helper()
	s.Edit(body{"archived": true})
	apitest.Eventually(n.T, func() string {
		if report := sweep(n); !strings.Contains(report.Get("parked").Raw, s.ID) {
			return "not parked: " + s.Now().Raw + "\n" + s.Screen()
		}
		return ""
	})
}

func TestEndingASessionEndsAllThatItStartedAndNothingElse(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*nodetest.Node, apitest.Session){
		"stop":    func(_ *nodetest.Node, s apitest.Session) { s.Post("stop") },
		"restart": func(_ *nodetest.Node, s apitest.Session) { s.Post("restart-cc") },
		"trash":   func(n *nodetest.Node, s apitest.Session) { n.Do("DELETE "+s.Path, nil) },
		"exit":    func(_ *nodetest.Node, s apitest.Session) { s.Send("exit"); s.Becomes("process", "exited") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := nodetest.Start(t)
			s, other := n.Start(n.Repo, "shell"), n.Start(n.Repo, "shell")
			s.Send(stubborn("marked") + `; env -i /bin/sh -c 'trap "" HUP TERM; echo $$ >unmarked; exec sleep 600' &`)
			other.Send(stubborn("other"))
			marked := processIn(t, n.Home, "marked")
			unmarked := processIn(t, n.Home, "unmarked")
			others := processIn(t, n.Home, "other")
			if end(n, s); running(marked) || running(unmarked) || !running(others) {
				t.Errorf("running: marked %t, unmarked %t, another session's %t",
					running(marked), running(unmarked), running(others))
			}
			if n.Stop(); running(others) {
				t.Error("a process outlived the node")
			}
		})
	}
}

func TestTwentySocketsResumeOneProcess(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, "echo $$ >>starts; echo started $$; exec cat")
	first := written(t, n.Home, "starts")
	s.Shows("started")
	n.Restart()
	expect(t, s.Now(), "process", "parked", "unread", "null")

	sockets := make([]*apitest.Socket, 20)
	var wg sync.WaitGroup
	for i := range sockets {
		wg.Go(func() { sockets[i] = s.Open() })
		wg.Go(func() { n.Try("POST "+s.Path+"/revive", nil) })
	}
	wg.Wait()
	sockets[0].Type("hello\r")
	for _, ws := range sockets {
		ws.Sees("hello\nhello")
		ws.Sees("started " + first) // a shell keeps its scrollback
	}
	if starts := strings.Fields(written(t, n.Home, "starts")); len(starts) != 2 {
		t.Errorf("started %v", starts)
	}
}

func TestTheSweepParksOnlyWhatIsArchivedAndIdle(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, noGrace)
	start := func(archived bool) apitest.Session {
		s := n.Start(n.Repo, "shell")
		s.Send("echo $((6*7))")
		s.Shows("42\n")
		s.Edit(body{"archived": archived})
		return s
	}
	open, idle, watched, busy := start(false), start(true), start(true), start(true)
	ws := watched.Open()
	ws.Await("status")
	busy.Send(`sh -c 'echo $$ >busy; until [ -e go ]; do sleep 0.05; done' &`)
	written(t, n.Home, "busy")

	var reports [2]apitest.JSON
	var wg sync.WaitGroup
	for i := range reports {
		wg.Go(func() { reports[i] = sweep(n) })
	}
	wg.Wait()
	parked := append(reports[0].Get("parked").Array(), reports[1].Get("parked").Array()...)
	if len(parked) != 1 || parked[0].Str != idle.ID {
		t.Errorf("two sweeps at once parked %v, want only %s", parked, idle.ID)
	}
	expect(t, idle.Now(), "process", "parked", "state", "archived")
	idle.Shows("42")
	apitest.Eventually(t, func() string {
		if report := sweep(n); report.Get("screensSaved").Int() != 0 {
			return "screens that did not change are saved: " + report.Raw
		}
		return ""
	})

	ws.Close()
	park(n, watched)
	open.Send("touch go")
	park(n, busy)
	expect(t, open.Now(), "process", "live")
}

func TestTheGraceKeepsAnArchivedSessionAndTheTrashEmpties(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	kept, trashed := n.Start(n.Repo, "shell"), n.Start(n.Repo, "shell")
	kept.Edit(body{"archived": true})
	n.Do("DELETE "+trashed.Path, nil)
	expect(t, sweep(n), "parked", "[]", "sessionsPurged", "0")

	n.Config.TrashDays = new(0)
	n.Restart()
	events := n.Events()
	expect(t, sweep(n), "sessionsPurged", "1")
	events.Await("session_removed", "id", trashed.ID)
	expect(t, n.Get("/api/sessions"), "sessions.#.id", `["`+kept.ID+`"]`)
}

func TestChildrenGetNeitherMarkersNorSecrets(t *testing.T) {
	t.Parallel()
	hidden := []string{
		"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_MESSAGING_TOKEN", "CODEX_THREAD_ID", "COMMANDER_TOKEN",
		"COMMANDER_DATABASE_URL", "DATABASE_URL", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL_S3", "TMUX",
	}
	kept := []string{"CLAUDE_CODE_USE_BEDROCK", "AWS_REGION", "EDITOR", "AWS_SESSION_TOKEN"}
	n := nodetest.Start(t, func(c *node.Config, _ *testkit.Home) {
		for _, name := range append(hidden, kept...) {
			c.Env = c.Env.With(name, "inherited")
		}
		c.Env, c.PassEnv = c.Env.With("TERM", "dumb"), []string{"AWS_SESSION_*"}
	})
	script(n, "env >partial; mv partial env")
	env := "\n" + written(t, n.Home, "env")
	if got := strings.Count(env, "=inherited"); got != len(kept) || !strings.Contains(env, "\nTERM=xterm-256color") {
		t.Errorf("the child has:%s", env)
	}
	for _, name := range kept {
		if !strings.Contains(env, "\n"+name+"=inherited") {
			t.Errorf("the child lacks %s", name)
		}
	}
}

func TestAStartThatCannotWorkSaysWhyAndLeavesNothing(t *testing.T) {
	t.Parallel()
	programs := t.TempDir()
	n := nodetest.Start(t, func(c *node.Config, _ *testkit.Home) { c.Env = c.Env.With("PATH", programs+":.") })
	write(t, filepath.Join(n.Home.Repo, "claude"), "#!/bin/sh\n") // a project's own program is no agent
	create := body{"project_id": n.Repo, "agent": "claude"}
	n.Refused("POST /api/sessions", create, 409, "npm install -g @anthropic-ai/claude-code")
	write(t, filepath.Join(programs, "claude"), "#!/no/such/interpreter\n")
	n.Refused("POST /api/sessions", create, 422, "cannot start claude")
	expect(t, n.Get("/api/sessions?state=open,archived,trashed"), "sessions", "[]")

	write(t, filepath.Join(programs, "claude"), "#!/bin/sh\necho $$ >>starts; echo 'Error: not signed in'; exit 1\n")
	failed := n.Start(n.Repo, "claude")
	failed.Becomes("process", "exited", "unread", "failed",
		"ending.exitCode", "1", "ending.message", "Error: not signed in")
	failed.Open().Await("session_dead", "message", "Error: not signed in")
	if starts := strings.Fields(written(t, n.Home, "starts")); len(starts) != 1 {
		t.Errorf("started %d times", len(starts))
	}

	s := n.Start(n.Repo, "shell")
	if err := os.Rename(n.Home.Repo, n.Home.Repo+"-moved"); err != nil {
		t.Fatal(err)
	}
	n.Refused("POST /api/sessions", create, 409, "does not exist")
	n.Refused("POST "+s.Path+"/restart-cc", nil, 409, "does not exist")
	s.Send("echo $((6*7))")
	s.Shows("42")
	n.Restart()
	ws := s.Open()
	ws.Await("error", "code", "spawn_failed")
	ws.Await("session_dead", "reason", "parked")
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestWhileANodeIsDownOnlyItsLiveRoutesFail(t *testing.T) {
	t.Parallel()
	one := nodetest.Start(t)
	two := one.Beside("two")
	s := one.Start(two.Repo, "shell")
	s.Send("echo $((6*7))")
	s.Shows("42")
	one.Refused("DELETE /api/nodes/two", nil, 409, "is up")
	two.Stop()

	one.Refused("POST /api/sessions", body{"project_id": two.Repo, "agent": "shell"}, 503, `"two" is down`)
	one.Refused("POST "+s.Path+"/revive", nil, 503, `"two" is down`)
	expect(t, sweep(one), "failures.0.node", "two")
	expect(t, s.Edit(body{"archived": true}), "state", "archived", "process", "parked")
	one.Do("DELETE "+s.Path, nil)
	s.Post("restore")
	s.Shows("42")

	one.Do("DELETE /api/nodes/two", nil)
	expect(t, one.Get("/api/nodes"), "nodes.#.name", `["one"]`)
	one.Do("PATCH /api/projects/"+two.Repo, body{"node": "one"})
	one.Dial(s.Now().Get("wsUrl").Str).Await("status", "process", "live")
}
