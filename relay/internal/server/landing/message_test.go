package landing

import (
	"strings"
	"testing"
	"unicode/utf8"

	"commander/relay/internal/machine"
	"commander/shared/model"
)

func TestASubjectIsAPromptsFirstSentence(t *testing.T) {
	for prompt, want := range map[string]string{
		"":                               "",
		"\n fix the login.\r\nIt hangs.": "Fix the login",
		"Fix the login on phones. It hangs after a while.": "Fix the login on phones",
		"fix: keep v1.2 working":                           "fix: keep v1.2 working",
		"\ufeff---\n## Fix #12\nIt hangs.":                 "Fix #12",
		"1. add a test":                                    "1. add a test",
		"éviter \x1b[31mle bogue":                          "Éviter le bogue",
		strings.Repeat("word ", 40):                        "Word" + strings.Repeat(" word", 13),
		strings.Repeat("語", 100):                           strings.Repeat("語", 72),
	} {
		if got := subjectOf(prompt); got != want {
			t.Errorf("%q gave %q, want %q", prompt, got, want)
		}
	}
}

func TestMessagesAreSuggestedFromThePurposeTheCommitsOrTheFiles(t *testing.T) {
	one, two := []string{"Add a\n\nBecause."}, []string{"Add a\n\nBecause.", "Test a"}
	for _, c := range []struct {
		purpose           string
		messages, files   []string
		commit, squashing string
	}{
		{"fix login", nil, []string{"a"}, "Fix login", "Fix login"},
		{"", nil, []string{"src/a.go", "b.go"}, "Update a.go and b.go", "Update a.go and b.go"},
		{"fix login", one, nil, "Update files", "Add a\n\nBecause."},
		{"fix login", one, []string{"a", "b", "c"}, "Update a and 2 other files", "Fix login\n\n* Add a"},
		{"", two, []string{"a"}, "Update a", "Add a\n\n* Add a\n* Test a"},
	} {
		work := machine.Work{Commits: len(c.messages), Messages: c.messages, Uncommitted: c.files}
		commit, squashing := commitMessage(c.purpose, work), mergeMessage(c.purpose, work, model.Squash)
		if commit != c.commit || squashing != c.squashing {
			t.Errorf("%+v gave %q and %q", c, commit, squashing)
		}
	}
}

func FuzzASubjectIsOneShortLine(f *testing.F) {
	f.Add("fix the login. Then the rest\r\nand more")
	f.Add(strings.Repeat("é", 100))
	f.Add("\ufeff\n\n\x1b[1me.g. this\x00")
	f.Fuzz(func(t *testing.T, prompt string) {
		subject := subjectOf(prompt)
		if utf8.RuneCountInString(subject) > longestSubject || strings.ContainsAny(subject, "\r\n\x00") {
			t.Errorf("%q has the subject %q", prompt, subject)
		}
	})
}
