package terminal

import (
	"testing"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
)

var (
	idle    = surface.Report{Activity: "idle"}
	working = surface.Report{Activity: "working"}
	blocked = surface.Report{Activity: "waiting", WaitingFor: "permission"}

	emptyPrompt = screen.View{Prompt: &screen.Prompt{}}
	draft       = screen.View{Prompt: &screen.Prompt{Draft: "delete the"}}
	menu        = screen.View{Dialog: &screen.Dialog{Kind: model.KindDialog}}
	planOffer   = screen.View{Dialog: &screen.Dialog{Kind: model.KindPlan}}
	unknown     = screen.View{}
)

func TestTheScreenOverrulesAnAgentThatCallsItselfIdle(t *testing.T) {
	heldBack := evidence{said: blocked, view: emptyPrompt, unseen: 2 * time.Second}
	for name, c := range map[string]struct {
		evidence
		activity, waitingFor string
		asks, final          bool
	}{
		"at its prompt":         {evidence{said: idle, started: true, view: emptyPrompt}, "idle", "", false, true},
		"in a menu":             {evidence{said: idle, started: true, view: menu}, "waiting", "dialog", true, true},
		"offering a plan":       {evidence{said: idle, started: true, view: planOffer}, "waiting", "plan", true, true},
		"at an unknown screen":  {evidence{said: idle, started: true, view: unknown}, "idle", "", false, true},
		"before its prompt":     {evidence{view: menu}, "waiting", "startup", true, true},
		"working behind a menu": {evidence{said: working, started: true, view: menu}, "working", "", false, true},
		"blocked":               {evidence{said: blocked, view: menu}, "waiting", "permission", true, true},
		"about to draw":         {evidence{said: blocked, view: emptyPrompt}, "waiting", "permission", false, false},
		"holding it back":       {heldBack, "waiting", "permission", false, false},
		"blocked, not read":     {evidence{said: blocked, unseen: time.Minute}, "waiting", "permission", true, true},
	} {
		report, dialog, final := judge(c.evidence)
		if report.Activity != c.activity || report.WaitingFor != c.waitingFor || (dialog != nil) != c.asks ||
			final != c.final {
			t.Errorf("%s: got %+v, dialog %+v, final %t", name, report, dialog, final)
		}
	}
}

func TestTextGoesOnlyToAnEmptyPrompt(t *testing.T) {
	for name, c := range map[string]struct {
		view     screen.View
		said     surface.Report
		composed bool
		code     string
	}{
		"idle":                {emptyPrompt, idle, false, ""},
		"working":             {emptyPrompt, working, false, ""},
		"the script's draft":  {draft, idle, true, ""},
		"a person's draft":    {draft, idle, false, "draft"},
		"a menu":              {menu, idle, true, "waiting"},
		"a dialog that's due": {emptyPrompt, blocked, false, "waiting"},
		"anything else":       {unknown, idle, false, "not_ready"},
	} {
		var code string
		if err := refusal(c.view, c.said, c.composed); err != nil {
			code = fault.From(err).Code
		}
		if code != c.code {
			t.Errorf("%s: got %q, want %q", name, code, c.code)
		}
	}
}

func TestADeliveryCountsOnceTheAgentHasTakenIt(t *testing.T) {
	for name, c := range map[string]struct {
		delivery
		view  screen.View
		said  string
		turns int
		want  bool
	}{
		"a turn began":                 {delivery{wasIdle: true}, emptyPrompt, "working", 1, true},
		"and is over":                  {delivery{wasIdle: true}, emptyPrompt, "idle", 1, true},
		"the prompt is only empty":     {delivery{wasIdle: true}, emptyPrompt, "idle", 0, false},
		"something else began a turn":  {delivery{wasIdle: true}, draft, "working", 1, false},
		"queued":                       {delivery{}, emptyPrompt, "working", 0, true},
		"still in the prompt":          {delivery{}, draft, "working", 0, false},
		"the turn before it ended":     {delivery{}, emptyPrompt, "idle", 0, false},
		"a dialog followed its Enter":  {delivery{key: screen.Enter}, menu, "waiting", 0, true},
		"a dialog may have covered it": {delivery{key: screen.Tab}, menu, "waiting", 0, false},
	} {
		if got := c.taken(c.view, c.said, c.turns); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestEnterIsAvoidedWhereADialogCouldTakeIt(t *testing.T) {
	queues, exposed := &screen.Prompt{QueueKey: screen.Tab}, &screen.Prompt{QueueKey: screen.Tab, Exposed: true}
	for name, c := range map[string]struct {
		delivery
		prompt     *screen.Prompt
		sincePaste time.Duration
		want       string
	}{
		"idle":               {delivery{text: "x", wasIdle: true}, queues, time.Second, screen.Enter},
		"just pasted":        {delivery{text: "x"}, queues, 0, screen.Enter},
		"pasted a while ago": {delivery{text: "x"}, queues, time.Second, screen.Tab},
		"in plan mode":       {delivery{text: "x", wasIdle: true}, exposed, 0, screen.Tab},
		"no other key":       {delivery{text: "x"}, &screen.Prompt{}, time.Second, screen.Enter},
	} {
		if got := c.submitKey(c.prompt, c.sincePaste); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAReplyThatIsNotMarkedAsOverMayStillOpenADialog(t *testing.T) {
	d := delivery{text: "go on", emptied: true}
	shown := func(ended bool) screen.View {
		return screen.View{Prompt: &screen.Prompt{Exchange: screen.Exchange{Prompt: "go on", All: "Yes", Ended: ended}}}
	}
	if d.answered(shown(false), time.Second) {
		t.Error("a turn that is about to ask counts as over")
	}
	if !d.answered(shown(true), time.Second) || !d.answered(shown(false), time.Minute) {
		t.Error("a turn that is over does not count")
	}
}
