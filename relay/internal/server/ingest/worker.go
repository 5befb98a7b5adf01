package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"commander/shared/archive"
	"commander/shared/store"
)

// attempts bounds the retries when another writer gets to a file's row first.
const attempts = 5

// worker stages files into a batch, and holds their claims until that is committed.
type worker struct {
	*stager
	pass    *pass
	ahead   *opener // may be nil
	batch   batch
	claimed []*target
	begun   time.Time // when the first of them was claimed
	buffer  []byte
	isAlone bool // it is staging each file by itself, after a failure
}

func (w *worker) add(ctx context.Context, t *target) error {
	if err := w.claim(ctx, t); err != nil {
		return err
	}
	if err := w.stage(ctx, t); err != nil {
		return w.redo(ctx, err)
	}
	isDue := len(w.claimed) >= batchFiles || time.Since(w.begun) > batchTime
	if w.batch.full() || isDue {
		return w.finish(ctx)
	}
	return nil
}

func (w *worker) claim(ctx context.Context, t *target) error {
	for busy := w.claims.take(t); busy != nil; busy = w.claims.take(t) {
		// Nobody waits with claims in hand, so nobody waits for ever.
		if err := w.finish(ctx); err != nil {
			return err
		}
		select {
		case <-busy:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if len(w.claimed) == 0 {
		w.begun = time.Now()
	}
	w.claimed = append(w.claimed, t)
	return nil
}

func (w *worker) release() {
	for _, t := range w.claimed {
		w.claims.release(t)
		if t.counts() {
			w.pass.done.Add(1)
		}
	}
	w.claimed = nil
}

// finish commits the batch and lets its files go.
func (w *worker) finish(ctx context.Context) error {
	if err := w.commit(ctx); err != nil {
		return w.redo(ctx, err)
	}
	w.release()
	return nil
}

// redo follows a failed batch. If the fault may lie with one file, it stages each by itself.
func (w *worker) redo(ctx context.Context, err error) error {
	w.batch = batch{}
	if !errors.Is(err, store.ErrStale) && !store.IsRefusal(err) {
		return err
	}
	for _, t := range w.claimed {
		err := w.stageAlone(ctx, t)
		if store.IsRefusal(err) {
			w.pass.report(t.root, errors.New("the database refuses what "+t.root.abs(t.path)+" holds"))
		} else if err != nil {
			return err
		}
	}
	w.release()
	return nil
}

func (w *worker) stageAlone(ctx context.Context, t *target) (err error) {
	w.isAlone = true
	defer func() { w.isAlone = false }()
	for range attempts {
		err = w.stage(ctx, t)
		if err == nil {
			err = w.commit(ctx)
		}
		w.batch = batch{}
		if !errors.Is(err, store.ErrStale) {
			break
		}
	}
	return err
}

// commit writes the batch, and remembers its files as they now are.
func (w *worker) commit(ctx context.Context) error {
	err := w.putPacks(ctx)
	files, packs := w.batch.files, w.batch.packs
	if err == nil {
		err = w.write(ctx, &w.batch, w.pass.bulk)
	}
	if err != nil {
		w.archive.DropUnlisted(ctx, packs)
		w.tracker.forget() // it may have been committed all the same
		return err
	}
	w.unoutlined.offer(files)
	w.tracker.remember(files)
	return nil
}

// packs reports whether a file is one of many new ones, which share blobs.
func (w *worker) packs(f store.File) bool { return w.pass.bulk && !w.isAlone && f.Version == 0 }

// packer returns the batch's. Only a bulk load has a use for it.
func (w *worker) packer() *archive.Packer {
	w.batch.packer.Hurried = true
	return &w.batch.packer
}

// putPacks stores the batch's packs, and adds to it the segments that they hold.
func (w *worker) putPacks(ctx context.Context) error {
	b := &w.batch
	packed, err := w.archive.PutPacks(ctx, &b.packer)
	b.packs = packed.Packs
	b.segments = append(b.segments, packed.Segments...)
	for _, segment := range packed.Segments {
		if i := slices.IndexFunc(b.files, func(f store.File) bool { return f.ID == segment.File }); i >= 0 {
			b.files[i].Stored = segment.Stored
		}
	}
	return err
}
