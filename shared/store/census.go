package store

import "context"

// Census counts files by kind. Of an excluded population it knows only the primary ones.
func (s *Store) Census(ctx context.Context) (c Census, err error) {
	err = s.pool.QueryRow(ctx, `
		WITH present AS (SELECT * FROM files WHERE on_disk AND purged_at IS NULL),
		families AS (
			SELECT count(*) AS files, count(DISTINCT key) AS children,
				EXISTS (SELECT FROM conversations WHERE id = p.conversation)
					OR EXISTS (SELECT FROM unstaged WHERE conversation = p.conversation) AS has_parent
			FROM present p WHERE kind = 'subagent' GROUP BY conversation
		)
		SELECT (SELECT count(*) FROM present WHERE kind = 'primary') + (SELECT count(*) FROM `+unlisted+` u),
			coalesce(sum(files), 0), (SELECT count(*) FROM present WHERE kind = 'unknown'),
			coalesce(sum(files) FILTER (WHERE NOT has_parent), 0), count(*) FILTER (WHERE has_parent),
			coalesce(percentile_cont(0.5) WITHIN GROUP (ORDER BY children) FILTER (WHERE has_parent), 0),
			coalesce(percentile_disc(0.9) WITHIN GROUP (ORDER BY children) FILTER (WHERE has_parent), 0)::float8,
			coalesce(max(children) FILTER (WHERE has_parent), 0)
		FROM families`).Scan(&c.Kinds.Primary, &c.Kinds.Subagent, &c.Kinds.Unknown, &c.Orphans, &c.Parents,
		&c.FanOut.Median, &c.FanOut.P90, &c.FanOut.Max)
	return c, err
}

// Floods lists the populations that reach the threshold, the fastest first, unless they are excluded already.
func (s *Store) Floods(ctx context.Context, h HistorySettings) ([]Flood, error) {
	return list[Flood](ctx, s.pool, `
		SELECT *, $2::integer AS threshold, $3::float8 AS window_hours,
			(SELECT id FROM projects WHERE path = cwd ORDER BY created_at LIMIT 1) AS project,
			dir IN (SELECT dir FROM policies WHERE hot_max > 0 OR max_age_days > 0) AS limited
		FROM (
			SELECT dir, count(DISTINCT id) FILTER (WHERE written_at > now() - $1::interval) AS recent,
				count(DISTINCT id) AS total, max(written_at) AS at,
				coalesce(mode() WITHIN GROUP (ORDER BY nullif(cwd, '')), '') AS cwd
			FROM conversations WHERE trashed_at IS NULL AND dir NOT IN (SELECT dir FROM policies WHERE excluded)
			GROUP BY dir
		) p WHERE recent >= greatest($2, 1) ORDER BY recent DESC, dir LIMIT 1000`,
		h.FloodWindow, h.FloodThreshold, h.FloodWindow.Hours())
}

// Storage is the room that history takes.
type Storage struct {
	Conversations int   `json:"conversations"`
	Files         int   `json:"files"`
	RawBytes      int64 `json:"rawBytes" doc:"Of all staged files"`
	StoredBytes   int64 `json:"storedBytes" doc:"The same, as compressed in the blob store"`
	DatabaseBytes int64 `json:"databaseBytes"`
}

// Storage measures the staged files and the database.
func (s *Store) Storage(ctx context.Context) (Storage, error) {
	return one[Storage](ctx, s.pool, nil, `
		SELECT (SELECT count(*) FROM conversations) AS conversations, count(*) AS files,
			coalesce(sum(size), 0)::bigint AS raw_bytes, coalesce(sum(stored), 0)::bigint AS stored_bytes,
			pg_database_size(current_database()) AS database_bytes
		FROM files WHERE purged_at IS NULL OR retained`)
}
