// Package terminals measures the relay beside ttyd: echo, floods, memory and idleness.
package terminals

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

// Control characters would be escaped or swallowed on the way, so the marks are
// plain ones that no relay sends by itself. The scripts write them in octal,
// because ttyd puts its command in the title.
const (
	readyMark, lineMark, endMark = '^', '#', '`'
	keys                         = "YZ"

	echoScript  = `stty raw -echo; printf '\136'; exec cat`
	floodScript = `stty -icanon -echo; printf '\136'; head -c 1 >/dev/null; cat flood.log; printf '\140'; exec cat`

	floodSize = 50e6
	rounds    = 5
	presses   = 1000
)

// audience is a number of viewers, with the peer that can serve them and the ratios to stay within.
type audience struct {
	viewers               int
	name, peer            string
	echoLimit, floodLimit float64
}

var audiences = []audience{
	{viewers: 1, name: "1 viewer", peer: "ttyd", echoLimit: 1.5, floodLimit: 1.5},
	{viewers: 20, name: "20 viewers", peer: "ttyd + tmux", echoLimit: 1, floodLimit: 0.5},
}

// Run measures every target of the relay.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, []string{"--sweep-every=1m", "--park-after=0"}, func(r *rig.Rig) []bench.Row {
		lines := writeLog(filepath.Join(r.Home.Repo, "flood.log"))
		rows := memory(r) // first, while the heap has nothing to reuse
		for _, a := range audiences {
			rows = append(rows, a.echoAndFlood(ctx, r, lines)...)
		}
		rows = append(rows, echoBesideTmux(ctx, r))
		return append(rows, crowd(ctx, r)...)
	})
}

// echoAndFlood has Commander and the peer take turns, so that a drift in the machine's speed falls on both.
func (a audience) echoAndFlood(ctx context.Context, r *rig.Rig, lines int) []bench.Row {
	var ourEcho, peerEcho, ourFlood, peerFlood []time.Duration
	for range rounds {
		ourEcho = append(ourEcho, echo(commander(r, echoScript, a.viewers))...)
		peerEcho = append(peerEcho, echo(ttyd(ctx, r, echoScript, a.viewers))...)
		ours := commander(r, floodScript, a.viewers)
		ourFlood = append(ourFlood, flood(ours))
		for _, v := range ours.viewers {
			if v.lines != lines {
				r.T.Fatalf("a viewer got %d lines of %d", v.lines, lines)
			}
		}
		peerFlood = append(peerFlood, flood(ttyd(ctx, r, floodScript, a.viewers)))
	}
	return []bench.Row{
		echoRow("Echo, "+a.name, ourEcho, peerEcho, a.peer, a.echoLimit),
		{
			Name:     "50 MB flood, every byte to " + a.name,
			Ours:     bench.Median(ourFlood),
			Peer:     bench.Median(peerFlood),
			Unit:     "ms",
			PeerName: a.peer,
			Limit:    a.floodLimit,
		},
	}
}

// echoRow compares the medians of two sets of echoes.
func echoRow(name string, ours, peer []time.Duration, peerName string, limit float64) bench.Row {
	micros := func(samples []time.Duration) float64 { return bench.Median(samples) * 1000 }
	return bench.Row{Name: name, Ours: micros(ours), Peer: micros(peer), Unit: "µs", PeerName: peerName, Limit: limit}
}

// echoBesideTmux compares one viewer with the other way to have a terminal that outlives its server.
func echoBesideTmux(ctx context.Context, r *rig.Rig) bench.Row {
	var ours, peer []time.Duration
	for range rounds {
		ours = append(ours, echo(commander(r, echoScript, 1))...)
		peer = append(peer, echo(ttydWith(ctx, r, echoScript, 1, true))...)
	}
	return echoRow("Echo, 1 viewer", ours, peer, "ttyd + tmux", 1)
}

func writeLog(file string) (lines int) {
	const format = "2026-01-01 12:00:%02d.%03d INFO request %c%d served path=/api/orders/%d status=200 took=%dms\n"
	var log bytes.Buffer
	for ; log.Len() < floodSize; lines++ {
		fmt.Fprintf(&log, format, lines%60, lines%1000, lineMark, lines, lines*7919%100_000, lines%250)
	}
	rig.Check(os.WriteFile(file, log.Bytes(), 0o600))
	return lines
}

// echo times each key until the last viewer has it.
func echo(s *shared) (samples []time.Duration) {
	defer s.close()
	for i := range presses / rounds {
		key, start := keys[i%2], time.Now()
		s.press(key)
		for _, v := range s.viewers {
			rig.Check(v.until(key))
		}
		samples = append(samples, time.Since(start))
	}
	return samples
}

// flood times the log until the last viewer has its end.
func flood(s *shared) time.Duration {
	defer s.close()
	errs := make([]error, len(s.viewers))
	var wg sync.WaitGroup
	start := time.Now()
	s.press(keys[0])
	for i, v := range s.viewers {
		wg.Go(func() { errs[i] = v.until(endMark) })
	}
	wg.Wait()
	rig.Check(errors.Join(errs...))
	return time.Since(start)
}
