package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrStale means that a file's row was written since it was read. Read it again, and repeat the work.
var ErrStale = errors.New("the file's row has changed")

// IsRefusal reports whether Postgres refused the values that it was given, so that a retry is of no use.
func IsRefusal(err error) bool {
	code := sqlState(err)
	return strings.HasPrefix(code, "22") || strings.HasPrefix(code, "23") || strings.HasPrefix(code, "54")
}

// IndexTx is a transaction that has the index to itself.
type IndexTx struct{ tx pgx.Tx }

// Index runs fn in a transaction, one at a time across all nodes, so that what fn reads stays true while it writes.
// Readers are not held up.
func (s *Store) Index(ctx context.Context, fn func(*IndexTx) error) error {
	for {
		locked := false
		err := s.inTx(ctx, func(tx pgx.Tx) error {
			// A program that hangs must not stop the others. And a plan that was cached while the tables were empty
			// must not scan them for ever after.
			err := lockIndex(ctx, tx, `SET LOCAL idle_in_transaction_session_timeout = '2min';
				SET LOCAL enable_seqscan = off; SET LOCAL jit = off`)
			if err != nil {
				return err
			}
			locked = true
			return fn(&IndexTx{tx})
		})
		if locked || sqlState(err) != lockNotAvailable {
			return err
		}
		_, _ = s.EvictSleepers(ctx) // another role's connections cannot be ended, and are waited for
	}
}

// putFile inserts a file's row, or updates one that is still at the version $5. A purged file keeps its folder.
const putFile = `
	INSERT INTO files AS f (id, root_id, key, generation, version, entry, superseded,
		path, kind, conversation, part, dir, cwd, on_disk, written_at, stamp,
		size, stored, sha256, hash_state, edges, loose, parser, info, spoken, parser_version, details)
	VALUES ($1, $2, $3, $4, $5::bigint + 1, $6, $7,
		$8, $9, $10, $11, $12, $13, $14, $15, $16,
		$17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27)
	ON CONFLICT (id) DO UPDATE SET version = $5 + 1, superseded = $7,
		path = $8, kind = $9, conversation = $10, part = $11, dir = $12,
		cwd = CASE WHEN f.purged_at IS NULL THEN $13 ELSE f.cwd END, on_disk = $14, written_at = $15, stamp = $16,
		size = $17, stored = $18, sha256 = $19, hash_state = $20, edges = $21, loose = $22,
		parser = $23, info = $24, spoken = $25, parser_version = $26, details = $27
	WHERE f.version = $5`

// PutFiles writes what a scan knows of each file, or returns [ErrStale] if a row is no longer at its file's
// Version. The Version of a new file is 0. The rows get the next.
func (ix *IndexTx) PutFiles(ctx context.Context, files []File) error {
	batch := &pgx.Batch{}
	for _, f := range files {
		stored, err := storeDetails(f)
		if err != nil {
			return err
		}
		values := []any{
			f.ID, f.RootID, f.Key, f.Generation, f.Version, f.Entry, f.Superseded,
			f.Path, f.Kind, f.Conversation, f.Part, f.Dir, f.Info.Cwd, f.OnDisk, f.WrittenAt, f.Stamp,
			f.Size, f.Stored, f.SHA256, f.HashState, f.Edges, f.Loose,
			stored.parser, stored.info, f.Spoken, f.Info.Version, stored.details,
		}
		batch.Queue(putFile, values...).Exec(mustTouch)
	}
	return ix.tx.SendBatch(ctx, batch).Close()
}

func mustTouch(tag pgconn.CommandTag) error {
	if tag.RowsAffected() == 0 {
		return ErrStale
	}
	return nil
}

// AddSegments lists blobs that have been put.
func (ix *IndexTx) AddSegments(ctx context.Context, segments []Segment) error {
	const columns = "file start stop sum stored codec pack pack_revision pack_offset"
	return copyRows(ctx, ix.tx, "segments", columns, segments, func(s Segment) []any {
		return []any{int64(s.File), s.Start, s.Stop, s.Sum, s.Stored, s.Codec, s.Pack, s.PackRevision, s.PackOffset}
	})
}

// TrimSegments unlists a file's segments from offset on, for a merged one to take their place.
func (ix *IndexTx) TrimSegments(ctx context.Context, file FileID, offset int64) error {
	return exec(ctx, ix.tx, `DELETE FROM segments WHERE file = $1 AND start >= $2`, file, offset)
}

// Segments is [Store.Segments] as the transaction sees them.
func (ix *IndexTx) Segments(ctx context.Context, file FileID, offset int64) ([]Segment, error) {
	return segmentsOf(ctx, ix.tx, file, offset)
}

func copyRows[T any](ctx context.Context, tx pgx.Tx, table, columns string, rows []T, values func(T) []any) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{table}, strings.Fields(columns),
		pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) { return values(rows[i]), nil }))
	return err
}

// Name is a title that an agent keeps outside the transcript. An empty one takes the name away.
type Name struct {
	Conversation uuid.UUID
	RootID       int64
	Title        string
	WrittenAt    time.Time // of its file
}

// PutNames records names, but for purged conversations, and returns the conversations whose name changed.
func (ix *IndexTx) PutNames(ctx context.Context, names []Name) ([]uuid.UUID, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return column[uuid.UUID](ctx, ix.tx, `
		INSERT INTO names SELECT DISTINCT ON (1, 2) *
		FROM jsonb_to_recordset($1) n("Conversation" uuid, "RootID" bigint, "Title" text, "WrittenAt" timestamptz)
		WHERE NOT coalesce((SELECT bool_and(purged_at IS NOT NULL) FROM files
			WHERE conversation = "Conversation" AND kind = 'primary'), false)
		ORDER BY 1, 2, 4 DESC
		ON CONFLICT (conversation, root_id) DO UPDATE SET title = excluded.title, written_at = excluded.written_at
		WHERE names.title <> excluded.title RETURNING conversation`, names)
}

const namesQuery = `SELECT * FROM names WHERE conversation = ANY($1) ORDER BY written_at DESC, root_id`

// Names returns a conversation's names, the latest first.
func (s *Store) Names(ctx context.Context, id uuid.UUID) ([]Name, error) {
	return list[Name](ctx, s.pool, namesQuery, []uuid.UUID{id})
}

// Family is all that a conversation's entries are made from.
type Family struct {
	Files   []File // those that are readable
	Names   []Name // the latest first
	Entries []Conversation
	// Strangers has the node of each of their roots that is on a machine to which no user has sent the conversation,
	// and on which it did not begin.
	Strangers map[int64]string
}

// Families returns the family of each of the conversations.
func (ix *IndexTx) Families(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]*Family, error) {
	families := make(map[uuid.UUID]*Family, len(ids))
	for _, id := range ids {
		families[id] = &Family{}
	}
	const readable = ` WHERE conversation = ANY($1) AND (purged_at IS NULL OR retained) ORDER BY f.id`
	files, err := listFiles(ctx, ix.tx, fileQuery+readable, ids)
	if err != nil {
		return nil, err
	}
	names, err := list[Name](ctx, ix.tx, namesQuery, ids)
	if err != nil {
		return nil, err
	}
	entries, err := listEntries(ctx, ix.tx, `SELECT * FROM conversations WHERE id = ANY($1)`, ids)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		families[f.Conversation].Files = append(families[f.Conversation].Files, f)
	}
	for _, n := range names {
		families[n.Conversation].Names = append(families[n.Conversation].Names, n)
	}
	for _, c := range entries {
		families[c.ID].Entries = append(families[c.ID].Entries, c)
	}
	return families, ix.noteStrangers(ctx, families)
}

const basesQuery = fileQuery + ` WHERE kind = 'primary' AND (conversation = $1 OR part <> '' AND part = $2)
	AND (purged_at IS NULL OR retained)`

// Bases returns the readable transcripts that a [transcript.Base] with this id may mean.
func (ix *IndexTx) Bases(ctx context.Context, id uuid.UUID) ([]File, error) {
	return listFiles(ctx, ix.tx, basesQuery, id, id.String())
}

// Awaiting returns the conversations whose history needs a file that one of the ids names.
func (ix *IndexTx) Awaiting(ctx context.Context, ids []uuid.UUID) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, ix.tx, `SELECT DISTINCT id FROM conversations WHERE awaits = ANY($1)`, ids)
}

// Comparison is how far two files are known to agree.
type Comparison struct {
	Same     int64
	Diverged bool
}

// Comparison returns what was last recorded of two files, given in either order.
func (ix *IndexTx) Comparison(ctx context.Context, a, b FileID) (Comparison, error) {
	const query = `SELECT same, diverged FROM comparisons WHERE a = $1 AND b = $2`
	return one[Comparison](ctx, ix.tx, nil, query, min(a, b), max(a, b))
}

// PutComparison records how far two files agree.
func (ix *IndexTx) PutComparison(ctx context.Context, a, b FileID, c Comparison) error {
	return exec(ctx, ix.tx, `INSERT INTO comparisons VALUES ($1, $2, $3, $4)
		ON CONFLICT (a, b) DO UPDATE SET same = $3, diverged = $4`, min(a, b), max(a, b), c.Same, c.Diverged)
}

// EntryChange replaces the entries of some conversations.
type EntryChange struct {
	Old, New []Conversation
	Moved    []File // files whose Entry changed, or that are back out of the trash
}

// ReplaceEntries applies a change, and announces the conversations.
func (ix *IndexTx) ReplaceEntries(ctx context.Context, change EntryChange) error {
	batch := &pgx.Batch{}
	var ids []uuid.UUID
	for _, c := range slices.Concat(change.Old, change.New) {
		ids = append(ids, c.ID)
	}
	batch.Queue(`DELETE FROM conversations WHERE id = ANY($1)`, ids)
	batch.Queue(announceChanges, ConversationChanged, ids) // Postgres drops the repeats
	for _, f := range change.Moved {
		batch.Queue(`UPDATE files SET entry = $2, trashed_at = $3, trashed_size = $4 WHERE id = $1`,
			f.ID, f.Entry, f.TrashedAt, f.TrashedSize)
	}
	titles := retitle(batch, change.Old, change.New)
	if err := ix.tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	if err := ix.AddMessages(ctx, titles); err != nil {
		return err
	}
	return copyRows(ctx, ix.tx, "conversations", entryColumns, change.New, entryValues)
}

// entryColumns has the same lines as [entryValues].
const entryColumns = `copy id native_id at agent node root_id generation
	dir cwd current_cwd places git_branch model
	title named summary plain_summary
	user_prompts assistant_msgs tool_uses size_bytes context_tokens
	lines unknown_lines broken_lines skipped_lines
	first_ts last_ts written_at trashed_at last_api_error
	forked_from continued_in interactive resumable on_disk
	pieces needs awaits`

func entryValues(c Conversation) []any {
	return []any{
		c.Copy, c.ID, c.NativeID, c.At, c.Agent, c.Node, c.RootID, c.Generation,
		c.Dir, c.Cwd, c.CurrentCwd, c.Places, c.GitBranch, c.Model,
		c.Title, c.Named, c.Summary, unlessSame(c.PlainSummary, c.Summary),
		c.UserPrompts, c.AssistantMsgs, c.ToolUses, c.SizeBytes, c.ContextTokens,
		c.Lines, c.UnknownLines, c.BrokenLines, c.SkippedLines,
		c.FirstTs, c.LastTs, c.WrittenAt, c.TrashedAt, c.LastAPIError,
		c.ForkedFrom, c.ContinuedIn, c.Interactive, c.Resumable, c.OnDisk,
		c.Pieces, append([]FileID{}, c.Needs...), c.Awaits, // needs is never null
	}
}
