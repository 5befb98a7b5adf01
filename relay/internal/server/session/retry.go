package session

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/surface"
	"commander/shared/archive"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

// retryPrompt is what an agent is told after a failed turn. Its own prompt is still in the conversation, and part of
// the work may be done, so that is not sent again.
const retryPrompt = "Your last turn was stopped by an error from the model's API. Carry on with what you were asked."

// Retry implements [live.Starts].
func (m *Manager) Retry(ctx context.Context, id uuid.UUID) error {
	return m.operateAndConfirm(ctx, id, crashLimit, func(s *session) error {
		row, err := s.reconcile(ctx)
		switch {
		case err != nil:
			return err
		case row.LastError == nil:
			return store.ErrNothingFailed
		}
		return s.retry(ctx, row, again{}, false)
	})
}

// RetryAsPlanned is Retry for a session whose time to carry on has come. It does nothing to any other.
func (m *Manager) RetryAsPlanned(ctx context.Context, id uuid.UUID) error {
	return m.operate(id, func(s *session) error {
		row, err := s.reconcile(ctx)
		switch {
		case err != nil || row.CarryOnAt == nil || row.CarryOnAt.After(time.Now()):
			return err
		case row.LastError == nil || row.State == model.StateTrashed:
			return m.Store.CancelCarryOn(ctx, id)
		}
		err = s.retry(ctx, row, again{}, true)
		if err == nil || store.Explain(err).Status >= http.StatusInternalServerError { // what is away may come back
			return err
		}
		// Trying again would not help, so the prompt is left in a paused queue, where the user reads why.
		stuck := store.CarryOn{Prompt: retryPrompt, FailedAt: row.LastError.At, Problem: store.Explain(err).Message}
		return m.Store.QueueCarryOn(ctx, id, stuck)
	})
}

// SwitchAccount implements [live.Starts].
func (m *Manager) SwitchAccount(ctx context.Context, id uuid.UUID, account string) error {
	return m.operateAndConfirm(ctx, id, crashLimit, func(s *session) error {
		row, err := s.catchUp(ctx)
		if err != nil {
			return err
		}
		if err := m.Check(model.Options{Agent: row.Agent, Surface: row.Surface, Account: account}); err != nil {
			return err
		}
		if run, isLive := m.liveRun(id); isLive {
			s.awaitTranscript(ctx, run)
		}
		if row.LastError == nil || row.LastError.Kind == model.ContextFull { // which no account mends
			return s.replace(ctx, again{account: account})
		}
		return s.retry(ctx, row, again{account: account}, false)
	})
}

// retry queues the prompt that carries on, with a process that can take it. It needs s.op.
func (s *session) retry(ctx context.Context, row model.Session, how again, isPlanned bool) error {
	if row.State == model.StateTrashed {
		return store.ErrTrashed
	}
	prompt, err := s.m.retryPromptFor(ctx, row)
	if err != nil {
		return err
	}
	if how.account != "" || s.needsNewProcess(row) {
		if err := s.replace(ctx, how); err != nil {
			return err
		}
	}
	carryOn := store.CarryOn{Prompt: prompt, FailedAt: row.LastError.At, IsPlanned: isPlanned}
	return s.m.Store.QueueCarryOn(context.WithoutCancel(ctx), s.id, carryOn)
}

// needsNewProcess reports whether a session's own would not take a prompt, or would fail again: it has gone, waits at a
// dialog about the failure, or still has the old sign-in.
func (s *session) needsNewProcess(row model.Session) bool {
	run, isLive := s.m.liveRun(s.id)
	if !isLive {
		return true
	}
	isHeldUp := run.Activity == model.Waiting && run.Failure != nil && run.InTurn()
	hasOldSignIn := row.LastError.Kind == model.SignedOut && !run.InTurn()
	return isHeldUp || hasOldSignIn || run.WaitingFor == surface.ForDialog
}

// retryPromptFor repeats the prompt of the failed turn for an agent that may have dropped it.
func (m *Manager) retryPromptFor(ctx context.Context, row model.Session) (string, error) {
	// A turn that is only held up has dropped nothing, nor has one that was parked so.
	isHeldUp := row.WaitingFor != nil && *row.WaitingFor == surface.ForQuestion
	if isHeldUp || row.IsInterrupted() || !m.agent(row.Agent).Traits().DropsFailedPrompt {
		return retryPrompt, nil
	}
	last, err := m.lastPrompt(ctx, row)
	switch {
	case err != nil && !fault.IsNotFound(err):
		return "", err
	case last == "":
		return "", fault.Conflict("the agent has kept no prompt of the failed turn; send it again")
	case strings.HasPrefix(last, retryPrompt):
		return last, nil
	}
	return retryPrompt + " That was:\n\n" + last, nil
}

func (m *Manager) lastPrompt(ctx context.Context, row model.Session) (text string, err error) {
	if row.Link == nil {
		return "", nil
	}
	if _, err := m.Transcripts.Find(ctx, *row.Link); err != nil {
		return "", err
	}
	c, err := m.Transcripts.Read(ctx, *row.Link, 0)
	if err != nil {
		return "", err
	}
	for message, err := range c.Threads()[0].Messages(ctx, true, archive.Place{}) {
		if err != nil {
			return "", err
		}
		if message.Role == transcript.RoleUser && message.Event == "" && !message.Sidechain {
			text = message.Text
		}
	}
	return text, nil
}
