package store

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

// Discard is a discarded worktree, with what its machine needs to bring it back.
type Discard struct {
	model.Discard
	Kept []byte // JSON
}

const discardQuery = `SELECT project_id, parent, node, name, path, branch, ref, discarded_at, kept,
	ARRAY(SELECT (saved ->> 'id')::uuid FROM jsonb_array_elements(sessions) saved) AS sessions FROM discards`

// forgetDiscards deletes the discards that hold a session of one of the entries $1, whose names may quote its prompt.
const forgetDiscards = `DELETE FROM discards
	WHERE conversations && ARRAY(SELECT id FROM conversations WHERE copy = ANY($1))`

// BeginDiscard records where a worktree's work is kept, before its folder is touched.
func (s *Store) BeginDiscard(ctx context.Context, d Discard) error {
	return exec(ctx, s.pool, `
		INSERT INTO discards (project_id, parent, node, name, path, branch, ref, kept)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (project_id) DO UPDATE SET path = $5, branch = $6, ref = $7, kept = $8`,
		d.ProjectID, d.Parent, d.Node, d.Name, d.Path, d.Branch, d.Ref, d.Kept)
}

// CancelDiscard forgets a discard that was begun and not finished.
func (s *Store) CancelDiscard(ctx context.Context, project uuid.UUID) error {
	return exec(ctx, s.pool, `DELETE FROM discards WHERE project_id = $1 AND projects IS NULL`, project)
}

// BegunDiscards lists a node's discards that are not finished.
func (s *Store) BegunDiscards(ctx context.Context, node string) ([]Discard, error) {
	return list[Discard](ctx, s.pool, discardQuery+` WHERE node = $1 AND projects IS NULL`, node)
}

// FinishDiscard is [Store.RemoveProjectsWithin] that keeps the deleted rows for an undo.
func (s *Store) FinishDiscard(ctx context.Context, d Discard, top string, removeFolder func() error) error {
	keepRows := func(tx pgx.Tx, projects []uuid.UUID) error {
		// A folder's mark would not fit the new folder, and a script's session is nothing without its screen.
		return change(ctx, tx, errNoDiscard(d.ProjectID), `
			UPDATE discards SET discarded_at = clock_timestamp(),
				projects = (SELECT coalesce(jsonb_agg(to_jsonb(p) - 'folder'), '[]') FROM projects p
					WHERE id = ANY($2)),
				sessions = (SELECT coalesce(jsonb_agg(to_jsonb(s) #- '{ending,message}'), '[]') FROM sessions s
					WHERE s.project_id = ANY($2) AND role = '' AND trashed_at IS NULL),
				conversations = ARRAY(SELECT DISTINCT conversation FROM visits
					WHERE session_id IN (SELECT id FROM sessions s WHERE s.project_id = ANY($2)))
			WHERE project_id = $1`, d.ProjectID, projects)
	}
	return s.removeProjectsWithin(ctx, d.Node, top, keepRows, removeFolder)
}

// Discard returns a discard that is finished.
func (s *Store) Discard(ctx context.Context, project uuid.UUID) (Discard, error) {
	return one[Discard](ctx, s.pool, errNoDiscard(project),
		discardQuery+` WHERE project_id = $1 AND projects IS NOT NULL`, project)
}

// Discards lists the finished discards of a repository's project, or of all for [uuid.Nil], newest first.
func (s *Store) Discards(ctx context.Context, parent uuid.UUID, limit int) ([]Discard, error) {
	return list[Discard](ctx, s.pool, discardQuery+` WHERE projects IS NOT NULL AND ($1 OR parent = $2)
		ORDER BY discarded_at DESC LIMIT $3`, parent == uuid.Nil, parent, limit)
}

// UndoDiscard puts a discard's projects and sessions back, with their ids, and returns those of the sessions.
func (s *Store) UndoDiscard(ctx context.Context, project uuid.UUID) (sessions []uuid.UUID, err error) {
	type deleted struct{ Projects, Sessions []byte }
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		rows, err := one[deleted](ctx, tx, errNoDiscard(project),
			`DELETE FROM discards WHERE project_id = $1 AND projects IS NOT NULL RETURNING projects, sessions`, project)
		if err != nil {
			return err
		}
		if _, err := insertSaved(ctx, tx, "projects", rows.Projects); err != nil {
			return err
		}
		sessions, err = insertSaved(ctx, tx, "sessions", rows.Sessions)
		return err
	})
	if sqlState(err) == uniqueViolation {
		err = fault.Conflict("the worktree's folder is back, but is another project's now; use that project")
	}
	return sessions, err
}

// insertSaved inserts rows that were saved as a JSON array. A column that has been added since gets its default.
func insertSaved(ctx context.Context, tx pgx.Tx, table string, rows []byte) ([]uuid.UUID, error) {
	columns, err := column[string](ctx, tx, `
		SELECT coalesce(string_agg(quote_ident(attname), ', '), '') FROM pg_attribute
		WHERE attrelid = $1::text::regclass AND attgenerated = '' AND $2::jsonb -> 0 ? attname::text`, table, rows)
	if err != nil || columns[0] == "" {
		return []uuid.UUID{}, err
	}
	const insert = `INSERT INTO %[1]s (%[2]s) SELECT %[2]s FROM jsonb_populate_recordset(NULL::%[1]s, $1) RETURNING id`
	return column[uuid.UUID](ctx, tx, fmt.Sprintf(insert, table, columns[0]), rows)
}

func errNoDiscard(project uuid.UUID) error {
	return fault.NotFound("there is no discarded worktree %s; it may be back already", project)
}
