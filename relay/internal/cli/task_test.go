package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func (u user) writeInRepo(name, text string) {
	u.t.Helper()
	must.Succeed(u.t, os.WriteFile(filepath.Join(u.Home.Repo, name), []byte(text), 0o600))
}

func TestProposedScriptsAreShownBeforeATaskAndAFailedSetupIsRetried(t *testing.T) {
	u := newUser(t)
	u.writeInRepo(".commander.toml", "[scripts]\nsetup = 'echo no registry; test -f ~/online'\nchek = 'true'\n")
	contains(t, u.fails(exitUsage, "--yes", "scripts", "accept"), "echo no registry")
	equal(t, u.json("scripts").Get("scripts").Raw, "{}")

	w := u.window(120, 40, "commander", "task", "Fix the login", "-n", "2")
	w.shows("Accept them? [y/N]")
	contains(t, w.text(), "setup     echo no registry; test -f ~/online")
	w.press("y\r")
	w.exits(exitFailed)
	contains(t, w.text(), ".commander.toml, line 3", "\nno registry\n", "commander retry fix-the-login-2")
	contains(t, u.run("tasks"), "\tfix-the-login\tclaude\tfailed\t+0 -0\t")
	w = u.window(120, 40, "commander", "inbox")
	w.shows("fix-the-login-2: setup failed with exit status 1. `commander retry ")
	equal(t, u.run("scripts", "output", "setup", "fix-the-login"), "no registry")
	contains(t, u.run(completeWord, "retry", "fix"), "fix-the-login-2\tclaude, failed")
	equal(t, u.run(completeWord, "task", "--base", "m"), "main\t")

	u.fails(exitFailed, "setup failed with exit status 1", "retry", "fix-the-login")
	skipped := u.json("retry", "fix-the-login-2", "--skip-setup")
	apitest.Expect(t, skipped, "attempts.#.state", `["failed","ready"]`)

	u.run("scripts", "set", "--setup", "", "--run", `echo "on $PORT"; sleep 600`)
	address := u.run("scripts", "start", "run", "fix-the-login")
	port := strings.TrimSuffix(strings.TrimPrefix(address, "http://localhost:"), "/")
	apitest.Becomes(t, func() apitest.JSON { return u.json("scripts", "output", "run", "fix-the-login") },
		"output", "on "+port)
	apitest.Expect(t, u.json("scripts", "stop", "run", "fix-the-login"), "state", "stopped")
	apitest.Expect(t, u.json("scripts"), "proposal.pending", "false", "scripts.setup", "")

	apitest.Expect(t, u.json("tasks", "fix-the-login-2", "--rename", "Login"), "name", "Login")
	u.fails(exitFailed, "still has worktrees", "tasks", "login", "--forget")
}

func TestATaskThatWasMistypedStartsNothing(t *testing.T) {
	u := newUser(t)
	u.fails(exitUsage, "--agent codex", "task", "codex", "Fix the login")
	u.fails(exitUsage, "no agent", "task", "Fix the login", "-a", "codx")
	u.fails(exitUsage, "from 1 to 10", "task", "Fix the login", "-a", "claude,codex", "-n", "6")
	u.fails(exitUsage, "from 1 to 10", "task", "Fix the login", "-n", "0")
	u.fails(exitUsage, "--base is empty", "task", "Fix the login", "--base", "")
	u.fails(exitUsage, "unknown flag --bse", "task", "Fix the login", "--bse", "main")
	u.fails(exitUsage, "no branch", "task", "Fix the login", "--base", "mian")
	u.fails(exitNotFound, "no attempt", "check", "absent")
	equal(t, u.run("tasks", "--all", "--json"), "[]")
}
