package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// BlobClaim is what a starting node must know to tell whether it has the installation's blob store.
type BlobClaim struct {
	Mark   *uuid.UUID // nil until a node has marked its store
	Others []string   // the nodes that it would share the store with
	Shared bool       // there are others, or one is starting
	// Samples has a segment from each root, for a database whose store has no mark yet.
	Samples []Segment `db:"-"`
}

// MarkBlobs calls decide, for one starting node at a time, and records the mark that it returns unless that is Nil.
// It does nothing for a name under which another node is up, as [Store.RegisterNode] refuses that.
func (s *Store) MarkBlobs(
	ctx context.Context,
	node string,
	instance uuid.UUID,
	decide func(BlobClaim) (uuid.UUID, error),
) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		if err := exec(ctx, tx, `SELECT pg_advisory_xact_lock(hashtext('commander'), hashtext('blobs'))`); err != nil {
			return err
		}
		rivals, err := column[string](ctx, tx,
			`SELECT name FROM up_nodes JOIN nodes USING (name) WHERE name = $1 AND instance <> $2`, node, instance)
		if err != nil || len(rivals) > 0 {
			return err
		}
		claim, err := readBlobClaim(ctx, tx, instance)
		if err != nil {
			return err
		}
		mark, err := decide(claim)
		if err != nil || mark == uuid.Nil {
			return err
		}
		return exec(ctx, tx, `INSERT INTO blob_mark (mark, instance) VALUES ($1, $2)
			ON CONFLICT (only_row) DO UPDATE SET mark = $1, instance = $2, marked_at = DEFAULT`, mark, instance)
	})
}

func readBlobClaim(ctx context.Context, tx pgx.Tx, instance uuid.UUID) (BlobClaim, error) {
	// A node that has only just marked the store may not have registered yet.
	claim, err := one[BlobClaim](ctx, tx, nil, `
		SELECT (SELECT mark FROM blob_mark) AS mark, others, others <> '{}' OR EXISTS (
			SELECT FROM blob_mark WHERE instance <> $1 AND marked_at > now() - interval '10 seconds') AS shared
		FROM (SELECT ARRAY(
			SELECT name FROM nodes WHERE instance <> $1 AND NOT forgotten ORDER BY name) AS others) o`,
		instance)
	if err != nil || claim.Mark != nil {
		return claim, err
	}
	claim.Samples, err = list[Segment](ctx, tx, `SELECT s.* FROM roots r, LATERAL (
		SELECT segments.* FROM files JOIN segments ON file = id WHERE root_id = r.id LIMIT 1) s`)
	return claim, err
}
