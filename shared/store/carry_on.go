package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

// ErrNothingFailed refuses to carry on a session that has no failed turn.
var ErrNothingFailed error = fault.Conflict("the session has no failed turn to carry on; " +
	"send it a prompt instead").WithCode("not_failed")

// autoCarryOn is the bound on the automatic tries of the session s in the project p.
const autoCarryOn = `coalesce(s.own_auto_carry_on, nullif(p.auto_carry_on, 0),
	(SELECT auto_carry_on FROM projects WHERE id = p.parent), 0)`

// isCarryingOn says that the session s takes up a failed turn by itself: it plans to, has queued that, or is at it.
const isCarryingOn = `s.carry_on_at IS NOT NULL OR s.carry_ons > 0 AND (
	s.last_error IS NULL AND s.activity IN ('working', 'waiting')
	OR EXISTS (SELECT FROM queues q JOIN queue_items USING (session_id)
		WHERE session_id = s.id AND q.began_at_turn = s.turns AND NOT q.paused))`

// Trouble is a change to a session's last error.
type Trouble struct {
	Error *model.TurnError // nil clears it
}

// recordTrouble follows a run's failures. A plan to carry on lasts only as long as the failure that it was made for.
func recordTrouble(ctx context.Context, tx pgx.Tx, session uuid.UUID, news RunProgress) error {
	if news.Trouble != nil {
		err := exec(ctx, tx, `
			UPDATE sessions SET last_error = $2, carry_on_at = NULL, carry_ons = CASE WHEN $3 THEN 0 ELSE carry_ons END
			WHERE id = $1`, session, news.Trouble.Error, news.LastOutcome == model.Done)
		if err != nil {
			return err
		}
	}
	switch {
	case news.Ending != nil && news.Ending.Reason != model.Parked: // what was ended is not started again unasked
		return exec(ctx, tx, `UPDATE sessions SET carry_on_at = NULL WHERE id = $1`, session)
	case news.Trouble != nil && news.Trouble.Error != nil:
		return planAutomatically(ctx, tx, session)
	}
	return nil
}

// planAutomatically sets the time at which a session carries on, if it is to do so by itself and has tries left.
func planAutomatically(ctx context.Context, tx pgx.Tx, id uuid.UUID) error {
	s, err := lockSessionRow(ctx, tx, id)
	if err != nil || s.LastError == nil || s.CarryOnAt != nil {
		return err
	}
	if !s.LastError.Passes() || s.CarryOns >= s.AutoCarryOn || s.Process == model.Exited {
		return nil
	}
	return exec(ctx, tx, `UPDATE sessions SET carry_on_at = $2, carry_on_asked = false WHERE id = $1`,
		id, s.LastError.RetryAt(s.CarryOns))
}

func lockSessionRow(ctx context.Context, tx pgx.Tx, id uuid.UUID) (Session, error) {
	return one[Session](ctx, tx, errNoSession(id), sessionQuery+` WHERE s.id = $1 FOR NO KEY UPDATE OF s`, id)
}

// dropUnwantedPlans cancels the automatic plans that a lowered bound no longer allows.
func dropUnwantedPlans(ctx context.Context, tx pgx.Tx) error {
	return exec(ctx, tx, `
		UPDATE sessions s SET carry_on_at = NULL FROM projects p
		WHERE p.id = s.project_id AND s.carry_on_at IS NOT NULL AND NOT s.carry_on_asked
		AND s.carry_ons >= `+autoCarryOn)
}

// SetAutoCarryOn bounds a session's automatic tries, and counts them anew. That holds for its present failure too.
func (s *Store) SetAutoCarryOn(ctx context.Context, id uuid.UUID, tries int) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		err := exec(ctx, tx, `UPDATE sessions SET own_auto_carry_on = $2, carry_ons = 0 WHERE id = $1`, id, tries)
		if err != nil {
			return err
		}
		if err := dropUnwantedPlans(ctx, tx); err != nil {
			return err
		}
		return planAutomatically(ctx, tx, id)
	})
}

// PlanCarryOn has a session carry on when its limit resets. Its node hears of that.
func (s *Store) PlanCarryOn(ctx context.Context, id uuid.UUID) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		session, err := lockSessionRow(ctx, tx, id)
		switch {
		case err != nil:
			return err
		case session.State == model.StateTrashed:
			return ErrTrashed
		case session.LastError == nil:
			return ErrNothingFailed
		case session.LastError.ResetsAt.IsZero():
			const message = "the agent gave no reset time; carry on now, or have the session try by itself"
			return fault.Conflict(message).WithCode("no_reset_time")
		}
		return exec(ctx, tx, `UPDATE sessions SET carry_on_at = $2, carry_on_asked = true WHERE id = $1`,
			id, session.LastError.RetryAt(0))
	})
}

// CancelCarryOn drops a session's plan to carry on, if it has one.
func (s *Store) CancelCarryOn(ctx context.Context, id uuid.UUID) error {
	return change(ctx, s.pool, errNoSession(id), `UPDATE sessions SET carry_on_at = NULL WHERE id = $1`, id)
}

// CarryOn is the prompt with which a session goes on after a failure.
type CarryOn struct {
	Prompt string
	// FailedAt names the failure. If the session has another by now, or none, nothing is queued.
	FailedAt time.Time
	// IsPlanned says that its time has come, rather than that a user asks for it now.
	IsPlanned bool
	// Problem, if set, is why it cannot go on. The prompt is then left in a paused queue, where the user reads that.
	Problem string
}

// QueueCarryOn puts the prompt first in a session's queue, and lets that go on. The plan ends in the same step, so it
// is carried out once. Only a user's request lifts a pause that a user has made.
func (s *Store) QueueCarryOn(ctx context.Context, id uuid.UUID, c CarryOn) error {
	_, err := s.changeQueue(ctx, id, func(tx pgx.Tx, q SessionQueue) error {
		session, err := lockSessionRow(ctx, tx, id)
		if err != nil {
			return err
		}
		isOver := session.LastError == nil || !session.LastError.At.Equal(c.FailedAt)
		isCancelled := session.CarryOnAt == nil
		switch {
		case c.IsPlanned && (isOver || isCancelled):
			return nil
		case isOver:
			return ErrNothingFailed
		}
		// Only an automatic try is counted.
		err = exec(ctx, tx, `
			WITH unplanned AS (
				UPDATE sessions SET carry_on_at = NULL, carry_ons = carry_ons + ($2 AND NOT carry_on_asked)::int
				WHERE id = $1)
			UPDATE queues SET paused = paused AND $2 OR $3 WHERE session_id = $1`, id, c.IsPlanned, c.Problem != "")
		if err != nil {
			return err
		}
		if err := beginQueue(ctx, tx, id); err != nil {
			return err
		}
		if len(q.Items) > 0 && q.Items[0].Text == c.Prompt { // it was asked for twice
			return nil
		}
		return exec(ctx, tx, `
			INSERT INTO queue_items (session_id, text, problem, position)
			SELECT $1, $2, $3, coalesce(min(position), 0) - 1 FROM queue_items WHERE session_id = $1`,
			id, c.Prompt, c.Problem)
	})
	return err
}

// HandQueueOver moves the prompts that wait in one session's queue to that of a session which has just started.
func (s *Store) HandQueueOver(ctx context.Context, from, to uuid.UUID) error {
	_, err := s.changeQueue(ctx, from, func(tx pgx.Tx, _ SessionQueue) error {
		err := exec(ctx, tx, `
			INSERT INTO queues (session_id, paused) SELECT $2, paused FROM queues WHERE session_id = $1
			ON CONFLICT DO NOTHING`, from, to)
		if err != nil {
			return err
		}
		return exec(ctx, tx, `
			WITH dealt_with AS (UPDATE sessions SET carry_on_at = NULL, unread = NULL WHERE id = $1)
			UPDATE queue_items SET session_id = $2, problem = '' WHERE session_id = $1 AND state = 'waiting'`, from, to)
	})
	return err
}
