package terminal

import (
	"context"
	"strings"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/shared/model"
)

// An agent that is working keeps a prompt until its next step. If a refusal at a dialog ends the turn
// first, Codex puts the prompt back as a draft. Its sender was told that the agent has it, so it is submitted again.

// handBackLimit is how soon after the dialog such a draft appears.
const handBackLimit = 5 * time.Second

// isHandedBackLocked reports whether the prompt's draft is what the agent had queued, and nothing else.
func (t *terminal) isHandedBackLocked(v screen.View) bool {
	w := &t.watch
	if len(w.queued) == 0 || v.Prompt == nil || w.said.Activity != model.Idle {
		return false
	}
	return time.Since(w.unblockedAt) < handBackLimit && screen.Shows(v.Prompt.Draft, strings.Join(w.queued, "\n"))
}

// noteQueuedLocked remembers a prompt that a working agent has taken, until its turn ends.
func (t *terminal) noteQueuedLocked(text string) {
	const most = 20
	w := &t.watch
	w.queued = append(w.queued[max(len(w.queued)-most, 0):], text)
}

// tidy deals with a draft that is Commander's own doing. What it leaves is refused as anybody's draft is.
func (t *terminal) tidy(ctx context.Context) {
	_ = t.eraseLeftover(ctx)

	t.mu.Lock()
	w := &t.watch
	handedBack := false
	if len(w.queued) > 0 {
		view, _ := t.viewLocked()
		handedBack = t.isHandedBackLocked(view)
	}
	if handedBack {
		w.queued, w.composed = nil, true
	}
	t.mu.Unlock()
	if handedBack {
		_ = t.deliver(ctx, "")
	}
}

// tidySoonLocked starts tidy if there is something for it to do.
func (t *terminal) tidySoonLocked(v screen.View) {
	w := &t.watch
	hasLeftover := v.Prompt != nil && w.leftover != "" && screen.Shows(v.Prompt.Draft, w.leftover)
	isUntidy := hasLeftover || t.isHandedBackLocked(v)
	if w.tidying || !isUntidy {
		return
	}
	w.tidying = true
	go t.guard(func() {
		// If other input keeps it waiting, that tidies first.
		_ = t.act(context.Background(), func(ctx context.Context) error {
			t.tidy(ctx)
			return nil
		})
		t.mu.Lock()
		defer t.mu.Unlock()
		w.tidying = false
	})
}
