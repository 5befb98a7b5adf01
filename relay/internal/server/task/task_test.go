package task_test

import (
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
)

func TestOnePromptStartsClaudeAndCodexInWorktreesOfTheirOwn(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	n.Do("PATCH /api/projects/"+n.Repo, body{
		"checkEachTurn": true,
		"scripts":       body{"check": `test -f fixed || { echo "want the file 'fixed'"; exit 3; }`},
	})
	const prompt = "-- Don't $(break) the login!\nRUN: printf 'a\\nb\\n' > login.txt"
	two := []body{{"agent": "claude", "model": "haiku"}, {"agent": "codex"}}
	attempts := startTask(n, prompt, body{"attempts": two})
	claude, codex := attempts[0], attempts[1]
	expect(t, n.Get(claude.task), "name", "-- Don't $(break) the login!", "prompt", prompt, "base", "main",
		"attempts.#.branch", `["dont-break-the-login-claude","dont-break-the-login-codex"]`)

	for _, a := range attempts {
		a.becomes("check.state", "failed", "check.exitCode", "3")
		got := a.becomes("state", "ready", "additions", "2", "files", "1")
		if got.Get("workedSeconds").Int() < 1 || got.Get("conversations.#").Int() != 1 {
			t.Errorf("no time or conversation was recorded: %s", got.Raw)
		}
	}
	expect(t, claude.session().Now(), "model", "haiku", "birth.kind", "blank")
	apitest.Eventually(t, func() string {
		if now := claude.now(); now.Get("costUsd").Float() <= 0 {
			return "no cost in " + now.Raw
		}
		return ""
	})
	if status := sh(n, n.Home.Repo, "git status --porcelain"); status != "" {
		t.Errorf("the main checkout has changed: %s", status)
	}
	expect(t, n.Get("/api/sessions"), "sessions.#", "2")
	expect(t, n.Get("/api/sessions?scripts=1"), `sessions.#(role=="check")#|#`, "2")

	// The failure goes to the agent in one step, and the turn that follows is checked again.
	sh(n, claude.dir, "touch fixed")
	expect(t, n.Do("POST "+claude.project+"/scripts/check/send", nil), "session_id", claude.id)
	n.Home.Claude.Wait(t, "exit status 3")
	claude.becomes("check.state", "passed", "check.stale", "")
	n.Refused("POST "+claude.project+"/scripts/check/send", nil, 409, "has not failed")

	// Without the setting, a turn only makes the last result stale.
	n.Do("PATCH /api/projects/"+n.Repo, body{"checkEachTurn": false})
	codex.session().Send("go on")
	codex.becomes("check.state", "failed", "check.stale", "true")

	// New work after a merge is not passed off as merged.
	n.Do("POST "+codex.project+"/merge", nil)
	expect(t, codex.now(), "state", "merged", "additions", "2")
	codex.session().Send("RUN: echo more > later")
	codex.becomes("state", "ready", "additions", "1")

	// Deleting a conversation for good takes its prompt out of the task.
	codex.session().Post("stop")
	n.Do("DELETE /api/claude-sessions/"+codex.session().Link("")+"?purge=1", nil)
	expect(t, n.Get(codex.task), "prompt", "", "name", "Task")
}

func TestATaskStartsFromTheBaseThatIsChosen(t *testing.T) {
	n := startQuiet(t)
	sh(n, n.Home.Repo, `git switch -qc release; touch released; git add .; git commit -qm release; git switch -q main
		git branch fix-it`)
	attempts := startTask(n, "Fix it", body{"base": " release ", "attempts": []body{{}, {}}})
	for _, a := range attempts {
		a.becomes("state", "ready", "files", "0")
		if !a.has("released") {
			t.Errorf("%s was not made from the base", a.dir)
		}
	}
	expect(t, n.Get(attempts[0].task), "base", "release", "attempts.#.branch", `["fix-it-2","fix-it-3"]`)
	expect(t, n.Get("/api/projects/"+n.Repo+"/branches"), `branches.#(current==true).name`, "main")

	sh(n, attempts[0].dir, "seq 3 > new; : > README.md")
	expect(t, n.Get("/api/tasks"), "tasks.0.attempts.0.additions", "3", "tasks.0.attempts.0.deletions", "1")
}

func TestATaskThatCannotStartLeavesNothing(t *testing.T) {
	n := startQuiet(t)
	for cause, fields := range map[string]body{
		"needs a prompt":   {"prompt": " \n"},
		"100000 bytes":     {"prompt": strings.Repeat("x", 100_001)},
		"NUL":              {"prompt": "a\x00b"},
		"no branch":        {"prompt": "a", "base": "--orphan"},
		"branch":           {"prompt": "a", "name": "fix/a..b"},
		"a shell cannot":   {"prompt": "a", "attempts": []body{{"agent": "shell"}}},
		"no codex account": {"prompt": "a", "attempts": []body{{}, {"agent": "codex", "account": "absent"}}},
	} {
		fields["project_id"] = n.Repo
		n.Refused("POST /api/tasks", fields, 422, cause)
	}
	n.Refused("POST /api/tasks", body{"project_id": n.Project(t.TempDir()), "prompt": "a"}, 409, "not a git repository")
	expect(t, n.Get("/api/tasks"), "tasks", "[]")
	expect(t, n.Get("/api/projects"), "projects.#", "2")
	if branches := sh(n, n.Home.Repo, "git branch --format='%(refname:short)'"); branches != "main\n" {
		t.Errorf("the branches are %q", branches)
	}
}

func TestAnAgentThatIsNotInstalledFailsItsAttemptUntilItIs(t *testing.T) {
	n := startQuiet(t)
	sh(n, n.Home.Dir, "mv bin/claude bin/away")
	a := startTask(n, "Fix it")[0]
	failed := a.becomes("state", "failed", "step", "agent")
	if !strings.Contains(failed.Get("error").Str, "not found") {
		t.Errorf("the error does not name the cause: %s", failed.Raw)
	}
	n.Refused("POST /api/attempts/"+a.id+"/skip-setup", nil, 409, "nothing to skip")
	sh(n, n.Home.Dir, "mv bin/away bin/claude")
	n.Do("POST /api/attempts/"+a.id+"/retry", nil)
	a.becomes("state", "ready", "error", "")
	n.Refused("POST /api/attempts/"+a.id+"/retry", nil, 409, "is ready")
}

func TestARestartGoesOnWithThePreparation(t *testing.T) {
	n := startQuiet(t)
	setScripts(n, body{"setup": `echo begun > begun; until test -f "$HOME/go"; do sleep 0.05; done`})
	a := startTask(n, "Fix it")[0]
	awaitFile(t, a.dir, "begun")
	n.Stop()
	sh(n, n.Home.Dir, "touch go")
	n.Restart()
	a.becomes("state", "ready", "setup.state", "passed")
	expect(t, n.Get("/api/sessions"), "sessions.#.id", `["`+a.id+`"]`)
}

func TestAnAgentThatEndedBeforeItTookThePromptGetsItAgain(t *testing.T) {
	n := startQuiet(t)
	const givesUp = "#!/bin/sh\necho \"$*\" >>\"$HOME/starts\"; exit 1"
	apitest.WriteFile(t, filepath.Join(n.Home.Dir, "bin", "claude"), givesUp)
	a := startTask(n, "Fix the login")[0]
	a.becomes("state", "ready")
	path := "/api/sessions/" + a.id
	session := func() apitest.JSON { return n.Get(path) }
	apitest.Becomes(t, session, "process", "exited")

	n.Do("POST "+path+"/revive", nil)
	apitest.Becomes(t, session, "process", "exited")
	starts := apitest.ReadFile(t, filepath.Join(n.Home.Dir, "starts"))
	if strings.Count(starts, "Fix the login") != 2 {
		t.Errorf("the agent was started with:\n%s", starts)
	}
}
