package load

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const (
	lineBytes = 30 << 20
	capMiB    = 1024
	readers   = 4
)

// LongLines has conversations with a long line read by several at once, and watches the node's resident memory.
func LongLines(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, quiet, func(r *rig.Rig) []bench.Row {
		// As JSON each of these lines is 32 bytes. The escapes make a reader copy the text.
		text := strings.Repeat("\"a quoted line of the output\n", lineBytes/32)
		call := func(input object) []object {
			return []object{{"type": "tool_use", "id": "toolu_1", "name": "Write", "input": input}}
		}
		var pages, everything []string
		for _, record := range []struct {
			role    string
			content any
		}{
			{"user", text},
			{"user", []object{{"type": "tool_result", "tool_use_id": "toolu_1", "content": text}}},
			{"assistant", call(object{"file_path": "/load/log", "content": text})},
			{"assistant", call(object{"points": make([]int, lineBytes/2)})},
		} {
			c := newConversation(r.Home.ClaudeRoot)
			c.talk(2)
			c.append(func(out *json.Encoder) { c.record(out, record.role, record.content) })
			rescan(r.Client)
			route := "/api/claude-sessions/" + c.id
			if r.Get(route).Get("skippedLines").Int() > 0 {
				r.T.Fatal("the line is too long to be read")
			}
			pages = append(pages, "GET "+route+"/prompts?detail=full")
			everything = append(everything,
				"GET "+route+"/prompts?detail=full&before=2",
				"POST "+route+"/brief",
				"GET /api/transcripts/search?q=quoted&sid="+c.id,
				"GET /api/transcripts/export?sid="+c.id)
		}

		var worst float64
		for _, page := range pages {
			worst = max(worst, peakMiB(ctx, r, slices.Repeat([]string{page}, readers)))
		}
		mixed := peakMiB(ctx, r, everything)
		return []bench.Row{
			bench.Budget("Memory with four readers of a 30 MiB line", worst, capMiB, "MiB"),
			bench.Budget("Memory with 16 pages, briefs, searches and exports of such lines", mixed, capMiB, "MiB"),
		}
	})
}

// peakMiB sends requests all at once, and returns the most memory that the node has until they have succeeded.
func peakMiB(ctx context.Context, r *rig.Rig, routes []string) (peak float64) {
	var group errgroup.Group
	for _, route := range routes {
		group.Go(func() error { return fetch(ctx, r, route) })
	}
	done := make(chan error, 1)
	go func() { done <- group.Wait() }()
	node := rig.Process(r.Server.PID())
	for {
		peak = max(peak, rig.ResidentMiB(node))
		select {
		case err := <-done:
			rig.Check(err)
			return peak
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// fetch may run beside others, which the test client may not.
func fetch(ctx context.Context, r *rig.Rig, route string) error {
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(ctx, method, r.URL+path, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+r.Token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", route, resp.Status)
	}
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}
