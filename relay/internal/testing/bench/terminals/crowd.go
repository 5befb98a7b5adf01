package terminals

import (
	"context"
	"math"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

// processes returns the server's, and its host's if it has one.
func processes(r *rig.Rig) []*process.Process {
	all := []*process.Process{rig.Process(r.Server.PID())}
	for _, dir := range protocol.Dirs(datadir.Dir(r.Server.DataDir)) {
		if dir.IsRunning() {
			all = append(all, rig.Process(rig.Must(dir.Identity()).PID))
		}
	}
	return all
}

func host(r *rig.Rig) *process.Process { return processes(r)[1] }

func shells(r *rig.Rig, count int, script string) []apitest.Session {
	sessions := make([]apitest.Session, count)
	args := []string{"-c", script + `; printf '\136'; exec cat`}
	for i := range sessions {
		sessions[i] = r.Start(r.Repo, "shell", apitest.Body{"args": args})
		sessions[i].Shows(string(readyMark))
	}
	return sessions
}

func memory(r *rig.Rig) []bench.Row {
	const count = 40
	first := shells(r, 1, "true")
	before := rig.ResidentMiB(processes(r)...)
	sessions := shells(r, count, "head -n 12000 flood.log")
	each := (rig.ResidentMiB(processes(r)...) - before) / count
	for _, s := range append(sessions, first...) {
		s.Post("stop")
	}
	return []bench.Row{
		bench.Budget("Resident memory of a session with 10,000 lines, server and host", each, 2, "MiB"),
	}
}

// idleCPU returns the share of a core that the server and the host take, in percent, over one round of pings.
func idleCPU(r *rig.Rig) float64 { return rig.CPUShare(20*time.Second, processes(r)...) }

// holdings counts the server's goroutines and the host's children.
func holdings(r *rig.Rig) float64 {
	children, _ := host(r).Children() // having none is an error
	return r.Metric("go_goroutines") + float64(len(children))
}

func crowd(ctx context.Context, r *rig.Rig) []bench.Row {
	const count, socketsEach = 200, 5
	before := holdings(r)
	sessions := shells(r, count, "head -n 100 flood.log")
	r.Do("POST /api/admin/sweep", nil)
	rows := []bench.Row{bench.Budget("CPU of 200 idle sessions", idleCPU(r), 2, "% of a core")}

	var sockets []*apitest.Socket
	for _, s := range sessions {
		for range socketsEach {
			ws := s.Open()
			sockets = append(sockets, ws)
			go func() { _ = (&viewer{Conn: ws.Conn}).until(endMark) }() // answers pings until it is closed
		}
	}
	rows = append(rows, bench.Budget("CPU of 200 idle sessions with 1,000 sockets", idleCPU(r), 2, "% of a core"))
	var ours, peer []time.Duration
	for range rounds {
		ours = append(ours, echo(commander(r, echoScript, 1))...)
		peer = append(peer, echo(ttyd(ctx, r, echoScript, 1))...)
	}
	rows = append(rows, echoRow("Echo beside 200 sessions with 1,000 sockets", ours, peer, "ttyd", 1.5))

	for _, ws := range sockets {
		ws.Close()
	}
	for _, s := range sessions {
		s.Edit(apitest.Body{"archived": true})
	}
	apitest.Eventually(r.T, func() string {
		r.Do("POST /api/admin/sweep", nil)
		if r.Metric("commander_sessions_live") > 0 {
			return "sessions are still live"
		}
		return ""
	})
	// Rounded, because a few goroutines come and go with timers and connections.
	kept := holdings(r) - before
	keptEach := math.Round(max(kept, 0) / count)
	return append(rows, bench.Budget("Goroutines and processes kept for a parked session", keptEach, 0, ""))
}
