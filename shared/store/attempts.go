package store

import (
	"context"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
)

const attemptQuery = `SELECT a.session_id, a.project_id, a.task_id, a.options AS chosen, a.plan,
		a.step, a.error, a.warnings, a.files, a.additions, a.deletions, a.conversations,
		coalesce(nullif(a.branch, ''), w.name, '') AS branch, coalesce(w.node, '') AS node,
		CASE WHEN w.id IS NULL AND a.state <> 'merged' THEN 'discarded' ELSE a.state END AS state,
		ceil(extract(epoch FROM a.worked
			+ CASE WHEN w.id IS NULL THEN '0' ELSE coalesce(now() - a.working_since, '0') END
		))::integer AS worked_seconds
	FROM attempts a LEFT JOIN projects w ON w.id = a.project_id`

// attempts lists those that meet a condition on the attempt a and its worktree w, with the runs of their scripts.
func (s *Store) attempts(ctx context.Context, condition string, args ...any) ([]model.Attempt, error) {
	type row struct {
		model.Attempt
		Chosen model.Options
	}
	rows, err := list[row](ctx, s.pool, attemptQuery+` WHERE `+condition+` ORDER BY a.task_id, a.position`, args...)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	attempts := make([]model.Attempt, len(rows))
	worktrees := make([]uuid.UUID, len(rows))
	byWorktree := make(map[uuid.UUID]*model.Attempt, len(rows))
	for i, r := range rows {
		r.Options = r.Chosen
		attempts[i], worktrees[i] = r.Attempt, r.ProjectID
		byWorktree[r.ProjectID] = &attempts[i]
	}
	runs, err := s.ScriptRuns(ctx, worktrees...)
	for _, run := range runs {
		a := byWorktree[run.ProjectID]
		switch run.Script {
		case model.SetupScript:
			a.Setup = &run
		case model.RunScript:
			a.Run = &run
		case model.CheckScript:
			a.Check = &run
		}
	}
	return attempts, err
}

// Attempt returns the attempt that has, or is to have, a session.
func (s *Store) Attempt(ctx context.Context, session uuid.UUID) (model.Attempt, error) {
	found, err := s.attempts(ctx, `a.session_id = $1`, session)
	if err != nil {
		return model.Attempt{}, err
	}
	if len(found) == 0 {
		return model.Attempt{}, fault.NotFound("there is no attempt %s; its task may have been removed", session)
	}
	return found[0], nil
}

// PreparingAttempts lists a node's attempts that are not ready yet, and have not failed.
func (s *Store) PreparingAttempts(ctx context.Context, node string) ([]model.Attempt, error) {
	return s.attempts(ctx, `a.state = 'preparing' AND w.node = $1`, node)
}

// AttemptsPastTurn lists a node's attempts whose agent has ended a turn since the last call.
func (s *Store) AttemptsPastTurn(ctx context.Context, node string) ([]model.Attempt, error) {
	ids, err := column[uuid.UUID](ctx, s.pool, `
		UPDATE attempts a SET measured_turn = s.turns FROM sessions s JOIN projects w ON w.id = s.project_id
		WHERE s.id = a.session_id AND s.turns <> a.measured_turn AND w.node = $1 RETURNING a.session_id`, node)
	if len(ids) == 0 {
		return nil, err
	}
	return s.attempts(ctx, `a.session_id = ANY($1)`, ids)
}

// AttemptMove is where an attempt's preparation goes next.
type AttemptMove struct {
	State, Step string
	Error       string
	Warnings    []string // nil keeps those that it has
}

// MoveAttempt applies a move, if the attempt still has the state and step that it was read with.
// It reports whether it did.
func (s *Store) MoveAttempt(ctx context.Context, from model.Attempt, to AttemptMove) (bool, error) {
	tag, err := s.pool.Exec(ctx, `
		UPDATE attempts SET state = $4, step = $5, error = $6, warnings = coalesce($7, warnings)
		WHERE session_id = $1 AND state = $2 AND step = $3`,
		from.SessionID, from.State, from.Step, to.State, to.Step, to.Error, to.Warnings)
	return tag.RowsAffected() > 0, err
}

// MarkAttemptMerged records that a worktree's work, of this size, has been merged. Of a worktree that is no attempt,
// only blame takes note.
func (s *Store) MarkAttemptMerged(ctx context.Context, worktree uuid.UUID, size model.DiffTotals) error {
	return exec(ctx, s.pool, `
		WITH seen AS (UPDATE seen_worktrees w SET merged = true FROM projects p
			WHERE p.id = $1 AND w.node = p.node AND starts_with(p.path || '/', w.path || '/'))
		UPDATE attempts SET state = 'merged', step = '', error = '', files = $2, additions = $3, deletions = $4
		WHERE project_id = $1`, worktree, size.Files, size.Additions, size.Deletions)
}

// SetAttemptSize records how an attempt differs from its base. One that is merged keeps the size that it had.
func (s *Store) SetAttemptSize(ctx context.Context, session uuid.UUID, size model.DiffTotals) error {
	return exec(ctx, s.pool, `UPDATE attempts SET files = $2, additions = $3, deletions = $4
		WHERE session_id = $1 AND state <> 'merged' AND (files, additions, deletions) <> ($2, $3, $4)`,
		session, size.Files, size.Additions, size.Deletions)
}
