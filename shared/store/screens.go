package store

import (
	"context"

	"github.com/google/uuid"
)

// SaveScreen replaces a session's saved screen, if the session still exists.
func (s *Store) SaveScreen(ctx context.Context, session uuid.UUID, sc Screen) error {
	return exec(ctx, s.pool, `
		INSERT INTO screens (session_id, snapshot, text, cols, rows)
		SELECT id, coalesce($2::bytea, ''), $3, $4, $5 FROM sessions WHERE id = $1
		ON CONFLICT (session_id) DO UPDATE SET snapshot = excluded.snapshot, text = $3, cols = $4, rows = $5`,
		session, sc.Snapshot, sc.Text, sc.Cols, sc.Rows)
}

// Screen returns a session's saved screen, or an empty one of its size.
func (s *Store) Screen(ctx context.Context, session uuid.UUID) (Screen, error) {
	return one[Screen](ctx, s.pool, errNoSession(session), `
		SELECT snapshot, coalesce(text, '') AS text,
			coalesce(sc.cols, s.cols) AS cols, coalesce(sc.rows, s.rows) AS rows
		FROM sessions s LEFT JOIN screens sc ON sc.session_id = s.id WHERE s.id = $1`, session)
}
