//go:build faults

package faulttest

import (
	"archive/zip"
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
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/testtool"
	"commander/shared/transcript"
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

// conversation is what the test knows to be true of one.
type conversation struct {
	id     string
	data   []byte
	turns  int
	purged bool
}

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
		t: t, rng: rand.New(rand.NewPCG(*seed, 0)), home: testkit.NewHome(t), addr: must.Get(testkit.FreeAddr()),
		binary: filepath.Join(must.Get(testtool.Root()), "bin", "commander"), flags: []string{"--sweep-every=0"},
	}
	w.data = func() string { return w.server.DataDir }
	// What is under test is the files and the processes, so claude only leaves a command behind, as a tool would.
	programs := t.TempDir()
	must.Succeed(
		t,
		os.WriteFile(
			filepath.Join(programs, "claude"),
			[]byte("#!/bin/sh\nsetsid -f sleep 3600\ntrap '' HUP\necho ready\nexec cat\n"),
			0o700,
		),
	)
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
		if log := must.Get(os.ReadFile(w.home.ServerLog())); t.Failed() {
			t.Logf("seed %d; the log ends:\n%s", *seed, log[max(len(log)-4000, 0):])
		} else if bytes.Contains(log, []byte("word")) || bytes.Contains(log, []byte(w.Token)) {
			t.Errorf("the log has a token or text from a transcript:\n%s", log)
		}
	})
	w.project = w.Project(w.home.Repo)
	return w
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
	return proc.Family{
		Marker: "COMMANDER_RUN=" + w.instance,
		Spared: func() proc.Spared { return proc.Spared{} },
	}.Members()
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
		if status, reply = w.attempt(route, request); !slices.Contains(statuses, status) {
			return fmt.Sprintf("%s: %d %s", route, status, reply)
		}
		return ""
	})
	return reply
}

func (w *world) path(c *conversation) string {
	return "projects/" + transcript.Population(w.home.Repo) + "/" + c.id + ".jsonl"
}

func (w *world) file(c *conversation) string { return filepath.Join(w.home.ClaudeRoot, w.path(c)) }

func (c *conversation) word(turn int) string { return fmt.Sprintf("word%sx%dx", c.id[:8], turn) }

// talk appends a turn, in two writes that split it anywhere.
func (w *world) talk(c *conversation) {
	c.turns++
	record := func(kind string, message body) []byte {
		return append(must.Get(json.Marshal(body{
			"type":         kind,
			"uuid":         uuid.NewString(),
			"sessionId":    c.id,
			"cwd":          w.home.Repo,
			"entrypoint":   "cli",
			"promptSource": "typed",
			"timestamp":    time.Now().UTC(),
			"message":      message,
		})), '\n')
	}
	turn := slices.Concat(
		record("user", body{"role": "user", "content": c.word(c.turns)}),
		record("assistant", body{
			"id":      "msg_" + uuid.NewString(),
			"role":    "assistant",
			"model":   "m",
			"usage":   body{"input_tokens": 1, "output_tokens": 7},
			"content": []body{{"type": "text", "text": strings.Repeat(uuid.NewString()+" ", w.rng.IntN(500))}},
		}))
	must.Succeed(w.t, os.MkdirAll(filepath.Dir(w.file(c)), 0o700))
	f := must.Get(os.OpenFile(w.file(c), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer f.Close()
	cut := w.rng.IntN(len(turn))
	must.Get(f.Write(turn[:cut]))
	time.Sleep(time.Duration(w.rng.IntN(8)) * time.Millisecond)
	must.Get(f.Write(turn[cut:]))
	c.data = append(c.data, turn...)
}

func (w *world) begin() {
	c := &conversation{id: uuid.NewString()}
	w.conversations = append(w.conversations, c)
	w.talk(c)
}

func (w *world) kept() []*conversation {
	return slices.DeleteFunc(slices.Clone(w.conversations), func(c *conversation) bool { return c.purged })
}

// round has the server stage, merge, purge and restore all at once, causes a
// fault at a random moment of that, and checks the state that it recovers to.
func (w *world) round(fault, mend func()) {
	w.t.Helper()
	for len(w.kept()) < 6 {
		w.begin()
	}
	w.insist("POST /api/admin/rescan", nil, 200, 204)
	kept := w.kept()
	w.rng.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
	doomed, lost, busy := kept[0], kept[1], kept[2:]
	must.Succeed(w.t, os.Remove(w.file(lost)))
	purge := "DELETE /api/claude-sessions/" + doomed.id + "?purge=1"
	resume := body{"project_id": w.project, "agent": "claude", "birth": "resume", "from": lost.id}

	moment := time.Duration(w.rng.IntN(300)) * time.Millisecond
	var wg sync.WaitGroup
	shortlyBefore := func(do func()) {
		wait := moment - time.Duration(w.rng.IntN(40))*time.Millisecond
		wg.Go(func() { time.Sleep(wait); do() })
	}
	shortlyBefore(func() { w.attempt("POST /api/admin/sweep", nil) })
	shortlyBefore(func() { w.attempt(purge, nil) })
	shortlyBefore(func() { w.attempt("POST /api/sessions", resume) })
	wg.Go(func() { time.Sleep(moment); fault() })
	for range 70 {
		if c := busy[w.rng.IntN(len(busy))]; w.rng.IntN(5) > 0 {
			w.talk(c)
		} else {
			w.attempt("GET /api/claude-sessions/"+c.id+"/exists", nil)
		}
	}
	wg.Wait()
	if data, err := os.ReadFile(w.file(lost)); err == nil && !bytes.Equal(data, lost.data) {
		w.t.Fatalf("a restore left %d bytes of %d", len(data), len(lost.data))
	}

	mend()
	w.insist(purge, nil, 200, 204, 404)
	doomed.purged = true
	w.insist("POST /api/sessions", resume, 201, 409)
	w.verify()
}

func (w *world) verify() {
	w.t.Helper()
	for _, s := range w.Get("/api/sessions").Get("sessions").Array() {
		w.insist("DELETE /api/sessions/"+s.Get("id").Str, nil, 204)
	}
	if left := w.processes(); len(left) > 0 {
		w.t.Fatalf("orphaned: %v", left)
	}
	w.insist("POST /api/admin/sweep", nil, 200)
	w.insist("POST /api/admin/rescan", nil, 200, 204)

	export := w.insist("GET /api/transcripts/export?scope=both&population="+w.project, nil, 200)
	staged := must.Get(zip.NewReader(bytes.NewReader(export), int64(len(export))))
	index, turns := w.Get("/api/claude-sessions?limit=200"), 0
	for _, c := range w.conversations {
		turns += c.turns
		onDisk, err := os.ReadFile(w.file(c))
		if c.purged {
			if err == nil {
				w.t.Fatalf("%s was purged, and is still on disk", c.id)
			}
			continue
		}
		if kept := must.Get(
			io.ReadAll(must.Get(staged.Open(w.path(c)))),
		); !bytes.Equal(kept, c.data) ||
			!bytes.Equal(onDisk, c.data) {
			w.t.Fatalf(
				"%s has %d bytes; %d are staged and %d on disk, or they differ",
				c.id,
				len(c.data),
				len(kept),
				len(onDisk),
			)
		}
		count := fmt.Sprint(c.turns)
		apitest.Expect(w.t, index.Get(`sessions.#(id=="`+c.id+`")`), "userPrompts", count, "assistantMsgs", count)
		apitest.Expect(w.t, w.Get("/api/transcripts/search?role=user&q="+c.word(c.turns)), "hits.#.sid", `["`+c.id+`"]`)
	}
	left := must.Get(os.ReadDir(filepath.Dir(w.file(w.conversations[0]))))
	if kept := len(
		w.kept(),
	); len(staged.File) != kept+1 || len(left) != kept ||
		len(index.Get("sessions").Array()) != kept {
		w.t.Fatalf("%d conversations, but %d files exported beside the manifest, %d indexed, and on disk %v",
			kept, len(staged.File)-1, len(index.Get("sessions").Array()), left)
	}
	apitest.Expect(w.t, w.Get("/api/usage?by=model"), "totals.outputTokens", fmt.Sprint(7*turns))
}
