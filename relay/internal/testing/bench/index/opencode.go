package index

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/ncruces/go-sqlite3"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
	"commander/shared/testtool"
)

// RunOpenCode measures the first index of an OpenCode database of 1 GB beside that of Claude's files, and a new turn
// in it beside one in a database of a hundredth of that. COMMANDER_TEST_MEGABYTES gives another size.
func RunOpenCode(ctx context.Context) ([]bench.Row, error) {
	size, err := strconv.ParseFloat(cmp.Or(os.Getenv("COMMANDER_TEST_MEGABYTES"), "1000"), 64)
	if err != nil {
		return nil, err
	}
	var claude, small, large databaseLoad
	for _, measure := range []func(*rig.Rig){
		func(r *rig.Rig) {
			l := firstIndex(ctx, r, int(size*2/5), size*1e6/10)
			claude.cpuPerMB = l.cpu * 1000 / l.rawMB
		},
		func(r *rig.Rig) { small = loadDatabase(ctx, r, size/100) },
		func(r *rig.Rig) { large = loadDatabase(ctx, r, size) },
	} {
		if _, err := rig.Run(ctx, quiet, func(r *rig.Rig) []bench.Row { measure(r); return nil }); err != nil {
			return nil, err
		}
	}
	return []bench.Row{
		{
			Name: "OpenCode: first index, CPU for each MB", Ours: large.cpuPerMB, Unit: "ms",
			PeerName: "Claude's files", Peer: claude.cpuPerMB, Limit: 1.5,
		},
		bench.Budget("OpenCode: first index, the node's memory", large.peakMiB, 150, "MiB"),
		bench.Budget(fmt.Sprintf("OpenCode: a turn in %g MB, until it is searchable", size), large.turn, 2000, "ms"),
		{
			Name: "OpenCode: the CPU of that turn", Ours: large.turnCPU, Unit: "ms",
			PeerName: "in a hundredth of it", Peer: small.turnCPU, Limit: 2,
		},
	}, nil
}

// databaseLoad is what a database costs. Times are in milliseconds, and CPU includes that of Postgres.
type databaseLoad struct{ cpuPerMB, peakMiB, turn, turnCPU float64 }

func loadDatabase(ctx context.Context, r *rig.Rig, megabytes float64) (l databaseLoad) {
	aside := filepath.Join(r.Home.Dir, "database")
	db := newDatabase(aside)
	count := int(2 * megabytes)
	db.fill(count, megabytes*1e6)
	rig.Check(db.conn.Close())
	size := float64(diskUse(aside)) / 1e6

	rig.Check(os.MkdirAll(filepath.Dir(r.Home.OpenCodeRoot), 0o700))
	rig.Check(os.RemoveAll(r.Home.OpenCodeRoot))
	m, start := newMeter(r), time.Now()
	rig.Check(os.Rename(aside, r.Home.OpenCodeRoot))
	for r.Get("/api/nodes").Get("nodes.0.indexing.done").Int() < int64(count) {
		rig.Check(ctx.Err())
		m.sample()
		time.Sleep(100 * time.Millisecond)
	}
	all, node := m.seconds()
	l.cpuPerMB, l.peakMiB = all*1000/size, m.peakMiB
	const report = "indexed a database of %.0f MB in %.1f s, with %.1f s of CPU in the node and %.1f s in Postgres\n"
	fmt.Fprintf(os.Stderr, report, size, time.Since(start).Seconds(), node, all-node)

	db.open(r.Home.OpenCodeRoot)
	defer db.conn.Close()
	db.session, db.clock = db.largest, time.Now().UnixMilli()
	r.Rescan()
	const turns = 21
	m = newMeter(r)
	l.turn = timed(turns, func() {
		word := db.id("w", 20)
		db.exec("begin")
		db.turn(word, 0)
		db.exec("commit")
		apitest.Eventually(r.T, func() string {
			if r.Get(searchFor+word).Get("hits.#").Int() == 0 {
				return "the new turn is not found"
			}
			return ""
		})
	})
	all, _ = m.seconds()
	l.turnCPU = all * 1000 / (turns + 1)
	return l
}

// database writes what OpenCode would. Its log of events has each row once, where a real one has most of them
// several times, so a real database is cheaper for its size.
type database struct {
	*generator
	conn             *sqlite3.Conn
	session, largest string
	clock            int64
	written          int
}

// newDatabase makes an empty one with the tables of the real CLI's.
func newDatabase(dir string) *database {
	db := &database{generator: &generator{Rand: rand.New(rand.NewSource(1))}, clock: 1788e9}
	rig.Check(db.readSource())
	sample := filepath.Join(rig.Must(testtool.Root()), "shared/transcript/testdata/corpus/opencode/opencode.db")
	rig.Check(os.Mkdir(dir, 0o700))
	rig.Check(os.WriteFile(filepath.Join(dir, "opencode.db"), rig.Must(os.ReadFile(sample)), 0o600))
	db.open(dir)
	rig.Check(db.conn.Exec("pragma foreign_keys = on; delete from session; delete from event_sequence"))
	return db
}

func (db *database) open(dir string) {
	db.conn = rig.Must(sqlite3.Open(filepath.Join(dir, "opencode.db")))
	rig.Check(db.conn.BusyTimeout(time.Minute))
	rig.Check(db.conn.Exec("pragma journal_mode = wal; pragma synchronous = normal"))
}

func (db *database) exec(query string, args ...string) {
	statement, _, err := db.conn.Prepare(query)
	rig.Check(err)
	defer statement.Close()
	for i, arg := range args {
		rig.Check(statement.BindText(i+1, arg))
	}
	rig.Check(statement.Exec())
}

func (db *database) now() string {
	db.clock += int64(1 + db.Intn(3))
	return strconv.FormatInt(db.clock, 10)
}

func (db *database) fill(sessions int, bytes float64) {
	weights, sum, most := make([]float64, sessions), 0.0, 0.0
	for i := range weights {
		weights[i] = math.Exp(1.3 * db.NormFloat64())
		sum += weights[i]
	}
	// Indexes and the pages' own room take the rest.
	const shareOfRows = 0.37
	for i, weight := range weights {
		db.session, db.written = db.id("ses_", 26), 0
		db.clock += 3600e3
		db.exec("begin")
		db.exec(`insert into session (id, project_id, slug, directory, title, version, time_created, time_updated)
			select ?1, id, 'slug', ?2, ?3, '1.19.5', ?4, ?4 from project limit 1`,
			db.session, fmt.Sprintf("/home/dev/src/proj%02d", i%40), db.text(30), db.now())
		db.exec("insert into event_sequence (aggregate_id, seq) values (?, 0)", db.session)
		for budget := int(shareOfRows * bytes * weight / sum); db.written == 0 || db.written < budget; {
			db.turn(db.text(db.size(200, 1, 6000)), db.size(5, .8, 40))
		}
		db.exec("commit")
		if weight > most {
			most, db.largest = weight, db.session
		}
	}
}

func (db *database) turn(prompt string, calls int) {
	id := db.message(`"role":"user","agent":"build","model":{"providerID":"anthropic","modelID":"claude-sonnet-4-5"}`)
	db.part(id, `{"type":"text","text":`+quote(prompt)+`}`)
	for range calls {
		db.reply(db.call())
	}
	db.reply(`{"type":"text","text":` + quote(db.text(db.size(1100, .8, 12000))) + `}`)
	db.exec("update session set time_updated = ? where id = ?", db.now(), db.session)
}

func (db *database) reply(content string) {
	tokens := fmt.Sprintf(`"tokens":{"input":4,"output":%d,"reasoning":0,"cache":{"read":%d,"write":%d}}`,
		50+db.Intn(900), db.Intn(150000), db.Intn(4000))
	const fields = `"role":"assistant","agent":"build","modelID":"claude-sonnet-4-5","providerID":"anthropic",`
	id := db.message(fields + tokens)
	db.part(id, `{"type":"step-start","snapshot":"`+db.id("", 40)+`"}`)
	if db.Intn(2) == 0 {
		db.part(id, `{"type":"text","text":`+quote(db.text(db.size(250, .7, 3000)))+`}`)
	}
	db.part(id, content)
	db.part(id, `{"type":"step-finish","snapshot":"`+db.id("", 40)+`",`+tokens+`}`)
}

// call has the mix and the sizes of [writer.call].
func (db *database) call() string {
	path := fmt.Sprintf("/home/dev/src/pkg%d/file%d.go", db.Intn(20), db.Intn(30))
	var name, input, output, metadata string
	switch kind := db.Intn(10); {
	case kind < 4:
		name, input, output = "read", `{"filePath":"`+path+`"}`, quote(db.source(db.size(3500, 1.1, 90000)))
		metadata = `{"preview":` + quote(db.source(500)) + `}`
	case kind < 8:
		name, input, output = "bash", `{"command":"go test ./..."}`, quote(db.source(db.size(700, 1.3, 30000)))
		metadata = `{"exit":0,"output":` + output + `}`
	default:
		before, after := db.source(db.size(200, .8, 4000)), db.source(db.size(300, .8, 4000))
		name, output = "edit", `"Edit applied successfully."`
		input = `{"filePath":"` + path + `","oldString":` + quote(before) + `,"newString":` + quote(after) + `}`
		metadata = `{"diff":` + quote(before+after) + `,"filediff":{"patch":` + quote(before+after) + `}}`
	}
	return fmt.Sprintf(
		`{"type":"tool","tool":%q,"callID":%q,"state":{"status":"completed","input":%s,"output":%s,"metadata":%s}}`,
		name, db.id("toolu_01", 22), input, output, metadata)
}

func (db *database) message(fields string) (id string) {
	now := db.now()
	id, data := db.id("msg_"+now, 13), `{`+fields+`,"time":{"created":`+now+`,"completed":`+now+`}}`
	db.exec("insert into message values (?1, ?2, ?3, ?3, ?4)", id, db.session, now, data)
	db.log("message.updated.1", data)
	return id
}

func (db *database) part(message, data string) {
	now := db.now()
	db.exec("insert into part values (?1, ?2, ?3, ?4, ?4, ?5)", db.id("prt_"+now, 13), message, db.session, now, data)
	db.log("message.part.updated.1", data)
}

func (db *database) log(kind, data string) {
	db.written += len(data)
	db.exec("update event_sequence set seq = seq + 1 where aggregate_id = ?", db.session)
	db.exec("insert into event select ?1, ?2, seq, ?3, ?4 from event_sequence where aggregate_id = ?2",
		db.id("evt_"+db.now(), 13), db.session, kind, data)
}
