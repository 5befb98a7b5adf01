package archive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"commander/shared/blob"
	"commander/shared/model"
	"commander/shared/store"
)

// A pack is the blob
//
//	transcripts/packs/<id>-<revision>.pack
//
// It starts with a skippable frame that holds its entries, as JSON in zstd, and goes on with their bytes, end to end,
// as labelled zstd frames or as an S2 stream. A purge writes the next revision, with zeros in the place of what it
// deletes, so every other file is at the same offset in every revision.
const (
	packRoot      = keyRoot + "packs/"
	packFormat    = "%016x-%08x.pack"
	entriesMagic  = "\x51\x2a\x4d\x18"
	entriesOffset = len(entriesMagic) + 4 // after the magic number and the length

	// MaxPacked is the size of the largest file that goes in a pack.
	MaxPacked = 256 << 10
	// A pack is small, as S3 gives all of it to each reader, and a purge rewrites it. So are its frames, as the reader
	// of one file decompresses those that it lies in.
	packSize      = 1 << 20
	packFrameSize = 64 << 10
)

func packKey(id int64, revision int) string { return packRoot + fmt.Sprintf(packFormat, id, revision) }

func packPrefix(id int64) string { return fmt.Sprintf("%s%016x-", packRoot, id) }

func parsePackKey(key string) (id int64, revision int, ok bool) {
	_, err := fmt.Sscanf(key, packRoot+packFormat, &id, &revision)
	return id, revision, err == nil
}

// packEntry is a file's descriptor, its bytes from the start, or both.
type packEntry struct {
	File       model.FileID `json:"file"`
	Version    int64        `json:"version,omitempty"` // of the file's row, when it was described
	Descriptor *descriptor  `json:"descriptor,omitempty"`
	Offset     int          `json:"offset,omitempty"`
	Size       int          `json:"size,omitempty"`
	Sum        string       `json:"sum,omitempty"`
}

// pack is a pack's content.
type pack struct {
	entries []packEntry
	data    []byte
}

func (p *pack) encode(codec string) ([]byte, error) {
	entries, err := json.Marshal(p.entries)
	if err != nil {
		return nil, err
	}
	encoded := make([]byte, entriesOffset)
	copy(encoded, entriesMagic)
	encoded = encoder().EncodeAll(entries, encoded)
	binary.LittleEndian.PutUint32(encoded[len(entriesMagic):], uint32(len(encoded)-entriesOffset))
	if codec != codecS2 {
		encoded = slices.Grow(encoded, len(p.data)/2)
		return appendFrames(encoded, p.data, packFrameSize), nil
	}
	compressor := s2Compressors.Get().(*s2Compressor)
	defer s2Compressors.Put(compressor)
	stream, err := compressor.compress(p.data)
	return append(encoded, stream...), err
}

// framesOffset returns where a pack's entries end.
func framesOffset(encoded io.ReaderAt) (int64, error) {
	var header [entriesOffset]byte
	if _, err := encoded.ReadAt(header[:], 0); err != nil || !bytes.HasPrefix(header[:], []byte(entriesMagic)) {
		return 0, errors.Join(errors.New("it does not start as a pack does"), err)
	}
	return int64(entriesOffset) + int64(binary.LittleEndian.Uint32(header[len(entriesMagic):])), nil
}

func decodeEntries(encoded []byte) (entries []packEntry, err error) {
	end, err := framesOffset(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	text, err := decoder().DecodeAll(encoded[entriesOffset:min(end, int64(len(encoded)))], nil)
	if err != nil {
		return nil, err
	}
	return entries, json.Unmarshal(text, &entries)
}

// readPack returns the entries of the pack with a key, and the blob itself.
func (a *Archive) readPack(ctx context.Context, key string) (entries []packEntry, encoded []byte, err error) {
	content, err := OpenBlob(ctx, a.blobs, key)
	if err != nil {
		return nil, nil, err
	}
	defer content.Close()
	if encoded, err = io.ReadAll(content); err != nil {
		return nil, nil, err
	}
	if entries, err = decodeEntries(encoded); err != nil {
		return nil, nil, damage(key, err)
	}
	return entries, encoded, nil
}

// unpack returns a segment's bytes from its pack. They are good until the decompressor's next use.
func (d *decompressor) unpack(encoded io.ReaderAt, s store.Segment) ([]byte, error) {
	start, err := framesOffset(encoded)
	if err != nil {
		return nil, err
	}
	offset := int64(s.PackOffset)
	compressed := io.NewSectionReader(encoded, start, MaxSegment)
	codec, size := framingOf(compressed)
	at, skipped := seekFrame(compressed, codec, size, offset)
	end := offset + s.Stop - s.Start - skipped
	if end > int64(len(d.frame)) {
		return nil, errors.New("its frames cannot be told apart")
	}
	frames, err := d.from(compressed, codec, at)
	if err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(frames, d.frame[:end]); err != nil {
		return nil, err
	}
	// This also tells a file from the zeros that a purge has left in its place.
	data := d.frame[offset-skipped : end]
	if sum := sha256.Sum256(data); shortSum(sum[:]) != s.Sum {
		return nil, errors.New("it does not hold the file's bytes")
	}
	return data, nil
}

// framingOf tells a pack's codec by the first byte after its entries, and returns the size of its frames too.
func framingOf(compressed io.ReaderAt) (codec string, size int64) {
	var first [1]byte
	if _, err := compressed.ReadAt(first[:], 0); err == nil && first[0] == s2NameType {
		return codecS2, s2FrameSize
	}
	return "", packFrameSize
}

// segmentsOf returns the segments of a pack's entries. They share its stored size by their own sizes.
func segmentsOf(id int64, revision int, entries []packEntry, stored int) (segments []store.Segment) {
	var total int64
	for _, e := range entries {
		total += int64(e.Size)
	}
	for _, e := range entries {
		if e.Size > 0 {
			segments = append(segments, store.Segment{
				File:         e.File,
				Stop:         int64(e.Size),
				Sum:          e.Sum,
				Stored:       int64(stored) * int64(e.Size) / total,
				Pack:         id,
				PackRevision: revision,
				PackOffset:   e.Offset,
			})
		}
	}
	return segments
}

func rowOf(id int64, entries []packEntry) store.Pack {
	row := store.Pack{ID: id, Files: make([]model.FileID, len(entries))}
	for i, e := range entries {
		row.Files[i] = e.File
	}
	return row
}

// OpenBlob opens the blob with a key. If that is a pack which a purge has rewritten since, it opens the new one.
func OpenBlob(ctx context.Context, blobs blob.Store, key string) (io.ReadCloser, error) {
	content, err := blobs.Get(ctx, key)
	if !errors.Is(err, blob.ErrNotFound) {
		return content, err
	}
	id, _, isPack := parsePackKey(key)
	const attempts = 5 // as the next purge may come between the listing and the reading
	for i := 0; isPack && i < attempts && errors.Is(err, blob.ErrNotFound); i++ {
		revisions, failure := listKeys(ctx, blobs, packPrefix(id))
		if failure != nil {
			return nil, failure
		}
		if len(revisions) > 0 {
			content, err = blobs.Get(ctx, slices.Min(revisions))
		}
	}
	return content, err
}

func listKeys(ctx context.Context, blobs blob.Store, prefix string) (keys []string, err error) {
	for info, err := range blobs.List(ctx, prefix) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, info.Key)
	}
	return keys, nil
}

// fullestPacks returns the earliest revision of every pack in the blob store, which has all that the later ones have.
func (a *Archive) fullestPacks(ctx context.Context) (map[int64]int, error) {
	keys, err := listKeys(ctx, a.blobs, packRoot)
	revisions := make(map[int64]int, len(keys))
	for _, key := range slices.Backward(keys) {
		if id, revision, ok := parsePackKey(key); ok {
			revisions[id] = revision
		}
	}
	return revisions, err
}
