// Package emulator measures the server-side terminal: its speed beside
// @xterm/headless on the same streams, and its memory with a full scrollback.
package emulator

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"commander/relay/internal/host/vt"
	"commander/relay/internal/testing/bench"
	"commander/shared/testtool"
)

const (
	cols, rows = 120, 40
	scrollback = 10000
	readSize   = 4096 // what a read of a PTY gives on Linux
	streamSize = 8 << 20
	passes     = 4 // each side is judged by its quickest
)

// Run measures each stream on both emulators. It needs Node.js and `make tools`.
func Run(ctx context.Context) ([]bench.Row, error) { return run(ctx, streamSize) }

func run(ctx context.Context, size int) ([]bench.Row, error) {
	root, err := testtool.Root()
	if err != nil {
		return nil, err
	}
	testdata := filepath.Join(root, "relay/internal/host/vt/testdata")
	all, err := streams(testdata, size)
	if err != nil {
		return nil, err
	}
	var speed, memory []bench.Row
	for _, s := range all {
		peer, err := xtermSeconds(ctx, testdata, s.data)
		if err != nil {
			return nil, err
		}
		megabytes := float64(len(s.data)) / 1e6
		speed = append(speed, bench.Row{
			Name: "Emulator, " + s.name, Ours: megabytes / ourSeconds(s.data), Unit: "MB per CPU-second",
			PeerName: "@xterm/headless", Peer: megabytes / peer, Limit: 2.5, AtLeast: true,
		})
		if s.scrolls {
			name := "Emulator with 10,000 lines of " + s.name
			memory = append(memory, bench.Budget(name, mebibytesHeld(s.data), 4, "MiB"))
		}
	}
	return append(speed, memory...), nil
}

func newTerminal() *vt.Terminal { return vt.New(cols, rows, vt.Options{Scrollback: scrollback}) }

// feed does all that the relay asks of a terminal for each read.
func feed(term *vt.Terminal, data []byte) {
	var out []byte
	for read := range slices.Chunk(data, readSize) {
		out = term.Feed(out[:0], read)
		term.Replies()
	}
}

func ourSeconds(data []byte) float64 {
	runtime.GC()
	term, best := newTerminal(), math.Inf(1)
	for range passes {
		start := cpuTime()
		feed(term, data)
		best = min(best, (cpuTime() - start).Seconds())
	}
	return best
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func xtermSeconds(ctx context.Context, testdata string, data []byte) (float64, error) {
	dir, err := os.MkdirTemp("", "commander-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "stream")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, "node", filepath.Join(testdata, "xterm/throughput.js"), file)
	for _, n := range []int{cols, rows, scrollback, readSize, passes} {
		cmd.Args = append(cmd.Args, strconv.Itoa(n))
	}
	cmd.Env, cmd.Stderr = []string{"HOME=" + dir}, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("running @xterm/headless, which `make tools` installs: %w", err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
}

// mebibytesHeld is the live heap of a terminal that has been fed data.
func mebibytesHeld(data []byte) float64 {
	before := liveHeap()
	term := newTerminal()
	feed(term, data)
	held := liveHeap() - before
	runtime.KeepAlive(term)
	runtime.KeepAlive(data)
	return held / (1 << 20)
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only moves pooled objects aside
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
