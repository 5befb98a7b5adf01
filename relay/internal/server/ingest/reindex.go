package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"commander/shared/archive"
	"commander/shared/blob"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript/formats"
)

// Reindexed is what [Reindex] did.
type Reindexed struct {
	Files     int      // parsed again
	Recovered int      // of those, the ones that the database did not have, or had only part of
	Damaged   []string // what could not be read in full
}

// Reindex rebuilds the index from the blob store, reading no transcript from any disk. It first lists in the database
// whatever only the blob store has, so it works on an empty database too. Trash, policies, links and the usage of
// purged conversations stay.
//
// Nodes may run meanwhile, though search and usage are incomplete until it returns. If it is cut short, run it again.
func Reindex(ctx context.Context, db *store.Store, blobs blob.Store, progress func(model.Indexing)) (Reindexed, error) {
	x := &reindexer{indexer: indexer{db: db, archive: archive.New(db, blobs)}, roots: map[model.Root]int64{}}
	if err := x.recoverAll(ctx); err != nil {
		return x.Reindexed, err
	}
	if err := db.ClearIndex(ctx); err != nil {
		return x.Reindexed, err
	}
	// A batch that a node gets to first is dropped, and whatever is still unparsed is met again.
	for {
		ids, err := db.Unparsed(ctx)
		if err != nil || len(ids) == 0 {
			return x.Reindexed, errors.Join(err, db.Tidy(ctx, true), db.AskForScan(ctx))
		}
		x.Files = max(x.Files, len(ids))
		done := x.Files - len(ids)
		for chunk := range slices.Chunk(ids, batchFiles) {
			if err := x.parseAll(ctx, chunk); err != nil && !errors.Is(err, store.ErrStale) {
				return x.Reindexed, err
			}
			done += len(chunk)
			progress(model.Indexing{Done: int64(done), Total: int64(x.Files)})
		}
	}
}

type reindexer struct {
	indexer
	Reindexed
	roots  map[model.Root]int64
	buffer []byte
}

func (x *reindexer) recoverAll(ctx context.Context) error {
	found := false
	for blobs, err := range x.archive.Inventory(ctx) {
		found = true
		if err == nil {
			err = x.recover(ctx, blobs)
		}
		if isUnreadable(err) {
			x.Damaged = append(x.Damaged, cmp.Or(blobs.DamagedPack, "the descriptor of file "+blobs.File.Hex()))
		} else if err != nil && !errors.Is(err, store.ErrStale) { // a node is staging that file
			return err
		}
	}
	if found {
		return nil
	}
	used, err := x.db.Storage(ctx)
	if err == nil && used.Files > 0 {
		const message = "the blob store holds none of the %d files that the database lists, so nothing was changed; " +
			"check --blob-url"
		return fault.Conflict(message, used.Files)
	}
	return err
}

// isUnreadable reports whether err says that a blob is missing or damaged, and so is not worth another try.
func isUnreadable(err error) bool {
	return err != nil && fault.From(err).Code == archive.CodeUnreadable
}

func errUnknownAgent(holder, agent string) error {
	const message = "%s has transcripts of %q, which this version of Commander cannot read; upgrade it"
	return fault.Conflict(message, holder, agent)
}

// recover lists the file's segments that the database lacks.
func (x *reindexer) recover(ctx context.Context, blobs archive.Blobs) error {
	rows, err := x.db.Files(ctx, blobs.File)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		f, err := x.identify(ctx, blobs)
		if err != nil {
			return err
		}
		rows = append(rows, f)
	}
	f := rows[0]
	if f.PurgedAt != nil {
		return nil
	}
	segments, err := x.archive.Extend(ctx, &f, blobs)
	isComplete := len(segments) == 0 && f.Version > 0
	if err != nil || isComplete {
		return err
	}
	f.Stamp, f.Edges = 0, 0
	x.Recovered++
	return x.db.Index(ctx, func(ix *store.IndexTx) error {
		if err := ix.PutFiles(ctx, []store.File{f}); err != nil {
			return err
		}
		if len(segments) > 0 {
			if err := ix.TrimSegments(ctx, f.ID, segments[0].Start); err != nil {
				return err
			}
		}
		return errors.Join(ix.AddSegments(ctx, segments), ix.Supersede(ctx, f))
	})
}

// identify returns the row for a file that the database lacks. It belongs to no conversation until it is parsed.
func (x *reindexer) identify(ctx context.Context, blobs archive.Blobs) (store.File, error) {
	f, err := x.archive.Identify(ctx, blobs)
	if err != nil {
		return f, err
	}
	format, ok := formats.ForFile(f.Agent, f.Path)
	if !ok {
		return f, errUnknownAgent("the blob store", f.Agent)
	}
	root := model.Root{Node: f.Node, Agent: f.Agent, Path: f.RootPath, Name: f.Account}
	if x.roots[root] == 0 {
		adopted, err := x.db.AdoptRoot(ctx, root)
		if err != nil {
			return f, err
		}
		x.roots[root] = adopted.ID
	}
	f.RootID, f.Kind = x.roots[root], format.Classify(f.Path).Kind
	return f, nil
}

func (x *reindexer) parseAll(ctx context.Context, ids []model.FileID) error {
	files, err := x.db.Files(ctx, ids...)
	if err != nil {
		return err
	}
	slices.SortFunc(files, func(a, b store.File) int { return a.Generation - b.Generation }) // so the latest names win
	var b batch
	for _, f := range files {
		if f.Parser != nil || f.PurgedAt != nil {
			continue
		}
		if err := x.parse(ctx, &b, f); err != nil {
			return err
		}
	}
	return x.write(ctx, &b, true)
}

func (x *reindexer) parse(ctx context.Context, b *batch, f store.File) error {
	format, ok := formats.ForFile(f.Agent, f.Path)
	if !ok {
		return errUnknownAgent("the database", f.Agent)
	}
	if x.buffer == nil {
		x.buffer = make([]byte, archive.MaxSegment)
	}
	var opened []io.Closer
	defer func() {
		for _, content := range opened {
			_ = content.Close() // it was only read
		}
	}()
	open := func(offset int64) (io.Reader, error) {
		content, err := x.archive.Open(ctx, f, offset)
		if err == nil {
			opened = append(opened, content)
		}
		return content, err
	}
	r := newReading(format, &f)
	content, err := open(r.offset())
	for end := false; !end && err == nil; {
		var data []byte
		data, end, err = fill(content, x.buffer)
		r.write(b, data, end)
		if !end && b.full() {
			if err := x.commitPart(ctx, b, r); err != nil {
				return err
			}
		}
	}
	if err == nil {
		err = r.names(b, open)
	}
	if isUnreadable(err) {
		x.Damaged = append(x.Damaged, f.Node+":"+f.RootPath+"/"+f.Path)
	} else if err != nil {
		return err
	}
	if err := r.save(b); err != nil || !b.full() {
		return err
	}
	return x.write(ctx, b, true)
}

// commitPart commits a file as far as it has been parsed. Its row gets no stamp, so that a node carries on from there
// should the reindex be cut short.
func (x *reindexer) commitPart(ctx context.Context, b *batch, r *reading) error {
	f := r.file
	stamp := f.Stamp
	f.Stamp = 0
	if err := r.save(b); err != nil {
		return err
	}
	if err := x.write(ctx, b, true); err != nil {
		return err
	}
	f.Version++
	f.Stamp = stamp
	return nil
}
