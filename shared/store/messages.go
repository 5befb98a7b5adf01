package store

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"commander/shared/search"
	"commander/shared/transcript"
)

// MessageRow is a message, or a part of a long one, as one file has it, ready for search.
type MessageRow struct {
	id        int64
	at        time.Time
	role      string
	messageID string
	body      string     // empty once it is prepared
	stored    storedText // empty until then
	number    int64

	file   FileID
	start  int64
	copied bool
}

// prepare gives the body the form that its row has, and lets the plain text go.
func (r *MessageRow) prepare() {
	if r.body != "" {
		r.stored, r.body = storeText(r.body), ""
	}
}

// AppendMessage adds the rows of a file's message. Compressing them is costly, and so is done here, before
// the transaction.
func AppendMessage(rows []MessageRow, file FileID, m *transcript.Message) []MessageRow {
	before := len(rows)
	rows = AppendKnownMessage(rows, file, m)
	for i := before; i < len(rows); i++ {
		rows[i].prepare()
	}
	return rows
}

// AppendKnownMessage is [AppendMessage] for a message that the index most likely has. It is compressed only if not.
func AppendKnownMessage(rows []MessageRow, file FileID, m *transcript.Message) []MessageRow {
	// Only a long id tells a fork's copy from another conversation's message with the same words.
	const shortestUnique = 16
	id := m.ID
	if len(id) < shortestUnique {
		id += m.Time.String()
	}
	for i, body := range search.Split(m.SearchText()) {
		rows = append(rows, MessageRow{
			id:        hashID(id, strconv.Itoa(i), body),
			at:        m.Time,
			role:      string(m.Role),
			messageID: m.ID,
			body:      body,
			file:      file,
			start:     m.Offset,
			copied:    m.Copied,
		})
	}
	return rows
}

// AddMessages records where each row was seen, and stores those that no file had before.
func (ix *IndexTx) AddMessages(ctx context.Context, rows []MessageRow) error {
	if len(rows) == 0 {
		return nil
	}
	ids := make([]int64, len(rows))
	for i := range rows {
		ids[i] = rows[i].id
	}
	stored, err := list[Mark](ctx, ix.tx, `SELECT id AS key, at FROM messages WHERE id = ANY($1)`, ids)
	if err != nil {
		return err
	}
	var number int64
	if err := ix.tx.QueryRow(ctx, lastNumber).Scan(&number); err != nil {
		return err
	}
	times := make(map[int64]time.Time, len(rows))
	for _, m := range stored {
		times[m.Key] = m.At
	}
	fresh, earlier := make([]*MessageRow, 0, len(rows)), &pgx.Batch{}
	for i := range rows {
		row := &rows[i]
		at, known := times[row.id]
		switch {
		case !known:
			row.prepare()
			number++
			row.number = number
			fresh = append(fresh, row)
			times[row.id] = row.at
		case row.at.Before(at): // some forks give their copies new times
			earlier.Queue(`UPDATE messages SET at = least(at, $2) WHERE id = $1`, row.id, row.at)
		}
	}
	err = copyRows(ctx, ix.tx, "messages", "id at role message_id number body compressed", fresh,
		func(r *MessageRow) []any {
			return []any{r.id, r.at, r.role, r.messageID, r.number, r.stored.Body, r.stored.Compressed}
		})
	if err != nil {
		return err
	}
	if earlier.Len() > 0 {
		if err := ix.tx.SendBatch(ctx, earlier).Close(); err != nil {
			return err
		}
	}
	return copyRows(ctx, ix.tx, "sightings", "message file start copied", rows,
		func(r MessageRow) []any { return []any{r.id, int64(r.file), r.start, r.copied} })
}

// retitle queues the deletion of the titles that are out of date, and returns the rows of the new ones.
func retitle(batch *pgx.Batch, before, after []Conversation) (rows []MessageRow) {
	had, has := titleIDs(before), titleIDs(after)
	for id := range had {
		if has[id] == nil {
			batch.Queue(`WITH s AS (DELETE FROM sightings WHERE message = $1) DELETE FROM messages WHERE id = $1`, id)
		}
	}
	for id, c := range has {
		if had[id] == nil {
			for _, body := range search.Split(c.Title) {
				row := MessageRow{id: id, at: c.FirstTs, role: RoleTitle, body: body, file: c.Copy, start: -1}
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func titleIDs(entries []Conversation) map[int64]*Conversation {
	ids := map[int64]*Conversation{}
	for i, c := range entries {
		if c.Named {
			ids[hashID(RoleTitle, c.Copy.Hex(), c.Title, strconv.FormatInt(c.FirstTs.UnixMicro(), 10))] = &entries[i]
		}
	}
	return ids
}
