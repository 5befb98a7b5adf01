package ingest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/model"
	"commander/shared/store"
)

func (r *rig) tables() []string {
	return r.sql(`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`)
}

// changesNothing fails if do opens a file, puts a blob or writes a row.
func (r *rig) changesNothing(do func()) {
	r.t.Helper()
	work := func() []string {
		var versions []string
		for _, table := range r.tables() {
			if table == "tokens" { // any request may record its token's use
				continue
			}
			query := `SELECT '` + table + ` ' || count(*) || ' ' || coalesce(max(xmin::text::bigint), 0) FROM ` + table
			versions = append(versions, query)
		}
		opens := r.tracker.roots[0].opens.Load() + r.tracker.roots[1].opens.Load()
		return append(r.sql(strings.Join(versions, " UNION ALL ")),
			"opens "+strconv.FormatInt(opens, 10), "puts "+strconv.FormatInt(r.blobs.puts.Load(), 10))
	}
	before := work()
	do()
	same(r.t, "the work done", work(), before)
}

// stagedEqualsDisk reads back every file that the index has on disk.
func (r *rig) stagedEqualsDisk() {
	r.t.Helper()
	compared := 0
	for _, root := range r.tracker.roots {
		for _, k := range must.Get(r.db.Tracked(r.ctx, root.ID)) {
			f := must.Get(r.db.Files(r.ctx, k.ID))[0]
			if !f.OnDisk {
				continue
			}
			compared++
			staged := must.Get(io.ReadAll(must.Get(r.archive.Open(r.ctx, f, 0))))
			if string(staged) != read(root.abs(f.Path)) {
				r.t.Fatalf("the staged bytes of %s are not the file's", f.Path)
			}
		}
	}
	if compared == 0 {
		r.t.Fatal("nothing is staged")
	}
}

// derived is all that the index holds, less what depends on where and when the files were written.
func (r *rig) derived() []string {
	var infos []string
	for _, id := range r.sql(`SELECT id::text FROM files WHERE purged_at IS NULL ORDER BY key, generation`) {
		file := must.Get(r.db.Files(r.ctx, model.FileID(must.Get(strconv.ParseInt(id, 10, 64)))))[0]
		infos = append(infos, string(must.Get(json.Marshal(file.Info))))
	}
	return append(infos, r.sql(`
		SELECT (to_jsonb(c) - '{copy,root_id,written_at,pieces,needs,on_disk,trashed_at}'::text[])::text FROM conversations c
		UNION ALL SELECT (key, generation, superseded, kind, conversation, dir, size, sha256, info, spoken)::text FROM files WHERE purged_at IS NULL
		UNION ALL SELECT (f.key, s.start, s.copied, m.at, m.role, m.message_id, m.body, m.compressed)::text
			FROM messages m FULL JOIN sightings s ON s.message = m.id LEFT JOIN files f ON f.id = s.file
		UNION ALL SELECT (conversation, model, at, sum(replies), sum(input), sum(output), sum(cache_read), sum(cache_write_5m), sum(cache_write_1h))::text
			FROM usage GROUP BY conversation, model, at
		ORDER BY 1`)...)
}

func TestARescanWithNothingChangedOpensAndWritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.seed()
	r.rescan()
	r.changesNothing(func() { r.Do("POST /api/admin/rescan", nil) })
	r.restart()
	r.rescan()
	same(t, "files opened after a restart", r.tracker.roots[0].opens.Load()+r.tracker.roots[1].opens.Load(), 0)
}

func TestAnAppendCostsWorkInProportionToItself(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.say(c, c.turn("start"), strings.Repeat(`{"type":"api-request","pad":"`+strings.Repeat("p", 1<<16)+"\"}\n", 100))
	r.start(shop, "a neighbour")
	r.rescan()
	r.restart()
	line, bytes := c.user("one more"), r.blobs.bytes.Load()
	r.say(c, line)
	r.rescan()
	expect(t, r.search("more"), "#", "1")
	same(t, "files opened", r.tracker.roots[0].opens.Load(), 1)
	if read, put := r.tracker.roots[0].bytesRead.Load(), r.blobs.bytes.Load()-bytes; read > 5*edgeSize ||
		put > 2*int64(len(line)) {
		t.Errorf("an append of %d bytes read %d and stored %d", len(line), read, put)
	}
}

// fuse makes the database fail at a chosen write.
const fuse = `DO $$ DECLARE name text; BEGIN
	CREATE SEQUENCE fuse MINVALUE -1000;
	PERFORM setval('fuse', 1);
	CREATE FUNCTION blow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN IF nextval(''fuse'') = 0 THEN RAISE ''crash''; END IF; RETURN NULL; END';
	FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
		EXECUTE format('CREATE TRIGGER blow AFTER INSERT OR UPDATE OR DELETE ON %I EXECUTE FUNCTION blow()', name);
	END LOOP;
END $$`

func TestAnySplitWithACrashAtAnyStepGivesTheIndexOfOneScan(t *testing.T) {
	t.Parallel()
	whole := newRig(t)
	files := map[string]string{}
	for name, content := range tree(corpus("")) {
		for _, part := range []string{"aa000001", "aa000002", "aa000003", "aa000004", "session_index", threadOf("multi").String(), threadOf("fork").String(),
			threadOf("rewind").String(), threadOf("parent").String(), threadOf("child").String(), threadOf("legacy").String(), threadOf("legacyfork").String()} {
			if strings.Contains(name, part) {
				files["/../."+name] = content // beside the Claude root, or in it
			}
		}
	}
	for name, content := range files {
		write(filepath.Clean(whole.claude+name), content)
	}
	whole.rescan()
	want := whole.derived()

	for seed := range uint64(6) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			r, random := newRig(t), rand.New(rand.NewPCG(seed, 1))
			r.sql(fuse)
			rest, crashes := maps.Clone(files), 0
			for len(rest) > 0 {
				for _, name := range slices.Sorted(maps.Keys(rest)) {
					content := rest[name]
					n := min(len(content), random.IntN(1+len(files[name])/2+10))
					if end := strings.IndexByte(content[n:], '\n'); end >= 0 && random.IntN(2) == 0 {
						n += end + random.IntN(2) // just before or after a newline
					}
					if appendTo(filepath.Clean(r.claude+name), content[:n]); n == len(content) {
						delete(rest, name)
					} else {
						rest[name] = content[n:]
					}
				}
				for crashing := true; crashing; r.restart() {
					var puts atomic.Int64
					puts.Store(1 + random.Int64N(20))
					fail := func() error {
						if puts.Add(-1) == 0 {
							return errOutage
						}
						return nil
					}
					switch random.IntN(5) {
					case 0:
						r.blobs.before.Store(&fail)
					case 1:
						r.blobs.after.Store(&fail)
					case 2, 3:
						r.sql(`SELECT setval('fuse', $1)::text`, -1-random.IntN(60))
					}
					if crashing = r.Scanner.Rescan(r.ctx) != nil; crashing {
						crashes++
					}
					r.blobs.before.Store(nil)
					r.blobs.after.Store(nil)
					r.sql(`SELECT setval('fuse', 1)::text`)
					crashing = crashing && random.IntN(2) == 0 // the files may also grow before the next try
				}
			}
			r.rescan()
			same(t, "the index after "+strconv.Itoa(crashes)+" crashes", r.derived(), want)
			r.stagedEqualsDisk()
			same(t, "the index from the blobs alone", r.rebuilt().derived(), want)
		})
	}
}

func TestScansOfTheSameFilesAtOnceCountEverythingOnce(t *testing.T) {
	t.Parallel()
	whole, r := newRig(t), newRig(t)
	whole.seed()
	whole.rescan()
	r.seed()
	var wg sync.WaitGroup
	wg.Go(func() { check(r.Scanner.Rescan(r.ctx)) })
	wg.Go(func() { check(New(r.cfg).Rescan(r.ctx)) }) // as if a second process had the same roots
	for _, key := range []string{"emptyfork", "fork", "rewind"} {
		wg.Go(func() { must.Get(r.Find(r.ctx, threadOf(key))) })
	}
	wg.Go(func() { must.Get(r.Newest(r.ctx, "claude", "/tmp/demo/shop-api")) })
	wg.Wait()
	same(t, "the index", r.derived(), whole.derived())
}

func TestTheWatcherFollowsNewRootsFoldersAndAppends(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	changes, ctx := make(chan store.Change, 1000), t.Context()
	go r.db.Listen(ctx, func(c store.Change) { changes <- c })
	<-changes
	r.run()

	c := r.start(shop, "first")
	for change := range changes {
		if change == (store.Change{Kind: store.ConversationChanged, ID: c.id}) {
			break
		}
	}
	r.say(c, c.turn("gazelle"))
	r.eventually("/api/transcripts/search?q=gazelle", "hits.#", "1")
	write(r.claude+"/"+c.folder()+"/subagents/agent-ab.jsonl", c.reply("lemur", fields{"isSidechain": true}))
	r.eventually("/api/transcripts/search?q=lemur", "hits.#", "1")
	check(os.RemoveAll(r.claude + "/projects/-srv-shop"))
	r.eventually("/api/claude-sessions", "sessions.0.onDisk", "false")
	again := r.start(shop, "ocelot")
	r.eventually("/api/transcripts/search?q=ocelot", "hits.#", "1")

	write(r.rollout("plain"), read(corpus("codex/"+rollouts()["plain"].Get("file").Str)))
	r.eventually("/api/claude-sessions?agent=codex", "sessions.0.userPrompts", "1")
	appendTo(r.codex+"/session_index.jsonl", `{"id":"`+threadOf("plain").String()+`","thread_name":"Renamed"}`+"\n")
	r.eventually("/api/claude-sessions?agent=codex", "sessions.0.title", "Renamed")

	r.lambda().Do("DELETE "+again.route()+"?purge=1", nil)
	apitest.Eventually(t, func() string { return strings.Join(slices.Collect(maps.Keys(tree(r.claude))), " ") })
}

func TestAFolderThatIsMovedInIsIndexedWithProgress(t *testing.T) {
	t.Parallel()
	r, aside := newRig(t), t.TempDir()
	r.run()
	const count = maxPrompt + 1
	for range count {
		c := newChat(shop)
		write(aside+"/"+c.name(), c.turn("hello"))
	}
	check(os.Rename(aside+"/projects", r.claude+"/projects"))
	r.eventually("/api/nodes", "nodes.0.indexing.done", strconv.Itoa(count))
	expect(t, r.index(""), "sessions.#", strconv.Itoa(count))
}

func TestTheTimerCatchesWhatNoWatchSees(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	elsewhere := t.TempDir() + "/real.jsonl"
	write(elsewhere, c.turn("first"))
	check(os.MkdirAll(filepath.Dir(r.path(c)), 0o700))
	check(os.Symlink(elsewhere, r.path(c)))
	r.cfg.Every = 50 * time.Millisecond
	r.run()
	appendTo(elsewhere, c.turn("unseen"))
	r.eventually("/api/transcripts/search?q=unseen", "hits.#", "1")
}

func TestTheScannerCatchesUpAfterAnOutage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.run()
	failed := make(chan struct{})
	fail := sync.OnceFunc(func() { close(failed) })
	r.blobs.before.Store(new(func() error { fail(); return errOutage }))
	c := r.start(shop, "marmot")
	<-failed
	r.blobs.before.Store(nil)
	r.eventually("/api/transcripts/search?q=marmot", "hits.#", "1")

	cfg := must.Get(pgx.ParseConfig(r.dbURL))
	name := cfg.Database
	cfg.Database = "postgres"
	admin := must.Get(pgx.ConnectConfig(r.ctx, cfg))
	defer admin.Close(context.Background())
	must.Get(admin.Exec(r.ctx, `ALTER DATABASE `+name+` ALLOW_CONNECTIONS false`))
	must.Get(
		admin.Exec(r.ctx, `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = $1`, name),
	)
	r.say(c, c.turn("wombat"))
	if r.Scanner.Rescan(r.ctx) == nil {
		t.Error("a rescan succeeded without the database")
	}
	must.Get(admin.Exec(r.ctx, `ALTER DATABASE `+name+` ALLOW_CONNECTIONS true`))
	apitest.Eventually(t, func() string {
		if _, reply := r.Try("GET /api/transcripts/search?q=wombat", nil); reply.Get("hits.#").Int() != 1 {
			return reply.Raw
		}
		return ""
	})
}

func TestARescanThatTakesTooLongSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	reached, carryOn := make(chan struct{}), make(chan struct{})
	r.blobs.before.Store(new(sync.OnceValue(func() error {
		close(reached)
		<-carryOn
		return nil
	})))
	c := r.start(shop, "tortoise")
	kept := make(chan error)
	go func() { kept <- r.Keep(r.ctx, c.id) }()
	<-reached
	status, reply := r.Try("POST /api/admin/rescan", nil)
	close(carryOn)
	check(<-kept)
	same(t, "the status", status, 202)
	expect(t, reply, "done", "false")
	expect(t, r.Do("POST /api/admin/rescan", nil), "done", "true")
	expect(t, r.search("tortoise"), "#", "1")
}

func TestTheFirstScanTakesTheNewestFirstAndReportsProgress(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var newest *chat
	const total = (workers + 1) * batchFiles
	for range total {
		newest = r.start(shop, "hello")
		check(os.Chtimes(r.path(newest), newest.at, newest.at))
	}
	// Once a batch is in the index, the rest are held up until the test has seen that.
	carryOn := make(chan struct{})
	r.blobs.before.Store(new(func() error {
		if len(r.sql(`SELECT id::text FROM files LIMIT 1`)) > 0 {
			<-carryOn
		}
		return nil
	}))
	var heard []model.Indexing
	r.cfg.Progress = func(p model.Indexing) { heard = append(heard, p) }
	done := make(chan error)
	go func() { done <- r.Scanner.Rescan(r.ctx) }()
	r.eventually("/api/nodes", "nodes.#(indexing.done>0).indexing.total", strconv.Itoa(total))
	expect(t, r.Get("/api/nodes"), "nodes.0.roots.0.status", "unscanned")
	close(carryOn)
	check(<-done)
	same(t, "the progress",
		[]model.Indexing{heard[0], heard[len(heard)-1]},
		[]model.Indexing{{Total: total}, {Done: total, Total: total}})
	first := r.sql(
		`SELECT conversation::text FROM files ORDER BY xmin::text::bigint, written_at DESC LIMIT $1`,
		workers*batchFiles,
	)
	if !slices.Contains(first, newest.id.String()) {
		t.Error("the newest file was not in the first batches")
	}
}
