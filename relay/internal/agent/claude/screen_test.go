package claude

import (
	"slices"
	"testing"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/agent/screen/screentest"
)

func TestScreens(t *testing.T) {
	const bash, fourWays = "approve Bash: x", "1 allow, 2 allow_always, 3 allow_always, 4 deny text"
	const threeWays = "1 allow, 2 allow_always, 3 deny text"
	screentest.Run(t, Agent{}, []screentest.Case{
		{Screen: "empty", Want: "prompt: "},
		{Screen: "queued", Want: "prompt: "},
		{Screen: "colourless", Want: "prompt: "},
		{Screen: "inline", Want: "prompt: "},
		{Screen: "named", Want: "prompt: "},
		{Screen: "draft", Want: "prompt: delete the"},
		{Screen: "lines", Want: "prompt: a    b\nline 2"},
		{Screen: "scrolled", Want: "prompt: touch file-23;"},
		{Screen: "pasted", Want: "prompt: [Pasted text #1 +4 lines]"},
		{Screen: "shell", Want: "prompt: !touch bang"},

		{Screen: "agents", Want: "unknown"}, // its box would start another conversation
		{Screen: "subagent", Want: "unknown"},
		{Screen: "footer", Want: "unknown"},
		{Screen: "transcript", Want: "unknown"},
		{Screen: "suspended", Want: "suspended"},

		{
			Screen:  "permission",
			Hint:    bash,
			Want:    "permission: Do you want to proceed?",
			Options: fourWays,
			Detail:  "touch risky.txt",
		},
		{
			Screen:  "narrow",
			Hint:    bash,
			Want:    "permission: Do you want to proceed?",
			Options: fourWays,
			Detail:  "twelve > risky.txt",
		},
		{
			Screen:  "cut",
			Hint:    bash,
			Want:    "permission: Do you want",
			Options: threeWays,
			Detail:  "echo line60",
			Cut:     true,
		},
		{
			Screen:  "edit",
			Hint:    "approve Write: x",
			Want:    "permission: Do you want to create",
			Options: threeWays,
			Detail:  "1 hello",
		},
		{
			Screen:  "plan",
			Want:    "plan: Would you like",
			Options: "1 allow_always, 2 allow, 3 deny text",
			Detail:  "1. Copy the rows.",
		},
		{Screen: "question", Want: "question: Which database?", Options: "1 other, 2 other, 3 other text, esc deny"},
		{
			Screen:  "choices",
			Want:    "question: Which features?",
			Options: "1 other, 2 other, 3 other, 4 other text, next other, esc deny",
		},
		{
			Screen:  "form",
			Want:    "form: MCP server “shop”",
			Options: "text other text, field-2 other, field-3 other, accept allow, decline deny",
			Detail:  "Region: not set",
		},
		{Screen: "switch", Want: "dialog: Switch model?", Options: "1 allow, 2 deny"},
		{Screen: "config", Want: "dialog: Settings", Options: "esc deny"},
		{Screen: "trust", Want: "trust: Trust this folder?", Options: "1 deny, 2 allow", Detail: "/home/demo"},
		{Screen: "code", Want: "sign_in: Login", Options: "text other text, esc deny", Detail: "https://example.com"},
		{Screen: "login", Want: "sign_in: Login", Options: "1 other, 2 other, 3 other, esc deny"},
	})
}

func TestTheCommandsOnOfferAreRead(t *testing.T) {
	offered := Agent{}.Read(screentest.Load(t, "completions"), "").Prompt.Completions
	if !slices.Contains(offered, "/model") || slices.Contains(offered, "/mod") {
		t.Errorf("got %q", offered)
	}
}

func TestAReplyIsFoundBelowAPromptThatIsHigherThanTheScreen(t *testing.T) {
	shown := lastExchange(screen.Rows{"  line 2", "  end", "", "● Yes.", "", "✻ Worked for 0s"})
	if !shown.Ended || !shown.Follows(screen.Exchange{}, "line 1\nline 2\nend") {
		t.Errorf("%+v is not the reply", shown)
	}
	if shown.Follows(screen.Exchange{}, "another prompt") || shown.Follows(shown, "line 1\nline 2\nend") {
		t.Error("an earlier exchange passes for the reply")
	}
	if lastExchange(screen.Rows{"", "● Yes."}).Follows(screen.Exchange{}, "anything") {
		t.Error("a reply without any of its prompt passes for the reply")
	}
}

func FuzzScreen(f *testing.F) {
	hints := map[string]string{"permission": "approve Bash: x", "cut": "approve Bash: x", "edit": "approve Write: x"}
	screentest.Fuzz(f, Agent{}, screentest.Recorded(f, hints))
}
