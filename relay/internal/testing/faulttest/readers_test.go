//go:build faults

package faulttest

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"commander/relay/internal/testing/must"
)

func TestReadersOfALongLineShareAMemoryCap(t *testing.T) {
	t.Parallel()
	const memoryCap = 1 << 30
	w := newWorld(t)
	w.begin()
	must.Succeed(t, unix.Prlimit(w.server.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))

	c := w.conversations[0]
	file := must.Get(os.OpenFile(w.file(c), os.O_WRONLY|os.O_APPEND, 0))
	text := strings.Repeat(`a line of the <long> log file \n`, 30<<20/32)
	must.Get(fmt.Fprintf(file, `{"type":"assistant","uuid":"long","message":{"content":[`+
		`{"type":"tool_use","id":"t","name":"Write","input":{"file_path":"/log","content":"%s"}}]}}`+"\n", text))
	must.Succeed(t, file.Close())
	w.insist("POST /api/admin/rescan", nil, 200, 204)

	var readers sync.WaitGroup
	for _, route := range []string{
		"GET /api/claude-sessions/" + c.id + "/prompts?detail=full",
		"GET /api/transcripts/search?q=file&sid=" + c.id,
		"POST /api/claude-sessions/" + c.id + "/brief",
	} {
		for range 4 {
			readers.Go(func() {
				status, reply := w.attempt(route, nil)
				if status != 200 && !bytes.Contains(reply, []byte("readers_busy")) {
					t.Errorf("%s: %d %.200s", route, status, reply)
				}
			})
		}
	}
	readers.Wait()
	w.Get("/api/claude-sessions/" + c.id + "/prompts?detail=full")
}
