package cli

import (
	"testing"

	"commander/shared/model"
)

func TestAWaitEndsAtWhatWasAskedForOrAtWhatRulesItOut(t *testing.T) {
	t.Parallel()
	doing := func(activity string) model.Session { return model.Session{Process: model.Live, Activity: &activity} }
	idle, working, waiting := doing(model.Idle), doing(model.Working), doing(model.Waiting)
	failed := doing(model.Idle)
	failed.Unread = new(model.Failed)
	exited := model.Session{Process: model.Exited}
	exitedShell := model.Session{Process: model.Exited, Agent: "shell"}

	type looks = []model.Session
	for name, c := range map[string]struct {
		wait  waitCommand
		looks looks
		want  outcome // at the last look
	}{
		"idle for a moment":      {waitCommand{}, looks{idle, working, idle}, pending},
		"idle twice in a row":    {waitCommand{}, looks{working, idle, idle}, reached},
		"a failed turn":          {waitCommand{}, looks{failed, failed}, missed},
		"a request":              {waitCommand{}, looks{waiting}, missed},
		"an agent's exit":        {waitCommand{}, looks{exited}, missed},
		"a shell's exit":         {waitCommand{}, looks{exitedShell}, reached},
		"idle, past a request":   {waitCommand{For: model.Idle}, looks{waiting, idle, idle}, reached},
		"a request, past idle":   {waitCommand{For: model.Waiting}, looks{idle, idle, waiting}, reached},
		"an exit, past the rest": {waitCommand{For: untilExit}, looks{waiting, idle, idle, exited}, reached},
		"a text that is shown":   {waitCommand{Text: "ready"}, looks{working}, reached},
		"a text that never is":   {waitCommand{Text: "done"}, looks{idle, idle, waiting, exitedShell}, missed},
	} {
		w := &watcher{waitCommand: &c.wait}
		for i, s := range c.looks {
			want := pending
			if i == len(c.looks)-1 {
				want = c.want
			}
			if got, err := w.judge(t.Context(), s, "it is ready"); got != want || err != nil {
				t.Errorf("%s, look %d: got %v and %v, want %v", name, i+1, got, err, want)
			}
		}
	}
}
