package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

const (
	// keptRuns is how many of its runs a schedule remembers.
	keptRuns = 50
	// maxFailures is how many runs in a row fail before their schedule pauses.
	maxFailures = 3
)

// lastRunSession finds the session of the newest run of the schedule $1 that has had one.
const lastRunSession = `(SELECT session_id FROM schedule_runs WHERE schedule_id = $1 AND session_id IS NOT NULL
	ORDER BY started_at DESC LIMIT 1)`

// AddDueRun moves a due schedule on to its next time, and records run for the time that has come.
// It does neither if another caller has, or if the schedule's times have changed since c was read.
func (s *Store) AddDueRun(ctx context.Context, c model.Schedule, run model.ScheduleRun, next time.Time) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		claimed, err := column[uuid.UUID](ctx, tx, `UPDATE schedules SET next_at = $5
			WHERE id = $1 AND next_at = $2 AND cron = $3 AND tz = $4 RETURNING id`, c.ID, c.NextAt, c.Cron, c.TZ, next)
		if len(claimed) > 0 {
			_, err = addRun(ctx, tx, c.ID, run)
		}
		return err
	})
}

// AddManualRun records a run that the user has asked for.
func (s *Store) AddManualRun(ctx context.Context, schedule uuid.UUID) (run model.ScheduleRun, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		if err := lockSchedule(ctx, tx, schedule); err != nil {
			return err
		}
		run, err = addRun(ctx, tx, schedule, model.ScheduleRun{DueAt: time.Now(), Manual: true})
		return err
	})
	return run, err
}

// addRun records a run as starting, or as skipped if the last one is still going. It needs the schedule's lock.
func addRun(ctx context.Context, tx pgx.Tx, schedule uuid.UUID, run model.ScheduleRun) (model.ScheduleRun, error) {
	var isBusy bool
	const lastIsGoing = `SELECT EXISTS (SELECT FROM schedule_runs WHERE schedule_id = $1 AND ended_at IS NULL)
		OR EXISTS (SELECT FROM sessions WHERE activity = 'working' AND id = ` + lastRunSession + `)`
	err := tx.QueryRow(ctx, lastIsGoing, schedule).Scan(&isBusy)
	if err != nil {
		return run, err
	}
	run.State = model.Starting
	if isBusy {
		run.State, run.Reason = model.Skipped, "the last run was still going"
	}
	err = exec(ctx, tx, `DELETE FROM schedule_runs
		WHERE id IN (SELECT id FROM schedule_runs WHERE schedule_id = $1 ORDER BY started_at DESC OFFSET $2)
		AND ended_at IS NOT NULL AND (session_id = `+lastRunSession+`) IS NOT TRUE`, schedule, keptRuns-1)
	if err != nil {
		return run, err
	}
	return one[model.ScheduleRun](ctx, tx, nil, `
		INSERT INTO schedule_runs (schedule_id, state, reason, due_at, manual, late, missed, ended_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, CASE WHEN $8 THEN clock_timestamp() END) RETURNING *`,
		schedule, run.State, run.Reason, run.DueAt, run.Manual, run.Late, run.Missed, isBusy)
}

// ScheduleRun returns one run.
func (s *Store) ScheduleRun(ctx context.Context, id uuid.UUID) (model.ScheduleRun, error) {
	missing := fault.NotFound("the run is gone, because its schedule has been deleted")
	return one[model.ScheduleRun](ctx, s.pool, missing, `SELECT * FROM schedule_runs WHERE id = $1`, id)
}

// StartingRuns lists the runs in a node's care that have no session or task yet.
func (s *Store) StartingRuns(ctx context.Context, node string) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, s.pool, `SELECT r.id FROM schedule_runs r JOIN (`+scheduleQuery+`) c
		ON c.id = r.schedule_id WHERE r.ended_at IS NULL AND r.state = 'starting' AND `+inCareOfNode, node)
}

// BeginRun records the session and the task that a starting run has got. It archives the session of the run before,
// unless the user has gone on with that, so that the sweep parks it and idle agents do not pile up.
func (s *Store) BeginRun(ctx context.Context, run model.ScheduleRun) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		if err := exec(ctx, tx, `UPDATE schedules SET problem = '' WHERE id = $1`, run.ScheduleID); err != nil {
			return err
		}
		err := exec(ctx, tx, `UPDATE sessions SET archived_at = now() WHERE id = `+lastRunSession+` AND id <> $2
			AND state = 'open' AND turns <= 1 AND coalesce(activity, 'idle') = 'idle'`, run.ScheduleID, run.SessionID)
		if err != nil {
			return err
		}
		return exec(ctx, tx, `UPDATE schedule_runs SET state = 'running', session_id = $2, task_id = $3
			WHERE id = $1 AND state = 'starting'`, run.ID, run.SessionID, run.TaskID)
	})
}

// beganNoTurn says that the session s has been idle for a while without a turn, as after a command that its agent
// does not know. Such a run would never end, and every later one would be skipped.
const beganNoTurn = `s.process = 'live' AND s.activity = 'idle' AND s.turns = 0
	AND s.active_at < now() - interval '2 minutes'`

// RunEnd is how a run has ended.
type RunEnd struct {
	ID, ScheduleID uuid.UUID
	State, Reason  string
	// HasBegun is false for a run that failed before it had a session with a turn, which would have told the user.
	HasBegun bool
}

// RunEnds lists the running runs that are over: their first turn or their process has ended, or their worktree
// could not be prepared. A turn that is carried on after a failure has not ended.
func (s *Store) RunEnds(ctx context.Context) ([]RunEnd, error) {
	return list[RunEnd](ctx, s.pool, `
		SELECT r.id, r.schedule_id, e.outcome[1] AS state, e.outcome[2] AS reason,
			s.id IS NOT NULL AND (`+beganNoTurn+`) IS NOT TRUE AS has_begun
		FROM schedule_runs r
		LEFT JOIN sessions s ON s.id = r.session_id
		LEFT JOIN (attempts a JOIN projects w ON w.id = a.project_id) ON a.session_id = r.session_id,
		LATERAL (SELECT CASE
			WHEN s.last_outcome = 'done' THEN ARRAY['done', '']
			WHEN s.process <> 'exited' AND (`+isCarryingOn+`) THEN NULL
			-- Only the error's kind is given, and not its words, since alerts carry the reason.
			WHEN s.last_outcome = 'failed' AND s.last_error ->> 'kind' <> 'other'
				THEN ARRAY['failed', 'its turn failed (' || replace(s.last_error ->> 'kind', '_', ' ') || ')']
			WHEN s.last_outcome = 'failed' THEN ARRAY['failed', 'its turn failed']
			WHEN s.last_outcome = 'interrupted' THEN ARRAY['interrupted', 'its turn was interrupted']
			WHEN `+beganNoTurn+`
				THEN ARRAY['failed', 'its prompt began no turn; its session shows what the agent made of it']
			WHEN s.process = 'live' THEN NULL
			WHEN s.ending @> '{"reason": "exited", "exitCode": 0}' THEN ARRAY['done', '']
			WHEN s.ending @> '{"reason": "exited"}'
				THEN ARRAY['failed', 'its agent exited' || coalesce(' with code ' || (s.ending ->> 'exitCode'), '')]
			WHEN s.id IS NOT NULL THEN ARRAY['interrupted', 'its session was ' || (s.ending ->> 'reason')]
			WHEN a.state = 'preparing' THEN NULL
			WHEN a.state = 'failed' THEN ARRAY['failed', a.error]
			ELSE ARRAY['interrupted', 'its session or worktree was removed'] END AS outcome) e
		WHERE r.ended_at IS NULL AND r.state = 'running' AND e.outcome IS NOT NULL`)
}

// EndRun records a run's end once, and counts it for or against its schedule. Any alert is for node to send.
func (s *Store) EndRun(ctx context.Context, node string, end RunEnd) error {
	err := s.inTx(ctx, func(tx pgx.Tx) error {
		if err := lockSchedule(ctx, tx, end.ScheduleID); err != nil {
			return err
		}
		err := change(ctx, tx, fault.NotFound("it has ended already"), `UPDATE schedule_runs
			SET state = $2, reason = $3, ended_at = clock_timestamp() WHERE id = $1 AND ended_at IS NULL`,
			end.ID, end.State, end.Reason)
		switch {
		case err != nil:
			return err
		case end.State == model.Failed:
			return countFailure(ctx, tx, node, end)
		case end.State == model.Done:
			return exec(ctx, tx, `UPDATE schedules SET failures = 0 WHERE id = $1`, end.ScheduleID)
		}
		return nil
	})
	if fault.IsNotFound(err) {
		return nil
	}
	return err
}

// countFailure pauses a schedule that keeps failing. Short of that, it raises an alert for a run that never began,
// which has no session to raise one.
func countFailure(ctx context.Context, tx pgx.Tx, node string, end RunEnd) error {
	var failures int
	err := tx.QueryRow(ctx, `UPDATE schedules SET failures = failures + 1 WHERE id = $1 RETURNING failures`,
		end.ScheduleID).Scan(&failures)
	if err != nil {
		return err
	}
	if failures >= maxFailures {
		problem := fmt.Sprintf("it was paused after %d failed runs in a row; the last time, %s", failures, end.Reason)
		halted, err := halt(ctx, tx, node, end.ScheduleID, problem)
		if halted || err != nil {
			return err
		}
	}
	if end.HasBegun {
		return nil
	}
	problem := "its last run could not start: " + end.Reason
	if err := exec(ctx, tx, `UPDATE schedules SET problem = $2 WHERE id = $1`, end.ScheduleID, problem); err != nil {
		return err
	}
	return raiseScheduleAlert(ctx, tx, node, end.ScheduleID, model.ScheduleFailed)
}
