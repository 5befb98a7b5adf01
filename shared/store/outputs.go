package store

import (
	"context"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// ReplaceOutputs makes blocks all the tool output that search finds in the stretches. A side file's block replaces
// its earlier one. Call it after [IndexTx.ReplaceMessages], which refuses the stretches of a purged file.
func (ix *IndexTx) ReplaceOutputs(ctx context.Context, stretches []Stretch, blocks []OutputBlock) error {
	batch := &pgx.Batch{}
	for _, s := range stretches {
		if s.From == InheritedOffset {
			batch.Queue(`DELETE FROM output_blocks WHERE file = $1 AND source <> file`, s.File)
		} else {
			batch.Queue(`DELETE FROM output_blocks WHERE file = $1 AND source = file AND start >= $2 AND start < $3`,
				s.File, s.From, s.To)
		}
	}
	rows := make([]OutputBlock, len(blocks))
	for i, block := range blocks {
		continuesBatch := i > 0 && blocks[i-1].File == block.File
		if block.growing && !continuesBatch {
			if err := ix.mergeWithLast(ctx, &block); err != nil {
				return err
			}
		}
		if block.growing || block.Spill != "" {
			batch.Queue(`DELETE FROM output_blocks WHERE file = $1 AND start = $2 AND id = $3`,
				block.File, block.Start, block.ID)
		}
		rows[i] = block
	}
	if batch.Len() > 0 {
		if err := ix.tx.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
	}
	const columns = "id file source start stop first_at last_at filter spill spills outputs"
	return copyRows(ctx, ix.tx, "output_blocks", columns, rows, func(b OutputBlock) []any {
		return []any{
			b.ID, int64(b.File), int64(b.Source), b.Start, b.Stop, b.FirstAt, b.LastAt,
			[]byte(b.Filter), b.Spill, b.Spills, []byte(b.Outputs),
		}
	})
}

// mergeWithLast extends a block back over its file's last one, if there is room for both.
func (ix *IndexTx) mergeWithLast(ctx context.Context, block *OutputBlock) error {
	last, err := one[OutputBlock](ctx, ix.tx, nil,
		`SELECT * FROM output_blocks WHERE file = $1 AND source = file ORDER BY start DESC LIMIT 1`, block.File)
	if err != nil {
		return err
	}
	filter, fits := last.Filter.Merge(block.Filter)
	if fits && last.Stop <= block.Start && block.Start-last.Start < blockSpan {
		last.include(*block)
		last.Filter, last.growing = filter, true
		*block = last
	}
	return nil
}

// OutputCandidate is a block that may have a match, and the conversation that it is found in. It has no Filter.
type OutputCandidate struct {
	OutputBlock
	SID      uuid.UUID `db:"sid"`
	Copy     FileID
	Agent    string
	Cwd      string
	Title    string
	Subagent string
	Path     string // of the source
}

// Mark is the candidate's place among the others. None of its outputs is later than that.
func (c *OutputCandidate) Mark() Mark { return Mark{At: c.LastAt, Key: c.ID} }

// hasBit tests a filter for a probe. Of a filter that is too large for its row, substring fetches only a part.
// One of under 7,000 bytes nearly always lies in its row, and is quicker to test there.
func hasBit(probe string) string {
	const test = `CASE WHEN length(filter) < 7000 THEN get_bit(filter, BIT)
		ELSE get_bit(substring(filter FROM (BIT >> 3)::int + 1 FOR 1), BIT & 7) END = 1`
	return strings.ReplaceAll(test, "BIT", `(`+probe+` * length(filter) >> 29)`)
}

// The first probes rule out nearly every block, and are spelled out because that is much faster than a subquery.
// A side file takes its times and its call from the block whose output goes on in it. What a fork inherits from
// another conversation's file is given only if the search does not cover that conversation.
var outputCandidates = `WITH passed AS MATERIALIZED (
		SELECT ctid AS place, id, file, source, start, stop, first_at, last_at, spill FROM output_blocks
		WHERE ` + hasBit(`($6::bigint[])[1]`) + ` AND ` + hasBit(`$6[2]`) + ` AND ` + hasBit(`$6[3]`) + `
			AND ` + hasBit(`$6[4]`) + ` AND (SELECT bool_and(` + hasBit(`probe`) + `) FROM unnest($6) probe)
	), timed AS (
		SELECT * FROM passed WHERE spill = ''
		UNION ALL
		SELECT b.place, p.id # b.id, b.file, p.source, p.start, p.stop, b.first_at, b.last_at, p.spill
		FROM passed p,
			LATERAL (SELECT conversation FROM files WHERE id = p.file OFFSET 0) side,
			LATERAL (SELECT id FROM files WHERE conversation = side.conversation AND kind <> 'side' OFFSET 0) f,
			LATERAL (SELECT ctid AS place, id, file, first_at, last_at FROM output_blocks
				WHERE file = f.id AND p.spill = ANY(spills) OFFSET 0) b
		WHERE p.spill <> ''
	)
	SELECT b.id, b.file, b.source, b.start, b.stop, b.first_at, b.last_at, b.spill, home.*,
		(SELECT outputs FROM output_blocks WHERE ctid = b.place) AS outputs
	FROM (
		SELECT * FROM timed WHERE last_at >= $7 AND first_at <= $8 AND (last_at, id) < ($9, $10)
		ORDER BY last_at DESC, id DESC OFFSET 0
	) b, LATERAL (
		SELECT c.id AS sid, c.copy, c.agent, c.cwd, c.title, f.path,
			CASE f.kind WHEN 'subagent' THEN coalesce(f.info ->> 'subagent', f.part) ELSE '' END AS subagent
		FROM ` + searchedHome("b.file") + ` OFFSET 0
	) home
	WHERE b.source = b.file OR b.spill <> '' OR NOT EXISTS (SELECT FROM ` + searchedHome("b.source") + ` OFFSET 0)
	ORDER BY b.last_at DESC, b.id DESC LIMIT $12`

// searchedHome is a file f and its conversation c, if the search covers that. OFFSET 0 keeps each join a look-up.
func searchedHome(file string) string {
	return `(SELECT * FROM files WHERE id = ` + file + ` OFFSET 0) f,
		LATERAL (SELECT * FROM shelved WHERE copy = f.entry OFFSET 0) c
		WHERE c.trashed_at IS NULL AND ($11 OR shelf <> 'excluded') AND ` + whereClause
}

// OutputCandidates returns up to limit of the blocks whose filters pass the query, latest first, and after a
// candidate's mark if that is not zero. It ignores the search's Role and Limit.
func (s *Store) OutputCandidates(ctx context.Context, q Search, after Mark, limit int) ([]OutputCandidate, error) {
	latest := q.After.OrStart().At
	if !q.To.IsZero() && q.To.Before(latest) {
		latest = q.To
	}
	after = after.OrStart()
	var candidates []OutputCandidate
	batch := &pgx.Batch{}
	batch.Queue(keepOnePlan)
	batch.Queue(outputCandidates, q.with(q.Query.Probes(), q.From, latest, after.At, after.Key, q.Excluded, limit)...).
		Query(func(rows pgx.Rows) (err error) {
			candidates, err = pgx.CollectRows(rows, pgx.RowToStructByNameLax[OutputCandidate])
			return err
		})
	err := s.pool.SendBatch(ctx, batch).Close()
	return candidates, err
}

// keepOnePlan holds for the rest of a batch. Planning the search for candidates takes as long as running it. The plan
// may be made while the tables are empty, and must not scan them for ever after.
const keepOnePlan = `SELECT set_config('plan_cache_mode', 'force_generic_plan', true),
	set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`
