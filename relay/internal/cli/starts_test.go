package cli

import (
	"os"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func TestNewTakesNeitherAFlagNorAnAgentForThePrompt(t *testing.T) {
	u := newUser(t)
	u.fails(exitUsage, "unknown flag --worktre", "new", "claude", "--blank", "--worktre", "x", "fix it")
	u.fails(exitUsage, "unknown flag --sandbox", "new", "codex", "audit", "this", "--sandbox", "read-only")
	u.fails(exitUsage, `no agent "codx"`, "new", "-a", "codx", "fix the tests")
	u.fails(exitUsage, "two agents", "new", "-a", "claude", "codex", "fix the tests")
	u.fails(exitUsage, `account named "nosuch"`, "new", "--account", "nosuch")
	apitest.Expect(t, u.Get("/api/sessions"), "sessions", "[]")
	apitest.Expect(t, u.with("COMMANDER_AGENT=codex").json("new", "Shell"), "agent", "shell")
}

func TestASessionIsCarriedOnSwitchedAndResumedAfterItsFolderMoved(t *testing.T) {
	u := newUser(t)
	id := u.run("new", "--worktree", "fix", "[slow] apple")
	conversation := u.Home.Claude.Wait(t, "apple").Conversation
	u.Restart()
	u.run("resume-all")
	u.run("wait", id)
	contains(t, strings.Join(u.Home.Claude.Wait(t, "carry on").History, "\n"), "apple")
	u.fails(exitFailed, "was not interrupted", "resume-all", id)
	apitest.Expect(t, u.json("switch", id), "surface", "chat")

	u.run("rm", id, "--remove-worktree")
	resumed := u.json("new", "--resume", conversation, "--surface", "chat")
	apitest.Expect(t, resumed, "project_id", u.Repo)
	u.run("stop", resumed.Get("id").Str)

	u.run("new", "--blank", "--surface", "chat", "-n", "second", "banana", "--wait")
	u.run("rm", "second")
	moved := u.Home.Repo + "-moved"
	must.Succeed(t, os.Rename(u.Home.Repo, moved))
	must.Succeed(t, os.Mkdir(u.Home.Repo, 0o700))
	u.Do("PATCH /api/projects/"+u.Repo, apitest.Body{"path": moved})
	second := u.Home.Claude.Wait(t, "banana").Conversation
	apitest.Expect(t, u.json("new", "--resume", second, "--surface", "chat"), "project_id", u.Repo)
}
