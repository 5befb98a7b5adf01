package cli

import (
	"os"
	"path/filepath"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func TestAPersonaIsSavedChangedAndDeleted(t *testing.T) {
	u := newUser(t).with("DEPLOY_KEY=hunter2", "COMMANDER_MODEL=not-for-personas")
	servers := filepath.Join(u.Home.Dir, "servers.json")
	apitest.WriteFile(t, servers, `{"mcpServers": {"stock": {"command": "stock", "args": ["hunter2"]}}}`)
	u.piping("Be brief.\nBe kind.\n").run("persona", "add", "reviewer", "-a", "claude", "--permission-mode", "plan",
		"-i", "-", "-e", "DEPLOY_KEY", "-e", "STAGE=a,b", "--mcp-config", servers, "--arg=--verbose", "--node", "one")
	equal(t, u.run("persona"), "reviewer\tclaude\t\tplan\tDEPLOY_KEY,STAGE\tstock")
	contains(t, u.run("persona", "show", "reviewer"), "args     --verbose\n", "\n\nBe brief.\nBe kind.")
	equal(t, u.run("__complete", "new", "--persona", "r"), "reviewer\tclaude")

	changed := u.json("persona", "set", "reviewer", "-m", "haiku", "--permission-mode", "", "--arg", "",
		"--remove-env", "STAGE", "--remove-mcp", "stock")
	apitest.Expect(t, changed, "model", "haiku", "permissionMode", "", "args", "",
		"env|@ugly", `["DEPLOY_KEY"]`, "mcpServers", "[]", "instructions", "Be brief.\nBe kind.")

	u.fails(exitUsage, "no permission mode", "persona", "set", "reviewer", "--permission-mode", "read-only")
	u.fails(exitUsage, "names no variable", "persona", "set", "reviewer", "-e", "NOT_EXPORTED")
	u.piping(`{"stock": {}}`).fails(exitUsage, "mcpServers", "persona", "set", "reviewer", "--mcp-config", "-")
	u.fails(exitNotFound, `no "STAEG"`, "persona", "set", "reviewer", "--remove-env", "STAEG")

	u.run("persona", "default", "reviewer")
	u.fails(exitFailed, "default of shop-api", "persona", "rm", "reviewer")
	u.run("persona", "default", "none")
	u.run("persona", "rm", "reviewer")
	u.fails(exitNotFound, "no persona", "persona", "show", "reviewer")
}

func TestSessionsAndAttemptsTakeAPersona(t *testing.T) {
	u := newUser(t)
	const agents = "[scribe]\ncommand = ['sh', '-c', 'echo \"$SIGNED\" >note.txt', 'scribe']\nprompt = ['{prompt}']\n"
	must.Succeed(t, os.WriteFile(filepath.Join(u.Config.DataDir, "agents.toml"), []byte(agents), 0o600))
	for _, name := range []string{"ann", "bob"} {
		u.with("SIGNED=by "+name).run("persona", "add", name, "-a", "scribe", "-e", "SIGNED")
	}
	apitest.Expect(t, u.json("new", "--persona", "ann"), "agent", "scribe", "persona", "ann")
	u.fails(exitUsage, "is for scribe", "new", "shell", "--persona", "ann")

	task := u.json("task", "--persona", "ann", "--persona", "bob", "--wait", "sign it")
	apitest.Expect(t, task, "attempts.#.persona", `["ann","bob"]`)
	for _, attempt := range task.Get("attempts").Array() {
		dir := u.Get("/api/projects").Get(`projects.#(id=="` + attempt.Get("project_id").Str + `").path`).Str
		note, err := os.ReadFile(filepath.Join(dir, "note.txt"))
		must.Succeed(t, err)
		equal(t, string(note), "by "+attempt.Get("persona").Str+"\n")
	}
}
