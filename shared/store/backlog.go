package store

import (
	"context"
	"strconv"

	"commander/shared/transcript"
)

// Backlog is the files that the index does not have as this version makes it.
type Backlog struct {
	Unscanned int64 // that a node which is up has found, and has yet to index
	Outdated  int64 // that are still to be read again from the blobs
	Stuck     int64 // that are outdated, and could not be read again
}

// Backlog counts them for the whole installation. It is cheap while there are none.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	return one[Backlog](ctx, s.pool, nil, `SELECT
		(SELECT coalesce(sum(greatest(indexing_total - indexing_done, 0)), 0)::bigint FROM nodes
			WHERE name IN (SELECT name FROM up_nodes)) AS unscanned,
		count(*) - count(file) AS outdated, count(file) AS stuck
		FROM files LEFT JOIN stuck_files ON file = id WHERE `+isOutdated)
}

// RenewalProgress counts the staged files that are not still to be read again.
func (s *Store) RenewalProgress(ctx context.Context) (Indexing, error) {
	return one[Indexing](ctx, s.pool, nil, `SELECT count(*) FILTER (WHERE NOT (`+awaitsRenewal+`)) AS done,
		count(*) AS total FROM files WHERE `+isParsed)
}

// MarkStuck records that an outdated file cannot be read again, so that nobody waits for it.
func (s *Store) MarkStuck(ctx context.Context, file FileID) error {
	return exec(ctx, s.pool, `INSERT INTO stuck_files VALUES ($1) ON CONFLICT DO NOTHING`, file)
}

// ForgetStuck is for a node that is about to try every outdated file.
func (s *Store) ForgetStuck(ctx context.Context) error {
	return exec(ctx, s.pool, `DELETE FROM stuck_files`)
}

// isParsed selects the files that the index is made from.
const isParsed = `kind IN ('primary', 'subagent', 'side') AND purged_at IS NULL`

// The version is in the text, so that every plan uses the index of versions.
var (
	isOutdated    = `parser_version < ` + strconv.Itoa(transcript.Version) + ` AND ` + isParsed
	awaitsRenewal = isOutdated + ` AND files.id NOT IN (SELECT file FROM stuck_files)`

	// nodeProgress is a node's [Indexing]: that of its scan, and of the renewal of its files while there is one.
	nodeProgress = `(SELECT CASE
		WHEN outdated = 0 THEN jsonb_build_object('done', indexing_done, 'total', indexing_total)
		ELSE (SELECT jsonb_build_object('done', count(*) - outdated,
				'total', count(*) + greatest(indexing_total - indexing_done, 0))
			FROM files WHERE ` + isParsed + ` AND ` + ofNode + `) END
		FROM (SELECT count(*) AS outdated FROM files WHERE ` + awaitsRenewal + ` AND ` + ofNode + `) renewal)`
)

const ofNode = `root_id IN (SELECT id FROM roots WHERE node = nodes.name)`
