package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

// TrashEntry is a conversation in the trash.
type TrashEntry struct {
	ID        uuid.UUID `json:"id"`
	Copy      FileID    `json:"copy"`
	Agent     string    `json:"agent"`
	Cwd       string    `json:"cwd"`
	Title     string    `json:"title"`
	TrashedAt time.Time `json:"trashedAt"`
	PurgeAt   time.Time `json:"purgeAt"`
}

// trashLife is how long a conversation stays in the trash, as an interval.
const trashLife = `make_interval(days => (SELECT trash_days FROM history_settings))`

// Trash lists the conversations trashed most recently.
func (s *Store) Trash(ctx context.Context, w Where, limit int) ([]TrashEntry, error) {
	return list[TrashEntry](ctx, s.pool, `
		SELECT id, copy, agent, cwd, title, trashed_at, trashed_at + `+trashLife+` AS purge_at
		FROM conversations c WHERE trashed_at IS NOT NULL AND `+whereClause+`
		ORDER BY trashed_at DESC, copy LIMIT $6`, w.with(limit)...)
}

// TrashConversation moves an entry to the trash, or with purge straight out of it. It refuses one that a process
// holds. After a purge, the caller should collect the garbage.
func (s *Store) TrashConversation(ctx context.Context, id uuid.UUID, copyID FileID, purge bool) error {
	return s.Index(ctx, func(ix *IndexTx) error {
		entry, err := ix.choose(ctx, id, copyID, func(c Conversation) bool { return purge || c.TrashedAt == nil })
		if err != nil || entry == 0 {
			return err
		}
		if err := lockConversation(ctx, ix.tx, id); err != nil {
			return err
		}
		holders, err := holdersOf(ctx, ix.tx, id)
		if err != nil {
			return err
		}
		if len(holders) > 0 {
			return holders[0].Refuse("then try again")
		}
		err = ix.setTrashed(ctx, id, entry, true)
		if err != nil || !purge {
			return err
		}
		return ix.purge(ctx, []FileID{entry})
	})
}

// UntrashConversation takes an entry out of the trash, if it is there.
func (s *Store) UntrashConversation(ctx context.Context, id uuid.UUID, copyID FileID) error {
	return s.Index(ctx, func(ix *IndexTx) error {
		entry, err := ix.choose(ctx, id, copyID, func(c Conversation) bool { return c.TrashedAt != nil })
		if err != nil || entry == 0 {
			return err
		}
		return ix.setTrashed(ctx, id, entry, false)
	})
}

// choose returns the one entry that a change applies to, or 0 if there is nothing to do.
func (ix *IndexTx) choose(
	ctx context.Context,
	id uuid.UUID,
	copyID FileID,
	applies func(Conversation) bool,
) (FileID, error) {
	entries, err := list[Conversation](ctx, ix.tx, `SELECT copy, trashed_at FROM conversations
		WHERE id = $1 AND ($2::bigint = 0 OR copy = (SELECT entry FROM files WHERE id = $2))
		ORDER BY at DESC`, id, copyID)
	if err != nil {
		return 0, err
	}
	if len(entries) == 0 {
		return 0, ErrNoConversation(id, copyID)
	}
	entries = slices.DeleteFunc(entries, func(c Conversation) bool { return !applies(c) })
	switch len(entries) {
	case 0:
		return 0, nil
	case 1:
		return entries[0].Copy, nil
	}
	copies := make([]string, len(entries))
	for i, c := range entries {
		copies[i] = c.Copy.Hex()
	}
	const message = "conversation %s has copies that differ; choose a copy: %s"
	return 0, fault.Conflict(message, id, strings.Join(copies, ", ")).WithCode("ambiguous_copy")
}

func (ix *IndexTx) setTrashed(ctx context.Context, id uuid.UUID, entry FileID, trashed bool) error {
	batch := &pgx.Batch{}
	batch.Queue(`
		UPDATE files SET trashed_at = CASE WHEN $2 THEN now() END, trashed_size = CASE WHEN $2 THEN size ELSE 0 END
		WHERE entry = $1`, entry, trashed)
	batch.Queue(`UPDATE conversations SET trashed_at = CASE WHEN $2 THEN now() END WHERE copy = $1`, entry, trashed)
	if trashed {
		batch.Queue(endShares, id)
	}
	batch.Queue(announceChanges, ConversationChanged, []uuid.UUID{id})
	return ix.tx.SendBatch(ctx, batch).Close()
}

// PurgeConversations purges up to limit entries that have been in the trash for
// longer than the settings keep them, and that no process holds. It returns how many.
func (s *Store) PurgeConversations(ctx context.Context, limit int) (int, error) {
	const expired = `SELECT copy FROM conversations
		WHERE trashed_at <= now() - ` + trashLife + `
		AND id NOT IN (SELECT conversation FROM holders) LIMIT $1`
	entries, err := column[FileID](ctx, s.pool, expired, limit)
	if err != nil || len(entries) == 0 {
		return 0, err
	}
	err = s.Index(ctx, func(ix *IndexTx) error {
		if entries, err = column[FileID](ctx, ix.tx, expired, limit); err != nil {
			return err
		}
		return ix.purge(ctx, entries)
	})
	return len(entries), err
}

// purge forgets all of the entries' text, and leaves their files as tombstones. Their usage stays.
func (ix *IndexTx) purge(ctx context.Context, entries []FileID) error {
	batch := &pgx.Batch{}
	queueLeftovers(batch, entries)
	// Side files pass to a copy that shares their folder.
	batch.Queue(`
		UPDATE files f SET entry = o.entry, trashed_at = o.trashed_at,
			trashed_size = CASE WHEN o.trashed_at IS NULL THEN 0 ELSE f.size END
		FROM files o
		WHERE f.entry = ANY($1) AND f.kind <> 'primary' AND o.conversation = f.conversation AND o.kind = 'primary'
			AND o.entry <> 0 AND o.entry <> ALL($1) AND o.root_id = f.root_id AND o.dir = f.dir`, entries)
	// If a transcript grew in the trash, none of the files beside it are the node's to delete.
	batch.Queue(`UPDATE files f SET trashed_size = -1 FROM files o WHERE f.entry = ANY($1)
		AND o.entry = f.entry AND o.root_id = f.root_id AND o.kind = 'primary' AND o.size <> o.trashed_size`, entries)
	// A message stays if another conversation repeats it.
	batch.Queue(`
		WITH seen AS (
			DELETE FROM sightings WHERE file = ANY(ARRAY(SELECT id FROM files WHERE entry = ANY($1))) RETURNING message)
		DELETE FROM messages m WHERE id IN (SELECT message FROM seen) AND NOT EXISTS (
			SELECT FROM sightings s JOIN files f ON f.id = s.file WHERE message = m.id AND entry <> ALL($1))`, entries)
	batch.Queue(`DELETE FROM word_runs WHERE stale`) // the next scan indexes the rest of their messages again
	batch.Queue(`WITH gone AS (DELETE FROM conversations WHERE copy = ANY($1) RETURNING id, copy, cwd, dir),
		unnamed AS (DELETE FROM names WHERE conversation IN (SELECT id FROM gone)
			AND NOT EXISTS (SELECT FROM conversations WHERE id = conversation AND copy <> ALL($1))),
		tombstones AS (UPDATE files f SET purged_at = now(), trashed_at = coalesce(trashed_at, now()),
				retained = true, entry = 0, version = version + 1,
				cwd = CASE kind WHEN 'primary' THEN f.cwd ELSE gone.cwd END
			FROM gone WHERE f.entry = gone.copy)
		SELECT pg_notify('commander', $2 || ':' || id) FROM gone`, entries, ConversationChanged)
	// That may also free the bytes of a parent that was purged before its last fork.
	batch.Queue(`WITH freed AS (
			UPDATE files SET retained = false, version = version + 1, info = '{}', parser = NULL, details = NULL,
				hash_state = '', loose = 0
			WHERE purged_at IS NOT NULL AND retained AND id NOT IN (SELECT unnest(needs) FROM conversations)
			RETURNING id
		), s AS (DELETE FROM segments WHERE file IN (SELECT id FROM freed)),
		c AS (DELETE FROM comparisons WHERE a IN (SELECT id FROM freed) OR b IN (SELECT id FROM freed))
		INSERT INTO garbage SELECT id, '', now() FROM freed ON CONFLICT DO NOTHING`)
	batch.Queue(forgetEmptiedScreens)
	batch.Queue(announceChanges, ScanWanted, []uuid.UUID{uuid.Nil})
	return ix.tx.SendBatch(ctx, batch).Close()
}

const isPurgedOnDisk = `purged_at IS NOT NULL AND on_disk AND NOT retained AND size <= trashed_size`

// PurgedOnDisk returns the purged files that are still under a root, and did not change in the trash.
func (s *Store) PurgedOnDisk(ctx context.Context, root int64) ([]File, error) {
	return listFiles(ctx, s.pool, fileQuery+` WHERE root_id = $1 AND `+isPurgedOnDisk, root)
}

// RootsWithPurged returns the roots for which [Store.PurgedOnDisk] has any file.
func (s *Store) RootsWithPurged(ctx context.Context) ([]int64, error) {
	return column[int64](ctx, s.pool, `SELECT DISTINCT root_id FROM files WHERE `+isPurgedOnDisk)
}

// MarkPurgeDone records that a node has dealt with a purged file: it is indexed again if it is seen again.
func (s *Store) MarkPurgeDone(ctx context.Context, file FileID) error {
	return exec(ctx, s.pool, `UPDATE files SET buried = true WHERE id = $1`, file)
}

// IsAwaited reports whether the history of a conversation under a root needs a file that one of the ids names, and
// that is not staged.
func (s *Store) IsAwaited(ctx context.Context, ids []uuid.UUID, root int64) (awaited bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM conversations c JOIN files f ON f.entry = c.copy
		WHERE awaits = ANY($1) AND awaits <> c.id AND f.root_id = $2)`, ids, root).Scan(&awaited)
	return awaited, err
}
