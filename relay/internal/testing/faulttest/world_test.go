//go:build faults

package faulttest

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/testtool"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the work, and the moments of the faults")
	rounds = flag.Int("rounds", 40, "how often to cause each fault")
	soak   = flag.Duration("soak", 10*time.Minute, "how long the soak lasts")
)

func TestMain(m *testing.M) {
	testkit.Isolate()
	os.Exit(m.Run())
}

type body = apitest.Body

// world is a server, and the truth to hold it against.
type world struct {
	apitest.Client
	t        *testing.T
	rng      *rand.Rand
	home     *testkit.Home
	server   *testkit.Server
	binary   string
	addr     string
	flags    []string
	data     func() string // the data directory, as this process reaches it
	project  string
	instance string
	hostsIn  string // the data directory that has its hosts, if not the server's

	conversations []*conversation
}

func prepareWorld(t *testing.T, adjust ...func(*world)) *world {
	w := &world{
		t:      t,
		rng:    rand.New(rand.NewPCG(*seed, 0)),
		home:   testkit.NewHome(t),
		addr:   must.Get(testkit.FreeAddr()),
		binary: filepath.Join(must.Get(testtool.Root()), "bin", "commander"),
		flags:  []string{"--sweep-every=0"},
	}
	w.data = func() string { return w.server.DataDir }
	// What is under test is the files and the processes, so claude only leaves a command behind, as a tool would.
	const standIn = "#!/bin/sh\nsetsid -f sleep 3600\ntrap '' HUP\necho ready\nexec cat\n"
	programs := t.TempDir()
	must.Succeed(t, os.WriteFile(filepath.Join(programs, "claude"), []byte(standIn), 0o700))
	env := agent.Environment(w.home.Env)
	w.home.Env = env.With("PATH", programs+":"+env.Get("PATH")).With("SHELL", "/bin/sh")
	for _, f := range adjust {
		f(w)
	}
	return w
}

func newWorld(t *testing.T, adjust ...func(*world)) *world {
	w := prepareWorld(t, adjust...)
	w.serve()
	t.Cleanup(func() {
		if w.server != nil {
			if err := w.server.Stop(); err != nil {
				t.Error(err)
			}
		}
		if left := w.processes(); len(left) > 0 {
			t.Errorf("the server left %v behind", left)
		}
		if t.Failed() {
			w.showLog()
			return
		}
		log := w.serverLog()
		if strings.Contains(log, "word") || strings.Contains(log, w.Token) {
			t.Errorf("the log has a token or text from a transcript:\n%s", log)
		}
	})
	w.project = w.Project(w.home.Repo)
	return w
}

func (w *world) serverLog() string { return string(must.Get(os.ReadFile(w.home.ServerLog()))) }

// showLog prints what it takes to repeat a failure, and to understand it.
func (w *world) showLog() {
	const shown = 4000
	log := w.serverLog()
	w.t.Logf("seed %d; the log ends:\n%s", *seed, log[max(len(log)-shown, 0):])
}

// pause sleeps for a random time of less than so many milliseconds.
func (w *world) pause(millis int) { time.Sleep(w.randomMillis(millis)) }

func (w *world) randomMillis(below int) time.Duration {
	return time.Duration(w.rng.IntN(below)) * time.Millisecond
}

func (w *world) serve() {
	w.t.Helper()
	var err error
	w.server, err = w.home.Serve(w.t.Context(), w.binary, w.addr, w.flags...)
	must.Succeed(w.t, err)
	w.instance = must.Get(datadir.Dir(w.data()).Identity()).Instance.String()
	token := must.Get(os.ReadFile(filepath.Join(w.data(), "token")))
	w.Client = apitest.Client{T: w.t, URL: "http://" + w.addr, Token: strings.TrimSpace(string(token))}
}

// processes returns what this world's sessions started and is still running.
func (w *world) processes() []proc.Process {
	nobody := func() proc.Spared { return proc.Spared{} }
	return proc.Family{Marker: "COMMANDER_RUN=" + w.instance, Spared: nobody}.Members()
}

// attempt sends a request that a fault may cut off, and returns 0 if one does.
func (w *world) attempt(route string, request body) (status int, reply []byte) {
	method, path, _ := strings.Cut(route, " ")
	var data []byte
	if request != nil {
		data = must.Get(json.Marshal(request))
	}
	req := must.Get(http.NewRequest(method, w.URL+path, bytes.NewReader(data)))
	req.Header.Set("Authorization", "Bearer "+w.Token)
	resp, err := (&http.Client{Timeout: apitest.Patience}).Do(req)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer resp.Body.Close()
	if reply, err = io.ReadAll(resp.Body); err != nil {
		return 0, []byte(err.Error())
	}
	return resp.StatusCode, reply
}

// insist repeats a request until it gets one of the statuses.
func (w *world) insist(route string, request body, statuses ...int) (reply []byte) {
	w.t.Helper()
	apitest.Eventually(w.t, func() string {
		var status int
		status, reply = w.attempt(route, request)
		if !slices.Contains(statuses, status) {
			return fmt.Sprintf("%s: %d %s", route, status, reply)
		}
		return ""
	})
	return reply
}
