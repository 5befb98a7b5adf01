package archive

import (
	"bytes"
	"crypto/sha256"
	"testing"

	"commander/shared/model"
)

// FuzzPack packs some files, which are the lines of content, and overwrites a part of the pack. Whatever that is,
// a file is read as it was or not at all.
func FuzzPack(f *testing.F) {
	for _, isFast := range []bool{false, true} {
		f.Add([]byte("one\ntwo two two two two\nthree"), isFast, uint16(0), []byte{})
		f.Add([]byte("one\ntwo"), isFast, uint16(4), []byte{0xff, 0xff})
	}
	d := decompressors.Get().(*decompressor)
	f.Fuzz(func(t *testing.T, content []byte, isFast bool, at uint16, damage []byte) {
		var (
			p     pack
			files [][]byte
		)
		p.data = content[:min(len(content), MaxPacked)]
		offset := 0
		for data := range bytes.Lines(p.data) {
			sum := sha256.Sum256(data)
			entry := packEntry{File: model.FileID(len(files)), Offset: offset, Size: len(data), Sum: shortSum(sum[:])}
			p.entries = append(p.entries, entry)
			files = append(files, data)
			offset += len(data)
		}
		codec := ""
		if isFast {
			codec = codecS2
		}
		encoded, err := p.encode(codec)
		if err != nil {
			t.Fatal(err)
		}
		isIntact := copy(encoded[int(at)%len(encoded):], damage) == 0

		entries, err := decodeEntries(encoded)
		if isIntact && (err != nil || len(entries) != len(files)) {
			t.Fatalf("%d entries are read back as %d: %v", len(files), len(entries), err)
		}
		for _, segment := range segmentsOf(1, 0, p.entries, len(encoded)) {
			got, err := d.unpack(bytes.NewReader(encoded), segment)
			if (isIntact || err == nil) && !bytes.Equal(got, files[segment.File]) {
				t.Fatalf("%q is read back as %q: %v", files[segment.File], got, err)
			}
		}
	})
}
