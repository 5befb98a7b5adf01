// Package schedules measures what schedules add to a sweep, and how soon after its time a run starts.
package schedules

import (
	"context"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const (
	count  = 1000
	sweeps = 41
	// patience is a whole minute until the run is due, and more than its limit.
	patience = 80 * time.Second
)

// Run times the sweep without schedules and with 1,000 that are not due, and then waits for one more to come due.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		without := sweepTime(r)
		for range count {
			add(r, apitest.YearlyCron())
		}
		added := max(sweepTime(r)-without, 0)
		return []bench.Row{
			bench.Budget("What 1,000 schedules, none of them due, add to a sweep", added, 10, "ms"),
			bench.Budget("A scheduled run, from its time until its agent has a process", delay(r).Seconds(), 5, "s"),
		}
	})
}

func add(r *rig.Rig, cron string) apitest.JSON {
	return r.Do("POST /api/schedules", apitest.Body{"project_id": r.Repo, "cron": cron, "prompt": "Check the logs"})
}

func sweepTime(r *rig.Rig) float64 {
	samples := make([]time.Duration, sweeps)
	for i := range samples {
		samples[i] = bench.Timed(func() { r.Do("POST /api/admin/sweep", nil) })
	}
	return bench.Median(samples)
}

func delay(r *rig.Rig) time.Duration {
	due := add(r, "* * * * *").Get("nextAt").Time()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(due) && r.Get("/api/sessions").Get("sessions.0.process").Str == "live" {
			return time.Since(due)
		}
	}
	r.T.Fatal("the run did not start")
	return 0
}
