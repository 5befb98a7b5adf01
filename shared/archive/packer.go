package archive

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"commander/shared/model"
	"commander/shared/store"
)

// Packer gathers new files' descriptors, and the bytes of the small ones, so that many of them make one blob.
// The zero value is ready.
type Packer struct {
	// Hurried is for a bulk load, where time counts for more than room. Set it before anything is added.
	Hurried bool

	open   pack
	sealed []sealedPack
	err    error // of the first pack that could not be encoded
}

// sealedPack is a full pack. It is compressed at once, so that a batch of many takes little memory.
type sealedPack struct {
	entries []packEntry
	encoded []byte
}

// hurriedFrom is the average size from which a hurried pack's files are worth the faster codec. The time that
// smaller ones take is mostly that of their rows.
const hurriedFrom = 16 << 10

// packBuffers holds the room for packs' data, of which a bulk load would otherwise clear a megabyte for every batch.
var packBuffers = sync.Pool{New: func() any { return new([packSize]byte) }}

// Packed is the packs that were put, as the store is to list them.
type Packed struct {
	Packs    []store.Pack
	Segments []store.Segment
}

// Describe is [Archive.Describe] for a file whose descriptor is to go in a pack.
func (p *Packer) Describe(f store.File) {
	entry := p.entry(f.ID, 0)
	entry.Version = f.Version
	entry.Descriptor = new(descriptorOf(f))
}

// Add takes all the bytes of a file, which are at most [MaxPacked]. sha is their SHA-256.
func (p *Packer) Add(file model.FileID, data, sha []byte) {
	entry := p.entry(file, len(data))
	entry.Offset = len(p.open.data)
	entry.Size = len(data)
	entry.Sum = shortSum(sha)
	if p.open.data == nil {
		p.open.data = packBuffers.Get().(*[packSize]byte)[:0]
	}
	p.open.data = append(p.open.data, data...)
}

// entry returns a file's entry in the open pack, which it makes sure has room for size more bytes.
func (p *Packer) entry(file model.FileID, size int) *packEntry {
	if len(p.open.data)+size > packSize {
		p.seal()
	}
	n := len(p.open.entries)
	if n == 0 || p.open.entries[n-1].File != file {
		p.open.entries = append(p.open.entries, packEntry{File: file})
	}
	return &p.open.entries[len(p.open.entries)-1]
}

// seal ends the open pack, unless it is empty.
func (p *Packer) seal() {
	if len(p.open.entries) == 0 {
		return
	}
	codec := ""
	if p.Hurried && len(p.open.data) >= hurriedFrom*len(p.open.entries) {
		codec = codecS2
	}
	encoded, err := p.open.encode(codec)
	p.err = cmp.Or(p.err, err)
	p.sealed = append(p.sealed, sealedPack{p.open.entries, encoded})
	if p.open.data != nil {
		packBuffers.Put((*[packSize]byte)(p.open.data[:packSize]))
	}
	p.open = pack{}
}

// PutPacks stores what a packer has gathered, and empties it. Even with an error, it returns the packs that it may
// have put. Unless the store then lists them, give them to [Archive.DropUnlisted].
func (a *Archive) PutPacks(ctx context.Context, packer *Packer) (packed Packed, err error) {
	packer.seal()
	packs, err := packer.sealed, packer.err
	*packer = Packer{Hurried: packer.Hurried}
	if err != nil {
		return packed, err
	}
	for _, p := range packs {
		id := 1 + rand.Int64N(math.MaxInt64)
		packed.Packs = append(packed.Packs, rowOf(id, p.entries))
		packed.Segments = append(packed.Segments, segmentsOf(id, 0, p.entries, len(p.encoded))...)
		if err := a.blobs.Put(ctx, packKey(id, 0), p.encoded); err != nil {
			return packed, err
		}
	}
	return packed, nil
}

// DropUnlisted deletes the packs of a transaction that failed, unless it turns out to have been committed. If that
// fails too, they only take room: a purge still finds them.
func (a *Archive) DropUnlisted(ctx context.Context, packs []store.Pack) {
	if len(packs) == 0 {
		return
	}
	ids := make([]int64, len(packs))
	for i, p := range packs {
		ids[i] = p.ID
	}
	_ = a.db.Index(ctx, func(ix *store.IndexTx) error {
		unlisted, err := ix.UnrecordedPacks(ctx, ids)
		for _, id := range unlisted {
			_ = a.blobs.Delete(ctx, packKey(id, 0))
		}
		return err
	})
}
