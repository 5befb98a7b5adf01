// Package mcp measures `commander mcp`: its start, its memory, and what it adds to a search.
package mcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const conversations, promptsEach, starts, searches = 100, 20, 21, 201

// Run searches and reads 100 conversations of 20 long prompts each.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, []string{"--sweep-every", "0"}, func(r *rig.Rig) []bench.Row {
		conversation := seed(r)
		var server *apitest.MCP
		var pid int
		var started []time.Duration
		for range starts {
			cmd := r.Home.Command(ctx, r.Binary, "mcp", "--data-dir", r.Server.DataDir)
			started = append(started, bench.Timed(func() { server = apitest.StartMCP(r.T, cmd) }))
			pid = cmd.Process.Pid
		}

		// The route is asked what the tool asks it, and by turns with the tool, so that both meet the same load.
		var direct, through []time.Duration
		search := apitest.Body{"query": "checkout"}
		const route = "/api/transcripts/search?q=checkout&tools=1&redact=1&limit=8"
		for range searches {
			direct = append(direct, bench.Timed(func() { r.Get(route) }))
			through = append(through, bench.Timed(func() { server.Call("search_history", search) }))
		}

		largest := 0
		for _, result := range []apitest.JSON{
			server.Try("search_history", search),
			server.Try("search_history", apitest.Body{}),
			server.Try("read_conversation", apitest.Body{"conversation": conversation}),
		} {
			if !strings.Contains(result.Raw, "checkout") {
				rig.Check(fmt.Errorf("a tool answered %s", result.Raw))
			}
			largest = max(largest, len(result.Raw))
		}
		memory := rig.ResidentMiB(rig.Process(pid))
		start := bench.Median(started)
		return []bench.Row{
			bench.Budget("`commander mcp`, from its start to the answer to `initialize`", start, 100, "ms"),
			bench.Budget("`commander mcp`, resident after 200 searches", memory, 30, "MiB"),
			bench.Budget("What it adds to a search, median", bench.Median(through)-bench.Median(direct), 20, "ms"),
			bench.Budget("Its largest default answer", float64(largest)/1000, 8, "KB"),
		}
	})
}

// seed returns the id of one of the conversations that it makes.
func seed(r *rig.Rig) (id string) {
	filler := strings.Repeat("The <cart> & its \"items\" need another look.\n", 40)
	for c := range conversations {
		conversation := apitest.NewTranscript(r.T, r.Home.Repo)
		for p := range promptsEach {
			conversation.Prompt(fmt.Sprintf("Step %d.%d of the checkout. %s", c, p, filler))
		}
		conversation.Save(r.Home.ClaudeRoot)
		id = conversation.ID
	}
	r.Rescan()
	return id
}
