package index

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

// meter follows the CPU time of the node and of its Postgres, and the node's memory.
type meter struct {
	node, postgres *process.Process
	start, latest  map[int32]float64 // seconds, by pid; a process that has ended keeps its last
	peakMiB        float64
}

func newMeter(r *rig.Rig) *meter {
	pidFile := rig.Must(os.ReadFile(filepath.Join(r.Server.DataDir, datadir.Postgres, "data", "postmaster.pid")))
	postmaster := rig.Must(strconv.Atoi(strings.Fields(string(pidFile))[0]))
	m := &meter{
		node:     rig.Must(process.NewProcess(int32(r.Server.PID()))),
		postgres: rig.Must(process.NewProcess(int32(postmaster))),
		latest:   map[int32]float64{},
	}
	m.sample()
	m.start, m.latest = m.latest, map[int32]float64{}
	return m
}

func (m *meter) sample() {
	for _, p := range append(rig.Must(m.postgres.Children()), m.postgres, m.node) {
		if times, err := p.Times(); err == nil { // else it has just ended
			m.latest[p.Pid] = times.User + times.System
		}
	}
	m.peakMiB = max(m.peakMiB, float64(rig.Must(m.node.MemoryInfo()).RSS)/(1<<20))
}

// seconds returns the CPU time used since the meter was made, in all and by the node alone.
func (m *meter) seconds() (all, node float64) {
	m.sample()
	for pid, used := range m.latest {
		all += used - m.start[pid]
	}
	return all, m.latest[m.node.Pid] - m.start[m.node.Pid]
}

// timed returns the median of n runs of do, in milliseconds, after one to warm up.
func timed(n int, do func()) float64 {
	samples := make([]time.Duration, n+1)
	for i := range samples {
		start := time.Now()
		do()
		samples[i] = time.Since(start)
	}
	return bench.Median(samples[1:])
}

// peer is the cost of another program, in milliseconds.
type peer struct {
	wall, cpu float64
	output    []byte
}

// runPeer runs a program as the scratch user, a few times.
func runPeer(ctx context.Context, r *rig.Rig, name string, args ...string) (p peer) {
	var cpu []time.Duration
	p.wall = timed(5, func() {
		cmd := r.Home.Command(ctx, rig.Must(exec.LookPath(name)), args...)
		cmd.Dir = filepath.Join(r.Home.ClaudeRoot, "projects")
		cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+r.Home.ClaudeRoot)
		p.output = rig.Must(cmd.Output())
		cpu = append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	})
	p.cpu = bench.Median(cpu)
	return p
}
