package load

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const fewConversations, manyConversations = 3000, 30_000

// Usage times the command as the history grows tenfold.
func Usage(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, quiet, func(r *rig.Rig) []bench.Row {
		written := 0
		measure := func(conversations int) float64 {
			for ; written < conversations; written++ {
				c := newConversation(r.Home.ClaudeRoot)
				c.append(func(out *json.Encoder) {
					c.record(out, "user", "hello")
					c.record(out, "assistant", "hello")
				})
			}
			rescan(r.Client)
			samples := make([]time.Duration, 7)
			for i := range samples {
				cmd := r.Home.Command(ctx, r.Binary, "usage", "--by", "conversation")
				cmd.Env = append(cmd.Env, "COMMANDER_SERVER="+r.URL, "COMMANDER_TOKEN="+r.Token)
				var out []byte
				samples[i] = bench.Timed(func() { out = rig.Must(cmd.Output()) })
				if rows := bytes.Count(out, []byte("\n")); rows < conversations {
					r.T.Fatalf("%d rows for %d conversations", rows, conversations)
				}
			}
			return bench.Median(samples)
		}
		few := measure(fewConversations)
		return []bench.Row{{
			Name: "`usage --by conversation`, 30,000 conversations",
			Ours: measure(manyConversations), Unit: "ms", PeerName: "3,000", Peer: few, Limit: 12,
		}}
	})
}
