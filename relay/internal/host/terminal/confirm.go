package terminal

import (
	"context"
	"strings"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
)

// confirmPrompt returns once the agent has the prompt that was submitted. Otherwise it takes the text back.
func (t *terminal) confirmPrompt(ctx context.Context, d *delivery) error {
	var overtaker *screen.Dialog
	taken := t.await(ctx, model.InputLimit, func(v screen.View) bool {
		w := &t.watch
		if d.isOvertaken(v, w.said.Activity) {
			overtaker = v.Dialog
			return true
		}
		if d.taken(v, w.said.Activity, w.turns) {
			return true
		}
		if d.isPassedOver(v, w.said.Activity) {
			d.key, d.pressed = screen.Enter, time.Now()
			_ = t.inbox.Send([]byte(d.key)) // if that fails, the text is not confirmed
		}
		if !d.answered(v, time.Since(t.lastOutput)) {
			return false
		}
		// The turn was over before the agent got round to reporting it.
		t.tellLocked(surface.Report{Activity: model.Working})
		t.tellLocked(surface.Report{Activity: model.Idle, Outcome: model.Done})
		return true
	})
	t.mu.Lock()
	t.watch.submitted = false
	t.mu.Unlock()
	if overtaker != nil {
		t.takeBack(ctx, d)
		return errOvertaken(overtaker)
	}
	if taken {
		t.lookNow()
		return nil
	}
	if !d.emptied {
		t.takeBack(ctx, d)
	}
	if t.hasEnded() {
		return fault.Conflict("the process ended before it confirmed the text").WithCode(codeNotConfirmed)
	}
	return fault.Conflict("the agent did not confirm that it has the text; " +
		"look at its screen before you send it again").WithCode(codeNotConfirmed)
}

// isOvertaken reports whether a wary agent has opened a dialog just before its queue key came. The dialog has then
// ignored the key, and the text is still in the prompt behind it.
func (d *delivery) isOvertaken(v screen.View, said string) bool {
	usedQueueKey := d.isWary && d.key != screen.Enter
	hadNoEffect := !d.emptied && v.Receipts == d.receipts
	isAtDialog := v.Dialog != nil && said == model.Waiting
	return usedQueueKey && hadNoEffect && isAtDialog
}

// isPassedOver reports whether a wary agent, now between turns, has left the text in its prompt in spite of the key.
func (d *delivery) isPassedOver(v screen.View, said string) bool {
	if v.Prompt == nil || !v.Prompt.IsWary || d.emptied {
		return false
	}
	isBetweenTurns := !v.Prompt.Exposed && said != model.Working && said != model.Waiting
	return isBetweenTurns && d.isShownBy(v.Prompt.Draft) && time.Since(d.pressed) > keyLimit
}

// taken reports whether the agent has a prompt that was submitted.
func (d *delivery) taken(v screen.View, said string, turns int) bool {
	if v.Prompt != nil && v.Prompt.Draft == "" {
		d.emptied = true
	}
	// A dialog waits while there is a draft, unless the queue key was needed.
	dialogFollowed := v.Dialog != nil && d.key == screen.Enter
	hasReceipt := v.Receipts > d.receipts
	covered := v.Prompt == nil && (dialogFollowed || hasReceipt)
	began := turns > d.turns
	switch {
	case d.isOrdered:
		return hasReceipt && (began || said != model.Idle)
	case d.wasIdle: // a quick turn may be reported only once it is blocked
		return (began || said == model.Waiting) && (d.emptied || v.Prompt == nil)
	case said == model.Idle && !began: // its turn ended meanwhile, so this one is about to begin
		return false
	}
	return d.emptied || covered
}

// answered reports whether the screen shows a whole turn that has come since the prompt was submitted.
// Without a mark at its end, only a long stillness tells it from one that is about to open a dialog.
func (d *delivery) answered(v screen.View, still time.Duration) bool {
	if !d.emptied || v.Prompt == nil || !v.Prompt.Exchange.Follows(d.exchange, d.whole()) {
		return false
	}
	if v.Prompt.Exchange.Ended {
		return still > keyQuiet
	}
	return still > 2*drawLimit
}

// confirmCommand accepts anything that follows a command, other than the CLI's refusal of it.
func (t *terminal) confirmCommand(ctx context.Context, d *delivery) error {
	limit := echoLimit
	if d.rejected {
		limit = commandLimit
	}
	var left bool
	t.await(ctx, limit, func(v screen.View) bool {
		left = d.hasLeft(v.Prompt)
		return left || (!d.rejected && t.rejectsLocked(d))
	})
	if left {
		t.await(ctx, commandLimit, func(v screen.View) bool {
			hasBegunTurn := t.watch.turns > d.turns && time.Since(t.watch.saidAt) > keyQuiet
			return v.Dialog != nil || hasBegunTurn
		})
	}
	defer t.lookNow()

	t.mu.Lock()
	view, _ := t.viewLocked()
	rejected := view.Dialog == nil && t.rejectsLocked(d)
	t.mu.Unlock()
	if !rejected && (left || t.hasEnded()) {
		return nil
	}
	t.takeBack(ctx, d)
	if rejected {
		return errNoCommand(d.command)
	}
	return fault.Conflict("the agent did not take the command; look at its screen").WithCode(codeNotConfirmed)
}

// hasLeft reports whether a command is gone from the prompt, which is nil if something else has taken its place.
func (d *delivery) hasLeft(prompt *screen.Prompt) bool {
	if prompt == nil {
		return true
	}
	if prompt.IsWary && prompt.Draft != "" {
		return false
	}
	return !d.isShownBy(prompt.Draft)
}

// rejectsLocked reports whether the screen shows the CLI's refusal of the delivery's slash command.
func (t *terminal) rejectsLocked(d *delivery) bool {
	reader := t.watch.reader
	return reader != nil && strings.HasPrefix(d.command, "/") && reader.Rejects(t.screen.Picture(), d.command)
}
