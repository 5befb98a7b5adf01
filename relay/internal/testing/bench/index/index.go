// Package index measures staging, indexing, listing, search and usage on a generated corpus, beside `wc -l`, which
// only reads it, and ripgrep and ccusage, which keep no index.
package index

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
	"commander/shared/testtool"
)

const (
	conversations = 2000
	corpusBytes   = 500e6
	smallFiles    = 30_000
	excludedFiles = 50_000
	listPage      = "/api/claude-sessions?limit=50"
	searchFor     = "/api/transcripts/search?q="
)

// quiet keeps the sweep out of the figures.
var quiet = []string{"--sweep-every", "0"}

// Run measures every target on the usual corpus.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, quiet, func(r *rig.Rig) []bench.Row {
		load := firstIndex(ctx, r, conversations, corpusBytes)
		files := rig.Must(fs.Glob(os.DirFS(projects(r)), "*/*.jsonl"))
		wc := runPeer(ctx, r, "wc", append([]string{"-l", "--"}, files...)...)
		rg := ripgrep(ctx, r, rareWord)
		against := func(name string, ours float64, peerName string, peer, limit float64) bench.Row {
			return bench.Row{Name: name, Ours: ours, Unit: "ms", PeerName: peerName, Peer: peer, Limit: limit}
		}
		rows := []bench.Row{
			against("First index, CPU with Postgres", load.cpu*1000, "wc -l", wc.cpu, 70),
			bench.Budget("First index, the node's memory", load.peakMiB, 150, "MiB"),
			bench.Budget("First index, until the newest page is listed", load.firstPage.Seconds(), 2, "s"),
			load.room("The data directory", 0.8),
			against("A list page", get(r, listPage), "rg -c", rg.wall, 0.1),
			against("Search, a rare word", get(r, searchFor+rareWord), "rg -c", rg.wall, 0.1),
			against("Search, a middling word", get(r, searchFor+"buffer"), "rg -c", rg.wall, 1),
			against("Search, the commonest word", get(r, searchFor+"the"), "rg -c", rg.wall, 0.25),
			searchOutput(ctx, r, "Search, a rare word in tool output"),
			usageReport(ctx, r),
			against("A rescan with nothing changed", rescan(r), "wc -l", wc.wall, 1),
			bench.Budget("An appended line, until it is searchable", appendLine(r, files), 1000, "ms"),
		}
		rows = append(rows, otherOutputSearches(r, rg.wall)...)
		return append(rows, excludedFlood(r))
	})
}

// RunSmall measures the room that many small files take. Each is one prompt and its reply.
func RunSmall(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, quiet, func(r *rig.Rig) []bench.Row {
		load := firstIndex(ctx, r, smallFiles, 0)
		return []bench.Row{
			load.room("30,000 small files: the data directory", 2),
			bench.Budget("30,000 small files: the node's memory", load.peakMiB, 150, "MiB"),
		}
	})
}

// RunTenfold measures how the figures change at ten times the corpus. It needs 8 GB of disk.
func RunTenfold(ctx context.Context) ([]bench.Row, error) {
	var (
		runs     [2][]bench.Row
		inOutput bench.Row // of the last run
	)
	for i, scale := range []float64{1, 10} {
		var err error
		runs[i], err = rig.Run(ctx, quiet, func(r *rig.Rig) []bench.Row {
			load := firstIndex(ctx, r, int(conversations*scale), corpusBytes*scale)
			inOutput = searchOutput(ctx, r, "Tenfold corpus: a rare word in tool output")
			return []bench.Row{
				{
					Name:  "Tenfold corpus: first index, CPU per conversation",
					Ours:  load.cpu * 1000 / scale / conversations,
					Unit:  "ms",
					Limit: 1.25,
				},
				{Name: "Tenfold corpus: the node's memory", Ours: load.peakMiB, Unit: "MiB", Limit: 1.25},
				{Name: "Tenfold corpus: a list page", Ours: get(r, listPage), Unit: "ms", Limit: 2},
				// The smaller corpus has only so many hits, and both are to return the same number.
				{
					Name:  "Tenfold corpus: 20 hits of a rare word",
					Ours:  get(r, searchFor+rareWord+"&limit=20"),
					Unit:  "ms",
					Limit: 2,
				},
			}
		})
		if err != nil {
			return nil, err
		}
	}
	for i := range runs[1] {
		runs[1][i].PeerName, runs[1][i].Peer = "the usual corpus", runs[0][i].Ours
	}
	return append(runs[1], inOutput), nil
}

func projects(r *rig.Rig) string { return filepath.Join(r.Home.ClaudeRoot, "projects") }

func get(r *rig.Rig, path string) float64 { return timed(51, func() { r.Get(path) }) }

func rescan(r *rig.Rig) float64 { return timed(101, func() { r.Do("POST /api/admin/rescan", nil) }) }

func ripgrep(ctx context.Context, r *rig.Rig, word string) peer {
	return runPeer(ctx, r, rig.Must(testtool.Path("rg")), "-c", word, ".")
}

// searchOutput also checks that the page has a hit for each file that ripgrep finds, as far as it has room.
func searchOutput(ctx context.Context, r *rig.Rig, name string) bench.Row {
	const pageSize = 50
	page := fmt.Sprintf("%s%s&tools=1&limit=%d", searchFor, rareOutput, pageSize)
	rg := ripgrep(ctx, r, rareOutput)
	want := min(bytes.Count(rg.output, []byte("\n")), pageSize)
	if got := int(r.Get(page).Get("hits.#").Int()); got != want {
		rig.Check(fmt.Errorf("a search of tool output has %d hits, and should have %d", got, want))
	}
	return bench.Row{Name: name, Ours: get(r, page), Unit: "ms", PeerName: "rg -c", Peer: rg.wall, Limit: 0.25}
}

func usageReport(ctx context.Context, r *rig.Rig) bench.Row {
	const report = "/api/usage?by=day"
	ccusage := runPeer(ctx, r, rig.Must(testtool.Path("ccusage")), "claude", "daily", "--json", "--offline")
	ours, theirs := r.Get(report).Get("totals"), gjson.GetBytes(ccusage.output, "totals")
	for _, name := range []string{"inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens"} {
		if ours.Get(name).Int() != theirs.Get(name).Int() {
			rig.Check(fmt.Errorf("%s is %s, and ccusage has %s", name, ours.Get(name).Raw, theirs.Get(name).Raw))
		}
	}
	return bench.Row{
		Name:     "A usage report, with the same totals",
		Ours:     get(r, report),
		Unit:     "ms",
		PeerName: "ccusage",
		Peer:     ccusage.wall,
		Limit:    0.05,
	}
}

// appendLine adds prompts to the largest file.
func appendLine(r *rig.Rig, files []string) float64 {
	var (
		largest string
		size    int64
	)
	for _, name := range files {
		if info := rig.Must(os.Stat(filepath.Join(projects(r), name))); info.Size() > size {
			largest, size = filepath.Join(projects(r), name), info.Size()
		}
	}
	f := rig.Must(os.OpenFile(largest, os.O_WRONLY|os.O_APPEND, 0))
	defer f.Close()
	return timed(11, func() {
		id := uuid.New()
		word := fmt.Sprintf("w%x", id[:])
		const prompt = `{"type":"user","uuid":"%s","timestamp":"%s","message":{"content":"%s"}}` + "\n"
		now := time.Now().UTC().Format(time.RFC3339)
		rig.Must(fmt.Fprintf(f, prompt, id, now, word))
		apitest.Eventually(r.T, func() string {
			if r.Get(searchFor+word).Get("hits.#").Int() == 0 {
				return "the appended line is not found"
			}
			return ""
		})
	})
}

// excludedFlood compares rescans with the files in place and moved away, by turns, so that drift falls on both.
func excludedFlood(r *rig.Rig) bench.Row {
	const dir = "-home-dev-bots"
	away, home := filepath.Join(r.Home.Dir, dir), filepath.Join(projects(r), dir)
	r.Do("PUT /api/transcripts/populations/"+dir+"/policy", apitest.Body{"excluded": true})
	rig.Check(os.Mkdir(away, 0o700))
	for range excludedFiles {
		rig.Check(os.WriteFile(filepath.Join(away, uuid.NewString()+".jsonl"), nil, 0o600))
	}
	after := func(from, to string) float64 {
		rig.Check(os.Rename(from, to))
		r.Do("POST /api/admin/rescan", nil)
		time.Sleep(3 * time.Second) // a directory that has just changed is not trusted to its time
		return rescan(r)
	}
	// One turn's figure varies by more than the limit.
	const turns = 11
	var with, without []float64
	for range turns {
		with, without = append(with, after(away, home)), append(without, after(home, away))
	}
	slices.Sort(with)
	slices.Sort(without)
	return bench.Row{
		Name:     "A rescan with 50,000 excluded files",
		Ours:     with[turns/2],
		Unit:     "ms",
		PeerName: "without them",
		Peer:     without[turns/2],
		Limit:    1.05,
	}
}
