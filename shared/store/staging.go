package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Tracked returns the latest generation of each file of a root, with only the fields that tell whether it changed.
func (s *Store) Tracked(ctx context.Context, root int64) ([]File, error) {
	return list[File](ctx, s.pool, `SELECT id, key, path, kind, conversation, dir, on_disk, stamp FROM files
		WHERE root_id = $1 AND NOT superseded`, root)
}

// Loose returns a node's files that have been appended to n times since they were merged, or at all if the last time
// was before quiet.
func (s *Store) Loose(ctx context.Context, node string, n int, quiet time.Time) ([]File, error) {
	const isDue = ` WHERE loose > 0 AND (loose >= $2 OR written_at < $3) AND r.node = $1 AND purged_at IS NULL`
	return listFiles(ctx, s.pool, fileQuery+isDue, node, n, quiet)
}

// FilesAbout returns every file that belongs to a conversation or did, the purged ones too.
func (s *Store) FilesAbout(ctx context.Context, id uuid.UUID) ([]File, error) {
	return listFiles(ctx, s.pool, fileQuery+` WHERE conversation = $1 ORDER BY f.id`, id)
}

// NewestIn returns the newest entries of a directory that a person drove and prompted, the trashed aside.
// They have only ID and At.
func (s *Store) NewestIn(ctx context.Context, agent, node, cwd string, limit int) ([]Conversation, error) {
	return list[Conversation](ctx, s.pool, `SELECT id, max(at) AS at FROM conversations
		WHERE agent = $1 AND interactive AND resumable AND user_prompts > 0 AND trashed_at IS NULL
			AND ($2 = ANY(places) OR id IN (SELECT conversation FROM carried_conversations
				WHERE project_id = (SELECT p.id FROM projects p WHERE p.node = $4 AND p.path = $5)))
		GROUP BY id ORDER BY 2 DESC, 1 LIMIT $3`, agent, Place(node, cwd), limit, node, cwd)
}

const addGarbage = `INSERT INTO garbage VALUES ($1, $2, now() + $3::interval)
	ON CONFLICT (file, key) DO UPDATE SET due = excluded.due`

// AddGarbage has a blob deleted after a while, unless it is a listed segment by then.
func (s *Store) AddGarbage(ctx context.Context, after time.Duration, g Garbage) error {
	return exec(ctx, s.pool, addGarbage, g.File, g.Key, after)
}

// SwapSegments lists made in place of the segments that they cover, whose blobs become garbage after a while.
// It also writes the file's Loose. It returns [ErrStale] if the file is no longer at its Version.
func (s *Store) SwapSegments(
	ctx context.Context,
	file File,
	made []Segment,
	replaced []Garbage,
	after time.Duration,
) error {
	return s.Index(ctx, func(ix *IndexTx) error {
		batch := &pgx.Batch{}
		batch.Queue(`UPDATE files SET version = version + 1, loose = $3 WHERE id = $1 AND version = $2`,
			file.ID, file.Version, file.Loose).Exec(mustTouch)
		for _, m := range made {
			batch.Queue(`DELETE FROM segments WHERE file = $1 AND start >= $2 AND stop <= $3`, m.File, m.Start, m.Stop)
			batch.Queue(`INSERT INTO segments VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
				m.File, m.Start, m.Stop, m.Sum, m.Stored)
		}
		for _, g := range replaced {
			batch.Queue(addGarbage, g.File, g.Key, after)
		}
		batch.Queue(`UPDATE files SET stored = (SELECT coalesce(sum(stored), 0) FROM segments WHERE file = $1)
			WHERE id = $1`, file.ID)
		return ix.tx.SendBatch(ctx, batch).Close()
	})
}
