package ingest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/shared/archive"
	"commander/shared/store"
)

// A batch is committed at any of these, which bounds memory, and how long others wait for its files.
const (
	batchBytes = 12 << 20
	batchFiles = 128
	batchTime  = 400 * time.Millisecond
)

// batch is what one transaction adds to the index.
type batch struct {
	files    []store.File
	segments []store.Segment
	packer   archive.Packer // what is still to be put in the blob store
	packs    []store.Pack
	messages []store.MessageRow
	replaced []store.Stretch // if any, messages take the place of what these held
	effects  store.EffectRows
	outputs  []store.OutputBlock
	replies  []store.Reply
	names    []store.Name
	touched  []uuid.UUID // conversations, and other ids that a fork may be waiting for
	bytes    int
}

func (b *batch) full() bool { return b.bytes >= batchBytes }

func (b *batch) put(f store.File) {
	b.files = append(b.files, f)
	b.touched = append(b.touched, f.Conversation, idOf(f.Part))
}

// indexer commits batches.
type indexer struct {
	db      *store.Store
	archive *archive.Archive
	queue   sync.Mutex // bulk batches wait here, so that at most one is ever ahead of an urgent one
}

// write commits b and empties it.
func (x *indexer) write(ctx context.Context, b *batch, bulk bool) error {
	defer func() { *b = batch{} }()
	if len(b.files) == 0 && len(b.replaced) == 0 {
		return nil
	}
	if bulk {
		x.queue.Lock()
		defer x.queue.Unlock()
	}
	err := x.db.Index(ctx, func(ix *store.IndexTx) error { return x.apply(ctx, ix, b) })
	if err != nil || !bulk {
		return err
	}
	return x.db.IndexWords(ctx, store.RunMessages) // a shorter run would only be made again
}

// tidy makes searches fast again after messages were added or purged.
func (x *indexer) tidy(ctx context.Context, analyze bool) error { return x.db.Tidy(ctx, analyze) }

func (x *indexer) apply(ctx context.Context, ix *store.IndexTx, b *batch) error {
	if err := ix.PutFiles(ctx, b.files); err != nil {
		return err
	}
	if err := ix.AddSegments(ctx, b.segments); err != nil {
		return err
	}
	if err := ix.AddPacks(ctx, b.packs); err != nil {
		return err
	}
	if err := ix.ReplaceMessages(ctx, b.replaced, b.messages); err != nil {
		return err
	}
	if err := ix.ReplaceEffects(ctx, b.replaced, b.effects); err != nil {
		return err
	}
	if err := ix.ReplaceOutputs(ctx, b.replaced, b.outputs); err != nil {
		return err
	}
	if err := ix.AddReplies(ctx, b.replies); err != nil {
		return err
	}
	renamed, err := ix.PutNames(ctx, b.names)
	if err != nil {
		return err
	}
	touched := slices.DeleteFunc(b.touched, func(id uuid.UUID) bool { return id == uuid.Nil })
	forks, err := ix.Awaiting(ctx, touched)
	if err != nil {
		return err
	}
	return x.archive.RebuildEntries(ctx, ix, slices.Concat(touched, renamed, forks))
}
