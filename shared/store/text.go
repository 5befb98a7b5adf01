package store

import (
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"

	"commander/shared/search"
)

const (
	// compressFrom is the length from which a message is worth compressing. Postgres would compress only the longest.
	compressFrom = 400
	// A message that is shorter than zstdFrom repeats itself too little for zstd. A Huffman code alone makes it about
	// as small, in a fraction of the time.
	zstdFrom = 4 << 10
	// huffmanMark starts such a message, as no zstd frame does.
	huffmanMark = 'H'
)

// The options are constant, so these cannot fail. They are made late for the sake of Lambda's cold start.
var (
	textEncoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(search.MaxRow))
		return e
	})
	textDecoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil)
		return d
	})
)

var huffmanCoders = sync.Pool{New: func() any {
	return &huff0.Scratch{Reuse: huff0.ReusePolicyNone, MaxDecodedSize: zstdFrom}
}}

// storedText is a message's text as its row has it: in one of these two columns.
type storedText struct {
	Body       string
	Compressed []byte
}

func storeText(text string) storedText {
	if len(text) < compressFrom {
		return storedText{Body: text}
	}
	if len(text) >= zstdFrom {
		return storedText{Compressed: textEncoder().EncodeAll([]byte(text), make([]byte, 0, len(text)*3/4))}
	}
	coder := huffmanCoders.Get().(*huff0.Scratch)
	defer huffmanCoders.Put(coder)
	coded, _, err := huff0.Compress1X([]byte(text), coder)
	if err != nil { // it would be no shorter, or is one byte over and over
		return storedText{Body: text}
	}
	return storedText{Compressed: append([]byte{huffmanMark}, coded...)}
}

func (t storedText) read() (string, error) {
	if t.Compressed == nil {
		return t.Body, nil
	}
	text, err := decompressText(t.Compressed)
	if err != nil {
		return "", fmt.Errorf("a message in the index is damaged; run commander reindex: %w", err)
	}
	return text, nil
}

func decompressText(compressed []byte) (string, error) {
	if len(compressed) == 0 {
		return "", errors.New("it is empty")
	}
	if compressed[0] != huffmanMark {
		text, err := textDecoder().DecodeAll(compressed, nil)
		return string(text), err
	}
	coder := huffmanCoders.Get().(*huff0.Scratch)
	defer huffmanCoders.Put(coder)
	table, coded, err := huff0.ReadTable(compressed[1:], coder)
	if err != nil {
		return "", err
	}
	text, err := table.Decompress1X(coded)
	return string(text), err
}

func (t storedText) matches(query search.Query) (bool, error) {
	text, err := t.read()
	_, found := query.Locate(text)
	return found, err
}
