package custom

import (
	"fmt"
	"strings"
	"testing"

	"commander/relay/internal/agent"
)

func FuzzAgentsFile(f *testing.F) {
	f.Add("[x]\ncommand = 'x --plain'\nprompt = ['--say={prompt}']\nresume = ['{id}']\nacp = []\n")
	f.Add("title = 3\n[x\n[shell]\n[y]\ncommand = ['sh', '''\n[ -f a ]''']\n[y]\ncommand = \"\"\"")
	f.Fuzz(func(t *testing.T, text string) {
		definitions, problems := parse("file", text, []string{"shell"})
		lines := strings.Count(text, "\n") + 1
		for _, problem := range problems {
			var line int
			if _, err := fmt.Sscanf(problem, "file:%d:", &line); err != nil || line < 1 || line > lines {
				t.Errorf("%q names no line of the file", problem)
			}
		}

		const prompt = `a "b" {id}`
		isTaken := map[string]bool{"shell": true}
		for _, d := range definitions {
			if isTaken[d.Name] {
				t.Errorf("%s is defined twice", d.Name)
			}
			isTaken[d.Name] = true
			a := Agent{Definition: d}
			command, err := a.Command(agent.Launch{Prompt: prompt})
			isPassedOn := err == nil && strings.Contains(strings.Join(command.Argv, "\x00"), prompt)
			if isPassedOn != a.Traits().Can.Prompt {
				t.Errorf("%+v is started as %q, with the error %v", d, command.Argv, err)
			}
		}
	})
}
