package agent

import (
	"slices"
	"strings"
	"testing"
)

func TestAFlagIsReadTheSameHoweverItIsWritten(t *testing.T) {
	flags := Flags{Valued: []string{"--model", "-m"}}
	for _, written := range []string{"--model big", "--model=big", "-m big", "-m=big", "-mbig"} {
		args := strings.Fields("--models " + written + " --debug")
		if value := flags.Value(args); value != "big" {
			t.Errorf("%s has the value %q", written, value)
		}
		if rest := flags.Strip(args); !slices.Equal(rest, []string{"--models", "--debug"}) {
			t.Errorf("%s leaves %q", written, rest)
		}
		if err := flags.Agree(args, "big"); err != nil {
			t.Errorf("%s is refused beside the same model: %v", written, err)
		}
		if flags.Agree(args, "small") == nil {
			t.Errorf("%s is accepted beside another model", written)
		}
	}
}
