package gemini

import (
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/screen/screentest"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
)

func TestALaunchThatGeminiCannotCarryOutIsRefused(t *testing.T) {
	for cause, launch := range map[string]agent.Launch{
		"may not hold -i":       {Options: model.Options{Args: []string{"-i", "hello"}}},
		"no permission mode":    {Options: model.Options{PermissionMode: "acceptEdits"}},
		"that is named .gemini": {Root: agent.Root{Root: model.Root{Path: "/accounts/gemini"}, Named: true}},
	} {
		if _, err := (Agent{}).Command(launch); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestACommandKeepsTheUsersOptionsAndHasNoPrompt(t *testing.T) {
	command, err := Agent{}.Command(agent.Launch{
		Kind: model.Resume, NativeID: "abc", Prompt: "hello", OwnDir: `/my "data"`,
		Options: model.Options{PermissionMode: modePlan, Args: []string{"--yolo", "--debug"}},
		Env:     agent.Environment{"NODE_OPTIONS=--no-warnings"},
	})
	want := []string{"gemini", "--resume", "abc", "--approval-mode", "plan", "--debug"}
	if err != nil || !slices.Equal(command.Argv, want) || !command.TypesPrompt {
		t.Errorf("got %+v and %v", command, err)
	}
	if got := command.Env.Get("NODE_OPTIONS"); got != `--require="/my \"data\"/preload.cjs" --no-warnings` {
		t.Errorf("Node's options are %s", got)
	}
}

// picture has its cursor in the place of a ‸.
func picture(rows ...string) vt.Picture {
	p := vt.Picture{Cols: 80, TakesPastes: true, CursorY: len(rows)}
	for y, row := range append(rows, "") {
		if before, _, hasCursor := strings.Cut(row, "‸"); hasCursor {
			p.CursorX, p.CursorY = len([]rune(before)), y
		}
		p.Rows = append(p.Rows, vt.PictureRow{Text: strings.Replace(row, "‸", "", 1)})
	}
	return p
}

var top, bottom, line = strings.Repeat("▄", 20), strings.Repeat("▀", 20), strings.Repeat("─", 20)

func TestOnlyTheBandWithTheCursorIsThePrompt(t *testing.T) {
	for draft, rows := range map[string][]string{
		"":                  {top, " > ‸  Type your message or @path/to/file", bottom},
		"Type your message": {top, " > Type your message‸", bottom},
		"a\n\n> b":          {top, " > earlier", bottom, top, " * a", "", "   > b‸", bottom},
		"!ls":               {line, " ! ls‸", line},
	} {
		if got := (Agent{}).Read(picture(rows...), "").Prompt; got == nil || got.Draft != draft {
			t.Errorf("%q was read as %+v", draft, got)
		}
		if (Agent{}).Read(picture(rows...), `{"mayAsk":true}`).Prompt != nil {
			t.Errorf("%q takes text while a dialog is about to open", draft)
		}
		if (Agent{}).Read(picture(rows...), `{"isLoading":true}`).Prompt != nil {
			t.Errorf("%q takes text before the conversation is loaded", draft)
		}
	}
	view := Agent{}.Read(picture(top, " > earlier", bottom, "╭──╮", "│ ✓ Shell ls │", "╰──╯"), "")
	if view.Prompt != nil || view.Dialog != nil {
		t.Errorf("an earlier prompt and a tool's output were read as %+v", view)
	}
}

func TestAMenuInTheMiddleOfATurnInterruptsIt(t *testing.T) {
	menu := picture(
		"╭───────────────────────────╮",
		"│ Usage limit reached.      │",
		"│                           │",
		"│ ● 1. Keep trying          │",
		"│   2. Stop                 │",
		"╰───────────────────────────╯",
	)
	d := Agent{}.Read(menu, "").Dialog
	if d == nil || !d.Interrupts || d.Title != "Usage limit reached." || d.Choices[1].Label != "Stop" {
		t.Errorf("it was read as %+v", d)
	}
}

func TestWhatAModelWritesCannotPassForAMode(t *testing.T) {
	reply := []string{"✦ Look:", "  " + line, "   YOLO Ctrl+Y", top, " > the next prompt", bottom}
	if s := (Agent{}).Watch().Screen(model.Settings{}, strings.Join(reply, "\n"), true); s.PermissionMode != "" {
		t.Errorf("the mode is %s", s.PermissionMode)
	}
}

func FuzzScreen(f *testing.F) {
	boxed := func(rows ...string) screentest.Seed {
		drawn := []string{"╭──╮"}
		for _, row := range rows {
			drawn = append(drawn, "│ "+row+" │")
		}
		return screentest.Seed{Picture: picture(append(drawn, "╰──╯")...)}
	}
	screentest.Fuzz(f, Agent{}, []screentest.Seed{
		{Picture: picture(line, " YOLO", top, " > a‸", bottom, " ~  gemini-3"), Hint: `{"receipts":1}`},
		boxed("? Shell", "│ touch a │", "Allow?", "● 1. Allow once", "  2. Modify", "  3. No (esc)", "▼"),
		boxed("Answer Questions", "← a →", "Which?", "● 1. [ ] A", "  2. [x] ‸Own", "     Done", "Enter to submit"),
		boxed("Answer Questions", "Why?", "> ‸", "(Press Esc to cancel)"),
		boxed("A plan", "  1. Yes, automatically accept edits", "● 2. ‸Type"),
		boxed("Usage limit reached /model", "● 1. Keep trying", "  2. Stop"),
	})
}
