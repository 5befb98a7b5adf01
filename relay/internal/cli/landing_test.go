package cli

import (
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
)

// inFolder runs a script in a folder, and returns what it printed.
func (u user) inFolder(dir, script string) string {
	u.t.Helper()
	cmd := u.program("/bin/sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// says returns the remarks of a command that must succeed.
func (u user) says(args ...string) string {
	u.t.Helper()
	out, errs, code := u.try(args...)
	if code != 0 {
		u.t.Fatalf("commander %q: exit %d: %s%s", args, code, out, errs)
	}
	return errs
}

func (u user) folderOf(branch string) string {
	u.t.Helper()
	return u.Get("/api/projects").Get(`projects.#(name=="` + branch + `").path`).Str
}

func TestCommandsAloneLeadFromAPromptToAMerge(t *testing.T) {
	u := newUser(t)
	u.run("task", "Greet the user\nRUN: echo hello >greeting", "--name", "greet", "-a", "claude,codex", "--wait")
	contains(t, u.run("diff", "greet-claude"), "+++ b/greeting", "\n+hello")
	equal(t, u.run("diff", "greet-codex", "--stat"), "untracked\t1\t0\tgreeting")
	u.fails(exitNotFound, "greet-codex", "merge", "greet")

	u.run("review", "comment", "greet-codex", "greeting:1", "RUN: echo bye >>greeting")
	u.run("review", "send", "greet-codex", "--wait")
	contains(t, u.run("diff", "greet-codex", "--since-review"), "\n hello\n+bye")
	equal(t, u.run("merge", "greet-codex", "--dry-run"), "Greet the user")

	w := u.window(160, 40, "commander", "merge", "greet-codex")
	w.shows("Discard the task's 1 other attempt? That can be undone. [y/N]")
	w.press("y\r")
	w.exits(0)
	contains(t, w.text(), "Merged greet-codex into main", "1 file, +2 -0", "Discarded greet-claude")
	equal(t, u.inFolder(u.Home.Repo, "git log -1 --format=%s; git status -s; cat greeting"),
		"Greet the user\nhello\nbye")

	contains(t, u.run("discard", "--list"), "\tgreet-claude\t", "refs/commander/discarded/")
	contains(t, u.run(completeWord, "discard", "--undo", "gr"), "greet-claude")
	contains(t, u.says("discard", "--undo"), "Brought back greet-claude")
	u.fails(exitFailed, "--resolve", "merge", "greet-claude")
	u.fails(exitFailed, "has been asked to resolve greeting", "merge", "greet-claude", "--resolve")
	u.Home.Claude.Wait(t, "these files conflict")
	u.run("wait", "greet-claude")
	u.inFolder(u.folderOf("greet-claude"), "echo both >greeting")
	merged := u.json("merge", "greet-claude", "-s", "merge", "--clear-others", "--discard")
	apitest.Expect(t, merged, "strategy", "merge", "discards.#.name", `["greet-codex","greet-claude"]`)
	equal(t, u.inFolder(u.Home.Repo, "cat greeting; git branch"), "both\n* main")
}

func TestWorkIsCommittedAndProposedFromItsOwnFolder(t *testing.T) {
	u := newUser(t)
	github := u.Home.GitHub(t)
	u.run("new", "shell", "--worktree", "fix/login")
	dir := u.folderOf("fix/login")
	contains(t, u.says("diff", "fix/login"), "Nothing has changed")
	u.fails(exitFailed, "nothing to commit", "commit", "fix/login")
	u.fails(exitNotFound, "has no pull request", "pr", "fix/login", "--status")
	u.fails(exitNotFound, "no worktree, session or task", "merge", "fix/logn")
	u.fails(exitNotFound, "no such discarded worktree", "discard", "--undo")
	u.fails(exitFailed, "never discarded", "discard")

	u.inFolder(dir, `mkdir src; printf '\033[2Jtext\n' >src/a`)
	contains(t, u.inFolder(dir+"/src", "commander diff"), "+␛[2Jtext")
	u.fails(exitUsage, "empty", "commit", "fix/login", "-m", "")
	message := u.piping("\ufeff-Fix $(it)\r\n\r\nWhy\r\n").json("commit", "fix/login", "-m", "-").Get("message").Str
	equal(t, message, "-Fix $(it)\n\nWhy")
	equal(t, u.run("diff", "fix/login", "--uncommitted"), "")

	equal(t, u.run("pr", "fix/login", "--draft"), "http://github.localhost/acme/shop-api/pull/1")
	equal(t, github.Pulls()[0]["body"], any("Why"))
	github.SetChecks(apitest.Body{"__typename": "StatusContext", "context": "lint", "state": "FAILURE"})
	contains(t, u.says("pr", "fix/login", "--status"), "#1 -Fix $(it) is a draft; a check has failed", "failed   lint")

	u.inFolder(dir, "git commit -q --amend -m Reworded")
	u.fails(exitFailed, "again with --force", "pr", "fix/login")
	u.run("pr", "fix/login", "--force")
	equal(t, u.inFolder(github.Remote, "git log -1 --format=%s fix/login"), "Reworded")
}
