package ingest

import (
	"context"
	"errors"

	"commander/shared/archive"
	"commander/shared/store"
	"commander/shared/transcript"
)

// bulkSegment is the size of a bulk load's segments. Every worker holds one, with its compressed form and all that was
// parsed of it, so this decides much of the load's memory.
const bulkSegment = 2 << 20

// stage adds to the batch whatever has happened to a claimed file.
func (w *worker) stage(ctx context.Context, t *target) error {
	k, isKnown, err := t.root.recall(ctx, t.file.Key)
	if err != nil {
		return err
	}
	moved := k.path != storable(t.path)
	isUnchanged := isKnown && t.status.IsRegular && k.stamp == t.status.Stamp() && !moved
	if isUnchanged && !t.thorough {
		return nil
	}
	if t.status.IsRegular && !t.forced && w.tracker.excluding().cover(t.place) { // since the walk
		return nil
	}
	disk, err := w.ahead.open(ctx, t, isKnown)
	if isGone(err) {
		if moved || !k.onDisk {
			return nil
		}
		return w.markGone(ctx, k)
	}
	if err != nil {
		w.pass.report(t.root, err)
		return nil
	}
	defer disk.Close()
	if err := w.hidePurgedNames(ctx, t, disk); err != nil {
		return err
	}

	f := t.newFile(0)
	if isKnown {
		var isDone bool
		f, isDone, err = w.carryOn(ctx, t, k, disk)
		if err != nil || isDone {
			return err
		}
	} else if w.turnsOutExcluded(t, disk) {
		w.pass.foundExcluded.Store(true)
		return nil
	}
	hasNewPath := f.Path != storable(t.path)
	f.Path, f.OnDisk, f.WrittenAt = storable(t.path), true, writtenAt(disk.FileStatus)
	if hasNewPath {
		if err := w.describe(ctx, f); err != nil {
			return err
		}
	}
	return w.read(ctx, t, f, disk)
}

// markGone records that a file is no longer on the disk. What was staged of it stays.
func (w *worker) markGone(ctx context.Context, k known) error {
	f, err := w.tracker.row(ctx, k)
	if err != nil {
		return err
	}
	f.OnDisk, f.Stamp = false, 0
	w.batch.put(f)
	return nil
}

// describe tells the blob store whose bytes it has, so that the index can be made again from the blobs alone.
func (w *worker) describe(ctx context.Context, f store.File) error {
	if !w.packs(f) {
		return w.archive.Describe(ctx, f)
	}
	w.packer().Describe(f)
	return nil
}

// carryOn returns the generation that a known file's bytes belong to, or isDone if there are none to read.
func (w *worker) carryOn(
	ctx context.Context,
	t *target,
	k known,
	disk *diskFile,
) (f store.File, isDone bool, err error) {
	if f, err = w.tracker.row(ctx, k); err != nil {
		return f, false, err
	}
	same, err := disk.startsWith(f, t.thorough)
	switch purged := f.PurgedAt != nil; {
	case errors.Is(err, errDamaged):
		w.log.Warn("a compressed transcript is damaged; what was staged of it is kept", "path", t.root.abs(t.path))
		f.OnDisk = false
	case err != nil:
		w.pass.report(t.root, err)
		return f, true, nil
	case same && !purged:
		isUnchanged := f.Stamp == disk.Stamp() && f.Path == storable(t.path)
		return f, isUnchanged, nil
	case same && staysPurged(f, disk):
		f.OnDisk = true
	default:
		f.Superseded, f.OnDisk = true, false
		w.batch.put(f)
		return t.newFile(f.Generation + 1), false, nil
	}
	f.Path, f.Stamp = storable(t.path), disk.Stamp()
	w.batch.put(f)
	return f, true, nil
}

// turnsOutExcluded reports whether a new file, whose path does not give its population, is in an excluded one.
func (w *worker) turnsOutExcluded(t *target, disk *diskFile) bool {
	x := w.tracker.excluding()
	if t.dir != "" || len(x.dirs) == 0 || t.file.Kind != transcript.KindPrimary || t.forced {
		return false
	}
	return x.cover(t.peek(disk))
}

// read stages and parses the rest of a file. A long one is committed as it goes.
func (w *worker) read(ctx context.Context, t *target, f store.File, disk *diskFile) error {
	sum, err := archive.ResumeHash(f.HashState)
	if err != nil {
		return err
	}
	appending := f.Size > 0
	r := newReading(t.root.format, &f)
	at := r.offset()
	w.growBuffer(disk, at)
	content, unread := disk.from(at)
	for end := unread != nil; !end; {
		var data []byte
		data, end, unread = fill(content, w.buffer)
		at += int64(len(data))
		if unstaged := at - f.Size; unstaged > 0 { // the parser may need some staged bytes again
			fresh := data[int64(len(data))-unstaged:]
			sum.Write(fresh)
			if err := w.store(ctx, &f, fresh, sum.Sum(nil)); err != nil {
				return err
			}
			if appending {
				f.Loose++
			}
		}
		r.write(&w.batch, data, end)
		if !end && w.batch.full() {
			if err := w.commitPart(ctx, r, sum); err != nil {
				return err
			}
		}
	}
	if unread == nil {
		unread = r.names(&w.batch, disk.from)
	}
	f.SHA256, f.HashState = sum.Sum(nil), sum.State()
	f.Stamp, f.Edges = disk.Stamp(), disk.edges(f.Size)
	if errors.Is(unread, errDamaged) {
		w.log.Warn("a compressed transcript is damaged; it is staged as far as it can be read",
			"path", t.root.abs(t.path))
	} else if unread != nil {
		f.Stamp = 0
		w.pass.report(t.root, unread)
	}
	return r.save(&w.batch)
}

// growBuffer makes room for the rest of a file, or for a segment of it.
func (w *worker) growBuffer(disk *diskFile, offset int64) {
	most := int64(archive.MaxSegment)
	if w.pass.bulk {
		most = bulkSegment
	}
	want := most
	if !disk.compressed {
		left := max(disk.Size-offset, 0)
		want = min(want, left+1) // one more, to meet the end at once
	}
	if int64(len(w.buffer)) < want {
		w.buffer = make([]byte, min(2*want, most))
	}
}

// commitPart commits a file as far as it has been read. It gets no stamp, so that any scan would go on with it.
func (w *worker) commitPart(ctx context.Context, r *reading, sum archive.Hash) error {
	f := r.file
	f.SHA256, f.HashState = sum.Sum(nil), sum.State()
	f.Stamp, f.Edges = 0, 0
	if err := r.save(&w.batch); err != nil {
		return err
	}
	if err := w.commit(ctx); err != nil {
		return err
	}
	f.Version++
	return nil
}

// store adds the next bytes of a file to the blob store, or to the batch's packs. sha is that of the file up to their
// end.
func (w *worker) store(ctx context.Context, f *store.File, data, sha []byte) error {
	start := f.Size
	f.Size += int64(len(data))
	isWholeFile := start == 0 && len(data) < len(w.buffer)
	if w.packs(*f) && isWholeFile && len(data) <= archive.MaxPacked {
		w.packer().Add(f.ID, data, sha)
		return nil
	}
	put := w.archive.Append
	if w.pass.bulk && len(data) > archive.MaxPacked {
		put = w.archive.AppendFast
	}
	segment, err := put(ctx, f.ID, start, data, sha)
	w.batch.segments = append(w.batch.segments, segment)
	f.Stored += segment.Stored
	return err
}
