package cli

import (
	"os"
	"path/filepath"
	"testing"

	"commander/relay/internal/agent/registry"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

const ownAgents = `[scribe]
command = ["sh", "-c", 'test -n "$1" || exec cat; echo "$1" >note.txt; test "$1" != fail', "scribe"]
prompt = ["{prompt}"]

[broken]
command = 3
`

func TestYourOwnAgentIsListedStartedAndGivenTasks(t *testing.T) {
	u := newUser(t)
	must.Succeed(t, os.WriteFile(filepath.Join(u.Config.DataDir, "agents.toml"), []byte(ownAgents), 0o600))
	out, errs, _ := u.try("agents")
	contains(t, out, "claude\tClaude\t", "scribe\tscribe\t")
	contains(t, errs, "agents.toml:6: command of [broken]")

	apitest.Expect(t, u.json("new", "Scribe"), "agent", "scribe", "process", "live")
	apitest.Expect(t, u.json("ls"), "0.opaque", "true")

	u.run("task", "-a", "scribe", "--wait", "write it down")
	worktree := u.Get("/api/tasks").Get("tasks.0.attempts.0.project_id").Str
	dir := u.Get("/api/projects").Get(`projects.#(id=="` + worktree + `").path`).Str
	note, err := os.ReadFile(filepath.Join(dir, "note.txt"))
	must.Succeed(t, err)
	equal(t, string(note), "write it down\n")
	if _, errs, code := u.try("task", "-a", "scribe", "--wait", "fail"); code == 0 {
		t.Errorf("an agent that failed passed for done: %s", errs)
	}
}

func TestDoctorNamesAVersionThatIsNewerThanTheTestedOne(t *testing.T) {
	u := newUser(t)
	must.Succeed(t, os.WriteFile(filepath.Join(u.Config.DataDir, "agents.toml"), []byte(ownAgents), 0o600))
	for name, said := range map[string]string{"claude": "2.10.0 (Claude Code)", "codex": "codex-cli 0.99.0"} {
		program := filepath.Join(u.Home.Dir, "bin", name)
		must.Succeed(t, os.Remove(program))
		must.Succeed(t, os.WriteFile(program, []byte("#!/bin/sh\necho '"+said+"'\n"), 0o700))
	}
	out, _, code := u.try("doctor")
	equal(t, code, exitFailed)
	contains(t, out,
		"warning\tclaude\t2.10.0 (Claude Code) at ~/bin/claude, on one, is newer than "+
			registry.Named("claude").Traits().Tested,
		"ok\tcodex\tcodex-cli 0.99.0",
		"ok\tscribe\tfound at ",
		"failed\tagents.toml\ton one: ")
}
