package custom_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/custom"
	"commander/shared/model"
)

func read(t *testing.T, text string) (definitions []agent.Definition, problems []string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "agents.toml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return custom.Read(file, []string{"shell"})
}

func TestAMistakeNamesItsLineAndCostsOnlyItsAgent(t *testing.T) {
	const above, below = "[first]\ncommand = 'a'\n\n", "\n[last]\ncommand = 'z'\n"
	for table, want := range map[string]string{
		"[x]\ncommand = [\"x\"":                           ":5: ",
		"[x]\ncommand = \"x":                              ":5: ",
		"[x]\ncommand = \"\"\"x":                          ":5: ",
		"[x\ncommand = 'x'":                               ":4: ",
		"[x]\ncommand = 'x'\ncommand = 'y'":               ":6: ",
		"[x]\ntitle = 'X'":                                ":4: [x] has no command",
		"[x]\ntitle = 'X'\ncommand = []":                  ":6: [x] has no command",
		"[x]\ncommand = 'x'\npromt = 'y'":                 ":6: promt of [x] is not a setting",
		"[x]\ncommand = ['x', 1]":                         ":5: command of [x] must be a list",
		"[x]\ncommand = 'x \"y'":                          ":5: command of [x] has a quote",
		"[x]\ncommand = './x'":                            ":5: command of [x] is a relative path",
		"[x]\ncommand = 'x'\ntitle = 3":                   ":6: title of [x] must be",
		"[x]\ncommand = 'x'\nprompt = ['-m']":             ":6: prompt of [x] must have {prompt}",
		"[x]\ncommand = 'sh'\nprompt = ['echo {prompt}']": ":6: prompt of [x] has a placeholder inside",
		"[x]\ncommand = ['x', '{prompt}']":                ":5: command of [x] cannot have {prompt}",
		"['My agent']\ncommand = 'x'":                     ":4: \"My agent\" cannot be a name",
		"[2fast]\ncommand = 'x'":                          ":4: \"2fast\" cannot be a name; start with a letter",
		"[shell]\ncommand = 'x'":                          ":4: shell is built in",
		"[first]\ncommand = 'x'":                          ":4: first is already defined on line 1",
	} {
		definitions, problems := read(t, above+table+below)
		if len(problems) != 1 || !strings.Contains(problems[0], "agents.toml"+want) {
			t.Errorf("%q: want %q, got %q", table, want, problems)
		}
		if len(definitions) != 2 || definitions[0].Command[0] != "a" || definitions[1].Name != "last" {
			t.Errorf("%q left %v", table, definitions)
		}
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const text = "# Mine\n[x]\ntitle = 'Café'\ncommand = ['sh', '-c', '''\n[ -f a ]\ntrue''']\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), wide} {
		definitions, problems := read(t, saved)
		if len(problems) > 0 || definitions[0].Title != "Café" || definitions[0].Command[2] != "[ -f a ]\ntrue" {
			t.Errorf("%q gave %q and %q", saved, definitions, problems)
		}
	}
}

func TestPlaceholdersAreReplacedWhole(t *testing.T) {
	definitions, _ := read(t, `[x]
command = "x --plain"
prompt = ["--say={prompt}"]
resume = ["--continue", "{id}"]
acp = []`)
	session := uuid.New()
	for _, c := range []struct {
		launch agent.Launch
		added  []string
	}{
		{agent.Launch{}, nil},
		{agent.Launch{Prompt: `a "b" $(c) {id}`}, []string{`--say=a "b" $(c) {id}`}},
		{agent.Launch{Again: true, Session: session}, []string{"--continue", session.String()}},
		{agent.Launch{Kind: model.Resume, NativeID: "Own"}, []string{"--continue", "Own"}},
		{agent.Launch{Options: model.Options{Args: []string{"{id}"}}}, []string{"{id}"}},
		{agent.Launch{Options: model.Options{Surface: model.Chat}, Prompt: "hello"}, nil},
	} {
		command, err := custom.Agent{Definition: definitions[0]}.Command(c.launch)
		if want := append([]string{"x", "--plain"}, c.added...); err != nil || !slices.Equal(command.Argv, want) {
			t.Errorf("want %q, got %q and %v", want, command.Argv, err)
		}
	}
}
