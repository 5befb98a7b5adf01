package store

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"commander/shared/checkout"
)

// Repository is what belongs to one history: a folder, and the same folder in each worktree of its repository.
type Repository struct {
	Projects []uuid.UUID `json:"projects"`
	Folders  []string    `json:"folders,omitempty"` // on any node
	Places   []string    `json:"places,omitempty"`  // each a [Place]
	paths    []string    // of both
}

// Links returns all that is known of worktrees. What git said comes first, and then the newest.
func (s *Store) Links(ctx context.Context) (checkout.Links, error) {
	type row struct {
		Node, Path, OriginNode, Origin string
		Kind                           checkout.Kind
		Project                        *uuid.UUID
		Merged                         bool
	}
	rows, err := list[row](ctx, s.pool, `
		SELECT node, path, origin_node, origin, kind, project, merged FROM (
			SELECT node, path, node AS origin_node, repository AS origin, 'tree' AS kind, NULL::uuid AS project,
				merged, 1 AS rank, seen_at AS at FROM seen_worktrees
			UNION ALL SELECT node, m.path, node, origin, 'tree', NULL, false, 3, max(written_at)
				FROM made_worktrees m JOIN files f ON f.id = file JOIN roots r ON r.id = root_id GROUP BY 1, 2, 4
			UNION ALL SELECT w.node, w.path, p.node, p.path, 'project', w.id, false, 2, w.created_at
				FROM projects w JOIN projects p ON p.id = w.parent
			UNION ALL SELECT f.node, f.path, p.node, p.path, CASE WHEN worktree THEN 'project' ELSE 'moved' END,
				NULL, false, 4, left_at FROM former_places f JOIN projects p ON p.id = project_id
				WHERE worktree OR NOT EXISTS (SELECT FROM projects WHERE node = f.node AND path = f.path)
		) l ORDER BY rank, at DESC`)
	links := make(checkout.Links, len(rows))
	for i, r := range rows {
		links[i] = checkout.Link{
			Folder: checkout.Place{Node: r.Node, Path: r.Path},
			Origin: checkout.Place{Node: r.OriginNode, Path: r.Origin},
			Kind:   r.Kind,
			Merged: r.Merged,
		}
		if r.Project != nil {
			links[i].Project = *r.Project
		}
	}
	return links, err
}

// WithWorktrees widens w from a project, a folder or a population to its whole repository.
func (s *Store) WithWorktrees(ctx context.Context, w Where) (Where, error) {
	folders := []string{w.Cwd}
	if w.Dir != "" {
		var err error
		folders, err = column[string](ctx, s.pool,
			`SELECT DISTINCT cwd FROM conversations WHERE dir = $1 AND cwd <> '' ORDER BY 1`, w.Dir)
		if err != nil || len(folders) == 0 {
			return w, err
		}
		w.Cwd, w.Dir = folders[0], ""
	}
	if w.Cwd == "" {
		return w, nil
	}
	links, err := s.Links(ctx)
	if err != nil {
		return w, err
	}
	r := &Repository{}
	for _, folder := range folders {
		for _, c := range links.Copies(checkout.Place{Node: w.Node, Path: folder}) {
			if c.Link.Kind == checkout.Moved { // its conversations are those from before the move
				continue
			}
			r.paths = append(r.paths, c.Path)
			if w.Node == "" {
				r.Folders = append(r.Folders, c.Path)
			} else {
				r.Places = append(r.Places, Place(c.Node, c.Path))
			}
		}
	}
	slices.Sort(r.paths)
	r.paths = slices.Compact(r.paths)
	r.Projects, err = column[uuid.UUID](ctx, s.pool, `
		SELECT id FROM projects WHERE path = ANY($1) OR node || E'\n' || path = ANY($2)`, r.Folders, r.Places)
	w.Repository = r
	return w, err
}

// SeeWorktrees records worktrees that a node's disk has, of the repository whose main checkout is given.
func (s *Store) SeeWorktrees(ctx context.Context, node, repository string, worktrees []string) error {
	return exec(ctx, s.pool, `
		INSERT INTO seen_worktrees (node, path, repository)
		SELECT DISTINCT $1::text, path, $2::text FROM unnest($3::text[]) path
		WHERE NOT EXISTS (SELECT FROM seen_worktrees s WHERE (s.node, s.path, s.repository) = ($1, path.path, $2))
		ON CONFLICT (node, path) DO UPDATE SET repository = $2, merged = false, seen_at = DEFAULT`,
		node, repository, worktrees)
}

// WorkedIn returns the folders of a node's projects, and those in which the conversations ran there.
// With nil it takes every conversation.
func (s *Store) WorkedIn(ctx context.Context, node string, conversations []uuid.UUID) ([]string, error) {
	if conversations == nil {
		return column[string](ctx, s.pool, `SELECT path FROM projects WHERE node = $1
			UNION SELECT unnest(ARRAY[cwd, current_cwd]) FROM conversations WHERE node = $1`, node)
	}
	return column[string](ctx, s.pool, `SELECT DISTINCT unnest(ARRAY[cwd, current_cwd]) FROM conversations
		WHERE node = $1 AND id = ANY($2)`, node, conversations)
}

// AdoptWorktree is [Store.SeeWorktrees] for a worktree that is gone, unless its repository is known already.
func (s *Store) AdoptWorktree(ctx context.Context, node, repository, worktree string) error {
	return exec(ctx, s.pool, `INSERT INTO seen_worktrees (node, path, repository) SELECT $1, $3, $2
		WHERE NOT EXISTS (SELECT FROM former_places WHERE node = $1 AND starts_with(path || '/', $3 || '/'))
		ON CONFLICT DO NOTHING`, node, repository, worktree)
}
