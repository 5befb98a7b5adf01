package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Layout says what a copy of the database consists of.
type Layout struct {
	Schema int64 `json:"schema"`
	// Tables come after those that they refer to.
	Tables []Table `json:"tables"`
}

// Table is a table, and the columns that are not computed.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

func (t Table) identifier() string { return pgx.Identifier{t.Name}.Sanitize() }

// withColumns is the table as COPY names it.
func (t Table) withColumns() string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = pgx.Identifier{c}.Sanitize()
	}
	return t.identifier() + " (" + strings.Join(columns, ", ") + ")"
}

// Snapshot is the database at one moment, whatever its schema version. It blocks no writer.
type Snapshot struct {
	Layout
	tx pgx.Tx
}

// Snapshot opens a snapshot, which holds a connection until it is closed.
func (s *Store) Snapshot(ctx context.Context) (*Snapshot, error) {
	return s.snapshot(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
}

func (s *Store) snapshot(ctx context.Context, options pgx.TxOptions) (*Snapshot, error) {
	tx, err := s.pool.BeginTx(ctx, options)
	if err != nil {
		return nil, err
	}
	n := &Snapshot{tx: tx}
	if err := n.describe(ctx); err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

// Close ends the snapshot.
func (n *Snapshot) Close() { n.tx.Rollback(context.Background()) }

func (n *Snapshot) describe(ctx context.Context) error {
	// With these, every server writes a value as the same text, and none cuts a long copy off.
	err := exec(ctx, n.tx, `SET LOCAL client_encoding = 'UTF8'; SET LOCAL timezone = 'UTC';
		SET LOCAL datestyle = 'ISO'; SET LOCAL intervalstyle = 'postgres';
		SET LOCAL bytea_output = 'hex'; SET LOCAL extra_float_digits = 1;
		SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`)
	if err != nil {
		return err
	}
	var hasSchema bool
	err = n.tx.QueryRow(ctx, `SELECT to_regclass('goose_db_version') IS NOT NULL`).Scan(&hasSchema)
	if err != nil || !hasSchema {
		return err
	}
	err = n.tx.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&n.Schema)
	if err != nil {
		return err
	}
	n.Tables, err = list[Table](ctx, n.tx, `
		WITH RECURSIVE chains (id, path) AS (
			SELECT oid, ARRAY[oid] FROM pg_class
			WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
				AND relname NOT IN ('goose_db_version', 'loaded')
			UNION ALL
			SELECT conrelid, path || conrelid FROM chains JOIN pg_constraint ON confrelid = id
			WHERE conrelid <> ALL (path)
		)
		SELECT relname::text AS name, ARRAY(SELECT attname::text FROM pg_attribute
			WHERE attrelid = id AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum) AS columns
		FROM chains JOIN pg_class ON oid = id GROUP BY id, relname ORDER BY max(cardinality(path)), relname`)
	return err
}

// Dump writes a table in the text format of Postgres's COPY, which every version of Postgres reads.
func (n *Snapshot) Dump(ctx context.Context, t Table, w io.Writer) error {
	_, err := n.tx.Conn().PgConn().CopyTo(ctx, w, "COPY "+t.withColumns()+" TO STDOUT")
	return err
}

// Segments visits every segment that the snapshot counts on.
func (n *Snapshot) Segments(ctx context.Context, visit func(Segment)) error {
	rows, _ := n.tx.Query(ctx, `SELECT * FROM segments`) // with the columns that its schema has; Err has the error
	defer rows.Close()
	for rows.Next() {
		s, err := pgx.RowToStructByNameLax[Segment](rows)
		if err != nil {
			return err
		}
		visit(s)
	}
	return rows.Err()
}

// Use is what would be disturbed by replacing a database's contents.
type Use struct {
	Up []string // nodes
	// Changed is false if no node ever ran on it, or nothing has been written since the last Load.
	Changed bool
}

// Use reads the whole database if a Load filled it.
func (n *Snapshot) Use(ctx context.Context) (u Use, err error) {
	if n.Schema == 0 {
		return u, nil
	}
	var loaded string
	err = n.tx.QueryRow(ctx, `SELECT ARRAY(SELECT name FROM up_nodes ORDER BY name), EXISTS (SELECT FROM nodes),
		coalesce((SELECT digest FROM loaded), '')`).Scan(&u.Up, &u.Changed, &loaded)
	if err != nil || loaded == "" {
		return u, err
	}
	now, err := n.digest(ctx, map[string]digest{})
	u.Changed = now != loaded
	return u, err
}

// digest sums up every table. It reads those that known lacks.
func (n *Snapshot) digest(ctx context.Context, known map[string]digest) (string, error) {
	all := sha256.New()
	for _, t := range n.Tables {
		d, ok := known[t.Name]
		if !ok {
			var err error
			if d, err = n.digestOf(ctx, t); err != nil {
				return "", err
			}
		}
		fmt.Fprintln(all, t.Name, d)
	}
	return fmt.Sprintf("%x", all.Sum(nil)), nil
}

func (n *Snapshot) digestOf(ctx context.Context, t Table) (digest, error) {
	d := digester{line: sha256.New()}
	err := n.Dump(ctx, t, &d)
	return d.digest, err
}

// digest stands for a table's rows, in any order.
type digest struct {
	rows int64
	sum  uint64
}

// digester adds up the hashes of the lines that are written to it.
type digester struct {
	digest
	line hash.Hash
}

func (d *digester) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		d.line.Write(piece)
		if piece[len(piece)-1] == '\n' {
			d.rows++
			d.sum += binary.BigEndian.Uint64(d.line.Sum(nil))
			d.line.Reset()
		}
	}
	return len(p), nil
}
