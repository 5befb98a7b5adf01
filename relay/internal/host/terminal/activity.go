package terminal

import (
	"cmp"
	"strings"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

const (
	// drawLimit is how long an agent that says it is blocked may take to show why.
	drawLimit = 1500 * time.Millisecond
	// heldLimit is the same while it shows its prompt: the CLIs hold a dialog back for a while after the last key.
	heldLimit = 6 * time.Second
)

// evidence is all that is known about what an agent is doing.
type evidence struct {
	said    surface.Report // its last word, which is empty before the first
	hint    string         // what it last said that it is blocked by
	started bool           // it has been at its prompt
	view    screen.View
	text    string        // of the whole screen
	unseen  time.Duration // since it last spoke or showed a dialog
}

// judge says what an agent is doing, and at which dialog if any. The screen overrules an agent that calls
// itself idle at a dialog. The judgement is not final while a dialog is due that has not been drawn.
func judge(e evidence) (report surface.Report, dialog *screen.Dialog, final bool) {
	dialog = e.view.Dialog
	switch e.said.Activity {
	case surface.Unknown:
		return e.said, nil, true

	case model.Working:
		if dialog == nil || !dialog.Interrupts {
			return e.said, nil, true
		}
		report = surface.Report{Activity: model.Waiting, WaitingFor: surface.ForQuestion, Trouble: dialog.Trouble}
		return report, dialog, true

	case model.Waiting:
		if dialog != nil {
			return e.said, dialog, true
		}
		mayBeHeldBack := e.view.Prompt != nil && e.unseen < heldLimit
		if e.unseen < drawLimit || mayBeHeldBack {
			return e.said, nil, false
		}
		return e.said, unknownDialog(e), true
	}

	// The agent is idle, or has said nothing yet.
	if dialog == nil {
		return e.said, nil, true
	}
	report = surface.Report{
		Activity:   model.Waiting,
		WaitingFor: causeOf(dialog, e.started),
		Outcome:    e.said.Outcome,
		Trouble:    e.said.Trouble,
	}
	return report, dialog, true
}

// causeOf names a dialog that the agent does not report.
func causeOf(d *screen.Dialog, started bool) string {
	switch {
	case d.Kind == model.KindPlan:
		return surface.ForPlan
	case started && !d.IsAtStart:
		return surface.ForDialog
	case d.Kind == model.KindTrust:
		return surface.ForTrust
	}
	return surface.ForStartup
}

// unknownDialog stands for one that the agent reports and its reader does not understand. It shows the
// end of the screen, and offers only the key that is safe at any dialog.
func unknownDialog(e evidence) *screen.Dialog {
	const shownRows = 20
	rows := screen.Rows(strings.Split(e.text, "\n"))
	d := &screen.Dialog{
		Kind:    model.KindDialog,
		Title:   cmp.Or(e.hint, "The agent is waiting for you in its terminal"),
		Context: rows[max(len(rows)-shownRows, 0):].Text(),
		Focus:   screen.NoFocus,
	}
	if e.view.Prompt == nil {
		d.Choices = []screen.Choice{screen.Cancel("Cancel")}
	}
	return d
}
