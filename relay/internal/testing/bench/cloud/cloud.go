// Package cloud measures the AWS stack, as cloudtest runs it: the api function's cold start, the export function's
// memory, and what a busy session asks of S3.
package cloud

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
	"commander/relay/internal/testing/cloudtest"
	"commander/shared/testtool"
)

const (
	coldStarts     = 9
	coldStartLimit = 300 // ms

	// A busy session gets a reply from its model every ten seconds. A turn here has two: a tool call, and the answer.
	turnsPerHour = 180
	turnsPerRun  = 9
	// The scheduled sweep comes every minute.
	turnsPerSweep = turnsPerHour / 60
	// requestLimit is what docs/run-on-aws.md works the cost out from.
	requestLimit = 2000
)

type stack struct {
	*cloudtest.Cloud
	apitest.Client
	ctx  context.Context
	node *cloudtest.Node
}

// Run measures the programs in bin.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Script(func(t testing.TB) []bench.Row {
		s := &stack{Cloud: rig.Must(cloudtest.Open(ctx)), ctx: ctx}
		t.Cleanup(func() { s.Close() })
		s.node = rig.Must(s.NewNode(ctx, "bench"))
		rig.Check(s.node.Start(ctx))
		s.Client = apitest.Client{T: t, URL: s.Cloud.URL, HTTP: s.Cloud.HTTP, Token: rig.Must(s.node.Token())}
		return append(s.busySession(), s.coldStart(), s.largeExport())
	})
}

func (s *stack) event(name string) []byte {
	sample := rig.Must(os.ReadFile(filepath.Join(rig.Must(testtool.Root()), "events", name+".json")))
	return bytes.ReplaceAll(sample, []byte("COMMANDER_TOKEN"), []byte(s.Token))
}

// coldStart counts the program's start, reading the secret, connecting to Postgres and listing the index.
func (s *stack) coldStart() bench.Row {
	var samples []time.Duration
	for range coldStarts {
		reply, took, err := s.Functions["ApiFunction"].ColdStart(s.event("index"))
		rig.Check(err)
		apitest.Expect(s.T, gjson.ParseBytes(reply), "statusCode", "200")
		samples = append(samples, took)
	}
	return bench.Budget("Lambda cold start, to the first answer", bench.Median(samples), coldStartLimit, "ms")
}

// busySession has the real Claude Code work, and scales the node's requests to an hour. The model and the tool each
// take a second, so that the node stages every write by itself, as it would when they are slower.
func (s *stack) busySession() []bench.Row {
	s.node.Claude.SetLatency(time.Second)
	session := s.Start(s.Project(s.node.Repo), "claude")
	var before map[string]int
	for turn := range turnsPerRun + 1 {
		session.Becomes("activity", "idle")
		session.Post("viewed")
		session.Send(fmt.Sprintf("RUN: sleep 1; seq %d", 100+turn))
		session.Becomes("unread", "done")
		time.Sleep(time.Second) // for the lines that follow a turn
		if turn%turnsPerSweep == 0 {
			rig.Must(s.Functions["SweepFunction"].Invoke(s.event("sweep")))
		}
		if turn == 0 { // a conversation starts only once
			before, _ = s.S3.Counts()
		}
	}
	after, _ := s.S3.Counts()
	session.Post("stop")
	hourly := func(methods ...string) (n float64) {
		for _, m := range methods {
			n += float64(after[m] - before[m])
		}
		return n * turnsPerHour / turnsPerRun
	}
	return []bench.Row{
		bench.Budget("S3 writes and lists, per busy session", hourly("PUT", "POST", "LIST"), requestLimit, "an hour"),
		bench.Budget("S3 reads, per busy session", hourly("GET", "HEAD"), requestLimit, "an hour"),
	}
}
