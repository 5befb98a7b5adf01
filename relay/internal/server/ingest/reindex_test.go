package ingest

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/blob"
	"commander/shared/blob/dirblob"
	"commander/shared/model"
	"commander/shared/store/storetest"
)

func (r *rig) reindex() Reindexed {
	r.t.Helper()
	done, err := Reindex(r.ctx, r.db, r.blobs, func(model.Indexing) {})
	if err != nil {
		r.t.Fatal(err)
	}
	return done
}

// rebuilt returns another node, on an empty database that has been reindexed from r's blobs.
func (r *rig) rebuilt() *rig {
	fresh := startRig(r.t, "fresh", storetest.URL(r.t), r.blobs)
	fresh.reindex()
	return fresh
}

func TestReindexingKeepsTrashPoliciesLinksAndPurgedUsage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.seed()
	trashed, purged, rewritten := r.start(shop, "a"), r.start(shop, "b"), r.start(shop, "c")
	r.rescan()
	write(r.path(rewritten), rewritten.turn("d"))
	r.Do("DELETE "+trashed.route(), nil)
	r.Do("DELETE "+purged.route()+"?purge=1", nil)
	r.setPolicy("-tmp-demo-other", apitest.Body{"hotMax": 1})
	session := storetest.Session(t, r.db, storetest.Project(t, r.db, "one", shop), &rewritten.id)
	r.rescan()
	derived, index := r.derived(), r.index("").Raw

	// What an older parser might have left.
	r.sql(
		`WITH a AS (DELETE FROM messages WHERE role = 'user'), b AS (UPDATE files SET info = '{}', details = NULL) UPDATE conversations SET title = 'wrong'`,
	)
	check(os.Rename(r.claude, r.claude+".away"))
	same(t, "recovered", r.reindex().Recovered, 0)
	same(t, "what is derived", r.derived(), derived)
	same(t, "the index", r.index("").Raw, index)
	expect(t, r.Get("/api/sessions/"+session.ID.String()), "claude_session_id", rewritten.id.String())

	check(os.Rename(r.claude+".away", r.claude))
	r.say(rewritten, rewritten.turn("e"))
	r.rescan()
	same(t, "the prompts", r.prompts(rewritten.id), []string{"d", "e"})
}

func TestBlobsAloneRebuildTheIndexAndCanBeResumedFrom(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.seed()
	for range mergeAfter + 1 {
		r.say(c, c.turn("again"))
		r.rescan()
	}
	must.Get(r.Sweep(r.ctx))
	r.say(c, c.turn("after the merge"))
	check(os.Rename(r.rollout("plain"), r.codex+"/archived_sessions/"+path.Base(r.rollout("plain"))))
	rewritten := r.start(shop, "before")
	r.rescan()
	write(r.path(rewritten), rewritten.turn("after"))
	r.rescan()

	fresh := r.rebuilt()
	same(t, "what is derived", fresh.derived(), r.derived())
	fresh.restore(c)
	same(t, "the file", read(fresh.path(c)), read(r.path(c)))
	same(t, "archived", must.Get(fresh.Restore(r.ctx, threadOf("plain"), fresh.tracker.roots[1].Root, shop)), true)
	expect(t, fresh.Get("/api/nodes"), "nodes.#.name", `["fresh"]`)
}

// A backup has the database as it was a little before the blobs.
func TestReindexingRecoversWhatAnOlderDatabaseLacks(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	var older *rig
	for i := range mergeAfter + 1 {
		r.say(c, c.turn("again"))
		if r.rescan(); i == 2 {
			older = r.rebuilt()
		}
	}
	must.Get(r.Sweep(r.ctx))
	r.sql(`UPDATE garbage SET due = now()`)
	must.Get(r.Sweep(r.ctx))
	same(t, "recovered", older.reindex().Recovered, 1)
	same(t, "what is derived", older.derived(), r.derived())
}

func TestMissingBlobsAreReportedAndAWrongStoreChangesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	lost := r.start(shop, "lost")
	r.rescan()
	keys := r.blobKeys()
	r.start(shop, "kept")
	r.rescan()
	r.changesNothing(func() {
		_, err := Reindex(r.ctx, r.db, must.Get(dirblob.Open(t.TempDir())), nil)
		if err == nil || !strings.Contains(err.Error(), "--blob-url") {
			t.Errorf("an empty blob store gave %v", err)
		}
	})
	segment := slices.IndexFunc(keys, func(key string) bool { return strings.HasSuffix(key, ".zst") })
	check(r.blobs.Delete(r.ctx, keys[segment]))
	r.Refused("GET "+lost.route()+"/prompts", nil, 500, "missing or damaged")
	same(t, "damaged", r.reindex().Damaged, []string{"one:" + r.path(lost)})
	expect(t, r.search("kept"), "#", "1")
}

// cutShort gives what a download does when its connection closes early.
type cutShort struct{ blob.Store }

func (cutShort) Get(context.Context, string) (io.ReadCloser, error) {
	return io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF)), nil
}

func TestADownloadThatIsCutShortIsNotTakenForTheEndOfAFile(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start(shop, "kept")
	r.rescan()
	derived := r.derived()
	_, err := Reindex(r.ctx, r.db, cutShort{r.blobs}, func(model.Indexing) {})
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Fatalf("the reindex gave %v", err)
	}
	r.reindex()
	same(t, "what is derived", r.derived(), derived)
}
