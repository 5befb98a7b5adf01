package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/overssh"
	"commander/relay/internal/server/alert/alerttest"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/boxtest"
	"commander/relay/internal/testing/testkit"
)

type body = apitest.Body

// pair is a server and a box.
type pair struct {
	*nodetest.Node
	t   *testing.T
	box *boxtest.Box
}

func newPair(t *testing.T) pair {
	t.Parallel()
	n := nodetest.Start(t)
	box := boxtest.New(t, n.Config.Listen)
	box.GiveSSHTo(n.Home)
	t.Cleanup(n.Stop) // before the box goes, lest it be dialled for ever
	return pair{n, t, box}
}

// command prepares one of Commander's for the server's user.
func (p pair) command(args ...string) *exec.Cmd {
	cmd := p.Home.Command(p.t.Context(), self, args...)
	cmd.Env = append(cmd.Env, "COMMANDER_DATA_DIR="+p.Config.DataDir, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// says runs a command, which must end with that status and say all the texts. It returns its standard output.
func says(t *testing.T, cmd *exec.Cmd, status int, texts ...string) string {
	t.Helper()
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run() // its status is checked
	all := out.String() + errs.String()
	if cmd.ProcessState.ExitCode() != status ||
		slices.ContainsFunc(texts, func(s string) bool { return !strings.Contains(all, s) }) {
		t.Fatalf("%q: %v, want %d and %q, in:\n%s", cmd.Args[1:], cmd.ProcessState, status, texts, all)
	}
	return strings.TrimSpace(out.String())
}

func (p pair) isUp(isUp bool) apitest.JSON { return boxtest.AwaitUp(p.Client, boxtest.Name, isUp) }

// written gives a user a conversation, and returns its id once that is indexed.
func (p pair) written(user *testkit.Home, prompt string) string {
	c := apitest.NewTranscript(p.t, user.Repo).Prompt(prompt)
	c.Save(user.ClaudeRoot)
	p.Rescan() // the server reads one of its own from the disk, before any other node could have it
	p.Indexed(c.ID, "userPrompts", "1")
	return c.ID
}

func (p pair) awaitBoxAtRest() {
	apitest.Eventually(p.t, func() string {
		dataDirs, _ := filepath.Glob(filepath.Join(p.box.Dir, overssh.Folder, "????????"))
		for _, dir := range append(dataDirs, p.box.DataDir()) {
			if dir := datadir.Dir(dir); dir.InUse() || slices.ContainsFunc(protocol.Dirs(dir), protocol.Dir.IsRunning) {
				return "Commander is still running in " + string(dir)
			}
		}
		return ""
	})
}

func TestAMachineIsAddedOverSSHUsedAndRemoved(t *testing.T) {
	p := newPair(t)
	says(t, p.command("node", "add", "--yes", boxtest.Stranger), 1, "host key of stranger is not known")
	says(t, p.command("node", "add", "--", "-oProxyCommand=touch pwned"), 2, "is not a target")
	says(t, p.command("node", "add", "box", "--name", p.Node.Node.Name), 1, "is taken")
	says(t, p.command("node", "add", "box"), 1, "Put it there?", "nothing was installed")
	if _, err := os.Stat(filepath.Join(p.box.Dir, overssh.Folder)); err == nil || p.Made("pwned") {
		t.Fatal("something was written unasked")
	}

	// An archive is copied whatever it holds, so a script spares the upload of the test binary.
	release := t.TempDir()
	pack := func(program string) string {
		apitest.WriteFile(t, filepath.Join(release, "v1", "commander"), program)
		says(t, exec.Command("tar", "-C", release, "-czf", release+"/v1.tar.gz", "v1"), 0)
		return release + "/v1.tar.gz"
	}
	says(t, p.command("node", "add", "-y", "box", "--archive", pack("\x7fELF\x00")), 1, "for another platform")
	add := p.command("node", "add", "demo@box", "--archive", pack("#!/bin/sh\nexec "+self+` "$@"`))
	add.Stdin = strings.NewReader("y\n")
	says(t, add, 0, "box is up, with these agents: claude, codex")
	says(t, p.command("node", "ls"), 0, "ssh demo@box", "claude,codex")

	id := says(t, p.command("new", "--node", "box", "--dir", "~/shop-api", "--agent", "shell"), 0)
	s := apitest.Session{JSON: p.Get("/api/sessions/" + id), ID: id, Path: "/api/sessions/" + id, Client: p.Client}
	s.Send(`echo "at $HOME, $$"; exec cat`) // no prompt follows, so the screen is final
	screen := s.Shows("at " + p.box.Dir)

	p.Restart() // its own agents end with it, and a machine's do not
	p.isUp(true)
	if now := s.Screen(); now != screen {
		t.Fatalf("after a restart the screen is:\n%s", now)
	}
	p.forwards(s)

	conversation := p.written(p.box.Home, "a heron on the box")
	says(t, p.command("node", "rm", "BOX"), 0, "Removed box")
	apitest.Expect(t, s.Now(), "process", "parked")
	p.awaitBoxAtRest()
	apitest.Expect(t, p.Get("/api/nodes"), "nodes.#", "1")
	apitest.Expect(t, p.Get("/api/transcripts/search?q=heron"), "hits.0.sid", conversation)
}

func (p pair) forwards(s apitest.Session) {
	t := p.t
	devServer := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the dev server") })
	go func() { _ = http.Serve(p.box.Behind, devServer) }() // until the test ends
	port := strconv.Itoa(boxtest.OtherPort)
	says(t, p.command("forward", s.ID, port, "--token", p.NewToken("viewer").Token), 8, "session-manager")
	says(t, p.command("forward", s.ID), 2, "its port is not known")

	forward := p.command("forward", s.ID, port)
	out, _ := forward.StdoutPipe() // Start fails too
	if err := forward.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = errors.Join(forward.Process.Signal(os.Interrupt), forward.Wait()) }()
	address, _ := bufio.NewReader(out).ReadString('\n')
	resp, err := http.Get(strings.TrimSpace(address))
	if err != nil {
		t.Fatal(err)
	}
	if page, _ := io.ReadAll(resp.Body); string(page) != "the dev server" || !strings.Contains(address, "127.0.0.1") {
		t.Fatalf("%s gave %q", address, page)
	}
}

func TestAMachineJoinsOnceAndIsRevoked(t *testing.T) {
	p := newPair(t)
	command := strings.Fields(says(t, p.command("node", "invite"), 0, "commander join "+p.URL))
	code := command[len(command)-1]
	join := func(args ...string) *exec.Cmd { return p.box.Inside(append([]string{self, "join"}, args...)...) }
	says(t, join(), 2, "has not joined")
	says(t, join("http://server.invalid", code), 2, "plain HTTP")
	says(t, join(p.box.ServerURL, code, "--node", p.Node.Node.Name), 1, "is taken")

	joined := p.box.Join(self, p.box.ServerURL+"/", " "+strings.ToUpper(code), "--node", "box")
	apitest.Expect(t, p.isUp(true), "machine.server", p.Node.Node.Name, "machine.platform", "linux/"+runtime.GOARCH)
	says(t, join(p.box.ServerURL, code, "--data-dir", "~/second"), 8, "already used")

	membership := filepath.Join(p.box.DataDir(), datadir.Membership)
	credential := gjson.Get(apitest.ReadFile(t, membership), "credential").Str
	p.As(credential).Refused("GET /api/sessions", nil, http.StatusUnauthorized, "token")
	p.Refused("GET /ws/machine", nil, http.StatusUnauthorized, "does not know this machine")

	s := p.Start(p.Do("POST /api/projects", body{"path": "~/shop-api", "node": "box"}).Get("id").Str, "shell")
	s.Send("kept=$((6*7))")
	joined.Signal(syscall.SIGKILL)
	p.isUp(false)
	says(t, p.box.Inside(self, "up", "--listen", "127.0.0.1:7000"), 1, "--listen does not apply")
	says(t, p.box.Inside(self, "up"), 0, "stays joined")
	p.isUp(true)
	s.Send(`echo "still $kept"`)
	s.Shows("still 42")
	says(t, p.box.Inside(self, "ls"), 8, "has joined a server")
	says(t, p.box.Inside(self, "ls", "--token", p.Token), 8, "only this machine's own agents")

	viewer := s.Open()
	p.Do("DELETE /api/nodes/box", nil)
	viewer.Closed()
	p.awaitBoxAtRest()
	log := apitest.ReadFile(t, filepath.Join(p.box.DataDir(), datadir.ServerLog))
	if !strings.Contains(log, "removed") {
		t.Fatal(log)
	}
	p.As(credential).Refused("GET /ws/machine", nil, http.StatusUnauthorized, "does not know this machine")
	p.Refused("POST "+s.Path+"/revive", nil, http.StatusServiceUnavailable, "has been removed")

	// Its name comes with its projects, so another machine gets it only if the invitation says so.
	anyName := p.Do("POST /api/node-invites", nil).Get("code").Str
	says(t, join(p.box.ServerURL, anyName, "--node", "box", "--data-dir", "~/second"), 1, "is taken")
	p.box.Join(self, p.box.ServerURL, p.Do("POST /api/node-invites", body{"name": "box"}).Get("code").Str,
		"--data-dir", "~/second")
	p.isUp(true)
	s.Post("revive")
}

func TestTheAPIReachesAMachineThroughAnotherNode(t *testing.T) {
	p := newPair(t)
	p.box.Attach(p.Client, self, false)
	apitest.Suite(t, p.Beside("two").Client, boxtest.Name)
}

func TestALostLinkLosesNothing(t *testing.T) {
	p := newPair(t)
	project := p.box.Attach(p.Client, self, true)
	hook, events := alerttest.Webhook(p.Client), p.Events()
	const prompt = "RUN: while [ ! -e go-on ]; do sleep 0.1; done; touch went-on"
	claude := p.Start(project, "claude", body{"prompt": prompt})
	shell := p.Start(project, "shell", body{"args": []string{"-c", "echo before; exec cat"}})
	conversation := p.box.Claude.Wait(t, prompt).Conversation
	p.Indexed(conversation, "userPrompts", "1")
	viewer := shell.Open()
	viewer.Sees("before")
	p.Do("POST /api/admin/sweep", nil) // which saves the screens now

	p.box.Link.Cut()
	viewer.Closed()
	events.Await("session", "session.id", shell.ID, "session.unreachable", "true", "session.process", "live")
	viewer = shell.Open()
	apitest.Expect(t, viewer.Next(), "type", "unreachable", "node", "box")
	viewer.Sees("before")
	shell.Shows("before")
	viewer.Type("refused\r")
	viewer.Await("error", "code", "node_down")
	refused := body{"text": "refused\r"}
	p.Refused("POST "+shell.Path+"/input", refused, http.StatusServiceUnavailable, "cannot be reached")
	apitest.Expect(t, p.Get("/api/transcripts/search?q=sleep"), "hits.0.sid", conversation)
	elsewhere := body{"project_id": p.Repo, "agent": "claude", "birth": "resume", "from": conversation}
	p.Refused("POST /api/sessions", elsewhere, http.StatusConflict,
		"cannot be reached, and its agents may be going on. Bring it back, remove it if it is lost, or fork")
	p.Refused("PATCH /api/projects/"+project, body{"node": p.Node.Node.Name, "path": p.Home.Dir},
		http.StatusConflict, "may be going on there")

	apitest.WriteFile(t, filepath.Join(p.box.Repo, "go-on"), "")
	p.box.Claude.WaitFor(t, func(r testkit.Request) bool { return r.AfterTool })
	p.box.Link.Mend()
	viewer.Closed()
	claude.Becomes("activity", "idle", "turns", "1", "unread", "done", "unreachable", "")
	p.Indexed(conversation, "assistantMsgs", "2")

	// A link that is half open ends by itself. What was typed into it never arrives.
	viewer = shell.Open()
	viewer.Sees("before")
	p.box.Link.Orphan()
	viewer.Type("refused\r")
	viewer.Closed()
	apitest.Eventually(t, func() string {
		if status, reply := p.Try("POST "+shell.Path+"/input", body{"text": "after\r"}); status >= 300 {
			return reply.Raw
		}
		return ""
	})
	if screen := shell.Shows("after"); strings.Contains(screen, "refused") {
		t.Fatal(screen)
	}
	if hook.Await(1); len(hook.Got()) != 1 {
		t.Fatalf("the alerts are %v", hook.Got())
	}
}

func TestWorkGoesToAnotherMachine(t *testing.T) {
	p := newPair(t)
	p.box.Attach(p.Client, self, false)
	here := p.CLI("codex").Open()
	here.Say("first")
	says(t, p.command("carry", here.ID, "box", "--dir", "~/tmp"), 1, "no project on \"box\" has the repository")

	git := func(dir, script string) string {
		return says(t, p.Home.Command(t.Context(), "/bin/sh", "-ec", "cd "+dir+"; "+script), 0)
	}
	// Two repositories that are made in the same second are the same, so this one is made a clone in any case.
	git(p.box.Repo, "git fetch -q "+p.Home.Repo+" main; git reset -q --hard FETCH_HEAD")
	git(p.Home.Repo, "git switch -qc fix; echo 1 >a; git add a; git commit -qm a; echo 2 >a; echo 3 >b")
	const state = "git branch --show-current; git rev-parse HEAD; git status --porcelain; cat a b"
	before := git(p.Home.Repo, state)

	arrived := gjson.Parse(says(t, p.command("carry", here.ID, "box", "--json"), 0))
	apitest.Expect(t, arrived, "node", "box", "birth.kind", "resume", "claude_session_id", here.Link(""))
	apitest.Expect(t, here.Now(), "ending.reason", "stopped")
	worktree := p.Get("/api/projects").Get(`projects.#(id=="` + arrived.Get("project_id").Str + `").path`).Str
	if there, source := git(worktree, state), git(p.Home.Repo, state); there != before || source != before {
		t.Fatalf("it was:\n%s\nand is there:\n%s\nand here:\n%s", before, there, source)
	}
	id := arrived.Get("id").Str
	there := apitest.Session{JSON: arrived, ID: id, Path: "/api/sessions/" + id, Client: p.Client}
	nodetest.Session{Session: there, CLI: nodetest.CLI{Node: p.Node, Model: p.box.Codex}}.Say("second", "first")

	task := gjson.Parse(says(t, p.command("task", "RUN: touch made", "-a", "codex", "--json", "--wait",
		"--on", p.Node.Node.Name, "--on", "box"), 0))
	apitest.Expect(t, task, "attempts.#.node", `["one","box"]`, "attempts.#.files", "[1,1]")
	far := task.Get("attempts.1.project_id").Str
	farPath := p.Get("/api/projects").Get(`projects.#(id=="` + far + `").path`).Str
	if got := git(farPath, "git rev-parse HEAD"); got != git(p.Home.Repo, "git rev-parse HEAD") {
		t.Fatalf("the attempt on the box starts from %s", got)
	}
	cleared := p.Do("POST /api/projects/"+task.Get("attempts.0.project_id").Str+"/discard-others", nil)
	apitest.Expect(t, cleared, "discards.#.node", `["box"]`, "kept", "[]")
}

func TestAMachineGetsOnlyTheConversationsThatAUserSendsThere(t *testing.T) {
	p := newPair(t)
	project := p.box.Attach(p.Client, self, false)
	private := p.written(p.Home, "a private matter")
	isOnBox := func() bool {
		found, _ := filepath.Glob(filepath.Join(p.box.ClaudeRoot, "projects", "*", private+"*"))
		return len(found) > 0
	}

	// A link that a machine reports is written to the row as this one is.
	s := p.Start(project, "claude", body{"surface": "chat"})
	s.Post("stop")
	s.Edit(body{"claude_session_id": private})
	p.Refused("POST "+s.Path+"/revive", nil, http.StatusConflict, "nobody has asked for it")
	if history := s.Open().Await("chat_history").Raw; strings.Contains(history, "private matter") || isOnBox() {
		t.Fatal("the machine was sent the conversation: " + history)
	}

	p.Start(project, "claude", body{"birth": "resume", "from": private, "surface": "chat"})
	if !isOnBox() {
		t.Fatal("the conversation was not put on the machine")
	}

	// Moving a project sends its sessions' conversations too. A folder in this home stands for the same one in that.
	moving := p.Start(p.Repo, "claude", body{"birth": "resume", "from": p.written(p.Home, "moving"), "surface": "chat"})
	moving.Post("stop")
	apitest.WriteFile(t, filepath.Join(p.box.Dir, "only-there", "a"), "")
	p.Do("PATCH /api/projects/"+p.Repo, body{"node": "box", "path": "~/only-there"})
	moving.Post("revive")
	id := says(t, p.command("new", "--node", "BOX", "--dir", p.Home.Dir+"/only-there", "--agent", "shell"), 0)
	apitest.Expect(t, p.Get("/api/sessions/"+id), "project_id", p.Repo, "node", "box")
}

func TestAnAgentOnAMachineHasCommandersTools(t *testing.T) {
	p := newPair(t)
	project := p.box.Attach(p.Client, self, true)
	own := p.written(p.box.Home, "a heron on the box")
	c := apitest.NewTranscript(t, p.box.Repo).Prompt("a heron in private") // both machines may have that path
	c.Write("heron.txt", "a grey heron stands in the pond\n")
	c.Save(p.Home.ClaudeRoot)
	private := c.ID
	p.Rescan()
	apitest.WriteFile(t, filepath.Join(p.box.Repo, "heron.txt"), "a grey heron stands in the pond\n")
	apitest.Expect(t, p.Get("/api/projects/"+project+"/blame?path=heron.txt"), "lines.0.sid", private)
	claimed := p.Start(project, "claude", body{"surface": "chat"})
	claimed.Post("stop")
	claimed.Edit(body{"claude_session_id": private}) // as a machine could report it

	tool := func(name string, input body) testkit.Call {
		return testkit.Call{Tool: "mcp__commander__" + name, Input: input}
	}
	const prompt = "Look into the heron"
	p.box.Claude.Script(prompt,
		tool("search_history", body{"query": "heron"}),
		tool("read_conversation", body{"conversation": private}),
		tool("blame", body{"path": "heron.txt"}),
		tool("start_session", body{"agent": "codex", "surface": "chat", "name": "child", "prompt": "Count herons"}),
		tool("wait", body{"session": "child"}),
	)
	p.Start(project, "claude",
		body{"birth": "blank", "commanderTools": "sessions", "permissionMode": "default", "prompt": prompt})
	var results []string
	apitest.Eventually(t, func() string {
		results = nil
		for _, r := range p.box.Claude.Requests() {
			if r.AfterTool {
				results = append(results, r.ToolResult)
			}
		}
		if len(results) < 5 {
			return fmt.Sprintf("the tools have said only %q", results)
		}
		return ""
	})
	wanted := []string{own, "there is no conversation", "heron.txt", "It has started", "Mock reply to: Count herons"}
	for i, want := range wanted {
		if !strings.Contains(results[i], want) || strings.Contains(results[i], "in private") {
			t.Errorf("want %q, and nothing private, in:\n%s", want, results[i])
		}
	}
}
