package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/transcript"
)

// usageStep is the span of time that a row of the usage table sums.
const usageStep = 15 * time.Minute

// UsageGroup is what usage is summed by, besides the model and the tier.
type UsageGroup int

// The groups.
const (
	ByModel        UsageGroup = iota
	ByTime                    // quarter of an hour
	ByPlace                   // node and directory
	ByConversation            // subagents included
)

// Spending is the tokens that one model used at one tier in one group. Only the group's own fields are set.
type Spending struct {
	At           time.Time
	Node, Cwd    string
	Conversation uuid.UUID
	Model        string
	Tier         transcript.Tier
	Replies      int64
	transcript.Tokens
}

// UsageFilter selects usage. Its zero value selects all.
type UsageFilter struct {
	Where
	Conversation *uuid.UUID
	From, To     time.Time // To is the first moment left out; zero for no limit
	SessionState string    // only the conversations that sessions in this state are linked to
}

// Usage sums what filter selects. Each reply counts once, and still counts after its conversation is purged.
func (s *Store) Usage(ctx context.Context, filter UsageFilter, by UsageGroup) ([]Spending, error) {
	var u Spending
	keys, fields := by.keys(&u)
	fields = append(fields, &u.Replies, &u.Input, &u.Output, &u.CacheRead, &u.CacheWrite5m, &u.CacheWrite1h)
	sql := `
		WITH u AS (
			SELECT conversation, file, model, speed, prompt_over, at,
				replies, input, output, cache_read, cache_write_5m, cache_write_1h FROM ` + filter.source() + ` r
			WHERE ($6::uuid IS NULL OR conversation = $6) AND at >= $7 AND ($8 OR at < $9)
			AND ($10 = '' OR conversation = ANY(ARRAY(SELECT claude_session_id FROM sessions WHERE state = $10))))
		SELECT ` + keys + `, sum(replies)::bigint, sum(input)::bigint, sum(output)::bigint, sum(cache_read)::bigint,
			sum(cache_write_5m)::bigint, sum(cache_write_1h)::bigint
		FROM (` + filter.withPlaces(by) + `) c WHERE ` + whereClause + ` GROUP BY ` + keys + ` HAVING sum(replies) > 0`
	args := filter.with(filter.Conversation, filter.From, filter.To.IsZero(), filter.To, filter.SessionState)
	// It is planned anew for these values, most of which switch a condition off.
	args = append([]any{pgx.QueryExecModeCacheDescribe}, args...)
	rows, _ := s.pool.Query(ctx, sql, args...) // ForEachRow returns the error
	spent := []Spending{}
	_, err := pgx.ForEachRow(rows, fields, func() error {
		spent = append(spent, u)
		return nil
	})
	return spent, err
}

// keys returns the columns that the group is summed by, and the fields of u that they are read into.
func (by UsageGroup) keys(u *Spending) (columns string, fields []any) {
	switch by {
	case ByTime:
		columns, fields = `date_bin('15 minutes', at, 'epoch'), `, []any{&u.At}
	case ByPlace:
		columns, fields = `node, cwd, `, []any{&u.Node, &u.Cwd}
	case ByConversation:
		columns, fields = `conversation, `, []any{&u.Conversation}
	}
	return columns + `model, speed, prompt_over`, append(fields, &u.Model, &u.Tier.Speed, &u.Tier.PromptOver)
}

// source returns the table of sums, unless the period cuts through one of those. Then it takes the single replies.
func (f UsageFilter) source() string {
	isOnStep := func(t time.Time) bool { return t.Truncate(usageStep).Equal(t) }
	if isOnStep(f.From) && isOnStep(f.To) {
		return `usage`
	}
	return `(SELECT *, 1 AS replies FROM replies)`
}

// withPlaces gives the rows u the columns that [whereClause] tests. Only a query that selects or groups by place pays
// for the join.
func (f UsageFilter) withPlaces(by UsageGroup) string {
	if by == ByPlace || f.Where != (Where{}) {
		return `SELECT u.*, conversation AS id, node, agent, dir, cwd, ARRAY[node || E'\n' || cwd] AS places
			FROM u JOIN file_places USING (file)`
	}
	return `SELECT u.*, conversation AS id, '' AS node, '' AS agent, '' AS dir, '' AS cwd, '{}'::text[] AS places
		FROM u`
}

// Titles returns the id, title, node and directory of those conversations that are in the index.
func (s *Store) Titles(ctx context.Context, ids []uuid.UUID) ([]Conversation, error) {
	return list[Conversation](ctx, s.pool,
		`SELECT DISTINCT ON (id) id, title, node, cwd FROM conversations WHERE id = ANY($1) ORDER BY id, at DESC`, ids)
}

// UsageGaps is what may have used tokens that are not counted.
type UsageGaps struct {
	Excluded     int64 // transcripts in excluded populations that were never staged
	UnreadRoots  int64
	Indexing     int64 // files that the nodes have yet to index, or to parse again
	SkippedLines int64
}

// UsageGaps counts them, for all projects and all time.
func (s *Store) UsageGaps(ctx context.Context) (UsageGaps, error) {
	return one[UsageGaps](ctx, s.pool, nil, `SELECT
		(SELECT count(*) FROM unstaged u
			WHERE NOT EXISTS (SELECT FROM files WHERE root_id = u.root_id AND key = u.key)) AS excluded,
		(SELECT count(*) FROM roots JOIN nodes ON nodes.name = node
			WHERE position IS NOT NULL AND NOT forgotten AND status NOT IN ('ok', 'absent')) AS unread_roots,
		(SELECT coalesce(sum(greatest(indexing_total - indexing_done, 0)), 0)::bigint FROM nodes WHERE NOT forgotten)
			+ (SELECT count(*) FROM files WHERE kind <> 'side' AND `+isOutdated+`) AS indexing,
		(SELECT coalesce(sum(skipped_lines), 0) FROM conversations) AS skipped_lines`)
}

// SpentOn sums the tokens of each of the conversations, with its subagents.
func (s *Store) SpentOn(ctx context.Context, conversations []uuid.UUID) ([]Spending, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT conversation, model, speed, prompt_over, sum(input)::bigint, sum(output)::bigint,
			sum(cache_read)::bigint, sum(cache_write_5m)::bigint, sum(cache_write_1h)::bigint
		FROM usage WHERE conversation = ANY($1)
		GROUP BY conversation, model, speed, prompt_over HAVING sum(replies) > 0`,
		conversations) // CollectRows returns the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (u Spending, err error) {
		err = row.Scan(&u.Conversation, &u.Model, &u.Tier.Speed, &u.Tier.PromptOver,
			&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite5m, &u.CacheWrite1h)
		return u, err
	})
}
