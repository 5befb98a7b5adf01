package codex

import (
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestInstructionsReachCodexAsTheyWereWritten(t *testing.T) {
	const instructions = "Say \"é\" in C:\\new\n\tand\v\a\x1b\x7f 😀"
	setting := config("developer_instructions", instructions)[1]
	var read map[string]string
	err := toml.Unmarshal([]byte(setting), &read)
	if err != nil || read["developer_instructions"] != instructions {
		t.Errorf("%s is read as %q, with the error %v", setting, read, err)
	}
}
