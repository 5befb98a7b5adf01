package store

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// MarkFolder records how a project's folder looks.
func (s *Store) MarkFolder(ctx context.Context, project uuid.UUID, mark FolderMark) error {
	return exec(ctx, s.pool, `UPDATE projects SET folder = $2 WHERE id = $1 AND folder IS DISTINCT FROM $2`,
		project, mark)
}

// leavePlace keeps a project's history with it as it moves, and takes along the agents that work below its folder.
func leavePlace(ctx context.Context, tx pgx.Tx, old, moved Project) error {
	err := exec(ctx, tx, `
		INSERT INTO former_places (project_id, node, path, worktree) VALUES ($1, $2, $3, false)
		ON CONFLICT (project_id, node, path) DO UPDATE SET worktree = false, left_at = excluded.left_at`,
		old.ID, old.Node, old.Path)
	if err != nil {
		return err
	}
	return exec(ctx, tx, `
		UPDATE sessions SET cwd = CASE
			WHEN starts_with(cwd, $2 || '/') THEN $3 || substr(cwd, length($2) + 1)
			WHEN $4 AND cwd <> $3 THEN cwd
			ELSE '' END
		WHERE project_id = $1 AND cwd <> ''`, old.ID, old.Path, moved.Path, old.Node == moved.Node)
}

// rememberWorktrees notes whose worktrees the projects were, before they are deleted.
func rememberWorktrees(ctx context.Context, tx pgx.Tx, projects []uuid.UUID) error {
	return exec(ctx, tx, `
		INSERT INTO former_places (project_id, node, path, worktree)
		SELECT parent, node, path, true FROM projects WHERE id = ANY($1) AND parent IS NOT NULL
		ON CONFLICT (project_id, node, path) DO UPDATE SET left_at = excluded.left_at`, projects)
}

// FormerOwner returns the project that a folder, or one above it, last belonged to, or nil.
func (s *Store) FormerOwner(ctx context.Context, node, dir string) (*uuid.UUID, error) {
	return firstValue[uuid.UUID](ctx, s.pool, `
		SELECT project_id FROM former_places WHERE node = $1 AND starts_with($2 || '/', path || '/')
		ORDER BY length(path) DESC, left_at DESC LIMIT 1`, node, dir)
}

// followMoves gives entries the project that they began in, if that has moved. A project that has taken its place
// since does not get them.
func (s *Store) followMoves(ctx context.Context, entries []Conversation, ids []uuid.UUID, present []Project) error {
	type move struct {
		Conversation uuid.UUID
		ProjectID    uuid.UUID
		LeftAt       time.Time
	}
	moves, err := list[move](ctx, s.pool, `
		SELECT conversation, project_id, left_at FROM carried_conversations
		WHERE conversation = ANY($1) ORDER BY left_at DESC`, ids)
	for _, m := range moves {
		for i := range entries {
			c := &entries[i]
			if c.ID != m.Conversation {
				continue
			}
			wasThere := func(p Project) bool { return p.ID == *c.Project && p.CreatedAt.Before(m.LeftAt) }
			if c.Project == nil || !slices.ContainsFunc(present, wasThere) {
				c.Project = &m.ProjectID
			}
		}
	}
	return err
}
