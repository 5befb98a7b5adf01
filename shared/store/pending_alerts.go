package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// PendingAlert is an alert on its way to one target.
type PendingAlert struct {
	Alert     uuid.UUID
	TargetID  uuid.UUID
	SessionID uuid.UUID
	Event     string

	// ScheduleID is set in place of SessionID for an alert about a schedule.
	ScheduleID uuid.UUID
}

// PendingAlerts lists those of a node's sessions, and of its machines', oldest first.
func (s *Store) PendingAlerts(ctx context.Context, node string) ([]PendingAlert, error) {
	return list[PendingAlert](ctx, s.pool, `SELECT a.alert, a.target_id, a.session_id, a.event
		FROM pending_alerts a JOIN sessions s ON s.id = a.session_id JOIN projects p ON p.id = s.project_id
		JOIN nodes n ON n.name = p.node WHERE coalesce(n.server, n.name) = $1 ORDER BY a.raised_at`, node)
}

// FinishAlert removes an alert that has been delivered, or given up.
func (s *Store) FinishAlert(ctx context.Context, a PendingAlert) error {
	return exec(ctx, s.pool, `DELETE FROM pending_alerts WHERE alert = $1 AND target_id = $2`, a.Alert, a.TargetID)
}

func raiseScheduleAlert(ctx context.Context, tx pgx.Tx, node string, id uuid.UUID, event string) error {
	return exec(ctx, tx, `INSERT INTO pending_alerts (alert, target_id, schedule_id, node, event)
		SELECT $1, id, $2, $3, $4 `+activeTargets, uuid.New(), id, node, event)
}

// PendingScheduleAlerts lists the alerts about schedules that a node or its machines have raised, oldest first.
func (s *Store) PendingScheduleAlerts(ctx context.Context, node string) ([]PendingAlert, error) {
	return list[PendingAlert](ctx, s.pool, `SELECT alert, target_id, schedule_id, event FROM pending_alerts
		WHERE node IN (SELECT name FROM nodes WHERE coalesce(server, name) = $1) ORDER BY raised_at`, node)
}
