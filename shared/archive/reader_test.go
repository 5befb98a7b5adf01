package archive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"testing"

	"commander/shared/blob"
	"commander/shared/blob/dirblob"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

func numbered(size int) []byte {
	var data []byte
	for i := 0; len(data) < size; i++ {
		data = fmt.Appendln(data, "line", i*i)
	}
	return data[:size]
}

func compress(data []byte) []byte { return appendFrames(nil, data, frameSize) }

// readFrom reads a file that is one segment, whose blob is packed.
func readFrom(t *testing.T, packed []byte, size, offset int64) ([]byte, error) {
	t.Helper()
	blobs, err := dirblob.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	segment := store.Segment{Stop: size, Sum: "0123456789abcdef", Stored: int64(len(packed))}
	if err := blobs.Put(t.Context(), segmentKey(segment), packed); err != nil {
		t.Fatal(err)
	}
	a := &Archive{blobs: blobs, segments: func(context.Context, model.FileID, int64) ([]store.Segment, error) {
		return []store.Segment{segment}, nil
	}}
	content, err := a.Open(t.Context(), store.File{Size: size}, offset)
	if err != nil {
		t.Fatal(err)
	}
	defer content.Close()
	return io.ReadAll(content)
}

func TestASegmentIsReadFromAnyOffsetHoweverItIsFramed(t *testing.T) {
	for _, size := range []int64{10, frameSize, 2*frameSize + 5} {
		data := numbered(int(size))
		if whole, err := decoder().DecodeAll(compress(data), nil); err != nil || !bytes.Equal(whole, data) {
			t.Errorf("%d bytes: a plain decoder gives %d: %v", size, len(whole), err)
		}
		for name, packed := range map[string][]byte{"frames": compress(data), "one frame": encoder().EncodeAll(data, nil)} {
			for _, offset := range []int64{0, 1, min(frameSize, size), size - 1} {
				if got, err := readFrom(t, packed, size, offset); err != nil || !bytes.Equal(got, data[offset:]) {
					t.Errorf("%d bytes in %s, from %d: got %d: %v", size, name, offset, len(got), err)
				}
			}
		}
	}
}

func TestNothingOfADamagedFrameIsRead(t *testing.T) {
	data := numbered(3 * frameSize)
	firstFrameEnd, _ := seekFrame(bytes.NewReader(compress(data)), "", frameSize, frameSize)
	for name, damage := range map[string]func([]byte) []byte{
		"its checksum": func(packed []byte) []byte { packed[firstFrameEnd-1]++; return packed },
		"its content":  func(packed []byte) []byte { packed[firstFrameEnd/2]++; return packed },
		"cut short":    func(packed []byte) []byte { return packed[:firstFrameEnd/2] },
		"empty":        func([]byte) []byte { return nil },
	} {
		got, err := readFrom(t, damage(compress(data)), int64(len(data)), 0)
		if err == nil || fault.From(err).Code != CodeUnreadable || len(got) > 0 {
			t.Errorf("%s: got %d bytes: %v", name, len(got), err)
		}
	}
}

func TestManySmallSegmentsAreReadInOrderUpToAMissingOne(t *testing.T) {
	blobs, err := dirblob.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var segments []store.Segment
	a := &Archive{blobs: blobs, segments: func(context.Context, model.FileID, int64) ([]store.Segment, error) {
		return segments, nil
	}}
	const each, count, missing = 100, 24, 20
	data := numbered(each * count)
	for start := int64(0); start < each*count; start += each {
		segment, err := a.Append(t.Context(), 1, start, data[start:start+each], make([]byte, sumLength))
		if err != nil {
			t.Fatal(err)
		}
		segments = append(segments, segment)
	}
	if err := blobs.Delete(t.Context(), segmentKey(segments[missing])); err != nil {
		t.Fatal(err)
	}
	content, err := a.Open(t.Context(), store.File{Size: each * count}, 7)
	if err != nil {
		t.Fatal(err)
	}
	defer content.Close()
	if got, err := io.ReadAll(content); !isUnreadable(err) || !bytes.Equal(got, data[7:each*missing]) {
		t.Errorf("got %d bytes: %v", len(got), err)
	}
}

// streamsOnly is a store whose blobs can only be read from their start, as S3's can.
type streamsOnly struct{ blob.Store }

func (s streamsOnly) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	data, err := blob.ReadAll(ctx, s.Store, key)
	return io.NopCloser(bytes.NewReader(data)), err
}

func TestPackedAndFastSegmentsAreReadFromAnyOffset(t *testing.T) {
	t.Run("zstd", func(t *testing.T) { readPacked(t, Packer{}) })
	t.Run("S2", func(t *testing.T) { readPacked(t, Packer{Hurried: true}) })
}

func readPacked(t *testing.T, packer Packer) {
	files, err := dirblob.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var segments []store.Segment
	a := &Archive{blobs: files, segments: func(_ context.Context, id model.FileID, _ int64) ([]store.Segment, error) {
		return slices.DeleteFunc(slices.Clone(segments), func(s store.Segment) bool { return s.File != id }), nil
	}}
	sizes := []int{
		1, packFrameSize - 1, 7, MaxPacked, MaxPacked, MaxPacked, MaxPacked, 300, // packed
		MaxPacked + 1, 3*frameSize + 5,
	}
	for i, size := range sizes {
		data := numbered(size + i)[i:]
		sum := sha256.Sum256(data)
		if size <= MaxPacked {
			packer.Add(model.FileID(i), data, sum[:])
			continue
		}
		segment, err := a.AppendFast(t.Context(), model.FileID(i), 0, data, sum[:])
		if err != nil {
			t.Fatal(err)
		}
		segments = append(segments, segment)
	}
	packed, err := a.PutPacks(t.Context(), &packer)
	if err != nil || len(packed.Packs) != 2 {
		t.Fatalf("%d packs: %v", len(packed.Packs), err)
	}
	segments = append(segments, packed.Segments...)
	for _, a.blobs = range []blob.Store{files, streamsOnly{files}} {
		for i, size := range sizes {
			for _, offset := range []int{0, size / 2, min(2*frameSize, size), size - 1} {
				content, _ := a.Open(t.Context(), store.File{ID: model.FileID(i), Size: int64(size)}, int64(offset))
				got, err := io.ReadAll(content)
				if err != nil || !bytes.Equal(got, numbered(size + i)[i+offset:]) {
					t.Errorf("%d bytes in %T, from %d: got %d: %v", size, a.blobs, offset, len(got), err)
				}
				content.Close()
			}
		}
	}
}

func TestAPackThatIsDamagedAnywhereNeverGivesWrongBytes(t *testing.T) {
	t.Run("zstd", func(t *testing.T) { damagePack(t, "") })
	t.Run("S2", func(t *testing.T) { damagePack(t, codecS2) })
}

func damagePack(t *testing.T, codec string) {
	data := numbered(s2FrameSize + 500)
	sum := sha256.Sum256(data)
	var packer Packer
	packer.Add(1, data, sum[:])
	encoded, err := packer.open.encode(codec)
	if err != nil {
		t.Fatal(err)
	}
	segment := segmentsOf(1, 0, packer.open.entries, len(encoded))[0]
	d := decompressors.Get().(*decompressor)
	for at := 0; at < len(encoded); at += 1 + at/20 {
		changed := bytes.Clone(encoded)
		changed[at]++
		for _, damaged := range [][]byte{changed, encoded[:at]} {
			_, _ = decodeEntries(damaged) // it must not panic
			if got, err := d.unpack(bytes.NewReader(damaged), segment); err == nil && !bytes.Equal(got, data) {
				t.Errorf("damage at byte %d gave other bytes", at)
			}
		}
	}
}
