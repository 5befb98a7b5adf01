package store

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"commander/shared/model"
	"commander/shared/search"
	"commander/shared/transcript"
)

// homeEdits selects the edits e that meet a condition. One that forks repeat is given once, in the conversation that
// it was made in if that is still listed. The conversation $1 counts even in the trash.
func homeEdits(condition string) string {
	return `SELECT DISTINCT ON (e.id) e.*, c.id AS sid, c.copy, c.agent, c.node, c.title,
			CASE f.kind WHEN 'subagent' THEN f.part ELSE '' END AS subagent
		FROM edits e,
			LATERAL (SELECT entry, kind, part FROM files WHERE id = e.file OFFSET 0) f,
			LATERAL (SELECT id, copy, agent, node, title, trashed_at, shelf, forked_from, at FROM shelved
				WHERE copy = f.entry OFFSET 0) c
		WHERE (` + condition + `) AND (c.id = $1 OR c.trashed_at IS NULL AND shelf <> 'excluded')
		ORDER BY e.id, e.copied, c.forked_from IS NOT NULL, c.at, c.copy, e.start`
}

// editColumns selects a [model.AgentEdit] from the rows e of [homeEdits]. A subagent's prompt is the one that led its
// parent to delegate, shortly before it began.
const editColumns = `e.id AS key, e.start, e.at, e.sid, e.copy, e.agent, e.node, e.title, e.subagent, e.message_id,
		e.path, e.moved_from, e.kind = 'deleted' AS deleted,
		coalesce(d.prompt, e.prompt) AS prompt, coalesce(d.prompt_id, e.prompt_id) AS prompt_id,
		CASE WHEN d.prompt IS NULL THEN '' ELSE e.prompt END AS task`

// withDelegation follows a subquery of edits. It names that e, and adds the delegation d that [editColumns] needs.
const withDelegation = ` e LEFT JOIN LATERAL (
		SELECT prompt, prompt_id FROM delegations,
			(SELECT (info ->> 'first')::timestamptz AS began FROM files WHERE id = e.file) subagent
		WHERE e.subagent <> '' AND file = e.copy AND at BETWEEN began - interval '1 hour' AND began
		ORDER BY at DESC LIMIT 1) d ON true`

func pathKeys(paths []string) []int64 {
	keys := make([]int64, len(paths))
	for i, path := range paths {
		keys[i] = hashID(path)
	}
	return keys
}

// EditFilter selects a page of the edits of a file.
type EditFilter struct {
	Paths []string // the file, in each checkout
	Agent string
	After model.EditMark
	Limit int
}

// Edits returns a page of edits, newest first.
func (s *Store) Edits(ctx context.Context, f EditFilter) ([]model.AgentEdit, error) {
	after := f.After.OrStart()
	return list[model.AgentEdit](ctx, s.pool, `SELECT `+editColumns+` FROM (
			SELECT * FROM (`+homeEdits(`e.path_key = ANY($2)`)+`) e
			WHERE $3 IN ('', agent) AND (at, start, id) < ($4, $5, $6) ORDER BY at DESC, start DESC, id DESC LIMIT $7
		)`+withDelegation+` ORDER BY e.at DESC, e.start DESC, e.id DESC`,
		uuid.Nil, pathKeys(f.Paths), f.Agent, after.At, f.After.Start, after.Key, f.Limit)
}

// LastEdits returns the last edit of each path that holds part, in the conversations that w selects, newest first.
func (s *Store) LastEdits(ctx context.Context, w Where, part string, limit int) ([]model.AgentEdit, error) {
	return list[model.AgentEdit](ctx, s.pool, `SELECT `+editColumns+` FROM (
			SELECT * FROM (
				SELECT DISTINCT ON (e.path_key) e.id, e.file, e.start, e.at, e.path, e.moved_from, e.kind, e.message_id,
					e.prompt, e.prompt_id, c.id AS sid, c.copy, c.agent, c.node, c.title,
					CASE f.kind WHEN 'subagent' THEN f.part ELSE '' END AS subagent
				FROM edits e JOIN files f ON f.id = e.file JOIN shelved c ON c.copy = f.entry
				WHERE c.trashed_at IS NULL AND c.shelf <> 'excluded' AND `+whereClause+`
					AND ($6 = '' OR normalize(e.path) ~ $6)
				ORDER BY e.path_key, e.copied, e.at DESC, c.forked_from IS NOT NULL, e.start DESC, c.copy
			) e ORDER BY at DESC, id DESC LIMIT $7
		)`+withDelegation+` ORDER BY e.at DESC, e.id DESC`, w.with(search.Pattern(part), limit)...)
}

// EditWithText is an edit, and the lines that it changed.
type EditWithText struct {
	model.AgentEdit
	Kind            transcript.EditKind
	Lines           []int
	Befores, Afters []string
}

// FileEdit puts its hunks together.
func (e *EditWithText) FileEdit() transcript.FileEdit {
	edit := transcript.FileEdit{Path: e.Path, MovedFrom: e.MovedFrom, Kind: e.Kind}
	for i, line := range e.Lines {
		edit.Hunks = append(edit.Hunks, transcript.Hunk{Before: e.Befores[i], After: e.Afters[i], Line: line})
	}
	return edit
}

// mostEditText bounds what [Store.EditsWithText] reads, as it is stored.
const mostEditText = 16 << 20

// EditsWithText returns the newest edits of the paths that come before a mark, oldest first. It reports whether it
// left older ones out.
func (s *Store) EditsWithText(
	ctx context.Context,
	paths []string,
	before model.EditMark,
) ([]EditWithText, bool, error) {
	type row struct {
		EditWithText
		Total int
	}
	rows, err := list[row](ctx, s.pool, `SELECT `+editColumns+`, kind, lines, befores, afters, total FROM (
			SELECT *, count(*) OVER () AS total,
				sum(pg_column_size(befores) + pg_column_size(afters))
					OVER (ORDER BY at DESC, start DESC, id DESC) AS size
			FROM (`+homeEdits(`e.path_key = ANY($2)`)+`) e WHERE at <= $3
		)`+withDelegation+` WHERE size <= $4 ORDER BY e.at DESC, e.start DESC, e.id DESC`,
		uuid.Nil, pathKeys(paths), before.OrStart().At, mostEditText)
	edits := make([]EditWithText, len(rows))
	for i, r := range rows {
		edits[i] = r.EditWithText
	}
	slices.Reverse(edits)
	return edits, len(rows) > 0 && rows[0].Total > len(rows), err
}

// EditedFiles returns a page of the files that an entry and its subagents edited, by path.
func (s *Store) EditedFiles(ctx context.Context, c Conversation, after string, limit int) ([]model.EditedFile, error) {
	const own = `FROM edits WHERE file = ANY(ARRAY(SELECT id FROM files WHERE entry = $2))`
	const isOwn = `e.path_key = ANY(ARRAY(SELECT DISTINCT path_key ` + own + `)) AND e.id IN (SELECT id ` + own + `)`
	return list[model.EditedFile](ctx, s.pool, `
		SELECT DISTINCT ON (path) path, count(*) OVER (PARTITION BY path) AS edits, kind = 'deleted' AS deleted,
			at, message_id, subagent
		FROM (`+homeEdits(isOwn)+`) e
		WHERE sid = $1 AND path > $3 ORDER BY path, at DESC, start DESC LIMIT $4`, c.ID, c.Copy, after, limit)
}
