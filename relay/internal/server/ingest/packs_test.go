package ingest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"commander/relay/internal/testing/must"
	"commander/shared/archive"
	"commander/shared/blob"
	"commander/shared/blob/s3blob"
	"commander/shared/blob/s3test"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/store/storetest"
)

// flood writes enough small conversations for a bulk load.
func (r *rig) flood() (chats []*chat) {
	for i := range bulkFiles {
		chats = append(chats, r.start(shop, fmt.Sprintf("secret%dend", i)))
	}
	return chats
}

// blobsWith returns the keys of the blobs that hold text, with all in them decompressed: a pack's entries too.
func (r *rig) blobsWith(text string) (keys []string) {
	const entriesOffset = 8
	decoder := must.Get(zstd.NewReader(nil))
	defer decoder.Close()
	decompress := func(data []byte) []byte {
		if bytes.HasPrefix(data, []byte("\xff")) {
			return must.Get(io.ReadAll(s2.NewReader(bytes.NewReader(data))))
		}
		return must.Get(decoder.DecodeAll(data, nil))
	}
	for _, key := range r.blobKeys() {
		content := must.Get(blob.ReadAll(r.ctx, r.blobs, key))
		switch path.Ext(key) {
		case ".pack":
			end := entriesOffset + binary.LittleEndian.Uint32(content[entriesOffset-4:])
			content = append(decompress(content[entriesOffset:end]), decompress(content[end:])...)
		case ".zst", ".s2":
			content = decompress(content)
		}
		if bytes.Contains(content, []byte(text)) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (r *rig) fileOf(c *chat) store.File { return must.Get(r.db.FilesAbout(r.ctx, c.id))[0] }

func (r *rig) expectStaged(chats ...*chat) {
	r.t.Helper()
	for _, c := range chats {
		content := must.Get(r.archive.Open(r.ctx, r.fileOf(c), 0))
		same(r.t, "the staged bytes", string(must.Get(io.ReadAll(content))), read(r.path(c)))
		check(content.Close())
	}
}

func TestABulkLoadIsAFewBlobsFromWhichTheIndexCanBeRebuilt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	chats := r.flood()
	for i, size := range []int{archive.MaxPacked / 2, archive.MaxPacked - 2000, archive.MaxSegment} {
		r.say(chats[i], jsonLine(fields{"type": "api-request", "body": strings.Repeat("x", size)}))
	}
	r.rescan()
	if keys := r.blobKeys(); len(keys) > bulkFiles/2 {
		t.Fatalf("%d files are %d blobs", len(chats), len(keys))
	}
	r.say(chats[5], chats[5].turn("a later turn"))
	r.rescan()
	same(t, "segments merged", must.Get(r.merge(r.ctx, time.Now().Add(time.Minute))), 2)
	r.say(chats[6], chats[6].turn("one that is not merged"))
	r.rescan()
	r.expectStaged(chats...)

	rebuilt := startRig(t, "two", storetest.URL(t), r.blobs)
	done := must.Get(Reindex(r.ctx, rebuilt.db, r.blobs, func(model.Indexing) {}))
	same(t, "recovered", done, Reindexed{Files: len(chats), Recovered: len(chats)})
	rebuilt.claude = r.claude
	rebuilt.expectStaged(chats...)
	expect(t, rebuilt.search("secret7end"), "0.sid", chats[7].id.String())
	rebuilt.lambda().Do("DELETE "+chats[7].route()+"?purge=1", nil)
	same(t, "what a purge leaves", r.blobsWith(chats[7].id.String()), nil)
}

func TestPurgesTakeEveryByteOutOfPacksAndLeaveTheRest(t *testing.T) {
	t.Parallel()
	t.Run("in a directory", func(t *testing.T) { purgeFromPacks(t, newRig(t)) })
	t.Run("on S3", func(t *testing.T) {
		s3 := s3test.Start(t)
		bucket := must.Get(s3blob.New(s3.Config(), s3.Bucket(t), "prefix"))
		purgeFromPacks(t, startRig(t, "one", storetest.URL(t), &faultyBlobs{Store: bucket}))
	})
}

func purgeFromPacks(t *testing.T, r *rig) {
	chats := r.flood()
	r.rescan()
	// A crash between a put and its commit leaves a pack that the database has never heard of.
	var packer archive.Packer
	packer.Describe(r.fileOf(chats[0]))
	packer.Add(r.fileOf(chats[0]).ID, []byte(read(r.path(chats[0]))), r.fileOf(chats[0]).SHA256)
	must.Get(r.archive.PutPacks(r.ctx, &packer))
	same(t, "copies", len(r.blobsWith("secret0end")), 2)

	// These have their segments already, and will find that their packs have been rewritten.
	var readers []io.ReadCloser
	for _, c := range chats {
		readers = append(readers, must.Get(r.archive.Open(r.ctx, r.fileOf(c), 0)))
	}
	const purged = 8
	var purges sync.WaitGroup
	for _, c := range chats[:purged] {
		purges.Go(func() {
			check(r.db.TrashConversation(r.ctx, c.id, 0, true))
			check(r.archive.Collect(r.ctx))
		})
	}
	purges.Wait()
	for i, c := range chats {
		content, err := io.ReadAll(readers[i])
		check(readers[i].Close())
		if i >= purged {
			same(t, "another file", string(must.Get(content, err)), read(r.path(c)))
			continue
		}
		same(t, "a purged file", fault.From(err).Code, archive.CodeUnreadable)
		same(t, "its text", r.blobsWith(fmt.Sprintf("secret%dend", i)), nil)
		same(t, "its title", r.fileOf(c).Info.Title, "")
		same(t, "its parser", r.fileOf(c).Parser, nil)
		same(t, "its path", r.blobsWith(c.id.String()), nil)
	}

	for _, c := range chats[purged:] {
		check(r.db.TrashConversation(r.ctx, c.id, 0, true))
	}
	check(r.archive.Collect(r.ctx))
	same(t, "the blobs at last", r.blobKeys(), nil)
}

func TestAPurgeThatIsCutOffAtAnyStepLosesNothingAndIsFinishedLater(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	chats := r.flood()
	r.rescan()
	cutOff := errors.New("cut off")
	steps := []*atomic.Pointer[func() error]{&r.blobs.before, &r.blobs.after, &r.blobs.afterDelete}
	for i, step := range steps {
		check(r.db.TrashConversation(r.ctx, chats[i].id, 0, true))
		step.Store(new(func() error { return cutOff }))
		same(t, "it was cut off", errors.Is(r.archive.Collect(r.ctx), cutOff), true)
		step.Store(nil)
		r.expectStaged(chats[i+1:]...)

		check(r.archive.Collect(r.ctx))
		same(t, "what is left of it", r.blobsWith(chats[i].id.String()), nil)
	}
	r.expectStaged(chats[len(steps):]...)
}

func TestAFailedBatchLeavesNoPackBehind(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.flood()
	r.start(shop, "poison")
	r.sql(`ALTER TABLE messages ADD CHECK (body <> 'poison')`)
	r.rescan()
	packs := slices.DeleteFunc(r.blobKeys(), func(key string) bool { return !strings.Contains(key, "/packs/") })
	same(t, "packs", len(packs), len(r.sql(`SELECT id::text FROM packs`)))
	same(t, "conversations", len(r.sql(`SELECT id::text FROM conversations`)), bulkFiles)
}

func TestTheSweepPacksSmallFilesThatCameOneAtATime(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var chats []*chat
	for i := range 40 {
		c := r.start(shop, fmt.Sprintf("secret%dend", i))
		check(os.Chtimes(r.path(c), time.Time{}, time.Now().Add(-time.Hour)))
		chats = append(chats, c)
	}
	busy := r.start(shop, "still being written")
	r.rescan()
	same(t, "packed", must.Get(r.Sweep(r.ctx)).FilesPacked, len(chats))
	same(t, "packed again", must.Get(r.Sweep(r.ctx)).FilesPacked, 0)
	r.Do("DELETE "+chats[0].route()+"?purge=1", nil)
	same(t, "what a purge leaves", r.blobsWith(chats[0].id.String()), nil)

	r.sql(`UPDATE garbage SET due = now()`)
	must.Get(r.Sweep(r.ctx))
	same(t, "blobs: a pack, and two of the busy file", len(r.blobKeys()), 3)
	r.say(chats[1], chats[1].turn("it goes on"))
	r.rescan()
	r.expectStaged(append(chats[1:], busy)...)
}
