package ingest

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/functions/api"
	"commander/relay/internal/machine/files"
	"commander/relay/internal/machine/handoff"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/auth"
	"commander/shared/blob"
	"commander/shared/blob/dirblob"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/postgres/pgtest"
	"commander/shared/store/storetest"
	"commander/shared/testtool"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var expect = apitest.Expect

// rig is a node's scanner and routes, on a real database, with a root for each agent.
type rig struct {
	apitest.Client
	*Scanner
	t             testing.TB
	ctx           context.Context
	dbURL         string
	blobs         *faultyBlobs
	claude, codex string // the roots' paths
	api           *live.Node
}

func newRig(t testing.TB) *rig {
	return startRig(t, "one", storetest.URL(t), &faultyBlobs{Store: must.Get(dirblob.Open(t.TempDir()))})
}

// beside adds a node with roots of its own.
func (r *rig) beside(name string) *rig { return startRig(r.t, name, r.dbURL, r.blobs) }

func startRig(t testing.TB, name, dbURL string, blobs *faultyBlobs) *rig {
	home, db := t.TempDir(), storetest.Open(t, dbURL)
	r := &rig{
		t:      t,
		ctx:    t.Context(),
		dbURL:  dbURL,
		blobs:  blobs,
		claude: home + "/.claude",
		codex:  home + "/.codex",
		api:    &live.Node{Name: name},
	}
	check(os.Mkdir(r.claude, 0o700))
	r.api.SaveBrief = handoff.Dir(home + "/briefs").Save
	cfg := Config{
		Store: db,
		Blobs: blobs,
		Files: &files.Disk{},
		Log:   slog.New(slog.NewTextHandler(t.Output(), nil)),
		Every: time.Hour,
	}
	r.Client = serve(t, cfg, r.api)
	roots := storetest.Node(t, db, name, r.URL,
		model.Root{Agent: "claude", Name: "work", Path: r.claude},
		model.Root{Agent: "codex", Name: "default", Path: r.codex})
	cfg.Roots = []Root{{Root: roots[0]}, {Root: roots[1], Optional: true}}
	// However slow the machine, the node stays up.
	r.sql(`UPDATE nodes SET heartbeat_at = now() + interval '1 hour' WHERE name = $1`, name)
	r.Scanner = &Scanner{cfg: cfg}
	r.restart()
	return r
}

func serve(t testing.TB, cfg Config, node *live.Node) apitest.Client {
	server := httptest.NewServer(api.New(api.Config{Store: cfg.Store, Blobs: cfg.Blobs, Log: cfg.Log, Node: node}))
	t.Cleanup(server.Close)
	return apitest.Client{
		T:     t,
		URL:   server.URL,
		Token: must.Get(cfg.Store.CreateToken(t.Context(), "test", auth.Owner())).Secret,
	}
}

// lambda is a host with no node in its process.
func (r *rig) lambda() apitest.Client { return serve(r.t, r.cfg, nil) }

// restart replaces the scanner with one that remembers nothing.
func (r *rig) restart() {
	r.Scanner = New(r.cfg)
	r.api.History, r.api.Sweep = r.Scanner, r.Sweep
}

// run runs the watcher and the timer until the test ends, and returns after the first scan.
func (r *rig) run() {
	ctx, cancel := context.WithCancel(r.ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.Run(ctx)
	}()
	r.t.Cleanup(func() {
		cancel()
		<-done
	})
	r.eventually("/api/nodes", `nodes.#.roots.#(status=="unscanned")#|@flatten|#`, "0")
}

func (r *rig) eventually(path, field, want string) {
	r.t.Helper()
	apitest.Eventually(r.t, func() string {
		if got := r.Get(path); got.Get(field).String() != want {
			return fmt.Sprintf("want %s = %s in %s", field, want, got.Raw)
		}
		return ""
	})
}

func (r *rig) rescan() {
	r.t.Helper()
	if err := r.Scanner.Rescan(r.ctx); err != nil {
		r.t.Fatal(err)
	}
}

// sql runs a statement, and returns the first column of each row as text.
func (r *rig) sql(statement string, args ...any) []string {
	conn := must.Get(pgx.Connect(r.ctx, r.dbURL))
	defer conn.Close(r.ctx)
	rows, _ := conn.Query(r.ctx, statement, args...)
	return must.Get(pgx.CollectRows(rows, pgx.RowTo[string]))
}

func (r *rig) index(query string) apitest.JSON { return r.Get("/api/claude-sessions?" + query) }

func (r *rig) entry(id uuid.UUID) apitest.JSON { return r.Get("/api/claude-sessions/" + id.String()) }

func (r *rig) usage(id uuid.UUID) apitest.JSON {
	return r.Get("/api/claude-sessions/" + id.String() + "/usage")
}

func (r *rig) search(q string, more ...string) apitest.JSON {
	return r.Get("/api/transcripts/search?q=" + url.QueryEscape(q) + strings.Join(more, "")).Get("hits")
}

func (r *rig) prompts(id uuid.UUID, more ...string) []string {
	page := r.Get("/api/claude-sessions/" + id.String() + "/prompts?" + strings.Join(more, ""))
	return texts(page.Get(`messages.#(role=="user")#.text`))
}

// export returns the files in a population's zip.
func (r *rig) export(dir string) map[string]string {
	data := []byte(r.raw("/api/transcripts/export?scope=both&population=" + url.QueryEscape(dir)))
	files := map[string]string{}
	for _, f := range must.Get(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		files[f.Name] = string(must.Get(io.ReadAll(must.Get(f.Open()))))
	}
	delete(files, "manifest.json")
	return files
}

func (r *rig) raw(path string) string {
	req := must.Get(http.NewRequest(http.MethodGet, r.URL+path, nil))
	req.Header.Set("Authorization", "Bearer "+r.Token)
	resp := must.Get(http.DefaultClient.Do(req))
	defer resp.Body.Close()
	return string(must.Get(io.ReadAll(resp.Body)))
}

func (r *rig) blobKeys() (keys []string) {
	for info, err := range r.blobs.List(r.ctx, "") {
		check(err)
		keys = append(keys, info.Key)
	}
	return keys
}

// seed copies in what the real CLIs wrote.
func (r *rig) seed() {
	check(os.CopyFS(r.claude, os.DirFS(corpus("claude"))))
	check(os.CopyFS(r.codex, os.DirFS(corpus("codex"))))
}

func corpus(name string) string {
	return filepath.Join(must.Get(testtool.Root()), "shared/transcript/testdata/corpus", name)
}

// tree returns the files under dir.
func tree(dir string) map[string]string {
	files := map[string]string{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			files[name] = read(dir + "/" + name)
		}
		return err
	}))
	return files
}

var errOutage = errors.New("the blob store is away")

// faultyBlobs counts what is put, and fails on demand.
type faultyBlobs struct {
	blob.Store
	puts, bytes atomic.Int64
	before      atomic.Pointer[func() error] // called before each put
	after       atomic.Pointer[func() error]
	afterDelete atomic.Pointer[func() error]
}

func (b *faultyBlobs) Put(ctx context.Context, key string, data []byte) error {
	if hook := b.before.Load(); hook != nil {
		if err := (*hook)(); err != nil {
			return err
		}
	}
	b.puts.Add(1)
	b.bytes.Add(int64(len(data)))
	err := b.Store.Put(ctx, key, data)
	if hook := b.after.Load(); hook != nil && err == nil {
		err = (*hook)()
	}
	return err
}

func (b *faultyBlobs) Delete(ctx context.Context, key string) error {
	err := b.Store.Delete(ctx, key)
	if hook := b.afterDelete.Load(); hook != nil && err == nil {
		err = (*hook)()
	}
	return err
}

func appendTo(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	f := must.Get(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	must.Get(f.WriteString(content))
	check(f.Close())
}

func write(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
}

func read(path string) string { return string(must.Get(os.ReadFile(path))) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func texts(list apitest.JSON) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

func ids(chats ...*chat) (all []string) {
	for _, c := range chats {
		all = append(all, c.id.String())
	}
	return all
}

func sorted(list []string) []string { return slices.Sorted(slices.Values(list)) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func same[T any](t interface {
	Helper()
	Fatalf(string, ...any)
}, what string, got, want T,
) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%.3000s", what, diff)
	}
}
