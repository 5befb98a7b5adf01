//go:build faults

package faulttest

import (
	"fmt"
	"net"
	"testing"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

// use is a little of everything, with sockets that end badly.
func (w *world) use() {
	s := w.Start(w.project, "shell")
	healthy, reset, events := s.Open(), s.Open(), w.Events()
	s.Open() // half open: it never reads, and is never closed
	healthy.Type("seq 30000; echo $((6*7))x\r")
	reset.Await("output")
	must.Succeed(w.t, reset.NetConn().(*net.TCPConn).SetLinger(0))
	reset.Close()
	healthy.Sees("42x")
	s.Post("restart-cc")
	healthy.Await("snapshot")
	w.round(func() {}, func() {})
	healthy.Await("session_dead")
	healthy.Close()
	events.Close()
}

func TestASoakLeaksNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// The least of several samples, because garbage and idle connections come and go.
	measure := func() map[string]float64 {
		apitest.Eventually(t, func() string {
			if viewers := w.Metric("commander_viewers"); viewers > 0 {
				return fmt.Sprint(viewers, " half-open sockets are still held")
			}
			return ""
		})
		least := map[string]float64{}
		for i := range 20 {
			for _, name := range []string{"go_goroutines", "process_open_fds", "go_memstats_heap_alloc_bytes"} {
				if value := w.Metric(name); i == 0 || value < least[name] {
					least[name] = value
				}
			}
			time.Sleep(100 * time.Millisecond)
		}
		return least
	}
	for range 5 {
		w.use()
	}
	before, uses := measure(), 0
	for end := time.Now().Add(*soak); time.Now().Before(end); uses++ {
		w.use()
	}
	after := measure()
	t.Logf("%d rounds; before %v, after %v", uses, before, after)
	// A pool may have grown to its bound. A leak grows with every round.
	slacks := map[string]float64{"go_goroutines": 5, "process_open_fds": 10, "go_memstats_heap_alloc_bytes": 32 << 20}
	for name, slack := range slacks {
		if before[name] == 0 || after[name] > before[name]+slack {
			t.Errorf("%s went from %.0f to %.0f in %d rounds", name, before[name], after[name], uses)
		}
	}
	if w.Metric(`commander_socket_drops_total{reason="silent"}`) == 0 {
		t.Error("no half-open socket was counted")
	}
}
