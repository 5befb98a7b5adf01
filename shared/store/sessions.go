package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

// SessionFilter selects sessions. Its zero value selects all but the trashed.
type SessionFilter struct {
	Project uuid.UUID
	Parent  uuid.UUID
	Node    string
	States  []string
	// NoScripts leaves out the sessions that run a project's scripts.
	NoScripts bool
	Page
}

// SessionEdit changes the fields that are set.
type SessionEdit struct {
	Name     *string
	Archived *bool
	Trashed  *bool
	Relink   bool       // set the link to Link
	Link     *uuid.UUID // nil clears it
	Viewed   bool       // mark it active, and read unless it was interrupted
	Dismiss  bool       // clear the mark of an interrupted turn
}

const sessionQuery = `SELECT s.*, p.node, p.path AS dir, p.folder, n.url AS node_url,
	coalesce(n.server, '') AS server, n.server IS NOT NULL AND n.name NOT IN (SELECT name FROM up_nodes) AS unreachable,
	EXISTS (SELECT FROM emptied_sessions e WHERE e.id = s.id) AS conversation_purged,
	EXISTS (SELECT FROM schedule_runs r WHERE r.id = s.id) AS scheduled,
	(SELECT count(*) FROM queue_items q WHERE q.session_id = s.id) AS queued,
	EXISTS (SELECT FROM queue_items q WHERE q.session_id = s.id AND q.state = 'unconfirmed') AS unconfirmed,
	` + autoCarryOn + ` AS auto_carry_on
	FROM sessions s JOIN projects p ON p.id = s.project_id JOIN nodes n ON n.name = p.node`

// Session returns one session, in any state.
func (s *Store) Session(ctx context.Context, id uuid.UUID) (Session, error) {
	return one[Session](ctx, s.pool, errNoSession(id), sessionQuery+` WHERE s.id = $1`, id)
}

// Sessions lists sessions, oldest first.
func (s *Store) Sessions(ctx context.Context, f SessionFilter) ([]Session, error) {
	if len(f.States) == 0 {
		f.States = []string{StateOpen, StateArchived}
	}
	return list[Session](ctx, s.pool, sessionQuery+`
		WHERE ($1 OR s.project_id = $2) AND $3 IN ('', p.node) AND s.state = ANY($4)
		AND (s.created_at, s.id) > ($5, $6) AND NOT ($8 AND s.role <> '') AND ($9 OR s.parent = $10)
		ORDER BY s.created_at, s.id LIMIT $7`,
		f.Project == uuid.Nil, f.Project, f.Node, f.States, f.After.Time, f.After.ID, f.limit(), f.NoScripts,
		f.Parent == uuid.Nil, f.Parent)
}

// EditSession applies e and returns the session. It needs no node: the one that
// runs the session hears of the change.
func (s *Store) EditSession(ctx context.Context, id uuid.UUID, e SessionEdit) (Session, error) {
	err := change(ctx, s.pool, errNoSession(id), `
		UPDATE sessions SET
			name = coalesce($2, name),
			archived_at = CASE WHEN $3::boolean IS NULL THEN archived_at WHEN $3 THEN coalesce(archived_at, now()) END,
			trashed_at = CASE WHEN $4::boolean IS NULL THEN trashed_at WHEN $4 THEN coalesce(trashed_at, now()) END,
			claude_session_id = CASE WHEN $5 THEN $6 ELSE claude_session_id END,
			link_origin = CASE
				WHEN NOT $5 OR claude_session_id = $6 THEN link_origin
				WHEN $6 IS NULL THEN 'blank'
				ELSE 'transcript' END,
			linked_at = CASE WHEN $5 THEN now() ELSE linked_at END,
			unread = CASE
				WHEN unread = 'interrupted' THEN CASE WHEN NOT ($8 OR coalesce($3, false)) THEN unread END
				WHEN NOT $7 THEN unread END,
			active_at = CASE WHEN $7 THEN clock_timestamp() ELSE active_at END
		WHERE id = $1`, id, e.Name, e.Archived, e.Trashed, e.Relink, e.Link, e.Viewed, e.Dismiss)
	if err != nil {
		return Session{}, err
	}
	return s.Session(ctx, id)
}

// PurgeSessions deletes the sessions that have been in the trash for longer
// than keep, and returns their ids.
func (s *Store) PurgeSessions(ctx context.Context, keep time.Duration) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, s.pool,
		`DELETE FROM sessions WHERE trashed_at < now() - $1::interval AND process <> 'live' RETURNING id`, keep)
}

// MissingSessions returns those of ids that are no session's, not even a trashed one's.
func (s *Store) MissingSessions(ctx context.Context, ids []uuid.UUID) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, s.pool, `SELECT unnest($1::uuid[]) EXCEPT SELECT id FROM sessions`, ids)
}

func errNoSession(id uuid.UUID) error {
	return fault.NotFound("there is no session %s; it may have been deleted", id)
}

// PurgeSession deletes a trashed session now, and tells the nodes. It refuses one whose process has yet to end.
func (s *Store) PurgeSession(ctx context.Context, id uuid.UUID) error {
	const message = "the session is in the trash, but its node has yet to end its process; try again shortly"
	ending := fault.Conflict(message).WithCode("still_live")
	return s.inTx(ctx, func(tx pgx.Tx) error {
		err := change(ctx, tx, ending,
			`DELETE FROM sessions WHERE id = $1 AND state = 'trashed' AND process <> 'live'`, id)
		if err != nil {
			return err
		}
		if err := exec(ctx, tx, countDeletion); err != nil {
			return err
		}
		return exec(ctx, tx, announceChanges, ScanWanted, []uuid.UUID{uuid.Nil})
	})
}
