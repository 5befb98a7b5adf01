package terminals

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const keepAgents = "--keep-agents=1m"

// RunHost measures what it costs that agents outlive the server.
func RunHost(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, []string{keepAgents}, func(r *rig.Rig) []bench.Row {
		defer func() { _ = exec.Command(r.Binary, "shutdown", "--data-dir", r.Server.DataDir).Run() }()
		r.Start(r.Repo, "shell")
		return []bench.Row{wakeUps(r), idleHost(r), comeBack(ctx, r)}
	})
}

// wakeUps counts how often the threads of the server, its host and its private Postgres go back to sleep.
func wakeUps(r *rig.Rig) bench.Row {
	const settling, span = 25 * time.Second, 30 * time.Second
	time.Sleep(settling)
	all := append(processes(r), database(r)...)
	before := sleeps(all)
	time.Sleep(span)
	perSecond := float64(sleeps(all)-before) / span.Seconds()
	return bench.Budget("Wake-ups of an idle installation, with its Postgres", perSecond, 10, "a second")
}

func idleHost(r *rig.Rig) bench.Row {
	return bench.Budget("Resident memory of an idle host, with one session", rig.ResidentMiB(host(r)), 20, "MiB")
}

func database(r *rig.Rig) []*process.Process {
	var pid int
	pidFile := filepath.Join(r.Server.DataDir, "postgres", "data", "postmaster.pid")
	text := rig.Must(os.ReadFile(pidFile))
	rig.Must(fmt.Sscan(string(text), &pid))
	postmaster := rig.Process(pid)
	return append(rig.Must(postmaster.Children()), postmaster)
}

func sleeps(of []*process.Process) (total int) {
	for _, p := range of {
		for _, thread := range rig.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.Pid))) {
			status, _ := os.ReadFile(thread) // it may have ended
			_, rest, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
			var count int
			_, _ = fmt.Sscan(rest, &count)
			total += count
		}
	}
	return total
}

// comeBack times how long after a killed server's successor is healthy the last of 50 screens has echoed a key.
func comeBack(ctx context.Context, r *rig.Rig) bench.Row {
	sessions := shells(r, 50, "seq 10000")
	var samples []time.Duration
	for round := range rounds {
		r.Server.Kill()
		r.Server = rig.Must(r.Home.Serve(ctx, r.Binary, r.Server.Addr, keepAgents))
		healthy := time.Now()
		var wg sync.WaitGroup
		for _, s := range sessions {
			wg.Go(func() { typeInto(s, fmt.Sprint("back", round)) })
		}
		wg.Wait()
		samples = append(samples, time.Since(healthy))
	}
	slowest := float64(slices.Max(samples).Milliseconds())
	return bench.Budget("After a restart, until 50 screens take typing, slowest of 5", slowest, 1000, "ms")
}

func typeInto(s apitest.Session, word string) {
	ws := s.Open()
	defer ws.Close()
	ws.Await("snapshot")
	ws.Type(word)
	ws.Sees(word)
}
