package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"commander/shared/archive"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
	"commander/shared/transcript/formats"
)

// upgrade parses again, from the blobs, the files that an older version indexed. What was made of each stays in
// the index until the transaction that replaces it, and that also records the version, so a restart loses little.
func (s *Scanner) upgrade(ctx context.Context) {
	u := newUpgrader(s)
	size, rest := batchFiles, retryAfter
	for {
		finished, err := u.pass(ctx, size)
		if finished || ctx.Err() != nil {
			return
		}
		if err != nil {
			s.cfg.Log.Warn("the reindexing of stored conversations failed, and will be tried again", "err", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		// A file that a scan writes meanwhile spoils its whole batch, so later passes take one at a time.
		size = 1
		rest = min(2*rest, time.Minute)
	}
}

type upgrader struct {
	*Scanner
	skipped map[model.FileID]bool // cannot be read; they keep their old index until the next start
	begun   bool
	batch   batch
	buffer  []byte

	reportedAt time.Time
}

func newUpgrader(s *Scanner) *upgrader {
	return &upgrader{Scanner: s, skipped: map[model.FileID]bool{}}
}

// pass goes through the outdated files once, in batches of at most size.
func (u *upgrader) pass(ctx context.Context, size int) (finished bool, err error) {
	ids, err := u.db.Outdated(ctx, u.node)
	if err != nil {
		return false, err
	}
	ids = slices.DeleteFunc(ids, func(id model.FileID) bool { return u.skipped[id] })
	if !u.begun && len(ids) == 0 {
		return true, nil
	}
	if !u.begun {
		u.cfg.Log.Info("reindexing the conversations that an earlier version stored", "files", len(ids))
		if err := u.db.ForgetStuck(ctx); err != nil {
			return false, err
		}
		u.begun = true
		u.buffer = make([]byte, archive.MaxSegment)
	}
	finished = true
	for chunk := range slices.Chunk(ids, size) {
		err := u.parseAll(ctx, chunk)
		if store.IsRefusal(err) && size == 1 {
			err = u.skip(ctx, chunk[0], err)
		}
		switch {
		case store.IsRefusal(err), errors.Is(err, store.ErrStale):
			finished = false
		case err != nil:
			return false, err
		}
		u.report(ctx, false)
	}
	u.report(ctx, true)
	if err := u.tidy(ctx, true); err != nil || !finished {
		return false, err
	}
	u.cfg.Log.Info("the stored conversations are reindexed", "unreadable", len(u.skipped))
	return true, nil
}

// report tells the node's own terminal how far it has got. Everyone else asks the database.
func (u *upgrader) report(ctx context.Context, last bool) {
	isDue := last || time.Since(u.reportedAt) >= time.Second
	if u.cfg.Progress == nil || !isDue {
		return
	}
	u.reportedAt = time.Now()
	if progress, err := u.db.RenewalProgress(ctx); err == nil {
		u.cfg.Progress(progress)
	}
}

func (u *upgrader) skip(ctx context.Context, id model.FileID, cause error) error {
	if err := u.db.MarkStuck(ctx, id); err != nil {
		return err
	}
	u.skipped[id] = true
	u.cfg.Log.Warn("a transcript cannot be reindexed, and keeps its old index", "file", id.Hex(), "err", cause)
	return nil
}

// isOutdated leaves a file with no parser's state to the [Reindex] that is under way.
func isOutdated(f store.File) bool {
	return f.Info.Version < transcript.Version && f.PurgedAt == nil && f.Parser != nil
}

func (u *upgrader) parseAll(ctx context.Context, ids []model.FileID) error {
	u.batch = batch{}
	files, err := u.db.Files(ctx, ids...)
	if err != nil {
		return err
	}
	for _, f := range files {
		if !isOutdated(f) {
			continue
		}
		if format, known := formats.ForFile(f.Agent, f.Path); known {
			err = u.parse(ctx, format, f)
		} else {
			err = u.skip(ctx, f.ID, fmt.Errorf("this version cannot read the transcripts of %q", f.Agent))
		}
		if isUnreadable(err) {
			err = u.skip(ctx, f.ID, err)
		}
		if err != nil {
			return err
		}
	}
	return u.write(ctx, &u.batch, true)
}

// parse adds a file to the batch. The messages of a long one are committed as it goes, and its row only at the end,
// so that its entry never describes a part of it.
func (u *upgrader) parse(ctx context.Context, format transcript.Format, f store.File) error {
	f.Parser = nil
	r := newReading(format, &f)
	r.again = true
	if r.offset() == f.Size { // it is empty, or is only kept
		r.write(&u.batch, nil, true)
	}
	for read := r.offset(); read < f.Size; {
		if err := u.parseFrom(ctx, r, read); err != nil {
			return err
		}
		read = f.Size
		if read < batchBytes {
			break
		}
		// That took long enough for a scan to have added to it.
		rows, err := u.db.Files(ctx, f.ID)
		if err != nil {
			return err
		}
		if len(rows) == 0 || !isOutdated(rows[0]) {
			return store.ErrStale
		}
		if r.class.Spill && rows[0].Version != f.Version {
			return store.ErrStale
		}
		rows[0].Spoken, rows[0].Info.Version = f.Spoken, f.Info.Version
		f = rows[0]
	}
	if err := r.save(&u.batch); err != nil {
		return err
	}
	if !u.batch.full() && f.Size < batchBytes {
		return nil
	}
	return u.write(ctx, &u.batch, true)
}

// parseFrom reads the staged bytes from offset on.
func (u *upgrader) parseFrom(ctx context.Context, r *reading, offset int64) error {
	content, err := u.archive.Open(ctx, *r.file, offset)
	if err != nil {
		return err
	}
	defer content.Close()
	for end := false; !end; {
		var data []byte
		if data, end, err = fill(content, u.buffer); err != nil {
			return err
		}
		stretch := store.Stretch{File: r.file.ID, From: r.offset()}
		r.write(&u.batch, data, end)
		stretch.To = r.offset()
		u.batch.replaced = append(u.batch.replaced, stretch)
		if !end && u.batch.full() {
			if err := u.write(ctx, &u.batch, true); err != nil {
				return err
			}
		}
	}
	return nil
}
