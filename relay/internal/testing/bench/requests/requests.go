// Package requests measures how soon a dialog is a request, and what confirming a delivery costs.
package requests

import (
	"context"
	"fmt"
	"slices"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
	"commander/relay/internal/testing/testkit"
)

const dialogs, prompts = 5, 15

// Run measures both for each real CLI.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) (rows []bench.Row) {
		clis := []struct {
			agent, askingMode string
			model             *testkit.API
		}{
			{"claude", "default", r.Home.Claude},
			{"codex", "read-only", r.Home.Codex},
		}
		for _, cli := range clis {
			s := r.Start(r.Repo, cli.agent, apitest.Body{"birth": "blank", "permissionMode": cli.askingMode})
			s.Becomes("activity", "idle")
			added := confirming(s, cli.model)
			slowest := asking(r, s)
			rows = append(rows,
				bench.Budget("Added by confirming a delivery: "+cli.agent, added, 100, "ms"),
				bench.Budget("Dialog to its request on another device, slowest of 5: "+cli.agent, slowest, 300, "ms"),
			)
			s.Post("stop")
		}
		return rows
	})
}

// submit types as a person's paste and Enter would, with nothing checked.
func submit(viewer *apitest.Socket, text string) { viewer.Type("\x1b[200~" + text + "\x1b[201~\r") }

// pause outlasts the time in which a key counts as somebody's typing.
func pause() { time.Sleep(1200 * time.Millisecond) }

// confirming compares the route's answer with the CLI's own time from a blind paste to its report of work.
func confirming(s apitest.Session, model *testkit.API) float64 {
	model.SetLatency(300 * time.Millisecond) // so that every turn is reported
	defer model.SetLatency(0)
	var blind, confirmed []time.Duration
	for i := range prompts {
		viewer := s.Open()
		viewer.Await("status")
		began := time.Now()
		submit(viewer, fmt.Sprintf("blind %d", i))
		viewer.Await("status", "activity", "working")
		blind = append(blind, time.Since(began))
		viewer.Await("status", "activity", "idle")
		pause()

		began = time.Now()
		s.Send(fmt.Sprintf("confirmed %d", i))
		confirmed = append(confirmed, time.Since(began))
		s.Becomes("activity", "idle")
		viewer.Close()
		pause()
	}
	return max(bench.Median(confirmed)-bench.Median(blind), 0)
}

// asking measures from the dialog on one viewer's screen until another client has heard of its request and read it.
func asking(r *rig.Rig, s apitest.Session) float64 {
	var took []time.Duration
	for range dialogs {
		viewer, events := s.Open(), r.Events()
		viewer.Await("status")
		submit(viewer, "ESCALATE: touch risky.txt")
		viewer.Sees("1. Yes")
		shown := time.Now()
		events.Until("a request", func(f apitest.JSON) bool { return f.Get("session.requestId").Str != "" })
		request := r.Get(s.Path + "/request").Get("request")
		took = append(took, time.Since(shown))

		no := request.Get(`options.#(kind=="deny").id`).Str
		r.Do("POST "+s.Path+"/answer", apitest.Body{"requestId": request.Get("id").Str, "optionId": no})
		s.Becomes("activity", "idle")
		viewer.Close()
		events.Close()
	}
	return bench.Millis(slices.Max(took))
}
