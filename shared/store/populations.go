package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Policy says how much of a population is scanned and listed.
type Policy struct {
	Excluded   bool `json:"excluded" required:"false" doc:"Skip it in scans; its new transcripts are then not kept"`
	MaxAgeDays *int `json:"maxAgeDays" required:"false" minimum:"0" maximum:"36500" doc:"Older conversations are archive; null or 0 for no limit"`
	HotMax     *int `json:"hotMax" required:"false" minimum:"0" maximum:"1000000000" doc:"All but this many are archive; null or 0 for no limit"`
}

// Population is the transcripts of one working directory.
type Population struct {
	Dir       string     `json:"dir"`
	Cwd       string     `json:"cwd" doc:"Of its newest staged conversation; empty if it has none"`
	Folders   []string   `json:"folders" doc:"The first 20 of the folders that have this dir. They share its policy."`
	Project   *uuid.UUID `json:"project,omitempty"`
	Count     int        `json:"count" doc:"Its conversations, the trashed aside"`
	Hot       int        `json:"hot"`
	Archive   int        `json:"archive"`
	SizeBytes int64      `json:"sizeBytes" doc:"Of its staged conversations"`
	LastTs    *time.Time `json:"lastTs"`
	Policy
}

// unlisted is the conversations that are known only by the names of their files.
const unlisted = `(SELECT DISTINCT dir, conversation FROM unstaged u JOIN roots r ON r.id = u.root_id
	WHERE position IS NOT NULL AND NOT EXISTS (SELECT FROM conversations WHERE id = u.conversation AND dir = u.dir))`

// Populations lists the populations by dir in any case, from the first after the one named.
// With only, it lists just that one.
func (s *Store) Populations(ctx context.Context, only, after string, limit int) ([]Population, error) {
	return list[Population](ctx, s.pool, `
		WITH staged AS (
			SELECT dir, count(*), count(*) FILTER (WHERE shelf = 'hot') AS hot,
				count(*) FILTER (WHERE shelf = 'archive') AS archive,
				sum(size_bytes)::bigint AS size_bytes, max(last_ts) AS last_ts,
				(array_agg(cwd ORDER BY cwd = '', at DESC))[1] AS cwd,
				(array_agg(DISTINCT cwd) FILTER (WHERE cwd <> ''))[:20] AS folders
			FROM shelved WHERE trashed_at IS NULL GROUP BY dir
		), named AS (SELECT dir, count(*) FROM `+unlisted+` u GROUP BY dir)
		SELECT dir, coalesce(cwd, '') AS cwd, coalesce(folders, '{}') AS folders,
			coalesce(staged.count, 0) + coalesce(named.count, 0) AS count,
			coalesce(hot, 0) AS hot, coalesce(archive, 0) AS archive, coalesce(size_bytes, 0) AS size_bytes, last_ts,
			coalesce(excluded, false) AS excluded, max_age_days, hot_max,
			(SELECT id FROM projects WHERE path = cwd ORDER BY created_at LIMIT 1) AS project
		FROM staged FULL JOIN named USING (dir) FULL JOIN policies USING (dir)
		WHERE $1 IN ('', dir) AND (lower(dir), dir) > (lower($2), $2) ORDER BY lower(dir), dir LIMIT $3`,
		only, after, limit)
}

// SetPolicy replaces a population's policy, and tells the nodes.
func (s *Store) SetPolicy(ctx context.Context, dir string, p Policy) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		batch.Queue(`INSERT INTO policies VALUES ($1, $2, nullif($3, 0), nullif($4, 0)) ON CONFLICT (dir) DO UPDATE
			SET excluded = excluded.excluded, max_age_days = excluded.max_age_days, hot_max = excluded.hot_max`,
			dir, p.Excluded, p.MaxAgeDays, p.HotMax)
		batch.Queue(`DELETE FROM policies WHERE NOT excluded AND max_age_days IS NULL AND hot_max IS NULL`)
		batch.Queue(announceChanges, ScanWanted, []uuid.UUID{uuid.Nil})
		batch.Queue(announceChanges, ConversationChanged, []uuid.UUID{uuid.Nil})
		return tx.SendBatch(ctx, batch).Close()
	})
}

// Hidden is the conversations that one shelf keeps out of the index.
type Hidden struct {
	Count       int           `json:"count"`
	Populations []HiddenCount `json:"populations"`
}

// HiddenCount is one population's part of [Hidden].
type HiddenCount struct {
	Dir   string `json:"dir"`
	Count int    `json:"count"`
}

// HiddenShelves counts the excluded and the archived conversations of one population, or for "" of all.
func (s *Store) HiddenShelves(ctx context.Context, dir string) (excluded, archive Hidden, err error) {
	return s.HiddenWithin(ctx, Where{Dir: dir})
}

// HiddenWithin is [Store.HiddenShelves] for the populations that w selects from.
func (s *Store) HiddenWithin(ctx context.Context, w Where) (excluded, archive Hidden, err error) {
	type row struct {
		HiddenCount
		Shelf string
	}
	rows, err := list[row](ctx, s.pool, `
		SELECT dir, shelf, sum(n)::bigint AS count FROM (
			SELECT dir, shelf, 1 AS n FROM shelved
			WHERE trashed_at IS NULL AND dir = ANY(ARRAY(SELECT dir FROM policies))
			UNION ALL SELECT dir, 'excluded', 1 FROM `+unlisted+` u
			UNION ALL SELECT dir, 'excluded', 0 FROM policies WHERE excluded
		) s WHERE shelf <> 'hot' AND ($1::text[] IS NULL OR dir = ANY($1)) GROUP BY 1, 2 ORDER BY 1`,
		w.Populations())
	excluded.Populations, archive.Populations = []HiddenCount{}, []HiddenCount{}
	for _, r := range rows {
		shelf := &archive
		if r.Shelf == ShelfExcluded {
			shelf = &excluded
		}
		shelf.Count += r.Count
		shelf.Populations = append(shelf.Populations, r.HiddenCount)
	}
	return excluded, archive, err
}

// Exclusions is what a scan leaves alone.
type Exclusions struct {
	Dirs   []string    // sorted
	Linked []uuid.UUID // sorted; these are staged all the same
}

// Exclusions returns the excluded populations and, if there are any, the sessions' conversations.
func (s *Store) Exclusions(ctx context.Context) (Exclusions, error) {
	return one[Exclusions](ctx, s.pool, nil, `SELECT ARRAY(SELECT dir FROM policies WHERE excluded ORDER BY 1) AS dirs,
		ARRAY(SELECT DISTINCT claude_session_id FROM sessions
			WHERE claude_session_id IS NOT NULL AND EXISTS (SELECT FROM policies WHERE excluded) ORDER BY 1) AS linked`)
}

// Unstaged is a transcript that a scan left alone because its population is excluded.
type Unstaged struct {
	Key          string
	Dir          string
	Conversation uuid.UUID
}

// UnstagedOf lists a root's excluded transcripts.
func (s *Store) UnstagedOf(ctx context.Context, root int64) ([]Unstaged, error) {
	return list[Unstaged](ctx, s.pool, `SELECT key, dir, conversation FROM unstaged WHERE root_id = $1`, root)
}

// ChangeUnstaged adds to and removes from a root's excluded transcripts.
func (s *Store) ChangeUnstaged(ctx context.Context, root int64, added []Unstaged, removed []string) error {
	keys, dirs, ids := make([]string, len(added)), make([]string, len(added)), make([]uuid.UUID, len(added))
	for i, u := range added {
		keys[i], dirs[i], ids[i] = u.Key, u.Dir, u.Conversation
	}
	return exec(ctx, s.pool, `WITH gone AS (DELETE FROM unstaged WHERE root_id = $1 AND key = ANY($2))
		INSERT INTO unstaged SELECT $1, * FROM unnest($3::text[], $4::text[], $5::uuid[]) ON CONFLICT DO NOTHING`,
		// Planned for these values: a kept plan may compare every row with every removed key.
		pgx.QueryExecModeCacheDescribe, root, removed, keys, dirs, ids)
}
