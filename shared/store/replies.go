package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/transcript"
)

// Reply is one file's sighting of a model reply's tokens.
type Reply struct {
	File FileID
	transcript.Usage
}

// claimConfirmed is that of a reply which a fork states to be its parent's, and which the parent's file holds.
const claimConfirmed = transcript.ClaimStated + 1

// merge combines two sightings. The file says where the tokens were spent, so it is the owner's own if there is one.
func (r Reply) merge(next Reply) Reply {
	merged := Reply{r.File, r.Merge(next.Usage)}
	confirms := r.Owner == next.Owner && min(r.Claim, next.Claim) == transcript.ClaimHeld &&
		merged.Claim == transcript.ClaimStated
	if confirms {
		merged.Claim = claimConfirmed
	}
	if confirms && next.Claim == transcript.ClaimHeld || !confirms && next.Claim > r.Claim {
		merged.File = next.File
	}
	return merged
}

// usageKey is the key of a row of the usage table.
type usageKey struct {
	owner string
	file  FileID
	model string
	tier  transcript.Tier
	at    int64 // seconds
}

const usageKeyColumns = "conversation, file, model, at, speed, prompt_over"

type usageSum struct {
	replies int64
	transcript.Tokens
}

// usageChanges are the amounts to add to the usage table.
type usageChanges map[usageKey]usageSum

func (changes usageChanges) add(r Reply, sign int64) {
	key := usageKey{r.Owner, r.File, r.Model, r.Tier, r.Time.Truncate(15 * time.Minute).Unix()}
	sum := changes[key]
	changes[key] = usageSum{sum.replies + sign, sum.Add(transcript.Tokens{
		Input: sign * r.Input, Output: sign * r.Output, CacheRead: sign * r.CacheRead,
		CacheWrite5m: sign * r.CacheWrite5m, CacheWrite1h: sign * r.CacheWrite1h,
	})}
}

// AddReplies bills each reply once, by the rules of [transcript.Usage.Merge], however often it is seen.
func (ix *IndexTx) AddReplies(ctx context.Context, seen []Reply) error {
	if len(seen) == 0 {
		return nil
	}
	ids := make([]int64, len(seen))
	for i, r := range seen {
		ids[i] = hashID(r.Key)
	}
	stored, err := ix.replies(ctx, ids)
	if err != nil {
		return err
	}
	merged := make(map[int64]Reply, len(seen))
	maps.Copy(merged, stored)
	disputed := map[FileID][]int64{} // by the file that came second
	for i, r := range seen {
		// As a stored one has them.
		r.Key = ""
		r.Owner = ownerID(r.Owner).String()
		r.Time = r.Time.Truncate(time.Microsecond).UTC()
		if old, ok := merged[ids[i]]; ok {
			if r.Claim == transcript.ClaimHeld && old.Claim == r.Claim && old.Owner != r.Owner {
				disputed[r.File] = append(disputed[r.File], ids[i])
			}
			r = old.merge(r)
		}
		merged[ids[i]] = r
	}
	for file, shared := range disputed {
		last := len(seen) - 1
		for seen[last].File != file {
			last--
		}
		if shared[len(shared)-1] == ids[last] {
			if err := ix.returnToParent(ctx, seen[last], shared, merged); err != nil {
				return err
			}
		}
	}
	var replaced []int64
	changes := usageChanges{}
	for id, r := range merged {
		if old, ok := stored[id]; ok && old == r {
			delete(merged, id)
			continue
		} else if ok {
			replaced = append(replaced, id)
			changes.add(old, -1)
		}
		changes.add(r, 1)
	}
	if err := ix.tx.SendBatch(ctx, changes.batch(replaced)).Close(); err != nil {
		return err
	}
	return copyRows(ctx, ix.tx, "replies", replyColumns, slices.Sorted(maps.Keys(merged)), func(id int64) []any {
		r := merged[id]
		return []any{id, int64(r.File), r.Time, r.Input, r.Output, r.CacheRead, r.CacheWrite5m, r.CacheWrite1h,
			[16]byte(ownerID(r.Owner)), int16(r.Claim), r.Model, r.Tier.Speed, r.Tier.PromptOver}
	})
}

// returnToParent is for forks whose records do not say that they are copies, and which a scan meets before their
// parents, since they are newer. newest is a file's last reply, and shared are those of its replies, that one included,
// that another conversation was billed for. If the other's file went on after this one ended, this one is the parent.
func (ix *IndexTx) returnToParent(ctx context.Context, newest Reply, shared []int64, billed map[int64]Reply) error {
	fork := billed[shared[len(shared)-1]].File
	isParent, err := column[bool](ctx, ix.tx, `SELECT true FROM files p, files f WHERE p.id = $1 AND f.id = $2
		AND (p.stamp <> 0 OR NOT p.on_disk) AND (p.info ->> 'last')::timestamptz < (f.info ->> 'last')::timestamptz`,
		newest.File, fork)
	for _, id := range shared {
		if r := billed[id]; len(isParent) > 0 && r.File == fork && r.Claim == transcript.ClaimHeld {
			r.File, r.Owner = newest.File, ownerID(newest.Owner).String()
			billed[id] = r
		}
	}
	return err
}

const replyColumns = "id file at input output cache_read cache_write_5m cache_write_1h conversation claim model " +
	"speed prompt_over"

func ownerID(owner string) uuid.UUID {
	id, _ := uuid.Parse(owner) // Nil for a subagent that names no parent
	return id
}

func (ix *IndexTx) replies(ctx context.Context, ids []int64) (map[int64]Reply, error) {
	var (
		id int64
		r  Reply
	)
	stored := map[int64]Reply{}
	rows, _ := ix.tx.Query(ctx, `
		SELECT id, file, at, input, output, cache_read, cache_write_5m, cache_write_1h,
			conversation::text, claim, model, speed, prompt_over
		FROM replies WHERE id = ANY($1)`, ids) // ForEachRow returns the error
	columns := []any{
		&id, &r.File, &r.Time, &r.Input, &r.Output, &r.CacheRead, &r.CacheWrite5m, &r.CacheWrite1h,
		&r.Owner, &r.Claim, &r.Model, &r.Tier.Speed, &r.Tier.PromptOver,
	}
	_, err := pgx.ForEachRow(rows, columns, func() error {
		stored[id] = r
		return nil
	})
	return stored, err
}

// batch applies the changes, and deletes the replies that are about to be replaced.
func (changes usageChanges) batch(replaced []int64) *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(`DELETE FROM replies WHERE id = ANY($1)`, replaced)
	rows := make([]usageRow, 0, len(changes))
	for key, sum := range changes {
		rows = append(rows, usageRow{
			ownerID(key.owner), int64(key.file), key.model, time.Unix(key.at, 0).UTC(), key.tier.Speed,
			key.tier.PromptOver, sum.replies, sum.Input, sum.Output, sum.CacheRead, sum.CacheWrite5m, sum.CacheWrite1h,
		})
	}
	batch.Queue(addUsage, rows)
	for _, r := range rows {
		if r.Replies < 0 {
			batch.Queue(`DELETE FROM usage WHERE (`+usageKeyColumns+`) = ($1, $2, $3, $4, $5, $6) AND replies = 0`,
				r.Conversation, r.File, r.Model, r.At, r.Speed, r.PromptOver)
		}
	}
	return batch
}

// usageRow is a row of the usage table, as JSON gives it to Postgres.
type usageRow struct {
	Conversation uuid.UUID `json:"conversation"`
	File         int64     `json:"file"`
	Model        string    `json:"model"`
	At           time.Time `json:"at"`
	Speed        string    `json:"speed"`
	PromptOver   int64     `json:"prompt_over"`
	Replies      int64     `json:"replies"`
	Input        int64     `json:"input"`
	Output       int64     `json:"output"`
	CacheRead    int64     `json:"cache_read"`
	CacheWrite5m int64     `json:"cache_write_5m"`
	CacheWrite1h int64     `json:"cache_write_1h"`
}

const addUsage = `INSERT INTO usage AS u SELECT * FROM json_populate_recordset(NULL::usage, $1)
	ON CONFLICT (` + usageKeyColumns + `) DO UPDATE SET replies = u.replies + excluded.replies,
		input = u.input + excluded.input, output = u.output + excluded.output,
		cache_read = u.cache_read + excluded.cache_read, cache_write_5m = u.cache_write_5m + excluded.cache_write_5m,
		cache_write_1h = u.cache_write_1h + excluded.cache_write_1h`
