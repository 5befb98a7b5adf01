package task

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"commander/shared/model"
)

func TestBranchesAreNamedFromThePrompt(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix the login bug":                           "fix-the-login-bug",
		"\ufeff\r\n  \n## Don’t crash\r\nMore":        "dont-crash",
		"--force $(rm -rf ~) `x` ../../a.lock":        "force-rm-rf-x-a-lock",
		"修复登录，谢谢":                                     "修复登录-谢谢",
		"❤️ !!!":                                      "task",
		strings.Repeat("long ", 30):                   "long-long-long-long-long-long-long-long",
		strings.Repeat("é", 500):                      strings.Repeat("é", 40),
		"\x1b[31mred\x1b[0m and \x1b]0;title\x07more": "red-and-0-title-more",
	} {
		if got := stemOf(model.NewTask{Prompt: prompt}); got != want {
			t.Errorf("%q gives %q, want %q", prompt, got, want)
		}
	}
}

func TestANameThatWasTypedAsABranchStays(t *testing.T) {
	for name, want := range map[string]string{
		" feature/ABC-12 ": "feature/ABC-12",
		"Fix and/or test":  "fix-and-or-test",
		"Login":            "login",
		"":                 "src-login-ts",
	} {
		if got := stemOf(model.NewTask{Name: name, Prompt: "src/login.ts"}); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}

func FuzzASlugIsAShortBranchName(f *testing.F) {
	f.Add("Don't break --force; rm -rf $(x)")
	f.Add("../@{-1}.lock")
	f.Add(strings.Repeat("語", 100))
	isSlug := regexp.MustCompile(`^[\pL\pN\pM]+(-[\pL\pN\pM]+)*$`).MatchString
	f.Fuzz(func(t *testing.T, text string) {
		if got := slug(text); !isSlug(got) || utf8.RuneCountInString(got) > longestSlug {
			t.Errorf("%q has the slug %q", text, got)
		}
	})
}
