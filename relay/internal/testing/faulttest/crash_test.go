//go:build faults

package faulttest

import (
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/blob/s3test"
	"commander/shared/postgres"
)

// killPostgres ends the postmaster of the world's own cluster.
func (w *world) killPostgres() {
	files := must.Get(filepath.Glob(filepath.Join(w.data(), "postgres", "*", "postmaster.pid")))
	first, _, _ := strings.Cut(string(must.Get(os.ReadFile(files[0]))), "\n")
	if err := syscall.Kill(must.Get(strconv.Atoi(first)), syscall.SIGKILL); err != nil {
		w.t.Error(err)
	}
}

func TestTheServerIsKilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range *rounds {
		s := w.Start(w.project, "claude", body{"birth": "blank"})
		s.Shows("ready")
		w.round(func() {
			w.server.Kill()
			if i%3 == 2 { // as in a power cut
				w.killPostgres()
			}
		}, func() {
			w.serve()
			if left := w.processes(); len(left) > 0 {
				t.Fatalf("%v outlived the restart", left)
			}
			apitest.Expect(t, s.Now(), "process", "parked")
		})
	}
}

func TestTheServerIsKilledInABulkLoad(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.server.Kill()
	for range 180 {
		w.begin()
	}
	w.serve()
	packs := filepath.Join(w.data(), "blobs", "transcripts", "packs", "*")
	deadline := time.Now().Add(apitest.Patience)
	for len(must.Get(filepath.Glob(packs))) == 0 {
		time.Sleep(time.Millisecond) // the kill must come before the load has ended
		if time.Now().After(deadline) {
			t.Fatal("the load made no pack")
		}
	}
	w.server.Kill()
	w.serve()
	w.verify()
	w.round(w.server.Kill, w.serve) // in which a purge rewrites a pack
}

func TestPostgresIsKilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for range *rounds {
		s := w.Start(w.project, "shell")
		ws := s.Open()
		ws.Await("status")
		w.round(w.killPostgres, func() {
			ws.Type("echo $((6*7)); exit 3\r")
			ws.Sees("42")
			ws.Await("session_dead", "exitCode", "3")
			w.insist("POST /api/admin/rescan", nil, 200, 204)
			s.Becomes("process", "exited", "ending.exitCode", "3")
		})
	}
}

func TestS3FailsAndStalls(t *testing.T) {
	t.Parallel()
	minio := s3test.Start(t)
	proxy := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(minio.URL)))
	var broken atomic.Bool
	var mu sync.Mutex
	rng := rand.New(rand.NewPCG(*seed, 1))
	front := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		mu.Lock()
		choice := rng.IntN(5)
		mu.Unlock()
		switch {
		case !broken.Load() || choice == 0:
			proxy.ServeHTTP(rw, r)
		case choice == 1:
			http.Error(rw, "<Error><Code>InternalError</Code></Error>", http.StatusInternalServerError)
		case choice == 2: // it is done, and the answer is lost
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case choice == 3:
			http.Error(rw, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
		default:
			_, _ = io.Copy(io.Discard, r.Body)
			time.Sleep(2 * time.Second)
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(front.Close)
	w := newWorld(t, func(w *world) {
		w.home.Env = append(w.home.Env, minio.Env()...)
		w.home.Env = append(w.home.Env, "AWS_ENDPOINT_URL="+front.URL, "AWS_ENDPOINT_URL_S3="+front.URL)
		w.flags = append(w.flags, "--blob-url=s3://"+minio.Bucket(t))
	})
	for range *rounds {
		w.round(func() { broken.Store(true) }, func() { broken.Store(false) })
	}
}

// The machine's own clock is not a test's to set. The server is suspended, as
// a laptop is, and every stored deadline and file time is moved instead.
func TestTheClockJumps(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shared := must.Get(postgres.Start(t.Context(), postgres.Config{Dir: filepath.Join(w.data(), "postgres")}))
	defer func() { must.Succeed(t, shared.Stop()) }()
	db := must.Get(pgx.Connect(t.Context(), shared.URL()))
	defer db.Close(t.Context())

	w.begin()
	for i := range *rounds {
		jump := []time.Duration{400 * 24 * time.Hour, -3 * time.Hour}[i%2]
		held := w.Start(w.project, "claude", body{"birth": "blank"})
		ws := held.Open()
		ws.Sees("ready")
		w.round(func() {
			_ = syscall.Kill(w.server.PID(), syscall.SIGSTOP)
			for _, file := range must.Get(filepath.Glob(w.home.ClaudeRoot + "/projects/*/*")) {
				_ = os.Chtimes(file, time.Time{}, time.Now().Add(-jump))
			}
			_ = syscall.Kill(w.server.PID(), syscall.SIGCONT)
		}, func() {
			must.Get(db.Exec(t.Context(), `UPDATE garbage SET due = due - $1::interval`, jump))
			must.Get(db.Exec(t.Context(), `UPDATE nodes SET heartbeat_at = heartbeat_at - $1::interval`, jump))
			resume := body{"project_id": w.project, "agent": "claude", "birth": "resume", "from": held.Link("")}
			w.Refused("POST /api/sessions", resume, 409, held.ID)
			ws.Type("still here\r")
			ws.Sees("still here\nstill here")
		})
	}
}
