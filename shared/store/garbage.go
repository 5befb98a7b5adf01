package store

import "context"

// Garbage is a blob that no row names any more, or without a Key, all the blobs of a purged file.
type Garbage struct {
	File FileID
	Key  string
}

// Garbage returns up to limit of the blobs that are due for deletion. The exports come last, so that a node which
// may not delete those still deletes the rest.
func (s *Store) Garbage(ctx context.Context, limit int) ([]Garbage, error) {
	return list[Garbage](ctx, s.pool,
		`SELECT file, key FROM garbage WHERE due <= now() ORDER BY file = 0, due, file LIMIT $1`, limit)
}

// ForgetGarbage records that g has been dealt with.
func (s *Store) ForgetGarbage(ctx context.Context, g Garbage) error {
	return exec(ctx, s.pool, `DELETE FROM garbage WHERE file = $1 AND key = $2`, g.File, g.Key)
}
