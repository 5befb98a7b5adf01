package terminal

import (
	"testing"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/shared/model"
)

func TestInputWaitsForAnAgentThatHasYetToShowItsPrompt(t *testing.T) {
	const young = silentAge + time.Second
	nothing, prompt := screen.View{}, screen.View{Prompt: &screen.Prompt{}}
	for name, c := range map[string]struct {
		said  string
		age   time.Duration
		turns int
		views []screen.View
		want  bool
	}{
		"idle while it loads":       {model.Idle, young, 0, []screen.View{nothing}, false},
		"stalled before it reports": {"", young, 0, []screen.View{nothing}, false},
		"loaded":                    {model.Idle, young, 0, []screen.View{nothing, prompt}, true},
		"too old to report":         {"", young, 0, []screen.View{prompt}, true},
		"drawn, but not listening":  {"", time.Second, 0, []screen.View{prompt}, false},
		"at a dialog":               {model.Waiting, young, 0, []screen.View{nothing}, true},
		"in a menu, after a prompt": {model.Idle, young, 0, []screen.View{prompt, nothing}, true},
		"in a menu, after a turn":   {model.Idle, young, 1, []screen.View{nothing}, true},
		"at a strange screen":       {model.Idle, 2 * slowestStart, 0, []screen.View{nothing}, true},
	} {
		term := &terminal{lastOutput: time.Now().Add(-2 * silentStill)}
		term.watch.began, term.watch.turns = time.Now().Add(-c.age), c.turns
		term.watch.said.Activity = c.said
		var got bool
		for _, view := range c.views {
			got = term.startedLocked(view)
		}
		if got != c.want {
			t.Errorf("%s: started is %t", name, got)
		}
	}
}
