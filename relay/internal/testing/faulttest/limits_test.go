//go:build faults

package faulttest

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

// endless reads as one byte, for ever.
type endless byte

func (b endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(b)
	}
	return len(p), nil
}

func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	const memoryCap, huge = 512 << 20, 600 << 20
	w := newWorld(t)
	w.begin()
	s := w.Start(w.project, "shell")
	flooded := w.Start(w.project, "shell")
	must.Succeed(t, unix.Prlimit(w.server.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))

	for _, path := range []string{"/api/sign-in", "/api/sessions", s.Path + "/input", s.Path + "/uploads?name=a.png"} {
		req := must.Get(http.NewRequest(http.MethodPost, w.URL+path, io.LimitReader(endless('['), huge)))
		req.Header.Set("Authorization", "Bearer "+w.Token)
		resp, err := http.DefaultClient.Do(req)
		must.Succeed(t, err)
		resp.Body.Close()
		if resp.StatusCode != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: %s", path, resp.Status)
		}
	}
	w.Refused("POST /api/sessions", []byte(strings.Repeat("[", 1<<20)), 400, "depth")
	w.Refused("GET /api/transcripts/search?q="+strings.Repeat("a+", 20_000), nil, 422, "")
	if status, _ := w.attempt("GET /api/sessions?"+strings.Repeat("a", 1<<20), nil); status != 431 && status != 0 {
		t.Errorf("a huge URL: %d", status)
	}
	statuses := map[int]int{}
	for range 30 {
		status, _ := w.As("").Try("POST /api/sign-in", body{"code": "guess"})
		statuses[status]++
	}
	if statuses[429] == 0 || statuses[401]+statuses[429] != 30 {
		t.Errorf("30 failed sign-ins: %v", statuses)
	}

	ws := s.Open()
	go func() {
		if frame, err := ws.NextWriter(websocket.TextMessage); err == nil {
			_, _ = io.CopyN(frame, endless('['), huge)
		}
	}()
	if code := ws.Closed(); code != 1009 {
		t.Errorf("a huge frame: closed with %d", code)
	}
	const hugeTitle = `printf '\033]0;'; head -c 100000000 /dev/zero | tr '\0' x; `
	const hugeCounts = `printf '\007\033[999999999b\033[999999999L'; `
	flooded.Send(hugeTitle + hugeCounts + `echo $((6*7))`)
	flooded.Shows("42")
	verifyHugeLineIsSkipped(t, w, huge)
}

// verifyHugeLineIsSkipped puts such a line between two ordinary ones, and also in a small compressed file.
func verifyHugeLineIsSkipped(t *testing.T, w *world, huge int64) {
	const name = "rollout-2026-01-01T00-00-00-00000000-0000-7000-8000-000000000001.jsonl.zst"
	c := w.conversations[0]
	rollout := filepath.Join(w.home.CodexRoot, "sessions/2026/01/01", name)
	must.Succeed(t, os.MkdirAll(filepath.Dir(rollout), 0o700))
	packed := must.Get(os.Create(rollout + ".tmp"))
	packer := must.Get(zstd.NewWriter(packed))
	file := must.Get(os.OpenFile(w.file(c), os.O_WRONLY|os.O_APPEND, 0))
	line := io.MultiReader(io.LimitReader(endless('['), huge), strings.NewReader("\n"))
	must.Get(io.Copy(io.MultiWriter(file, packer), line))
	for _, closer := range []io.Closer{file, packer, packed} {
		must.Succeed(t, closer.Close())
	}
	must.Succeed(t, os.Rename(rollout+".tmp", rollout))
	w.talk(c)
	w.insist("POST /api/admin/rescan", nil, 200, 204)
	entry := w.Get("/api/claude-sessions/" + c.id)
	apitest.Expect(t, entry, "userPrompts", "2", "skippedLines", "1")
	apitest.Expect(t, w.Get("/api/claude-sessions/"+c.id+"/prompts"), `messages.#(role=="user")#|#`, "2")
	if size := entry.Get("sizeBytes").Int(); size != int64(len(c.data))+huge+1 {
		t.Errorf("%d bytes are staged", size)
	}
}
