package journal

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// FuzzLines checks that a file which is met half written, and then whole, gives the lines that it gives at once.
func FuzzLines(f *testing.F) {
	f.Add("\ufeff{\"sessionId\":\"a\"}\r\n\n{\"id\":\"1\",\"type\":\"user\"}\nbroken\n{\"id\"", uint(20))
	f.Add(`{"sessionId":"a","messages":[{"id":"1",`+"\n"+`"type":"gemini"}]}`, uint(0))
	f.Fuzz(func(t *testing.T, content string, cut uint) {
		var lines []string
		take := func(line []byte) error {
			if bytes.ContainsRune(line, '\n') {
				t.Errorf("%q is more than one line", line)
			}
			lines = append(lines, string(line))
			return nil
		}
		end, _ := eachOfLines(iotest.OneByteReader(strings.NewReader(content)), take) // memory does not fail
		atOnce := slices.Clone(lines)

		lines = nil
		early, _ := eachOfLines(strings.NewReader(content[:cut%uint(len(content)+1)]), take)
		late, _ := eachOfLines(strings.NewReader(content[early:]), take)
		// A line that is whole JSON is taken without its end, so whatever is added to it makes another.
		isBetweenLines := early == 0 || content[early-1] == '\n'
		if isBetweenLines && (early+late != end || !slices.Equal(lines, atOnce)) {
			t.Errorf("in two steps it gives %q, and at once %q", lines, atOnce)
		}
		_ = eachOfDocument(strings.NewReader(content), take)
	})
}

func TestACopiedFileCostsLittleMemory(t *testing.T) {
	const files = 200
	root := t.TempDir()
	chats := filepath.Join(root, projectsFolder, "shop", chatsFolder)
	if err := os.MkdirAll(chats, 0o700); err != nil {
		t.Fatal(err)
	}
	for i := range files {
		path := filepath.Join(chats, fmt.Sprintf("session-1-%08d.jsonl", i))
		content := fmt.Appendf(nil, `{"sessionId":"%08d"}`+"\n"+`{"id":"1","type":"gemini"}`+"\n", i)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	j := New(root, t.TempDir())
	before := liveHeap()
	for len(j.Sources) < files {
		if _, err := j.Update(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if each := (liveHeap() - before) / files; each > 8<<10 {
		t.Errorf("each file keeps %d bytes", each)
	}
	runtime.KeepAlive(j)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
