package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	// DatabaseName is that of the one file in which OpenCode keeps everything.
	DatabaseName = "opencode.db"
	// logSuffix names the file beside it that has the newest changes, while any process has it open.
	logSuffix = "-wal"

	lockWait = time.Second
	// maxMemory is address space, of which a connection uses little more than its longest row.
	maxMemory = 2 << 30
)

var errChanged = errors.New("it changed while it was being read")

// database is a connection that can only read. After a failure its queries do nothing, and check returns the cause.
type database struct {
	path       string
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	unlocked   *stamp // how the file was, if it is being read without locks
	err        error
}

// stamp changes whenever a file does. It is zero for one that is not there.
type stamp struct {
	size    int64
	written int64 // in nanoseconds
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// open returns nil if OpenCode has not made its database yet.
func open(ctx context.Context, path string) (*database, error) {
	db := &database{path: path, statements: map[string]*sqlite3.Stmt{}}
	before := stampOf(path)
	_, err := os.Stat(path)
	isEmpty := err == nil && before.size == 0
	if isEmpty || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro"}
	if stampOf(path+logSuffix).size == 0 && stampOf(path+"-journal") == (stamp{}) {
		// The file has everything. To take locks, SQLite would make files in OpenCode's folder and leave them there,
		// and an OpenCode that is just starting fails when it meets a lock.
		address.RawQuery, db.unlocked = "immutable=1", &before
	}
	db.conn, db.err = sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxMemory), address.String())
	if db.err != nil {
		return nil, db.check()
	}
	db.conn.SetInterrupt(ctx)
	db.err = db.conn.BusyTimeout(lockWait)
	return db, nil
}

func (db *database) close() {
	for _, statement := range db.statements {
		_ = statement.Close() // it repeats the error of its last step
	}
	_ = db.conn.Close() // nothing was written
}

// row is the current row of a query.
type row = *sqlite3.Stmt

// each calls read for every row of a query. Its arguments are strings and int64s.
func (db *database) each(query string, read func(row), args ...any) {
	statement := db.statements[query]
	if statement == nil && db.err == nil {
		if statement, _, db.err = db.conn.Prepare(query); db.err == nil {
			db.statements[query] = statement
		}
	}
	for i := 0; i < len(args) && db.err == nil; i++ {
		if text, isText := args[i].(string); isText {
			db.err = statement.BindText(i+1, text)
		} else {
			db.err = statement.BindInt64(i+1, args[i].(int64))
		}
	}
	if db.err != nil {
		return
	}
	for db.err == nil && statement.Step() {
		read(statement)
	}
	if err := statement.Reset(); db.err == nil {
		db.err = err
	}
}

// texts returns the first column of a query.
func (db *database) texts(query string, args ...any) (column []string) {
	db.each(query, func(r row) { column = append(column, r.ColumnText(0)) }, args...)
	return column
}

// atOneMoment runs queries that must agree with each other.
func (db *database) atOneMoment(queries func()) {
	db.each("begin", nil)
	queries()
	db.each("commit", nil)
}

// check says why what has been read so far cannot be trusted, or returns nil.
func (db *database) check() error {
	if db.unlocked != nil && *db.unlocked != stampOf(db.path) {
		db.err = errChanged
	}
	cause := "cannot be read"
	switch {
	case db.err == nil:
		return nil
	case errors.Is(db.err, sqlite3.BUSY), errors.Is(db.err, sqlite3.LOCKED):
		cause = "is locked by another program"
	case errors.Is(db.err, sqlite3.CORRUPT), errors.Is(db.err, sqlite3.NOTADB):
		cause = "is damaged or half written"
	case errors.Is(db.err, sqlite3.ERROR):
		cause = unknownLayout
	}
	return fmt.Errorf("%s %s (%w)", db.path, cause, db.err)
}

const unknownLayout = "has a layout that this version of Commander does not know; upgrade Commander and OpenCode"
