package cloud

import (
	"archive/zip"
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const (
	exportFiles = 20
	exportLines = 500     // in each file
	lineBytes   = 100_000 // of random hex, which compresses to half at best
	exportBytes = exportFiles * exportLines * lineBytes
)

// largeExport stages a gigabyte, exports it, and reads the most memory that the function's process has had.
func (s *stack) largeExport() bench.Row {
	s.writeTranscripts()
	s.untilDone("POST /api/admin/rescan")
	link := s.untilDone("GET /api/transcripts/export?link=1").Get("url").Str
	if size := s.unpackedSize(link); size < exportBytes {
		s.T.Fatalf("the export has %d bytes of %d", size, exportBytes)
	}
	export := s.Functions["ExportFunction"]
	var peak float64
	for _, emulator := range export.PIDs() {
		for _, child := range rig.Must(rig.Process(emulator).Children()) {
			peak = max(peak, peakMB(child.Pid))
		}
	}
	return bench.Budget("Export function's peak memory, for 1 GB", peak, float64(export.MemoryMB()), "MB")
}

func (s *stack) writeTranscripts() {
	dir := filepath.Join(s.node.ClaudeRoot, "projects", "-large")
	rig.Check(os.MkdirAll(dir, 0o700))
	random := rand.NewChaCha8([32]byte{})
	for range exportFiles {
		id := rig.Must(uuid.NewRandomFromReader(random))
		f := rig.Must(os.Create(filepath.Join(dir, id.String()+".jsonl")))
		w := bufio.NewWriter(f)
		fmt.Fprintf(w, `{"type":"user","uuid":%[1]q,"sessionId":%[1]q,"cwd":"/large",`+
			`"timestamp":"2026-01-01T00:00:00Z","message":{"role":"user","content":"hello"}}`+"\n", id)
		for range exportLines {
			fmt.Fprint(w, `{"type":"api-request-blob","data":"`)
			rig.Must(io.CopyN(hex.NewEncoder(w), random, lineBytes/2))
			fmt.Fprint(w, "\"}\n")
		}
		rig.Check(w.Flush())
		rig.Check(f.Close())
	}
}

// untilDone repeats a request for as long as the answer is to come back later.
func (s *stack) untilDone(route string) apitest.JSON {
	for ; ; time.Sleep(time.Second) {
		rig.Check(s.ctx.Err())
		status, reply := s.Try(route, nil)
		if status >= 300 {
			s.T.Fatalf("%s: %d %s", route, status, reply.Raw)
		}
		if status != http.StatusAccepted {
			return reply
		}
	}
}

func (s *stack) unpackedSize(link string) (size uint64) {
	resp, err := http.Get(link)
	rig.Check(err)
	defer resp.Body.Close()
	f := rig.Must(os.Create(filepath.Join(s.node.Dir, "export.zip")))
	defer f.Close()
	packedSize := rig.Must(io.Copy(f, resp.Body))
	for _, entry := range rig.Must(zip.NewReader(f, packedSize)).File {
		size += entry.UncompressedSize64
	}
	return size
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func peakMB(pid int32) float64 {
	status := rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	kibibytes := highWater.FindSubmatch(status)[1]
	return rig.Must(strconv.ParseFloat(string(kibibytes), 64)) / 1024
}
