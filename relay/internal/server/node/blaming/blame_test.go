// Package blaming tests blame, and the history of a repository, with the real agents and git.
package blaming

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

type input = map[string]any

// shop is a repository in which agents and a person work.
type shop struct {
	*nodetest.Node
	t *testing.T
	// conversations has the conversation of each prompt.
	conversations map[string]string
}

func newShop(t *testing.T) *shop {
	t.Helper()
	t.Parallel()
	return &shop{nodetest.Start(t), t, map[string]string{}}
}

func (s *shop) run(dir, program string, args ...string) {
	s.t.Helper()
	cmd := s.Home.Command(s.t.Context(), program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

func (s *shop) sh(dir, script string) {
	s.t.Helper()
	s.run(dir, "/bin/sh", "-ec", script)
}

func (s *shop) claude(dir, prompt string, flags []string, calls ...testkit.Call) {
	s.t.Helper()
	s.Home.Claude.Script(prompt, calls...)
	s.run(dir, "claude", append([]string{"-p", prompt}, flags...)...)
	s.conversations[prompt] = s.Home.Claude.Wait(s.t, prompt).Conversation
}

func (s *shop) codex(dir, prompt string, calls ...testkit.Call) {
	s.t.Helper()
	s.Home.Codex.Script(prompt, calls...)
	s.run(dir, "codex", "exec", "--sandbox", "danger-full-access", prompt)
	s.conversations[prompt] = s.Home.Codex.Wait(s.t, prompt).Conversation
}

// byHand replaces pairs of texts, as a person would in an editor.
func (s *shop) byHand(path string, pairs ...string) {
	s.t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		s.t.Fatal(err)
	}
	apitest.WriteFile(s.t, path, strings.NewReplacer(pairs...).Replace(string(text)))
}

var allowed = []string{"--permission-mode", "acceptEdits"}

func read(path string) testkit.Call {
	return testkit.Call{Tool: "Read", Input: input{"file_path": path}}
}

func write(path, content string) testkit.Call {
	return testkit.Call{Tool: "Write", Input: input{"file_path": path, "content": content}}
}

func edit(path, old, text string) testkit.Call {
	return testkit.Call{Tool: "Edit", Input: input{"file_path": path, "old_string": old, "new_string": text}}
}

func patch(lines ...string) testkit.Call {
	text := "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch"
	return testkit.Call{Tool: "exec_command", Input: input{"cmd": "apply_patch <<'EOF'\n" + text + "\nEOF"}}
}

// expectBlame takes each line of the file, after the prompt that wrote it.
func (s *shop) expectBlame(path string, want [][2]string) {
	s.t.Helper()
	s.Rescan()
	lines := s.Get("/api/projects/" + s.Repo + "/blame?path=" + path).Get("lines").Array()
	if len(lines) != len(want) {
		s.t.Fatalf("the file has %d lines, not %d: %v", len(lines), len(want), lines)
	}
	for i, line := range lines {
		prompt, text := want[i][0], want[i][1]
		got := [3]string{line.Get("sid").Str, line.Get("prompt").Str, line.Get("text").Str}
		if got != [3]string{s.conversations[prompt], prompt, text} {
			s.t.Errorf("line %d is %q, but %q wrote %q", i+1, got, prompt, text)
			continue
		}
		if prompt == "" {
			continue
		}
		message := s.Get("/api/claude-sessions/" + got[0] + "/prompts?detail=full&limit=1&messageId=" +
			line.Get("messageId").Str + "&subagent=" + line.Get("subagent").Str).Get("messages.0")
		if message.Get("messageId").Str != line.Get("messageId").Str || !message.Get("tools.0.edits.0").Exists() {
			s.t.Errorf("line %d leads to no edit: %s", i+1, message.Raw)
		}
	}
}

func TestBlameIsRightOnEveryLineAfterAgentsAndAPersonHaveEditedAFile(t *testing.T) {
	const (
		start    = "Write the cart"
		tax      = "Add the tax"
		guard    = "Guard the loop"
		delegate = "Have somebody raise the rate"
		refused  = "Say that it is free"
		forked   = "Name the package better"
		discount = "Add a discount"
		rival    = "Add a discount, another way"
		shipping = "Add shipping"
		person   = ""
	)
	s := newShop(t)
	repo := s.Home.Repo
	cart := filepath.Join(repo, "cart.go")

	s.claude(repo, start, allowed, write(cart, "package cart\n\nconst rate = 20\n\nfunc Total(items []Item) int {\n"+
		"\tsum := 0\n\tfor _, item := range items {\n\t\tsum += item.Price\n\t}\n\treturn sum\n}\n"),
		edit(cart, "no such text", "func Mine() int {"))
	s.byHand(cart, "func Total", "func Mine() int {\n\tsum := 0\n\treturn sum\n}\n\nfunc Total")
	s.codex(repo, tax,
		patch("*** Update File: cart.go", "@@", "-no such text", "+func Mine() int {"),
		patch("*** Update File: cart.go", "@@", " \t}", "+\tsum += sum * rate / 100", " \treturn sum"))
	s.claude(repo, guard, allowed, read(cart), edit(cart,
		"\tfor _, item := range items {\n\t\tsum += item.Price\n\t}\n",
		"\tif items != nil {\n\t\tfor _, item := range items {\n\t\t\tsum += item.Price\n\t\t}\n\t}\n"))
	s.Home.Claude.Script("Raise it", read(cart), edit(cart, "20", "21"))
	s.claude(repo, delegate, allowed, testkit.Call{
		Tool: "Agent", Input: input{"description": "Rate", "subagent_type": "general-purpose", "prompt": "Raise it"},
	})
	s.claude(repo, refused, []string{"--permission-mode", "dontAsk"},
		read(cart), edit(cart, "func Total", "// It is free.\nfunc Total"))
	s.byHand(cart, "func Total", "// It is free.\nfunc Total")
	s.claude(repo, forked, append([]string{"--resume", s.conversations[start], "--fork-session"}, allowed...),
		read(cart), edit(cart, "package cart", "package shop"))

	// Two attempts at a discount share a line. One is merged, and so is a worktree that Claude made for itself.
	won, lost := filepath.Join(s.Home.Dir, "won"), filepath.Join(s.Home.Dir, "lost")
	own := repo + "/.claude/worktrees/otter"
	s.sh(repo, "git add cart.go; git commit -qm cart; git worktree add -q ../won; git worktree add -q ../lost")
	attempt := func(body string) testkit.Call {
		return patch(
			"*** Update File: cart.go",
			"@@",
			" const rate = 21", " ",
			"+func Discount() int {",
			"+\t"+body,
			"+}", "+",
		)
	}
	s.codex(won, discount, attempt("return rate / 2"))
	s.codex(lost, rival, attempt("return percentOff(coupon)"))
	s.claude(repo, shipping, append([]string{"--worktree", "otter"}, allowed...), read(own+"/cart.go"),
		edit(own+"/cart.go", "\tsum += sum * rate / 100\n", "\tsum += sum * rate / 100\n\tsum += shipping(items)\n"))
	s.sh(won, "git commit -qam discount")
	s.sh(own, "git commit -qam shipping")
	s.Rescan()
	history := "/api/claude-sessions?worktrees=1&project=" + s.Repo
	apitest.Expect(t, s.Get(history), "sessions.#", "9")
	s.sh(repo, `git merge -q --squash won; git commit -qm discount
		git merge -q --squash worktree-otter; git commit -qm ship
		for tree in ../won ../lost .claude/worktrees/otter; do git worktree remove -ff $tree; done`)
	s.byHand(cart, "\t", "    ", "item.Price", "item.Price * item.Count")

	want := [][2]string{
		{forked, "package shop"},
		{start, ""},
		{delegate, "const rate = 21"},
		{start, ""},
		{discount, "func Discount() int {"},
		{discount, "    return rate / 2"},
		{discount, "}"},
		{discount, ""},
		{person, "func Mine() int {"},
		{person, "    sum := 0"},
		{person, "    return sum"},
		{person, "}"},
		{person, ""},
		{person, "// It is free."},
		{start, "func Total(items []Item) int {"},
		{start, "    sum := 0"},
		{guard, "    if items != nil {"},
		{start, "        for _, item := range items {"},
		{person, "            sum += item.Price * item.Count"},
		{start, "        }"},
		{guard, "    }"},
		{tax, "    sum += sum * rate / 100"},
		{shipping, "    sum += shipping(items)"},
		{start, "    return sum"},
		{start, "}"},
	}
	s.expectBlame("cart.go", want)
	apitest.Expect(t, s.Get(history), "sessions.#", "9")
	apitest.Expect(t, s.Get("/api/transcripts/edits?path=~/shop-api/cart.go"), "edits.#.prompt",
		`["`+strings.Join([]string{shipping, rival, discount, forked, delegate, guard, tax, start}, `","`)+`"]`,
		"edits.4.task", "Raise it")
	for prompt, edits := range map[string]string{forked: "[1]", delegate: "[1]", refused: "[]"} {
		apitest.Expect(t, s.Get("/api/claude-sessions/"+s.conversations[prompt]+"/files"), "files.#.edits", edits)
	}

	rename := patch("*** Update File: cart.go", "*** Move to: shop.go", "@@", "-package shop", "+package store")
	s.codex(repo, "Rename it", rename)
	want[0] = [2]string{"Rename it", "package store"}
	s.expectBlame("shop.go", want)
}
