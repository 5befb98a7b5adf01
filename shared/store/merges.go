package store

import (
	"context"

	"github.com/google/uuid"

	"commander/shared/model"
)

// BegunMerge is a merge whose outcome has not been recorded.
type BegunMerge struct {
	ProjectID uuid.UUID
	Target    []byte // JSON, for its machine
	Totals    model.DiffTotals
}

// BeginMerge notes a merge before git is asked for it, so that a crash cannot hide that it has landed.
func (s *Store) BeginMerge(ctx context.Context, m BegunMerge) error {
	return exec(ctx, s.pool, `INSERT INTO begun_merges VALUES ($1, $2, $3)
		ON CONFLICT (project_id) DO UPDATE SET target = $2, totals = $3`, m.ProjectID, m.Target, m.Totals)
}

// EndMerge takes back BeginMerge's note.
func (s *Store) EndMerge(ctx context.Context, project uuid.UUID) error {
	return exec(ctx, s.pool, `DELETE FROM begun_merges WHERE project_id = $1`, project)
}

// BegunMerges lists a node's merges that have not ended.
func (s *Store) BegunMerges(ctx context.Context, node string) ([]BegunMerge, error) {
	return list[BegunMerge](ctx, s.pool,
		`SELECT m.* FROM begun_merges m JOIN projects p ON p.id = m.project_id WHERE p.node = $1`, node)
}

// TitleOfWork returns the title of the conversation in a project that was written to last, or "".
func (s *Store) TitleOfWork(ctx context.Context, project uuid.UUID) (string, error) {
	title, err := firstValue[string](ctx, s.pool, `
		SELECT c.title FROM sessions s JOIN conversations c ON c.id = s.claude_session_id
		WHERE s.project_id = $1 AND s.trashed_at IS NULL AND c.user_prompts > 0
		ORDER BY c.last_ts DESC LIMIT 1`, project)
	if title == nil {
		return "", err
	}
	return *title, nil
}
