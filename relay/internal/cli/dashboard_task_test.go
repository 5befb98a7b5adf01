package cli

import (
	"os"
	"strings"
	"testing"

	"commander/relay/internal/testing/must"
)

// inRepo runs a command in the user's repository.
func (u user) inRepo(script string) string {
	u.t.Helper()
	out, err := u.program("/bin/sh", "-c", script).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestOnePromptIsReviewedAndMergedInTheDashboard(t *testing.T) {
	u := newUser(t)
	u.Do("POST /api/personas", map[string]string{"name": "terse", "agent": "codex", "model": "mock-terse"})
	w := u.dashboard()
	w.gives("t", "New task", "shop-api")
	w.gives("Add a greeting\nRUN: echo hello > greeting.txt"+strings.Repeat(tab, 5)+"1", "codex   ‹ 1 attempt ›")
	w.gives(tab+tab+"terse"+enter, "with 2 attempts")
	equal(t, u.Home.Codex.Wait(t, "greeting").Model, "mock-terse")
	w.matches(`^› .*claude +done +\+1 -0`)
	w.matches(`codex +done +\+1 -0`)

	w.gives("d", "greeting.txt", "+ hello")
	w.gives("Gc", "Comment on greeting.txt:1")
	w.gives("RUN: echo goodbye >> greeting.txt"+enter, "1 comment", "┃ RUN: echo goodbye")
	w.gives(esc, "q quit")
	w.gives("d", "┃ RUN: echo goodbye") // the server has kept it
	w.gives("s", "Send 1 comment")
	w.gives(enter, "The review is queued")
	contains(t, u.Home.Claude.Wait(t, "goodbye").Prompt, "greeting.txt", "hello")
	w.matches(`^› .*claude +done +\+2 -0`)

	w.gives("d", "+ goodbye")
	w.gives("b3", "+1 -0 since the last review")
	w.gives("w", "viewed ·")
	w.gives("m", "into main", "[squash]", "enter merge")
	w.gives(" kindly"+enter, "Merged", "Discard the task's 1 other attempt?")
	equal(t, u.inRepo("git show main:greeting.txt"), "hello\ngoodbye")
	contains(t, u.inRepo("git log -1 --format=%B main"), "kindly")

	w.gives("y", "Discarded")
	w.shows("1 session ")
	w.matches(`claude +merged`)
	equal(t, u.inRepo("git branch --list '*codex'"), "")
	w.press("q")
	w.exits(0)
}

func TestScriptsAreShownFirstAndAConflictGoesToTheAgentInTheDashboard(t *testing.T) {
	u := newUser(t)
	const scripts = "[scripts]\nsetup = 'echo setup-$((1+1)); exit 3'\n"
	must.Succeed(t, os.WriteFile(u.Home.Repo+"/.commander.toml", []byte(scripts), 0o600))
	u.inRepo("git add . && git commit -qm scripts")
	w := u.dashboard()
	w.gives("t"+enter, "Say what the agents are to do")
	w.gives("RUN: echo theirs | tee both.txt extra.txt"+enter, "proposes these scripts", "echo setup-$((1+1)); exit 3")
	w.gives("y", "setup failed", "setup-2")
	w.gives(enter+"k", "The setup is skipped")
	w.matches(`^› .*claude +done`)

	u.inRepo("echo ours > both.txt && git add . && git commit -qm ours")
	w.gives("m", "both.txt", "have the agent resolve it")
	w.gives(enter, "asked to resolve 1 file")
	u.Home.Claude.Wait(t, "conflict")
	equal(t, u.inRepo("cat both.txt"), "ours")

	w.gives("d", "+ <<<<<<<", "extra.txt")
	w.gives("uy", "has a conflict that is being resolved")
	w.gives(esc+"nuy", "Reverted extra.txt", "1 file +5 -0 since")
	w.gives(esc+"oxy", "Discarded", "No sessions yet")
}
