package furnish

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAScriptHidesNothing(f *testing.F) {
	f.Add("[scripts]\nsetup = \"\"\"\nnpm ci\necho é\"\"\"\ncheck = 'make' # quick\n")
	f.Add("scripts = { run = \"a\\u202eb\", other = { deep = [1] } }")
	f.Add("[[scripts]]\nsetup = npm install")
	f.Fuzz(func(t *testing.T, text string) {
		scripts, problems := parseScripts(text)
		for _, command := range []string{scripts.Setup, scripts.Run, scripts.Check, scripts.Teardown} {
			if strings.ContainsFunc(command, isHidden) || !utf8.ValidString(command) {
				t.Errorf("it proposes %q", command)
			}
		}
		expectReadable(t, scriptsFile, problems)
	})
}

func FuzzAPatternStaysInItsFolder(f *testing.F) {
	f.Add(".env \n# Ours\n./config/local.json\n!.env.test\na\\ \n\\#b\n")
	f.Add("../.ssh/*\n~/.aws\na[bc\nconfig\\local.json\ncaf\xe9")
	f.Fuzz(func(t *testing.T, text string) {
		patterns, problems := parseIncludes(text, "a[1]")
		for _, pattern := range patterns {
			isInFolder := strings.HasPrefix(strings.TrimPrefix(pattern, "!"), `/a\[1]/`)
			if !isInFolder || strings.Contains(pattern+"/", "/../") || strings.ContainsAny(pattern, "\x00\r\n") {
				t.Errorf("git would be given %q", pattern)
			}
		}
		expectReadable(t, includeFile, problems)
	})
}

// expectReadable checks that each problem names its line, and is text that Postgres takes.
func expectReadable(t *testing.T, file string, problems []string) {
	t.Helper()
	for _, problem := range problems {
		isText := utf8.ValidString(problem) && !strings.Contains(problem, "\x00")
		if !isText || !strings.HasPrefix(problem, file+", line ") {
			t.Errorf("a problem reads %q", problem)
		}
	}
}
