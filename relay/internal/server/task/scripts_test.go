package task_test

import (
	"net"
	"strconv"
	"strings"
	"testing"
)

func TestFilesAreCopiedThenSetupRunsThenTheAgentStarts(t *testing.T) {
	n := startQuiet(t)
	sh(n, n.Home.Repo, `printf '.env\nlocal\n' > .gitignore; git add .; git commit -qm ignore
		echo KEY=1 > .env; echo private > local; printf '.env\n../outside\n' > .worktreeinclude`)
	setScripts(n, body{"setup": "source .env\r\necho $KEY > installed\r\necho \"$PORT $MAIN_CHECKOUT\" > where\r\n"})
	a := startTask(n, "Fix it")[0]
	ready := a.becomes("state", "ready", "setup.state", "passed", "warnings.#", "1")
	if warning := ready.Get("warnings.0").Str; !strings.HasPrefix(warning, ".worktreeinclude, line 2: ") {
		t.Errorf("the warning is %q", warning)
	}
	if found := awaitFile(t, n.Home.Dir, "found"); !strings.Contains(found, "installed") || a.has("local") {
		t.Errorf("the agent found:\n%s", found)
	}
	if got, want := awaitFile(t, a.dir, "where"), ready.Get("setup.port").Raw+" "+n.Home.Repo+"\n"; got != want {
		t.Errorf("setup was given %q, want %q", got, want)
	}

	// A session's own worktree is furnished too.
	worktree := n.Start(n.Repo, "shell", body{"worktree": "by-hand"}).Get("project_id").Str
	awaitFile(t, n.Get("/api/projects").Get(`projects.#(id=="`+worktree+`").path`).Str, "installed")
}

func TestAFailedSetupIsReadAndThenRetriedOrSkipped(t *testing.T) {
	n := startQuiet(t)
	setScripts(n, body{"setup": "seq 300; printf '\\033[31m%0200d\\033[0m\\n' 7\ntest -f \"$HOME/cured\"\ntouch done"})
	attempts := startTask(n, "Fix it", body{"attempts": []body{{}, {}}})
	retried, skipped := attempts[0], attempts[1]
	for _, a := range attempts {
		a.becomes("state", "failed", "step", "setup", "setup.exitCode", "1")
	}
	n.Refused("GET /api/sessions/"+retried.id, nil, 404, "no session")
	if got := retried.output("setup"); !strings.HasPrefix(got, "1\n2\n") ||
		!strings.HasSuffix(got, "\n300\n"+strings.Repeat("0", 199)+"7") {
		t.Errorf("the output is not whole:\n%s", got)
	}

	sh(n, n.Home.Dir, "touch cured")
	n.Do("POST /api/attempts/"+retried.id+"/retry", nil)
	n.Do("POST /api/attempts/"+skipped.id+"/skip-setup", nil)
	retried.becomes("state", "ready", "setup.state", "passed")
	skipped.becomes("state", "ready", "setup.state", "failed")
	if !retried.has("done") || skipped.has("done") {
		t.Error("setup should have finished in the first worktree only")
	}
}

func TestASetupThatHangsIsSkipped(t *testing.T) {
	n := startQuiet(t)
	setScripts(n, body{"setup": "echo installing; sleep 600"})
	a := startTask(n, "Fix it")[0]
	a.becomes("state", "preparing", "setup.state", "running")
	n.Do("POST /api/attempts/"+a.id+"/skip-setup", nil)
	a.becomes("state", "ready", "setup.state", "stopped")
}

func TestProposedScriptsRunOnlyOnceAcceptedAndAgainAfterTheyChange(t *testing.T) {
	n := startQuiet(t)
	scripts := "/api/projects/" + n.Repo + "/scripts"
	propose := func(command string) {
		sh(n, n.Home.Repo,
			`printf '[scripts]\nsetup = "`+command+`"\n' > .commander.toml; git add .; git commit -qm scripts`)
	}
	propose("touch first")
	a := startTask(n, "Before")[0]
	a.becomes("state", "ready", "warnings.#", "1", "setup", "")
	n.Refused("POST "+a.project+"/scripts/setup/start", nil, 409, "no setup script")
	expect(t, n.Get(a.project+"/scripts"), "owner", n.Repo, "proposal.pending", "true", "scripts", "{}")

	n.Do("PATCH /api/projects/"+n.Repo, body{"scripts": n.Get(scripts).Get("proposal.scripts").Value()})
	expect(t, n.Get(scripts), "proposal.pending", "false")
	propose("touch second")
	changed := n.Get(scripts)
	expect(t, changed,
		"proposal.pending", "true",
		"proposal.scripts.setup", "touch second",
		"scripts.setup", "touch first")
	b := startTask(n, "After")[0]
	b.becomes("state", "ready", "warnings.#", "1")
	if a.has("first") || !b.has("first") || b.has("second") {
		t.Error("a script ran that was not the accepted one")
	}

	n.Do("PATCH /api/projects/"+n.Repo, body{"seenProposal": changed.Get("proposal.digest").Str})
	expect(t, n.Get(scripts), "proposal.pending", "false", "scripts.setup", "touch first")
	n.NewToken("full", "session-manager").Refused("PATCH /api/projects/"+n.Repo, body{"scripts": body{}}, 403, "admin")
}

func TestEachWorktreeServesOnAPortOfItsOwn(t *testing.T) {
	n := startQuiet(t)
	busy, err := net.Listen("tcp", "127.0.0.1:20003")
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close()
	setScripts(n, body{"run": `echo "$PORT" > port; sleep 600`})
	ports := map[string]bool{"20000": true}
	for _, a := range startTask(n, "Fix it", body{"attempts": []body{{}, {}}}) {
		a.becomes("state", "ready")
		first := n.Do("POST "+a.project+"/scripts/run/start", nil)
		port := strings.TrimSpace(awaitFile(t, a.dir, "port"))
		if _, err := strconv.Atoi(port); err != nil || ports[port] {
			t.Errorf("the port %q is not its own", port)
		}
		ports[port] = true

		// A second start replaces the first, on the same port.
		n.Do("POST "+a.project+"/scripts/run/start", nil)
		n.Refused("GET /api/sessions/"+first.Get("session_id").Str, nil, 404, "no session")
		expect(t, a.now(), "run.state", "running", "run.url", "http://localhost:"+port+"/")
		n.Refused("DELETE "+a.project, nil, 409, "run script is still running")
		n.Do("POST "+a.project+"/scripts/run/stop", nil)
		expect(t, a.now(), "run.state", "stopped", "run.url", "")
	}
}

func TestAWorktreeWhoseFolderIsGoneIsDiscardedWithoutItsTeardown(t *testing.T) {
	n := startQuiet(t)
	setScripts(n, body{"teardown": "true"})
	a := startTask(n, "Fix it", body{"name": "fix/ABC-1"})[0]
	a.becomes("state", "ready", "branch", "fix/ABC-1")
	sh(n, a.dir, `rm -r "$PWD"`)
	discarded := n.Do("DELETE "+a.project+"/worktree?discard=1", nil)
	expect(t, discarded, "warning", "teardown did not run, because the worktree's folder was gone")
}
