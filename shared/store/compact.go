package store

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

// textTables are the tables that hold any of a conversation's text.
var textTables = []string{
	"word_pages",
	"messages", "conversations", "files", "names", "outlines", "outline_marks", "screens", "sessions", "start_keys",
	"edits", "delegations", "made_worktrees",
	"output_blocks",
	"discards",
	"secret_scans", "secret_checks", "secret_findings", "shares", "share_pages",
	"queue_items", "review_drafts",
	"tasks", "attempts",
}

const (
	countDeletion = `UPDATE compaction SET deletions = deletions + 1`
	// compactPatience bounds each wait for other work. While a rewrite waits for a table, so does every reader of it.
	compactPatience = 2 * time.Second
)

// ErrBusy means that other work kept [Store.Compact] waiting.
var ErrBusy error = fault.Unavailable("the database is busy, perhaps with a backup; try again when that is over")

// CountDeletion records that rows with text were deleted, which makes a compaction due.
func (s *Store) CountDeletion(ctx context.Context) error { return exec(ctx, s.pool, countDeletion) }

// CompactionDue reports whether the database's files may hold purged text, and how much a compaction would rewrite.
func (s *Store) CompactionDue(ctx context.Context) (due bool, bytes int64, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT deletions > compacted,
			(SELECT sum(pg_total_relation_size(t::regclass))::bigint FROM unnest($1::text[]) t)
		FROM compaction`, textTables).Scan(&due, &bytes)
	return due, bytes, err
}

// Compact rewrites the tables that hold text and retires the write-ahead log, so that no deleted row is left in the
// database's files. Each table is locked while it is rewritten. It needs a superuser, and wal_recycle off.
func (s *Store) Compact(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig) // of its own, so that the pool keeps its settings
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()

	var deletions int64
	if err := conn.QueryRow(ctx, `SELECT deletions FROM compaction`).Scan(&deletions); err != nil {
		return err
	}
	tables := strings.Join(textTables, ", ")
	// The planner's statistics hold samples of the rows.
	_, err = conn.Exec(ctx, `DELETE FROM pg_statistic WHERE starelid = ANY($1::text[]::regclass[])`, textTables)
	if err != nil {
		return err
	}
	if err := awaitOlderTransactions(ctx, conn); err != nil {
		return err
	}
	for _, statement := range []string{
		`SET statement_timeout = 0; SET lock_timeout = '` + compactPatience.String() + `'`,
		`VACUUM (FULL, ANALYZE) ` + tables,
		`VACUUM FULL pg_statistic`,
		`SELECT pg_switch_wal()`,
		`CHECKPOINT`,
	} {
		_, err := conn.Exec(ctx, statement)
		if sqlState(err) == lockNotAvailable {
			return ErrBusy
		}
		if err != nil {
			return err
		}
	}
	return exec(ctx, conn, `UPDATE compaction SET compacted = $1`, deletions)
}

// awaitOlderTransactions waits for those that can still see what was deleted, as a rewrite keeps it for them.
func awaitOlderTransactions(ctx context.Context, conn *pgx.Conn) error {
	var since time.Time
	if err := conn.QueryRow(ctx, `SELECT now()`).Scan(&since); err != nil {
		return err
	}
	for deadline := time.Now().Add(compactPatience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		const anyOlder = `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE xact_start < $1)`
		var open bool
		err := conn.QueryRow(ctx, anyOlder, since).Scan(&open)
		if err != nil || !open {
			return err
		}
	}
	return ErrBusy
}
