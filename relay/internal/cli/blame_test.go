package cli

import (
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

func TestALineLeadsToItsConversation(t *testing.T) {
	u := newUser(t)
	const prompt = "Write the cart"
	cart := u.Home.Repo + "/src/cart.go"
	write := apitest.Body{"file_path": cart, "content": "package cart\nvar items []Item\n"}
	u.Home.Claude.Script(prompt, testkit.Call{Tool: "Write", Input: write})
	must.Succeed(t, u.program("claude", "-p", prompt, "--permission-mode", "acceptEdits").Run())
	id := u.Home.Claude.Wait(t, prompt).Conversation
	apitest.WriteFile(t, cart, "package cart\n// \x1b[2Jmine\nvar items []Item\n")
	tree := apitest.NewTranscript(t, u.Home.Repo+"/.claude/worktrees/otter").Prompt("Try another way")
	tree.Edit("src/cart.go", "var items []Item", "var items map[string]Item")
	tree.Save(u.Home.ClaudeRoot)
	u.Rescan()

	for _, typed := range []string{"src/cart.go:3", "./src/cart.go:3:1", cart + ":3", "~/shop-api/src/cart.go#L3"} {
		apitest.Expect(t, u.json("blame", typed), "lines.#", "1", "lines.0.line", "3", "lines.0.sid", id)
	}
	apitest.Expect(t, u.json("blame", "src/cart.go:2-3"), "lines.#.line", "[2,3]", "conversations.#", "1")
	contains(t, u.run("blame", "-p", "shop-api", "src/cart.go"), "1\t"+id, "2\t-\t", prompt+"\tvar items []Item")
	screen, _ := u.atTerminal(80, "blame", "src/cart.go")
	contains(t, screen, id[:8], prompt, "not known", "1 │ package cart", "2 │ // mine")
	screen, _ = u.atTerminal(80, "blame", "src/cart.go:1")
	contains(t, screen, "you: "+prompt, "--fork")
	contains(t, u.run("blame", "src/cart.go:1", "--read"), prompt, "▸ Write")

	u.fails(exitUsage, "outside every project", "blame", "/etc/passwd")
	u.fails(exitUsage, "no line 9", "blame", "src/cart.go:9")
	u.fails(exitUsage, "name the line", "blame", "src/cart.go", "--fork")
	u.fails(exitNotFound, "no file", "blame", "src/none.go")
	u.fails(exitNotFound, "not known", "blame", "src/cart.go:2", "--read")

	apitest.Expect(t, u.json("history", "--file", "src/cart.go"), "#.sid", `["`+tree.ID+`","`+id+`"]`)
	apitest.Expect(t, u.json("history", "-p", ".", "--file", "src/cart.go:3", "-n", "1"), "#.sid", `["`+tree.ID+`"]`)
	apitest.Expect(t, u.json("history", "-p", "."), "#", "2")
	apitest.Expect(t, u.json("history", "-p", ".", "--no-worktrees"), "#", "1")
	for _, args := range [][]string{{}, {"src"}, {"."}, {"Cart"}, {"-p", "."}} {
		contains(t, u.run(append([]string{"files"}, args...)...), cart+"\t"+tree.ID+"\tTry another way")
	}
	apitest.Expect(t, u.json("files", "-p", ".", "--no-worktrees"), "#.last.sid", `["`+id+`"]`)
	u.fails(exitUsage, "commander files src", "history", "--file", "src")
	contains(t, u.run("show", id, "--files"), cart+"\t1\t")

	session := u.run("blame", "src/cart.go:1", "--fork")
	apitest.Expect(t, u.Get("/api/sessions/"+session), "birth.kind", "fork", "birth.from", id)

	// A repository need not be a project.
	must.Succeed(t, u.program("git", "init", "-q", "../other").Run())
	apitest.WriteFile(t, u.Home.Dir+"/other/a.txt", "one\n")
	equal(t, strings.Fields(u.run("blame", "../other/a.txt"))[0], "1")
}
