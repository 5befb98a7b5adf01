package store

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

var (
	errEmptyPrompt = fault.Invalid("the prompt is empty, so nothing was queued")
	errNoItem      = fault.NotFound("that prompt is no longer in the queue; it has been sent or removed")
	errItemSending = fault.Conflict("that prompt is being sent, so it can no longer be changed").WithCode("sending")
	errQueueFull   = fault.Conflict("a queue holds up to %d prompts and %d MiB; remove one, or put long text in a file",
		model.MaxQueueItems, model.MaxQueueBytes>>20).WithCode("queue_full")
)

// SessionQueue is a session and its queue at one moment.
type SessionQueue struct {
	Session model.Session
	model.Queue
}

// Queue returns a session with its queue.
func (s *Store) Queue(ctx context.Context, session uuid.UUID) (q SessionQueue, err error) {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error {
		q, err = readQueue(ctx, tx, session)
		return err
	})
	return q, err
}

func readQueue(ctx context.Context, tx pgx.Tx, id uuid.UUID) (SessionQueue, error) {
	session, err := one[model.Session](ctx, tx, errNoSession(id), sessionQuery+` WHERE s.id = $1`, id)
	if err != nil {
		return SessionQueue{}, err
	}
	// A session that never had a queue has no row, and gets the zero values.
	type queueRow struct {
		Paused      bool
		BeganAtTurn int
	}
	row, err := one[queueRow](ctx, tx, nil, `SELECT paused, began_at_turn FROM queues WHERE session_id = $1`, id)
	if err != nil {
		return SessionQueue{}, err
	}
	items, err := list[model.QueueItem](ctx, tx, `
		SELECT id, text, state, problem, created_at FROM queue_items
		WHERE session_id = $1 ORDER BY state = 'waiting', position`, id)
	return SessionQueue{session, model.QueueOf(session, items, row.Paused, row.BeganAtTurn)}, err
}

// changeQueue calls apply with the queue locked, and returns the queue as that leaves it.
func (s *Store) changeQueue(
	ctx context.Context,
	session uuid.UUID,
	apply func(pgx.Tx, SessionQueue) error,
) (model.Queue, error) {
	var q SessionQueue
	err := s.inTx(ctx, func(tx pgx.Tx) error {
		err := exec(ctx, tx, `INSERT INTO queues SELECT id FROM sessions WHERE id = $1 ON CONFLICT DO NOTHING`, session)
		if err != nil {
			return err
		}
		if err := exec(ctx, tx, `SELECT FROM queues WHERE session_id = $1 FOR NO KEY UPDATE`, session); err != nil {
			return err
		}
		if q, err = readQueue(ctx, tx, session); err != nil {
			return err
		}
		if err := apply(tx, q); err != nil {
			return err
		}
		q, err = readQueue(ctx, tx, session)
		return err
	})
	return q.Queue, err
}

// Enqueue adds a prompt to the end of a session's queue. The session's node hears of it, and sends it in its turn.
func (s *Store) Enqueue(ctx context.Context, session uuid.UUID, text string) (queued model.Queued, err error) {
	queued.ID = uuid.New()
	queued.Queue, err = s.changeQueue(ctx, session, func(tx pgx.Tx, q SessionQueue) error {
		return enqueue(ctx, tx, q, queued.ID, text)
	})
	return queued, err
}

func enqueue(ctx context.Context, tx pgx.Tx, q SessionQueue, id uuid.UUID, text string) error {
	if q.Session.State == model.StateTrashed {
		return ErrTrashed
	}
	text, err := checkPrompt(text, q.Items)
	if err != nil {
		return err
	}
	if len(q.Items) == 0 {
		if err := beginQueue(ctx, tx, q.Session.ID); err != nil {
			return err
		}
	}
	return exec(ctx, tx, `
		INSERT INTO queue_items (id, session_id, text, position)
		SELECT $1, $2, $3, coalesce(max(position), 0) + 1 FROM queue_items WHERE session_id = $2`,
		id, q.Session.ID, text)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// checkPrompt returns text as it is to be kept beside the other items.
func checkPrompt(text string, others []model.QueueItem) (string, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	text = strings.TrimRight(lineEnds.Replace(text), "\n")
	// Control characters alone would be taken for keys, such as Esc.
	isVisible := func(r rune) bool { return r > ' ' && r != '\x7f' }
	if !strings.ContainsFunc(strings.TrimSpace(text), isVisible) {
		return "", errEmptyPrompt
	}
	size := len(text)
	for _, item := range others {
		size += len(item.Text)
	}
	if size > model.MaxQueueBytes || len(others) >= model.MaxQueueItems {
		return "", errQueueFull
	}
	return text, nil
}

// beginQueue keeps the turns that have already ended, however they did, from pausing the queue.
func beginQueue(ctx context.Context, tx pgx.Tx, session uuid.UUID) error {
	return exec(ctx, tx, `
		WITH dismissed AS (UPDATE sessions SET unread = NULL WHERE id = $1 AND unread = 'interrupted')
		UPDATE queues SET began_at_turn = (SELECT turns FROM sessions WHERE id = $1) WHERE session_id = $1`, session)
}

// PauseQueue pauses a session's queue, or resumes it whatever paused it.
func (s *Store) PauseQueue(ctx context.Context, session uuid.UUID, paused bool) (model.Queue, error) {
	return s.changeQueue(ctx, session, func(tx pgx.Tx, q SessionQueue) error {
		if !paused && q.Paused {
			if err := beginQueue(ctx, tx, session); err != nil {
				return err
			}
		}
		return exec(ctx, tx, `UPDATE queues SET paused = $2 WHERE session_id = $1`, session, paused)
	})
}

// takeItem returns an item that may still be changed, and the other items.
func takeItem(items []model.QueueItem, id uuid.UUID) (item model.QueueItem, others []model.QueueItem, err error) {
	i := slices.IndexFunc(items, func(item model.QueueItem) bool { return item.ID == id })
	if i < 0 {
		return item, nil, errNoItem
	}
	if items[i].State == model.ItemSending {
		return item, nil, errItemSending
	}
	return items[i], slices.Concat(items[:i], items[i+1:]), nil
}

// EditQueueItem applies e to an item. One that is being sent or unconfirmed stays ahead of those that wait.
func (s *Store) EditQueueItem(ctx context.Context, session, id uuid.UUID, e model.QueueEdit) (model.Queue, error) {
	return s.changeQueue(ctx, session, func(tx pgx.Tx, q SessionQueue) error {
		item, others, err := takeItem(q.Items, id)
		if err != nil {
			return err
		}
		if e.Text != nil {
			if item.Text, err = checkPrompt(*e.Text, others); err != nil {
				return err
			}
		}
		if e.Resend && item.State == model.ItemUnconfirmed {
			item.State = model.ItemWaiting
			if err := beginQueue(ctx, tx, session); err != nil {
				return err
			}
		}
		if item.State == model.ItemWaiting {
			item.Problem = ""
		}
		position := slices.IndexFunc(q.Items, func(other model.QueueItem) bool { return other.ID == id })
		if e.Position != nil {
			position = min(*e.Position, len(others))
		}
		if err := saveOrder(ctx, tx, slices.Insert(others, position, item)); err != nil {
			return err
		}
		return exec(ctx, tx, `UPDATE queue_items SET text = $2, state = $3, problem = $4 WHERE id = $1`,
			id, item.Text, item.State, item.Problem)
	})
}

// saveOrder numbers a queue's items anew.
func saveOrder(ctx context.Context, tx pgx.Tx, items []model.QueueItem) error {
	ids := make([]uuid.UUID, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	return exec(ctx, tx, `UPDATE queue_items SET position = array_position($1, id) WHERE id = ANY($1::uuid[])`, ids)
}

// RemoveQueueItem takes an item out of the queue, unless it is being sent.
func (s *Store) RemoveQueueItem(ctx context.Context, session, id uuid.UUID) (model.Queue, error) {
	return s.changeQueue(ctx, session, func(tx pgx.Tx, q SessionQueue) error {
		if _, _, err := takeItem(q.Items, id); err != nil {
			return err
		}
		return exec(ctx, tx, `DELETE FROM queue_items WHERE id = $1`, id)
	})
}

// QueuedSessions returns a node's sessions that have something in their queue, or plan to carry on. Unless only is
// zero, it looks at that session alone.
func (s *Store) QueuedSessions(ctx context.Context, node string, only uuid.UUID) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, s.pool, `
		SELECT s.id FROM sessions s JOIN projects p ON p.id = s.project_id
		WHERE p.node = $1 AND ($2 OR s.id = $3)
		AND (s.carry_on_at IS NOT NULL OR EXISTS (SELECT FROM queue_items WHERE session_id = s.id))`,
		node, only == uuid.Nil, only)
}

// ClaimQueueItem marks the first item as being sent, if isDue says so of the locked queue. Otherwise it returns nil.
func (s *Store) ClaimQueueItem(
	ctx context.Context,
	session uuid.UUID,
	isDue func(SessionQueue) bool,
) (claimed *model.QueueItem, err error) {
	_, err = s.changeQueue(ctx, session, func(tx pgx.Tx, q SessionQueue) error {
		if len(q.Items) == 0 || q.Items[0].State != model.ItemWaiting || !isDue(q) {
			return nil
		}
		claimed = &q.Items[0]
		return exec(ctx, tx, `UPDATE queue_items SET state = 'sending' WHERE id = $1`, claimed.ID)
	})
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

// FinishQueueItem deletes an item that the agent has taken.
func (s *Store) FinishQueueItem(ctx context.Context, session, id uuid.UUID) error {
	_, err := s.changeQueue(ctx, session, func(tx pgx.Tx, _ SessionQueue) error {
		return exec(ctx, tx, `DELETE FROM queue_items WHERE id = $1`, id)
	})
	return err
}

// ReportQueueItem records what went wrong with an item, and the state that this leaves it in.
func (s *Store) ReportQueueItem(ctx context.Context, session, id uuid.UUID, state, problem string) error {
	_, err := s.changeQueue(ctx, session, func(tx pgx.Tx, _ SessionQueue) error {
		return exec(ctx, tx, `
			UPDATE queue_items SET state = $2, problem = $3 WHERE id = $1 AND (state, problem) <> ($2, $3)`,
			id, state, problem)
	})
	return err
}
