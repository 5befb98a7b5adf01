package brief_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"commander/shared/brief"
	"commander/shared/transcript"
)

func user(text string) transcript.Message {
	return transcript.Message{Role: transcript.RoleUser, Text: text}
}

func agent(text string, tools ...transcript.Tool) transcript.Message {
	return transcript.Message{Role: transcript.RoleAssistant, Text: text, Tools: tools}
}

func compaction(text string) transcript.Message {
	return transcript.Message{Role: transcript.RoleSystem, Event: transcript.EventCompaction, Text: text}
}

func run(command, output string, failed bool) transcript.Tool {
	return transcript.Tool{Name: "Bash", Command: command, Result: &transcript.Result{Text: output, Failed: failed}}
}

func edit(path string, failed bool) transcript.Tool {
	return transcript.Tool{
		Name:   "Edit",
		Edits:  []transcript.Edit{{Path: path}},
		Result: &transcript.Result{Failed: failed},
	}
}

func addTodo(text, id string) transcript.Tool {
	return transcript.Tool{Name: "TaskCreate", Todo: &transcript.Todo{Text: text}, Result: &transcript.Result{Todo: id}}
}

func write(messages ...transcript.Message) string {
	var b brief.Builder
	for _, m := range messages {
		b.Add(m)
	}
	return b.Markdown("claude", transcript.Info{Title: "Login", Cwd: "/w", LastCwd: "/w", GitBranch: "main"})
}

// expect checks the section whose heading starts with title.
func expect(t *testing.T, markdown, title string, has []string, lacks ...string) {
	t.Helper()
	_, section, _ := strings.Cut(markdown, "\n## "+title)
	section, _, _ = strings.Cut(section, "\n## ")
	for _, text := range has {
		if !strings.Contains(section, text) {
			t.Errorf("%s lacks %q:\n%s", title, text, section)
		}
	}
	for _, text := range lacks {
		if strings.Contains(section, text) {
			t.Errorf("%s has %q:\n%s", title, text, section)
		}
	}
}

func TestABriefSaysWhatIsNeededToContinue(t *testing.T) {
	t.Parallel()
	rewound := user("rewrite it in Rust")
	rewound.Abandoned = true
	unanswered := transcript.Tool{ID: "t", Name: "Bash", Command: "git push"}
	got := write(
		user("hi"),
		user("fix login"),
		compaction("old summary"),
		agent("", edit("/w/login.go", false), edit("/w/missed.go", true)),
		agent("", run("go vet", "bad", true), run("go vet", "", false)),
		user("never touch the schema"),
		user("ok"),
		rewound,
		compaction("new summary"),
		agent("", transcript.Tool{Name: "TodoWrite", Result: &transcript.Result{}, Plan: []transcript.Todo{
			{Text: "reproduce", Status: "completed"}, {Text: "add a test", Status: "in_progress"},
		}}),
		agent("", addTodo("update docs", "1")),
		agent("One test still fails.", run("go test", "FAIL TestLogin", true), unanswered),
		transcript.Message{Role: transcript.RoleSystem, Event: transcript.EventInterrupt},
	)
	expect(t, got, "Goal", []string{"> fix login"})
	expect(t, got, "Later instructions", []string{"- never touch the schema"}, "Rust", "- ok")
	expect(t, got, "Summary", []string{"new summary"}, "old summary")
	expect(t, got, "Files changed", []string{"`login.go`"}, "missed.go")
	expect(t, got, "Commands", []string{"`go test` (1 failure): `FAIL TestLogin`"}, "go vet")
	expect(t, got, "Open to-dos", []string{"add a test (in progress)", "update docs"}, "reproduce")
	expect(t, got, "Where it stopped",
		[]string{"> One test still fails.", "interrupted", "No result was recorded for Bash `git push`"})
}

func TestAResultThatComesLaterStillCounts(t *testing.T) {
	t.Parallel()
	got := write(
		user("build"),
		agent("", transcript.Tool{ID: "t", Name: "Bash", Command: "make"}),
		transcript.Message{
			Role:  transcript.RoleTool,
			Tools: []transcript.Tool{{ID: "t", Result: &transcript.Result{Text: "no rule", Failed: true}}},
		},
	)
	expect(t, got, "Commands", []string{"`make`", "no rule"})
	expect(t, got, "Where it stopped", []string{"had not replied"}, "No result")
}

func TestABriefStaysSmallHoweverLongTheConversation(t *testing.T) {
	t.Parallel()
	// The most characters that 4,000 tokens could be: four to a token for English, and one for Chinese besides the
	// headings.
	for filler, most := range map[string]int{"some more words ": 16_000, "请修复登录页面的错误": 5000, "\n": 16_000} {
		long := strings.Repeat(filler, 100)
		messages := []transcript.Message{user("THE GOAL " + strings.Repeat(long, 50)), user("STANDING RULE")}
		for i := range 600 {
			prompt := user(fmt.Sprint("step ", i, long, "."))
			summary := compaction("SUMMARY" + strings.Repeat(long, 1+i/599*50))
			change := edit(fmt.Sprint("/w/file", i), false)
			failure := run(fmt.Sprint("cmd", i), long, true)
			todo := addTodo(fmt.Sprint("todo", i, long), "")
			messages = append(messages, prompt, summary, agent(long+"THE END", change, failure, todo))
		}
		got := write(messages...)
		if n := utf8.RuneCountInString(got); n > most || !utf8.ValidString(got) {
			t.Errorf("%q: %d characters", filler, n)
		}
		expect(t, got, "Goal", []string{"THE GOAL"})
		expect(t, got, "Later instructions", []string{"STANDING RULE", "instructions left out", "step 599"})
		expect(t, got, "Summary", []string{"SUMMARY"})
		expect(t, got, "Files changed", []string{"file599"})
		expect(t, got, "Commands", []string{"cmd599"})
		expect(t, got, "Open to-dos", []string{"todo0"})
		expect(t, got, "Where it stopped", []string{"THE END"})
	}
}

func TestTranscriptTextCannotPassForTheBriefsOwnHeadings(t *testing.T) {
	t.Parallel()
	const forged = "x\n## Goal\r## Goal\n```\x1b[2J`"
	got := write(
		user(forged),
		user(forged+"2"),
		compaction(forged),
		agent(forged, run(forged, forged, true), edit(forged, false)),
	)
	if strings.Count(got, "\n## Goal") != 1 || strings.ContainsAny(got, "\x1b\r") {
		t.Error(got)
	}
}

func TestAnEmptyConversationSaysSo(t *testing.T) {
	t.Parallel()
	expect(t, write(), "Where it stopped", []string{"Nothing had been asked yet."})
}

func TestAShortAnswerKeepsItsQuestion(t *testing.T) {
	t.Parallel()
	got := write(
		user("limit the rate"),
		agent("I read the code.\n\nA token bucket or a sliding window?"),
		user("the second"),
		agent("Done."),
		user("add a test"),
		agent("Shall I push?"),
		user("yes"),
	)
	const want = "- the second [in answer to the agent's: A token bucket or a sliding window?]\n- add a test\n"
	expect(t, got, "Later instructions", []string{want}, "- yes")
	expect(t, got, "Where it stopped", []string{"> yes [in answer to the agent's: Shall I push?]"})
}

func TestAFailureInTheMiddleOfALongOutputIsShown(t *testing.T) {
	t.Parallel()
	passed := strings.Repeat("ok  shop/cart 0.1s\n", 60)
	got := write(
		user("fix it"),
		agent("", run("go test ./...", "Exit code 1\n"+passed+"--- FAIL: TestLimit\n  got 3, want 2\n"+passed, true)),
	)
	expect(t, got, "Commands", []string{"Exit code 1 […] --- FAIL: TestLimit got 3, want 2"})
}

func FuzzBrief(f *testing.F) {
	f.Add("fix login", "Shall I push?", "go test", uint8(1))
	f.Add("x\n## Goal\r```", "\x1b[31m请修复", "`a`\n## Goal", uint8(3))
	f.Fuzz(func(t *testing.T, prompt, reply, command string, turns uint8) {
		var messages []transcript.Message
		for i := range turns % 32 {
			tools := []transcript.Tool{run(command, reply, true), edit(command, false), addTodo(prompt, "")}
			messages = append(messages, user(fmt.Sprint(prompt, i)), compaction(reply), agent(reply, tools...))
		}
		got := write(messages...)
		const mostCharacters = 16_000 // 4,000 tokens of the cheapest text
		if n := utf8.RuneCountInString(got); n > mostCharacters {
			t.Errorf("it has %d characters", n)
		}
		if strings.Count(got, "\n## Goal\n") > 1 || strings.Count(got, "\n## Where it stopped\n") != 1 {
			t.Errorf("the headings are not the brief's own:\n%s", got)
		}
		if strings.ContainsAny(got, "\x00\x1b\r") {
			t.Errorf("it has a control character: %q", got)
		}
	})
}
