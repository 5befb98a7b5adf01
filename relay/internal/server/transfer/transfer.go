// Package transfer copies an installation's database and blobs: to another installation, to a backup file, and back.
//
//	from, err := transfer.Read(ctx, installation) // or OpenBackup(file)
//	defer from.Close()
//	report, err := from.CopyTo(ctx, other, replace) // or from.WriteBackup(ctx, file)
//
// The source is never changed, and may be in use. Whatever is written is read back and compared. A copy that was cut
// off can be run again, and skips the blobs that arrived. The target's rows change all at once, and last.
package transfer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"commander/shared/archive"
	"commander/shared/blob"
	"commander/shared/store"
)

// workers hides S3's latency. Each holds two blobs, of a segment's size at most.
const workers = 8

// Installation is a database and its blobs.
type Installation struct {
	DB    *store.Store
	Blobs blob.Store
}

// Report says what a copy holds.
type Report struct {
	Rows, Blobs, Bytes int64
	// Missing counts the segments that the source's database lists and its blob store lacks.
	Missing int
}

// Source is an installation at one moment.
type Source struct {
	// Node is the name that a data directory goes by, which a backup keeps.
	Node string
	// Progress, if set, hears of each blob. It is called by one goroutine at a time.
	Progress func(done, total int)

	layout  store.Layout
	keys    []string
	missing int
	dump    store.Dumper
	read    func(ctx context.Context, key string) ([]byte, error)
	close   func()
}

// Close releases the source.
func (s *Source) Close() { s.close() }

// Read opens an installation. Its blobs are listed after its rows are fixed, so they include all that those refer to.
func Read(ctx context.Context, from Installation) (_ *Source, err error) {
	snapshot, err := from.DB.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			snapshot.Close()
		}
	}()
	if snapshot.Schema == 0 {
		return nil, errors.New("the database holds no Commander data")
	}
	s := &Source{layout: snapshot.Layout, dump: snapshot.Dump, close: snapshot.Close}
	s.read = func(ctx context.Context, key string) ([]byte, error) {
		content, err := archive.OpenBlob(ctx, from.Blobs, key)
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return io.ReadAll(content)
	}
	has := map[string]bool{}
	for info, err := range from.Blobs.List(ctx, archive.KeyPrefix) {
		if err != nil {
			return nil, err
		}
		s.keys = append(s.keys, info.Key)
		has[info.Key] = true
	}
	s.missing, err = archive.Missing(ctx, snapshot, has)
	return s, err
}

// CopyTo makes an installation hold what the source does. It refuses one on which a node is up and, without replace,
// one that holds anything but an earlier copy.
func (s *Source) CopyTo(ctx context.Context, to Installation, replace bool) (Report, error) {
	if err := s.checkTarget(ctx, to.DB, replace); err != nil {
		return Report{}, err
	}
	report, err := s.eachBlob(ctx, workers, func(ctx context.Context, key string, data []byte) error {
		return ensureBlob(ctx, to.Blobs, key, data)
	})
	if err != nil {
		return report, err
	}
	report.Rows, err = to.DB.Load(ctx, s.layout, s.dump)
	return report, err
}

func (s *Source) checkTarget(ctx context.Context, db *store.Store, replace bool) error {
	if known := store.SchemaVersion(); s.layout.Schema > known {
		return fmt.Errorf("the data has schema version %d, from a newer Commander; "+
			"this one knows up to %d: upgrade Commander", s.layout.Schema, known)
	}
	target, err := db.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer target.Close()
	if target.Schema > s.layout.Schema {
		return fmt.Errorf("the target has schema version %d, and the data the older %d: "+
			"use a new database or data directory, where the data will be upgraded", target.Schema, s.layout.Schema)
	}
	switch use, err := target.Use(ctx); {
	case err != nil:
		return err
	case len(use.Up) > 0:
		return fmt.Errorf("nodes are running on the target database (%s): stop them first", strings.Join(use.Up, ", "))
	case use.Changed && !replace:
		return errors.New("the target database is in use, and what it holds would be lost: " +
			"use a new database or data directory, or pass --replace")
	}
	return nil
}

// eachBlob visits the blobs, some at a time. It passes over one that a purge has deleted since it was listed.
func (s *Source) eachBlob(
	ctx context.Context,
	atOnce int,
	visit func(ctx context.Context, key string, data []byte) error,
) (Report, error) {
	var mu sync.Mutex
	report := Report{Missing: s.missing}
	group, work := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, key := range s.keys {
		if work.Err() != nil {
			break
		}
		group.Go(func() error {
			data, err := s.read(work, key)
			if errors.Is(err, blob.ErrNotFound) {
				return nil
			}
			if err != nil {
				return err
			}
			if err := visit(work, key, data); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			report.Blobs++
			report.Bytes += int64(len(data))
			if s.Progress != nil {
				s.Progress(int(report.Blobs), len(s.keys))
			}
			return nil
		})
	}
	err := group.Wait()
	return report, cmp.Or(err, ctx.Err())
}

// ensureBlob returns once it has read data back from the store.
func ensureBlob(ctx context.Context, to blob.Store, key string, data []byte) error {
	found, err := blob.ReadAll(ctx, to, key)
	switch {
	case err == nil && bytes.Equal(found, data):
		return nil
	case err == nil: // damaged, or left by the installation that is being replaced
		err = to.Delete(ctx, key)
	case errors.Is(err, blob.ErrNotFound):
		err = nil
	}
	if err != nil {
		return err
	}
	if err := to.Put(ctx, key, data); err != nil {
		return err
	}
	found, err = blob.ReadAll(ctx, to, key)
	if err == nil && !bytes.Equal(found, data) {
		return fmt.Errorf("blob %s: what was read back differs from what was sent", key)
	}
	return err
}
