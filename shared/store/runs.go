package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

// ClaimRun claims row's conversation, and records the session as live with row.Run, which is yet to be started.
// It inserts the row when it is new. A conversation that another session has live is refused, naming that session.
// facts are the run's state as it begins, in JSON.
func (s *Store) ClaimRun(ctx context.Context, row Session, facts []byte) (Session, error) {
	return s.startSession(ctx, row, func(tx pgx.Tx) error {
		// The run before it stays, in case the claim is undone.
		err := exec(ctx, tx, `DELETE FROM runs WHERE session_id = $1
			AND id IS DISTINCT FROM (SELECT run FROM sessions WHERE id = $1)`, row.ID)
		if err != nil {
			return err
		}
		err = exec(ctx, tx, `INSERT INTO runs (id, session_id, facts) VALUES ($1, $2, $3)`, row.Run, row.ID, facts)
		if err != nil {
			return err
		}
		err = exec(ctx, tx, `UPDATE sessions SET run = $2, host_version = $3, opaque = $4 WHERE id = $1`,
			row.ID, row.Run, row.HostVersion, row.Opaque)
		if err != nil {
			return err
		}
		return grantTools(ctx, tx, row)
	})
}

// UndoClaim puts a session whose run could not be started back as it was before. If it was new, before is nil.
func (s *Store) UndoClaim(ctx context.Context, session, run uuid.UUID, before *Session) error {
	if before == nil {
		return exec(ctx, s.pool, `DELETE FROM sessions WHERE id = $1 AND run = $2`, session, run)
	}
	return exec(ctx, s.pool, `
		UPDATE sessions SET surface = @surface, account = @account, birth = @birth, fork_point = @forkPoint,
			model = @model, permission_mode = @mode, cwd = @cwd, tuning = @tuning, settings_at = @settingsAt,
			claude_session_id = @link, held = @held, link_origin = @origin, linked_at = @linkedAt,
			cols = @cols, rows = @rows, process = @process, ending = @ending, run = @earlierRun, host_version = @host,
			opaque = @opaque
		WHERE id = @id AND run = @run`,
		pgx.StrictNamedArgs{
			"id": session, "run": run, "earlierRun": before.Run, "host": before.HostVersion, "opaque": before.Opaque,
			"surface": before.Surface, "account": before.Account, "birth": before.Birth, "forkPoint": before.ForkPoint,
			"model": before.Model, "mode": before.PermissionMode, "cwd": before.Cwd, "tuning": before.Tuning,
			"link": before.Link, "held": before.Held, "origin": before.LinkOrigin, "linkedAt": before.LinkedAt,
			"cols": before.Cols, "rows": before.Rows, "process": before.Process, "ending": before.Ending,
			"settingsAt": before.SettingsAt,
		})
}

// RunProgress is what has become of a run since it was last recorded.
type RunProgress struct {
	Progress
	// Facts are its state now, in JSON.
	Facts []byte
	// Alerts are the events to tell every target of, oldest first.
	Alerts []string
}

// RecordRun applies what compare makes of a run's recorded facts, all at once, so that nothing is applied twice
// however often it is tried. It does nothing unless that is the session's run, on that node.
func (s *Store) RecordRun(
	ctx context.Context,
	node string,
	run uuid.UUID,
	compare func(recorded []byte) (RunProgress, error),
) error {
	type recordedRun struct {
		SessionID uuid.UUID
		Facts     []byte
	}
	err := s.inTx(ctx, func(tx pgx.Tx) error {
		recorded, err := one[recordedRun](ctx, tx, fault.NotFound("it is no session's run"), `
			SELECT r.session_id, r.facts
			FROM runs r JOIN sessions s ON s.id = r.session_id AND s.run = r.id JOIN projects p ON p.id = s.project_id
			WHERE r.id = $1 AND p.node = $2 FOR NO KEY UPDATE OF s, r`, run, node)
		if err != nil {
			return err
		}
		news, err := compare(recorded.Facts)
		if err != nil {
			return err
		}
		return recordRun(ctx, tx, node, recorded.SessionID, run, news)
	})
	if fault.IsNotFound(err) {
		return nil
	}
	return err
}

func recordRun(ctx context.Context, tx pgx.Tx, node string, session, run uuid.UUID, news RunProgress) error {
	if err := recordProgress(ctx, tx, node, session, news.Progress); err != nil {
		return err
	}
	if err := recordTrouble(ctx, tx, session, news); err != nil {
		return err
	}
	if news.Allowances != nil {
		if err := recordAllowances(ctx, tx, node, session, news.Allowances.Limits); err != nil {
			return err
		}
	}
	for _, event := range news.Alerts {
		err := exec(ctx, tx, `INSERT INTO pending_alerts (alert, target_id, session_id, event)
			SELECT $1, id, $2, $3 `+activeTargets, uuid.New(), session, event)
		if err != nil {
			return err
		}
	}
	if news.Ending != nil {
		return exec(ctx, tx, `DELETE FROM runs WHERE session_id = $1`, session)
	}
	return exec(ctx, tx, `UPDATE runs SET facts = $2 WHERE id = $1`, run, news.Facts)
}

// ParkSession parks a session that is recorded as live on node, and whose process is gone without a trace.
// If that was in the middle of a turn, it becomes unread as interrupted.
func (s *Store) ParkSession(ctx context.Context, node string, id uuid.UUID) error {
	return exec(ctx, s.pool,
		parkSessions+` AND id = $2 AND project_id IN (SELECT id FROM projects WHERE node = $1)`, node, id)
}

// LiveSessions lists the sessions that are recorded as live on node.
func (s *Store) LiveSessions(ctx context.Context, node string) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, s.pool, `SELECT s.id FROM sessions s JOIN projects p ON p.id = s.project_id
		WHERE s.process = 'live' AND p.node = $1`, node)
}

// SetKeepsAgents says whether a node's agents go on while it is down.
func (s *Store) SetKeepsAgents(ctx context.Context, node string, keeps bool) error {
	return exec(ctx, s.pool, `UPDATE nodes SET keeps_agents = $2 WHERE name = $1`, node, keeps)
}
