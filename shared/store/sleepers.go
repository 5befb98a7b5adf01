package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// A node that is suspended, as a laptop is when its lid closes, keeps its connections and so its locks. No timeout of
// Postgres's ends a COPY that waits for its client, so the other nodes end such a node's transactions.

const (
	// asleepAfter is three missed heartbeats.
	asleepAfter = 15 * time.Second
	// indexPatience is how long a writer waits for the index before it looks whether the holder is asleep.
	indexPatience = 3 * time.Second
)

// nameClient gives the connections of one Store a name that no other's have. It keeps the start of the user's own.
func nameClient(cfg *pgx.ConnConfig) {
	const key = "application_name"
	name := fmt.Sprintf("commander-%.12s %.40s", rand.Text(), cfg.RuntimeParams[key])
	cfg.RuntimeParams[key] = strings.TrimSpace(name)
}

// EvictSleepers rolls back the open transactions of the nodes that have stopped sending heartbeats, and returns those
// nodes. One that wakes up repeats the work.
func (s *Store) EvictSleepers(ctx context.Context) ([]string, error) {
	return column[string](ctx, s.pool, `
		WITH stuck AS MATERIALIZED (
			SELECT name, pid FROM nodes JOIN pg_stat_activity ON application_name = client
			WHERE heartbeat_at < now() - $1::interval AND xact_start IS NOT NULL
				AND client <> current_setting('application_name'))
		SELECT DISTINCT name FROM stuck WHERE pg_terminate_backend(pid)`, asleepAfter)
}

// lockIndex waits until tx has the index to itself, and fails with lockNotAvailable after indexPatience.
// It applies the settings in the same round trip.
func lockIndex(ctx context.Context, tx pgx.Tx, settings string) error {
	return exec(ctx, tx, settings+`; SET LOCAL lock_timeout = '`+indexPatience.String()+`';
		SELECT pg_advisory_xact_lock(hashtext('commander'), hashtext('index'));
		SET LOCAL lock_timeout = DEFAULT`)
}
