package terminal

import (
	"context"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
)

// The codes of a refusal.
const (
	codeWaiting      = "waiting"
	codeDraft        = "draft"
	codeNotReady     = "not_ready"
	codeNotConfirmed = "not_confirmed"
)

const (
	// startLimit is how long input waits for an agent that is starting.
	startLimit = 15 * time.Second
	// A CLI draws a prompt before it listens at it. One that is too old to report counts as started once it has
	// run for silentAge, and drawn nothing for silentStill.
	silentAge, silentStill = 8 * time.Second, 3 * time.Second
	// slowestStart is the age from which a screen that is not understood is no longer put down to a slow start.
	slowestStart = time.Minute
	// A key has had its effect keyQuiet after the agent has drawn something, and after keyLimit in any case.
	keyQuiet, keyLimit = 150 * time.Millisecond, time.Second
	// passLimit is how long a screen that is neither the prompt nor a dialog is given to pass.
	passLimit = 2 * time.Second
	// deafTime outlasts the moment in which an agent ignores keys, lest one meant for the prompt answer a new dialog.
	deafTime = time.Second
)

// reportsDialog reports whether the agents themselves say that they wait, at a dialog of this cause.
func reportsDialog(waitingFor string) bool {
	return waitingFor != surface.ForDialog && waitingFor != surface.ForPlan
}

// refusal says why text may not be submitted to what the agent shows, or returns nil.
// A script may go on with a draft that it has composed.
func refusal(view screen.View, said surface.Report, composed bool) error {
	const answerIt = "so nothing was sent; answer it first"
	switch {
	case view.Dialog != nil:
		return fault.Conflict("the session is at %s (%q), where Enter would pick an answer, %s",
			describeKind(view.Dialog.Kind), view.Dialog.Title, answerIt).WithCode(codeWaiting)
	case said.Activity == model.Waiting:
		return fault.Conflict("the session is at a %s dialog, %s", said.WaitingFor, answerIt).WithCode(codeWaiting)
	case view.Prompt == nil:
		return fault.Conflict("the agent is not showing its prompt, so nothing was sent; " +
			"look at its screen, and close what is open there").WithCode(codeNotReady)
	case view.Prompt.Draft != "" && !composed:
		return fault.Conflict("the prompt already holds a draft, so nothing was sent; " +
			"send or clear the draft in the terminal first").WithCode(codeDraft)
	}
	return nil
}

func describeKind(kind string) string {
	switch kind {
	case model.KindDialog:
		return "a dialog"
	case model.KindSignIn:
		return "a sign-in dialog"
	}
	return "a " + kind + " dialog"
}

// startedLocked reports whether the agent has finished starting. One that resumes may call itself idle while it loads
// its conversation, and on a busy machine any may be still for a while. So it must also show something to type at.
func (t *terminal) startedLocked(view screen.View) bool {
	w := &t.watch
	age := time.Since(w.began)
	isStill := !t.lastOutput.IsZero() && time.Since(t.lastOutput) > silentStill
	seemsStarted := w.said.Activity != "" || isStill && age > silentAge

	isUnused := w.turns == 0 && w.lastKey.IsZero()
	showsNothing := view.Prompt == nil && view.Dialog == nil && w.said.Activity != model.Waiting
	isLoading := isUnused && showsNothing && age < slowestStart

	w.settled = w.settled || seemsStarted && !isLoading
	return w.settled || w.told.Request != nil
}

// awaitStart reports whether the agent has finished starting, and gives it time to.
func (t *terminal) awaitStart(ctx context.Context) bool {
	return t.await(ctx, startLimit, t.startedLocked)
}

// awaitListening waits out the moment in which a new dialog, or an agent that has just started, takes no keys.
func (t *terminal) awaitListening(ctx context.Context) {
	t.await(ctx, deafTime, func(screen.View) bool {
		w := &t.watch
		if w.told.Request != nil {
			return time.Since(w.dialogSince) > deafTime
		}
		return w.said.Activity != model.Idle || time.Since(w.firstSaidAt) > deafTime
	})
}

// keysSettledLocked reports whether the screen shows the effect of every key so far.
func (t *terminal) keysSettledLocked() bool {
	since := time.Since(t.watch.lastKey)
	hasDrawnSince := t.lastOutput.After(t.watch.lastKey)
	return since > keyLimit || (since > keyQuiet && hasDrawnSince)
}

// claimPrompt waits for a prompt that may be pasted into, and returns it with the viewers' keys held back.
func (t *terminal) claimPrompt(ctx context.Context) (prompt *screen.Prompt, release func(), err error) {
	err = fault.Conflict("the agent has not finished starting, so nothing was sent; try again").WithCode(codeNotReady)
	if t.awaitStart(ctx) {
		err = fault.Conflict("somebody is typing in the session, so nothing was sent").WithCode(codeDraft)
		t.await(ctx, passLimit, func(v screen.View) bool {
			w := &t.watch
			refused := refusal(v, w.said, w.composed)
			if refused == nil && (w.composed || t.keysSettledLocked()) && ctx.Err() == nil {
				prompt, release, err = v.Prompt, t.holdKeysLocked(), nil
				return true
			}
			if refused == nil {
				return false
			}
			err = refused
			// A key may be about to close the dialog, or to clear the draft.
			isKnown := w.told.Request != nil || v.Prompt != nil && v.Prompt.Draft != ""
			return isKnown && time.Since(w.lastKey) > keyLimit
		})
	}
	if err != nil && t.hasEnded() {
		err = model.ErrNotLive
	}
	return prompt, release, err
}
