package opencode

import (
	"testing"

	"github.com/tidwall/gjson"

	"commander/relay/internal/agent"
	"commander/shared/model"
)

func TestAPersonaAddsToTheSettingsInTheEnvironment(t *testing.T) {
	launch := agent.Launch{
		Env: agent.Environment{
			contentVariable + `={"share": "disabled", "instructions": ["mine.md"], "mcp": {"mine": {}}}`,
		},
		Equipment: model.Equipment{
			Instructions: "Be brief.",
			MCPServers:   map[string]model.MCPServer{"docs": {Command: "docs", Args: []string{"-v"}}},
		},
	}
	equipped, err := Agent{}.Equip(launch)
	if err != nil {
		t.Fatal(err)
	}
	content := equipped.Env.Get(contentVariable)
	got := gjson.Get(content, "[share,instructions.0,instructions.#,mcp.@keys,mcp.docs.command]")
	if want := `["disabled","mine.md",2,["docs","mine"],["docs","-v"]]`; got.Raw != want {
		t.Errorf("got %s, want %s", got.Raw, want)
	}

	launch.Env = agent.Environment{contentVariable + "={ // a comment\n}"}
	if _, err := (Agent{}).Equip(launch); err == nil {
		t.Error("settings that cannot be read were replaced")
	}
}
