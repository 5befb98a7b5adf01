package ingest

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"commander/relay/internal/testing/must"
	"commander/shared/blob"
)

// outdate makes the index one that an older parser wrote, and that differs from today's in every kind of row.
func (r *rig) outdate() {
	r.sql(`UPDATE files SET parser_version = 0, info = info || '{"version": 0, "currentCwd": "", "plainSummary": ""}'`)
	r.sql(`UPDATE conversations SET plain_summary = 'wrong', pieces = pieces #- '{0,inherited,version}'`)
	r.sql(`DELETE FROM sightings WHERE start = -2`)
	r.sql(`DELETE FROM output_blocks`)
	r.sql(`WITH gone AS (DELETE FROM messages WHERE body LIKE '%okapi%' RETURNING id)
		DELETE FROM sightings WHERE message IN (SELECT id FROM gone)`)
	r.sql(`UPDATE messages SET role = 'user' WHERE body LIKE 'From teammate%'`)
	r.sql(`WITH m AS (INSERT INTO messages VALUES (1, now(), 'user', 'x', 'misread', 1e6))
		INSERT INTO sightings SELECT 1, min(id), 0, false FROM files WHERE purged_at IS NULL`)
	r.sql(
		`WITH gone AS (DELETE FROM replies WHERE model = 'claude-opus-4-7')
		DELETE FROM usage WHERE model = 'claude-opus-4-7'`,
	)
}

// watchedBlobs calls before ahead of each read.
type watchedBlobs struct {
	blob.Store
	before func() error
}

func (b watchedBlobs) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	if err := b.before(); err != nil {
		return nil, err
	}
	return b.Store.Get(ctx, key)
}

// upgraderWith returns the upgrader of a node that has just started, and calls before whenever that reads a blob.
func (r *rig) upgraderWith(before func() error) *upgrader {
	cfg := r.cfg
	cfg.Blobs = watchedBlobs{r.blobs, before}
	return newUpgrader(New(cfg))
}

func (r *rig) outdated() int { return len(must.Get(r.db.Outdated(r.ctx, r.node))) }

func TestAnOldIndexIsRenewedFromTheBlobsAndCarriesOnAfterAStop(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.seedFeatures()
	parent, _ := r.addFork()
	r.say(c, c.turn("steady heron"))
	r.rescan()
	r.Do("DELETE /api/claude-sessions/"+parent.String()+"?purge=1", nil)
	r.Do("DELETE /api/claude-sessions/"+withBang.String(), nil)
	check(os.RemoveAll(r.claude))
	check(os.RemoveAll(r.codex))
	want := r.derived()
	r.outdate()
	all := r.outdated()
	expect(t, r.Get("/api/usage"), `totals.leftOut.#(reason=="indexing")#|#`, "1")

	reads := 0
	_, err := r.upgraderWith(func() error {
		same(t, "found meanwhile", texts(r.search("heron").Get("#.sid")), ids(c))
		same(t, "read meanwhile", r.prompts(c.id), []string{"steady heron"})
		if reads++; reads > all/2 {
			return errOutage
		}
		return nil
	}).pass(r.ctx, 2)
	if left := r.outdated(); !errors.Is(err, errOutage) || left == 0 || left == all {
		t.Fatalf("%d of %d files are left after %v", left, all, err)
	}

	r.restart()
	r.upgrade(r.ctx)
	same(t, "what is derived", r.derived(), want)
	same(t, "the trash",
		r.sql(`SELECT id::text FROM conversations WHERE trashed_at IS NOT NULL`), []string{withBang.String()})
	expect(t, r.Get("/api/usage"), `totals.leftOut.#(reason=="indexing")#|#`, "0")
}

func TestALongFileIsRenewedWhileItGrows(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	padding := jsonLine(fields{"type": "api-request", "body": strings.Repeat("x", batchBytes)})
	r.say(c, c.turn("first"), padding, c.turn("second"), padding)
	r.rescan()
	r.outdate()
	// A scan carries on from the old state, which does not make the file current.
	r.say(c, c.turn("third"))
	r.rescan()
	same(t, "outdated", r.outdated(), 1)

	finished := must.Get(r.upgraderWith(func() error {
		if count := r.listed(c.id).Get("userPrompts").Int(); count == 3 {
			r.say(c, c.turn("fourth"))
			r.rescan()
		} else {
			same(t, "prompts meanwhile", count, 4)
		}
		return nil
	}).pass(r.ctx, batchFiles))
	same(t, "finished", finished && r.outdated() == 0, true)
	renewed := r.derived()
	r.reindex()
	same(t, "what is derived", renewed, r.derived())
}

func TestRenewingBringsBackNothingPurgedAndKeepsWhatItCannotRead(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "secret")
	r.rescan()
	r.outdate()
	finished := must.Get(r.upgraderWith(func() error { return blob.ErrNotFound }).pass(r.ctx, 1))
	same(t, "finished without its blob", finished, true)
	same(t, "still found", texts(r.search("secret").Get("#.sid")), ids(c))

	must.Get(r.upgraderWith(func() error { return r.db.TrashConversation(r.ctx, c.id, 0, true) }).pass(r.ctx, 1))
	same(t, "stored", r.sql(`SELECT body FROM messages WHERE body = 'secret'`), nil)
}
