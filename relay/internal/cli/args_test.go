package cli

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"commander/relay/internal/testing/must"
)

// wordsOf splits a command line that has a | between its words.
func wordsOf(typed string) []string {
	return strings.FieldsFunc(typed, func(r rune) bool { return r == '|' })
}

func TestFlagsGoAnywhereAndTextMayStartWithAHyphen(t *testing.T) {
	t.Parallel()
	parser, err := kong.New(&Commands{})
	must.Succeed(t, err)
	for typed, want := range map[string]string{
		"":                                      "--help",
		"help|new":                              "new|--help|--",
		"--version":                             "version|--",
		"--|ls|--json":                          "ls|--json|--",
		"--server|ls|--json|ls":                 "ls|--server=ls|--json|--",
		"--json|token":                          "token|ls|--json|--",
		"token|-h":                              "token|--help",
		"token|--data-dir=d|new|ci":             "token|create|--data-dir=d|--|ci",
		"history|-n5":                           "history|--limit=5|--",
		"history|-n=5":                          "history|--limit=5|--",
		"history|-an|5":                         "history|--all|--limit=5|--",
		"history|-an":                           "--limit needs a value",
		"history|-ax":                           "unknown flag -ax",
		"history|--limt=5":                      "unknown flag --limt",
		"ls|-p.":                                "ls|--project=.|--",
		"show|-n5|--|-x":                        "show|--last=5|--|-x",
		"share|-fy|api":                         "share|create|--force|--yes|--|api",
		"lss|--json":                            "lss|--json|--",
		"new|run|rm|-rf|build":                  "new|--|run|rm|-rf|build",
		"send|api|-v":                           "send|--|api|-v",
		"send|api|git|log|--stat|--wait":        "send|--wait|--|api|git|log|--stat",
		"send|api|--|--wait":                    "send|--|api|--wait",
		"send|--|-x|hi":                         "send|--|-x|hi",
		"send|api|--wiat|hi":                    "unknown flag --wiat",
		"send|--wiat|api":                       "unknown flag --wiat",
		"new|- one|-n|-x":                       "new|--name=-x|--|- one",
		"new|-r| ":                              "--resume is empty",
		"new|--worktree=":                       "--worktree is empty",
		"new|--model=":                          "new|--model=|--",
		"new|--arg|--help":                      "new|--arg=--help|--",
		"new|--help me":                         "new|--|--help me",
		"new|--model=a b is wrong":              "new|--model=a b is wrong|--",
		"new|--blnak":                           "unknown flag --blnak",
		"new|--tokn=secret":                     "unknown flag --tokn",
		"new|claude|--blank|--worktre|x|fix it": "unknown flag --worktre",
		"new|Codex|--sandbox|read-only":         "unknown flag --sandbox",
		"new|fix it|--sandbox=on":               "unknown flag --sandbox",
		"new|audit|--permision-mode|plan":       "unknown flag --permision-mode",
		"new|audit|--blnak":                     "unknown flag --blnak",
		"new|codex|run|git|push|--force":        "new|--|codex|run|git|push|--force",
		"new|codex|--|--worktre|is a typo":      "new|--|codex|--worktre|is a typo",
		"new|--name":                            "--name needs a value",
		"search|--force":                        "search|--|--force",
	} {
		args, err := sortWords(parser.Model.Node, wordsOf(typed)).arranged()
		got := strings.Join(args, "|")
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), ";")
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}

func TestAMistypedFlagOrCommandGetsASuggestion(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"history --limt 5": "--limit",
		"token --jsno":     "--json",
		"histroy --json":   "history",
		"carryon -v":       "carryon",
	} {
		err := run(t.Context(), &Commands{}, strings.Fields(typed))
		equal(t, exitCode(err), exitUsage)
		contains(t, err.Error(), want)
	}
}
