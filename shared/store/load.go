package store

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Dumper writes a table as [Snapshot.Dump] does.
type Dumper func(context.Context, Table, io.Writer) error

// Load replaces all rows with those of a copy, reads them back to verify them, and brings the schema up to date. It
// returns the number of rows. The rows are replaced all at once or not at all. Every node is left down.
func (s *Store) Load(ctx context.Context, from Layout, dump Dumper) (rows int64, err error) {
	if err := s.migrateTo(ctx, from.Schema); err != nil {
		return 0, err
	}
	n, err := s.snapshot(ctx, pgx.TxOptions{})
	if err != nil {
		return 0, err
	}
	defer n.Close()
	if err := n.clear(ctx, from); err != nil {
		return 0, err
	}
	digests := map[string]digest{}
	for _, t := range from.Tables {
		if digests[t.Name], err = n.load(ctx, t, dump); err != nil {
			return 0, fmt.Errorf("table %s: %w", t.Name, err)
		}
		rows += digests[t.Name].rows
	}
	if err := n.finishLoad(ctx, digests); err != nil {
		return 0, err
	}
	return rows, s.Migrate(ctx)
}

// clear empties the tables that a copy has, once it has checked that they have the same columns here.
func (n *Snapshot) clear(ctx context.Context, from Layout) error {
	names := []string{"loaded"}
	for _, t := range from.Tables {
		isSame := func(own Table) bool { return own.Name == t.Name && slices.Equal(own.Columns, t.Columns) }
		if !slices.ContainsFunc(n.Tables, isSame) {
			return fmt.Errorf("table %q is not as schema version %d has it", t.Name, from.Schema)
		}
		names = append(names, t.identifier())
	}
	return exec(ctx, n.tx, "TRUNCATE "+strings.Join(names, ", "))
}

// load fills one table, with its triggers off, and reads it back.
func (n *Snapshot) load(ctx context.Context, t Table, dump Dumper) (digest, error) {
	if err := exec(ctx, n.tx, "ALTER TABLE "+t.identifier()+" DISABLE TRIGGER USER"); err != nil {
		return digest{}, err
	}
	sent := digester{line: sha256.New()}
	r, w := io.Pipe()
	dumped := make(chan error, 1)
	go func() {
		batches := bufio.NewWriterSize(io.MultiWriter(w, &sent), 64<<10)
		err := cmp.Or(dump(ctx, t, batches), batches.Flush())
		w.CloseWithError(err)
		dumped <- err
	}()
	_, err := n.tx.Conn().PgConn().CopyFrom(ctx, r, "COPY "+t.withColumns()+" FROM STDIN")
	r.CloseWithError(err)
	if dumpErr := <-dumped; dumpErr != nil || err != nil {
		return digest{}, cmp.Or(dumpErr, err)
	}
	got, err := n.digestOf(ctx, t)
	if err == nil && got != sent.digest {
		err = errors.New("what was read back differs from what was sent")
	}
	if err != nil {
		return got, err
	}
	return got, exec(ctx, n.tx, "ALTER TABLE "+t.identifier()+" ENABLE TRIGGER USER; ANALYZE "+t.identifier())
}

// finishLoad moves the sequences past the loaded rows, records the digest that [Snapshot.Use] compares, and commits.
func (n *Snapshot) finishLoad(ctx context.Context, digests map[string]digest) error {
	statements, err := column[string](ctx, n.tx, `
		SELECT format('SELECT setval(%L, max(%I)) FROM %I', sequence, column_name, table_name)
		FROM information_schema.columns,
			pg_get_serial_sequence(format('%I.%I', table_schema, table_name), column_name) AS sequence
		WHERE table_schema = current_schema() AND table_name <> 'goose_db_version' AND sequence IS NOT NULL`)
	if err != nil {
		return err
	}
	statements = append(statements, `UPDATE nodes SET heartbeat_at = NULL`)
	if err := exec(ctx, n.tx, strings.Join(statements, ";")); err != nil {
		return err
	}
	delete(digests, "nodes") // it has just been changed
	all, err := n.digest(ctx, digests)
	if err != nil {
		return err
	}
	if err := exec(ctx, n.tx, `INSERT INTO loaded VALUES ($1)`, all); err != nil {
		return err
	}
	return n.tx.Commit(ctx)
}
