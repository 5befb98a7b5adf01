// Package alerts measures how soon an alert follows the real Claude Code's permission prompt.
package alerts

import (
	"context"
	"slices"
	"time"

	"commander/relay/internal/server/alert/alerttest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const prompts, limitMillis = 5, 2000

// Run measures from the prompt on the screen of a viewer in a hidden tab to the alert's arrival,
// while another target hangs.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		stuck := alerttest.Webhook(r.Client)
		hook, push := alerttest.Webhook(r.Client), alerttest.Push(r.Client)
		var hooked, pushed []time.Duration
		for n := 1; n <= prompts; n++ {
			stuck.Answer(alerttest.Hang)
			s := r.Start(r.Repo, "claude", apitest.Body{"birth": "blank", "permissionMode": "default"})
			viewer := s.Open()
			viewer.Send(apitest.Body{"type": "focus", "visible": false})
			s.Becomes("activity", "idle")
			// Typed through the socket, so that nothing keeps this from reading the screen as it is drawn.
			viewer.Type("[write]")
			viewer.Sees("[write]")
			viewer.Type("\r")
			viewer.Sees("Do you want to proceed?")
			shown := time.Now()
			// The agent may announce its prompt before it has drawn it.
			hooked = append(hooked, max(hook.Await(n).At.Sub(shown), 0))
			pushed = append(pushed, max(push.Await(n).At.Sub(shown), 0))
			s.Post("stop")
		}
		slowest := func(samples []time.Duration) float64 { return bench.Millis(slices.Max(samples)) }
		return []bench.Row{
			bench.Budget("Permission prompt to webhook, slowest of 5", slowest(hooked), limitMillis, "ms"),
			bench.Budget("Permission prompt to Web Push, slowest of 5", slowest(pushed), limitMillis, "ms"),
		}
	})
}
