package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

// projectsWithin selects node $1's projects at or below the folder $2.
const projectsWithin = ` FROM projects WHERE node = $1 AND starts_with(path || '/', $2 || '/')`

// ProjectsWithin lists a node's projects at or below dir, outermost first.
func (s *Store) ProjectsWithin(ctx context.Context, node, dir string) ([]Project, error) {
	return list[Project](ctx, s.pool, `SELECT *`+projectsWithin+` ORDER BY length(path)`, node, dir)
}

// ProjectPaths lists the folders of a node's projects, and of those that an undo would bring back.
func (s *Store) ProjectPaths(ctx context.Context, node string) ([]string, error) {
	return column[string](ctx, s.pool,
		`SELECT path FROM projects WHERE node = $1 UNION SELECT path FROM discards WHERE node = $1`, node)
}

// SetParent shows a project under a repository's, whose defaults it takes unless it has its own.
// With nil it stands alone.
func (s *Store) SetParent(ctx context.Context, id uuid.UUID, parent *uuid.UUID) error {
	return exec(ctx, s.pool, `
		UPDATE projects SET parent = $2,
			defaults = coalesce(nullif(defaults, '{}'), (SELECT defaults FROM projects WHERE id = $2), '{}')
		WHERE id = $1 AND parent IS DISTINCT FROM $2`, id, parent)
}

// RemoveProjectsWithin deletes a node's projects at or below dir, with their
// sessions, if none is live and removeFolder succeeds. No session can start in
// them meanwhile. removeFolder must not use the Store.
func (s *Store) RemoveProjectsWithin(ctx context.Context, node, dir string, removeFolder func() error) error {
	return s.removeProjectsWithin(ctx, node, dir, func(pgx.Tx, []uuid.UUID) error { return nil }, removeFolder)
}

// removeProjectsWithin first calls prepare with the projects that are about to go.
func (s *Store) removeProjectsWithin(
	ctx context.Context,
	node, dir string,
	prepare func(pgx.Tx, []uuid.UUID) error,
	removeFolder func() error,
) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		ids, err := column[uuid.UUID](ctx, tx, `SELECT id`+projectsWithin+` FOR UPDATE`, node, dir)
		if err != nil {
			return err
		}
		running, err := column[string](ctx, tx,
			`SELECT name FROM sessions WHERE project_id = ANY($1) AND process = 'live'`, ids)
		if err != nil {
			return err
		}
		if len(running) > 0 {
			return errSessionLive(running[0])
		}
		if err := prepare(tx, ids); err != nil {
			return err
		}
		if err := rememberWorktrees(ctx, tx, ids); err != nil {
			return err
		}
		if err := exec(ctx, tx, `DELETE FROM projects WHERE id = ANY($1)`, ids); err != nil {
			return err
		}
		return removeFolder()
	})
}

// CheckNoAgentWithin refuses if a session, other than a script's, is live in a node's projects at or below dir.
func (s *Store) CheckNoAgentWithin(ctx context.Context, node, dir string) error {
	running, err := column[string](ctx, s.pool, `SELECT name FROM sessions
		WHERE process = 'live' AND role = '' AND project_id IN (SELECT id`+projectsWithin+`)`, node, dir)
	if len(running) > 0 {
		return errSessionLive(running[0])
	}
	return err
}

func errSessionLive(name string) error {
	const message = "the session %q is live in the worktree; stop its sessions, or move them to the trash"
	return fault.Conflict(message, name).WithCode("sessions_live")
}

// LiveSessionsWithin lists the sessions that have a process in a node's projects at or below dir.
func (s *Store) LiveSessionsWithin(ctx context.Context, node, dir string) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, s.pool,
		`SELECT id FROM sessions WHERE process = 'live' AND project_id IN (SELECT id`+projectsWithin+`)`, node, dir)
}
