package ingest

import (
	"os"
	"testing"
	"time"

	"commander/relay/internal/testing/must"
)

func TestAPurgeWhileTheRootIsAwayIsCarriedOutOnItsReturn(t *testing.T) {
	t.Parallel()
	for _, mountPointStays := range []bool{false, true} {
		r := newRig(t)
		purged, kept := r.start(shop, "a"), r.start(shop, "b")
		write(r.claude+"/"+purged.folder()+"/tool-results/a.txt", "output")
		r.rescan()

		check(os.Rename(r.claude, r.claude+".away"))
		if mountPointStays {
			check(os.Mkdir(r.claude, 0o700))
		}
		r.rescan()
		r.Do("DELETE "+purged.route()+"?purge=1", nil)
		check(os.RemoveAll(r.claude))
		check(os.Rename(r.claude+".away", r.claude))
		content, written := read(r.path(purged)), must.Get(os.Stat(r.path(purged))).ModTime()
		r.restart()
		r.rescan()
		same(t, "listed", texts(r.index("").Get("sessions.#.id")), ids(kept))
		same(t, "the files", tree(r.claude), map[string]string{kept.name(): read(r.path(kept))})

		// Once the node has deleted it, it can come back only from a backup, and on purpose.
		write(r.path(purged), content)
		check(os.Chtimes(r.path(purged), time.Time{}, written))
		r.rescan()
		expect(t, r.entry(purged.id), "userPrompts", "1")
	}
}

func TestAFileThatIsPutBackAfterTheAgentDeletedItIsNotDeleted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "a")
	content := read(r.path(c))
	r.rescan()
	check(os.Remove(r.path(c)))
	r.Do("DELETE "+c.route()+"?purge=1", nil)
	write(r.path(c), content)
	r.rescan()
	expect(t, r.entry(c.id), "onDisk", "true")
}

func TestAPurgeDeletesTheExportsThatWereBuilt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "a")
	r.rescan()
	check(r.blobs.Put(r.ctx, "exports/a.zip", []byte("zip")))
	r.lambda().Do("DELETE "+c.route()+"?purge=1", nil)
	same(t, "the blobs", r.blobKeys(), nil)
}
