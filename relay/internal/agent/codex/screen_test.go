package codex

import (
	"testing"

	"commander/relay/internal/agent/screen/screentest"
)

func TestScreens(t *testing.T) {
	const runs = "permission: Would you like to run the following command?"
	const threeWays = "1 allow, 2 allow_always, 3 deny text"
	screentest.Run(t, Agent{}, []screentest.Case{
		{Screen: "empty", Want: "prompt: "},
		{Screen: "inline", Want: "prompt: "},
		{Screen: "draft", Want: "prompt: delete the"},
		{Screen: "lines", Want: "prompt: a b\nline 2"},
		{Screen: "scrolled", Want: "prompt: echo line43\necho line44"},
		{Screen: "pasted", Want: "prompt: [Pasted Content 1420 chars]"},
		{Screen: "shell", Want: "prompt: !touch bang"},

		{Screen: "search", Want: "unknown"},
		{Screen: "side", Want: "unknown"}, // its prompt writes to another conversation

		{Screen: "permission", Want: runs, Options: threeWays, Detail: "$ touch risky.txt"},
		{Screen: "narrow", Want: runs, Options: threeWays, Detail: "twelve > risky.txt"},
		{Screen: "cut", Want: runs, Options: threeWays, Detail: "echo line2", Cut: true},
		{Screen: "edit", Want: "permission: Would you like to make", Options: threeWays, Detail: "+hello"},
		{
			Screen:  "tool",
			Want:    "permission: Allow the shop MCP server",
			Options: "1 allow, 2 allow_always, 3 allow_always, 4 deny",
		},
		{
			Screen:  "plan",
			Want:    "plan: Implement this plan?",
			Options: "1 allow, 2 allow, 3 deny",
			Detail:  "1. Copy the rows.",
		},
		{Screen: "question", Want: "question: Which database?", Options: "1 other, 2 other, 3 other text, esc deny"},
		{
			Screen:  "form",
			Want:    "form: Release name",
			Options: "text other text, enter other, decline deny",
			Detail:  "Where shall",
		},
		{Screen: "review", Want: "dialog: Custom review instructions", Options: "text other text, esc deny"},
		{Screen: "trust", Want: "trust: Folder access", Options: "1 allow, 2 deny", Detail: "/home/demo"},
		{Screen: "login", Want: "sign_in: Welcome to Codex", Options: "1 other, 2 other, 3 other"},
		{Screen: "key", Want: "sign_in: Welcome to Codex", Options: "esc deny", Detail: "API key"},
		{Screen: "upgrade", Want: "dialog: Meet", Options: "1 other, 2 other, esc deny"},
	})
}

func TestOnlyInPlanModeMayADialogOpenOverADraft(t *testing.T) {
	for name, want := range map[string]bool{"planning": true, "empty": false} {
		if got := (Agent{}).Read(screentest.Load(t, name), "").Prompt.Exposed; got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func FuzzScreen(f *testing.F) { screentest.Fuzz(f, Agent{}, screentest.Recorded(f, nil)) }
