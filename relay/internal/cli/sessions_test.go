package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rivo/uniseg"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func TestWaitAfterNewOrSendWaitsForThatTurn(t *testing.T) {
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			u := newUser(t)
			id := u.run("new", agent, "RUN: sleep 1; echo first-$((1+1))")
			u.run("wait", id[:13])
			contains(t, u.run("screen", id),
				map[string]string{"claude": "Done with the tools.", "codex": "The tool finished."}[agent])
			u.piping("\ufeff- a list\r\n- of two\r\n").run("send", id)
			apitest.Expect(t, u.json("wait", id), "activity", "idle")
			contains(t, u.run("screen", id), "Mock reply")
			u.Do("POST /api/admin/rescan", nil)
			contains(t, u.run("show", id), "  - a list\n  - of two\n")

			u.fails(exitTurnFailed, "failed", "send", id, "[err400]", "--wait")
			watcher := u.Dial(u.Get("/api/sessions/" + id).Get("wsUrl").Str)
			u.try("send", id, "again [err400]", "--wait")
			u.Do("POST /api/admin/rescan", nil)
			apitest.Expect(t, u.Get("/api/sessions/"+id), "unread", "null")
			u.fails(exitTurnFailed, "failed", "wait", id)
			watcher.Close()
			u.fails(exitTimeout, "is working", "send", id, "[slow]", "--wait", "--timeout", "0.3")
			u.run("stop", id)
			u.fails(exitEnded, "was stopped", "wait", id)
			u.run("wait", id, "--for", "exit")
			u.fails(exitEnded, "commander restart", "send", id, "hello")
		})
	}
}

func TestAChatIsDrivenLikeATerminal(t *testing.T) {
	u := newUser(t)
	u.run("new", "--surface", "chat", "-n", "chat", "RUN: sleep 1", "--wait")
	contains(t, u.run("screen", "chat"), "Done with the tools.")
	u.run("send", "chat", "-x", "--wait")
	contains(t, u.run("screen", "chat"), "> -x", "Mock reply.")
	u.fails(exitUsage, "is a chat", "attach", "chat")
}

func TestAFirstPromptThatStartsNoTurnStillEndsIdle(t *testing.T) {
	u := newUser(t)
	started := u.json("new", "/model sonnet", "--wait", "--arg", "--verbose")
	apitest.Expect(t, started, "activity", "idle", "args.0", "--verbose")
}

func TestAScriptAnswersAPermissionPrompt(t *testing.T) {
	u := newUser(t)
	u.run("new", "--name=ask", "--permission-mode", "default", "--prompt", "--help ESCALATE: touch allowed")
	u.fails(exitWaiting, "permission", "wait", "ask")
	u.run("wait", "ask", "--for=waiting")
	contains(t, u.run("ls"), "\twaiting\t")
	u.fails(exitWaiting, "nothing was sent", "send", "ask", "no, do not")
	u.fails(exitUsage, "is empty", "send", "ask", "")
	contains(t, u.run("answer", "ask"), "touch allowed")
	request := u.json("answer", "ask").Get("request.id").Str
	u.fails(exitUsage, "no option", "answer", "ask", "maybe")
	u.fails(exitUsage, "takes no text", "answer", "ask", "yes", "--text", "but not that")
	u.fails(exitFailed, "already been answered", "answer", "ask", "yes", "--request", "earlier")
	u.run("answer", "ask", "Yes", "--request", request, "--wait")
	u.fails(exitFailed, "not waiting", "answer", "ask", "yes")

	u.fails(exitWaiting, "permission", "send", "ask", "ESCALATE: touch by-key", "--wait")
	u.run("send", "ask", "--key", "enter", "--wait")
	for _, file := range []string{"allowed", "by-key"} {
		_, err := os.Stat(filepath.Join(u.Home.Repo, file))
		must.Succeed(t, err)
	}
}

func TestWaitFollowsAnAgentInAShell(t *testing.T) {
	u := newUser(t)
	u.run("new", "shell", "--name=work")
	u.run("send", "work", "claude")
	u.run("wait", "work", "--timeout", "90")
	u.run("send", "work", "hello there", "--wait", "--timeout", "90")
	contains(t, u.run("screen", "work"), "Mock reply.")
}

func TestNewForksResumesAndContinuesAConversation(t *testing.T) {
	u := newUser(t)
	first := u.json("new", "-n", "first", "--wait", "-- remember the plum")
	sid := first.Get("claude_session_id").Str
	u.Do("POST /api/admin/rescan", nil)
	u.fails(exitFailed, `running in the session "first"`, "new", "--resume", sid[:6])

	apitest.Expect(t, u.json("new", "--fork", "first", "in a fork", "--wait"), "birth.kind", "fork", "birth.from", sid)
	equal(t, strings.Join(u.Home.Claude.Wait(t, "in a fork").History, "|"), "-- remember the plum|in a fork")

	u.run("stop", "first")
	// From another directory, it goes back to the conversation's.
	resume := u.program("/bin/sh", "-c", `cd && commander new --json --resume "$0"`, strings.ToUpper(sid[:6]))
	out, err := resume.CombinedOutput()
	contains(t, string(out), `"kind": "resume"`, `"project_id": "`+u.Repo)
	must.Succeed(t, err)

	u.run("new", "codex", "--brief", sid, "Now the pear")
	contains(t, u.Home.Codex.Wait(t, "Now the pear").Prompt, "# Handoff", "remember the plum")
}

func TestSendKeepsTextAsText(t *testing.T) {
	u := newUser(t)
	s := u.shell("cat")
	s.Send("stty -echo; echo ready-$((1+1)); cat >received")
	s.Shows("ready-2")
	for _, args := range [][]string{
		{"-v"}, {"--help me"}, {"ls", "-la", "--color"}, {"--", "--json", "-h"},
		{`$(id) "quoted"`}, {"--no-submit", "one "}, {"line"},
	} {
		u.run(append([]string{"send", "cat"}, args...)...)
	}
	u.piping("\xff\xfeh\x00i\x00\r\x00\n\x00").run("send", "cat", "-")
	u.piping("\x1b[32mok\x1b[0m\r").run("send", "cat")
	u.fails(exitUsage, "unknown flag --no-sumbit", "send", "cat", "--no-sumbit", "text")
	u.fails(exitUsage, "is empty", "send", "cat")
	u.piping("caf\xe9").fails(exitUsage, "not UTF-8", "send", "cat")
	u.piping(strings.Repeat("x", 2<<20)).fails(exitUsage, "over 1 MiB", "send", "cat")
	u.fails(exitUsage, `no key "f13"`, "send", "cat", "-k", "f13")
	u.run("send", "cat", "-k", "x,Enter,comma,ctrl-j,ctrl-d")
	u.run("send", "cat", "exit")
	u.run("wait", "cat")
	received, err := os.ReadFile(filepath.Join(u.Home.Repo, "received"))
	must.Succeed(t, err)
	equal(t, string(received), "-v\n--help me\nls -la --color\n--json -h\n$(id) \"quoted\"\none line\nhi\nok\nx\n,\n")
}

func TestSendResumesAParkedSessionAndWaitOutlastsARestart(t *testing.T) {
	u := newUser(t)
	u.shell("work")
	w := u.window(120, 24, "commander", "wait", "work", "--text", "never")
	w.shows("“work”")
	u.Restart()
	w.exits(exitEnded)
	contains(t, w.text(), "is parked")
	u.run("send", "work", "echo back-$((1+1))")
	u.run("wait", "work", "--text", "back-2")

	w = u.window(120, 24, "commander", "wait", "work")
	w.shows("is live")
	must.Succeed(t, w.cmd.Process.Signal(syscall.SIGINT))
	w.exits(exitInterrupted)
}

func TestAnAmbiguousNameListsTheCandidates(t *testing.T) {
	u := newUser(t)
	other := filepath.Join(u.Home.Dir, "web app")
	must.Succeed(t, os.Mkdir(other, 0o700))
	a, b := u.shell("build"), u.json("new", "shell", "-n", "build", "-p", "~/web app/").Get("id").Str
	contains(t, u.fails(exitNotFound, "could mean 2 sessions", "stop", "build"), a.ID[:8]+"  build  (shop-api, live)",
		b[:8]+"  build  (web app, live)")
	u.fails(exitNotFound, "these come close", "rm", "bui")
	u.fails(exitNotFound, `no session "gone"`, "rm", a.ID, "gone")
	u.fails(exitUsage, "is empty", "rm", "")
	equal(t, u.json("ls").Get("#(process==live)#|#").Int(), 2)

	apitest.Expect(t, u.json("stop", "Web App/BUILD"), "0.id", b, "0.process", "exited")
	apitest.Expect(t, u.json("ls", "-p", "web app"), "#", "1", "0.id", b)
	apitest.Expect(t, u.json("ls", "-p", "."), "#", "1", "0.id", a.ID)
	apitest.Expect(t, u.json("rename", strings.ToUpper(a.ID[:5]), "-x"), "name", "-x")
	apitest.Expect(t, u.json("restart", "build"), "0.process", "live")
}

func TestArchiveAndRmCanBeUndone(t *testing.T) {
	u := newUser(t)
	u.shell("one")
	u.shell("two")
	u.run("archive", "one")
	apitest.Expect(t, u.json("ls"), "#.name", `["two"]`)
	apitest.Expect(t, u.json("ls", "--all"), "#.name", `["one","two"]`)
	u.run("archive", "--undo", "one")
	apitest.Expect(t, u.json("rm", "one", "two"), "#.state", `["trashed","trashed"]`)
	equal(t, u.json("ls").Raw, "[]")
	apitest.Expect(t, u.json("ls", "--trash"), "#", "2")
	apitest.Expect(t, u.json("rm", "--undo", "two"), "0.state", "open")
	u.fails(exitEnded, "no process to stop", "stop", "two")
}

func TestAWorktreeIsOfferedForRemovalWithItsLastSession(t *testing.T) {
	u := newUser(t)
	start := func(branch string) (dir string) {
		u.run("new", "shell", "--worktree", branch, "-n", branch)
		return u.Get("/api/projects").Get("projects.@reverse.0.path").Str
	}
	clean, changed := start("clean"), start("changed")
	screen, _ := u.atTerminal(100, "ls", "-p", ".")
	contains(t, screen, "shop-api › clean", "shop-api › changed")
	u.fails(exitFailed, "clean", "new", "shell", "-w", "clean")

	must.Succeed(t, os.WriteFile(filepath.Join(changed, "work.txt"), []byte("unsaved"), 0o600))
	u.fails(exitFailed, "stays", "rm", "changed", "--remove-worktree")
	w := u.window(200, 24, "commander", "rm", "clean")
	w.shows("[y/N]")
	w.press("y\r")
	w.exits(0)
	_, err := os.Stat(clean)
	equal(t, os.IsNotExist(err), true)
	_, err = os.Stat(changed)
	must.Succeed(t, err)
}

func TestTablesFitTheTerminalAndPipesGetExactValues(t *testing.T) {
	u := newUser(t)
	name := strings.Repeat("日本語 ", 20) + "end"
	s := u.shell(name)
	u.shell("short")
	screen, raw := u.atTerminal(60, "ls")
	lines := strings.Split(screen, "\n")
	equal(t, len(lines), 3)
	contains(t, lines[1], s.ID[:8]+"  日本語", "…")
	for i, column := range []string{"PROJECT", "shop-api", "shop-api"} {
		before, _, _ := strings.Cut(lines[i], column)
		equal(t, uniseg.StringWidth(before), strings.Index(lines[0], "PROJECT"))
	}
	contains(t, raw, "\x1b[1m")
	for _, variable := range []string{"NO_COLOR=1", "TERM=dumb"} {
		_, raw = u.with(variable).atTerminal(60, "ls")
		equal(t, strings.Contains(raw, "\x1b[1m"), false)
	}
	rowStart := strings.Join([]string{s.ID, name, u.Home.Repo, "shell", "live", "20"}, "\t")
	equal(t, strings.HasPrefix(u.run("ls"), rowStart), true)
}
