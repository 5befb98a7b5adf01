//go:build faults

package faulttest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

// round has the server stage, merge, purge and restore all at once, causes a
// fault at a random moment of that, and checks the state that it recovers to.
func (w *world) round(fault, mend func()) {
	w.t.Helper()
	for len(w.kept()) < 6 {
		w.begin()
	}
	w.insist("POST /api/admin/rescan", nil, 200, 204)
	kept := w.kept()
	w.rng.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
	doomed, lost, busy := kept[0], kept[1], kept[2:]
	must.Succeed(w.t, os.Remove(w.file(lost)))
	purge := "DELETE /api/claude-sessions/" + doomed.id + "?purge=1"
	resume := body{"project_id": w.project, "agent": "claude", "birth": "resume", "from": lost.id}

	moment := w.randomMillis(300)
	var wg sync.WaitGroup
	after := func(wait time.Duration, do func()) {
		wg.Go(func() {
			time.Sleep(wait)
			do()
		})
	}
	shortlyBefore := func(do func()) {
		after(moment-w.randomMillis(40), do)
	}
	shortlyBefore(func() { w.attempt("POST /api/admin/sweep", nil) })
	shortlyBefore(func() { w.attempt(purge, nil) })
	shortlyBefore(func() { w.attempt("POST /api/sessions", resume) })
	after(moment, fault)
	for range 70 {
		c := busy[w.rng.IntN(len(busy))]
		if w.rng.IntN(5) > 0 {
			w.talk(c)
		} else {
			w.attempt("GET /api/claude-sessions/"+c.id+"/exists", nil)
		}
	}
	wg.Wait()
	if data, err := os.ReadFile(w.file(lost)); err == nil && !bytes.Equal(data, lost.data) {
		w.t.Fatalf("a restore left %d bytes of %d", len(data), len(lost.data))
	}

	mend()
	w.insist(purge, nil, 200, 204, 404)
	doomed.purged = true
	w.insist("POST /api/sessions", resume, 201, 409)
	w.verify()
}

// verify ends every session, and then holds the disk, the blobs and the index against what was written.
func (w *world) verify() {
	w.t.Helper()
	for _, s := range w.Get("/api/sessions").Get("sessions").Array() {
		w.insist("DELETE /api/sessions/"+s.Get("id").Str, nil, 204)
	}
	if left := w.processes(); len(left) > 0 {
		w.t.Fatalf("orphaned: %v", left)
	}
	w.insist("POST /api/admin/sweep", nil, 200)
	w.insist("POST /api/admin/rescan", nil, 200, 204)

	staged := w.export()
	index := w.Get("/api/claude-sessions?limit=200")
	turns := 0
	for _, c := range w.conversations {
		turns += c.turns
		w.verifyConversation(c, staged, index)
	}
	want := len(w.kept())
	exported := len(staged.File) - 1 // one is the manifest
	indexed := len(index.Get("sessions").Array())
	onDisk := must.Get(os.ReadDir(filepath.Dir(w.file(w.conversations[0]))))
	if exported != want || indexed != want || len(onDisk) != want {
		w.t.Fatalf("%d conversations, but %d exported, %d indexed, and on disk %v", want, exported, indexed, onDisk)
	}
	apitest.Expect(w.t, w.Get("/api/usage?by=model"), "totals.outputTokens", fmt.Sprint(tokensPerTurn*turns))
}

func (w *world) verifyConversation(c *conversation, staged *zip.Reader, index apitest.JSON) {
	w.t.Helper()
	onDisk, err := os.ReadFile(w.file(c))
	if c.purged {
		if err == nil {
			w.t.Fatalf("%s was purged, and is still on disk", c.id)
		}
		return
	}
	kept := must.Get(fs.ReadFile(staged, w.path(c)))
	if !bytes.Equal(kept, c.data) || !bytes.Equal(onDisk, c.data) {
		w.t.Fatalf("%s has %d bytes; %d are staged and %d on disk, or they differ",
			c.id, len(c.data), len(kept), len(onDisk))
	}
	count := fmt.Sprint(c.turns)
	apitest.Expect(w.t, index.Get(`sessions.#(id=="`+c.id+`")`), "userPrompts", count, "assistantMsgs", count)
	found := w.Get("/api/transcripts/search?role=user&q=" + c.word(c.turns))
	apitest.Expect(w.t, found, "hits.#.sid", `["`+c.id+`"]`)
}

// export returns all that is staged of the world's project.
func (w *world) export() *zip.Reader {
	w.t.Helper()
	data := w.insist("GET /api/transcripts/export?scope=both&population="+w.project, nil, 200)
	return must.Get(zip.NewReader(bytes.NewReader(data), int64(len(data))))
}
