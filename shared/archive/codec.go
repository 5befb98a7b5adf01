package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// A segment is compressed in frames, so that a reader can start in the middle of it. These are their sizes.
const (
	frameSize   = 256 << 10
	s2FrameSize = 128 << 10
)

// codecS2 is for the larger files of a bulk load. It takes a third of zstd's time, and a third more room.
const codecS2 = "s2"

func frameSizeOf(codec string) int64 {
	if codec == codecS2 {
		return s2FrameSize
	}
	return frameSize
}

// Each zstd frame but the last follows a label: a skippable frame, which any zstd program steps over, that holds its
// compressed length. A segment that is one long frame is read as well, from its start.
const (
	labelPrefix = "\x50\x2a\x4d\x18\x04\x00\x00\x00" // a skippable frame's magic number, and its length
	labelSize   = len(labelPrefix) + 4
)

// An S2 stream is a name and then chunks, each of which starts with a byte for its type and three for its length.
const (
	s2NameType        = 0xff
	s2NameSize        = 10
	s2ChunkHeaderSize = 4
)

// zstdWindow fits the processor's cache. A larger one is slower, and compresses transcripts no better.
const zstdWindow = 512 << 10

// The options are constant, so these cannot fail. They are made late for the sake of Lambda's cold start.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2),
			zstd.WithWindowSize(zstdWindow))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(16*MaxSegment))
		return d
	})
)

// appendFrames compresses data with zstd, in frames of size bytes.
func appendFrames(compressed, data []byte, size int) []byte {
	for ; len(data) > size; data = data[size:] {
		compressed = append(compressed, labelPrefix+"\x00\x00\x00\x00"...)
		start := len(compressed)
		compressed = encoder().EncodeAll(data[:size], compressed)
		binary.LittleEndian.PutUint32(compressed[start-4:], uint32(len(compressed)-start))
	}
	return encoder().EncodeAll(data, compressed)
}

// s2Compressor is reused, as making one costs as much as compressing a frame.
type s2Compressor struct {
	writer *s2.Writer
	output bytes.Buffer
}

var s2Compressors = sync.Pool{New: func() any {
	return &s2Compressor{writer: s2.NewWriter(nil, s2.WriterBlockSize(s2FrameSize), s2.WriterConcurrency(1))}
}}

// compress returns bytes that are good until its next call.
func (c *s2Compressor) compress(data []byte) ([]byte, error) {
	c.output.Reset()
	c.writer.Reset(&c.output)
	err := errors.Join(c.writer.EncodeBuffer(data), c.writer.Flush())
	return c.output.Bytes(), err
}

// seekFrame finds the last frame that starts within the first n decompressed bytes, as far as the frames say where
// they end. It returns the frame's offset in the compressed bytes, and in the decompressed ones.
func seekFrame(compressed io.ReaderAt, codec string, size, n int64) (at, skipped int64) {
	if codec == codecS2 {
		at = s2NameSize
	}
	for skipped+size <= n {
		length, ok := frameLength(compressed, codec, at)
		if !ok {
			break
		}
		at += length
		skipped += size
	}
	return at, skipped
}

func frameLength(compressed io.ReaderAt, codec string, at int64) (length int64, ok bool) {
	var header [labelSize]byte
	if _, err := compressed.ReadAt(header[:], at); err != nil {
		return 0, false
	}
	if codec == codecS2 {
		return s2ChunkHeaderSize + int64(binary.LittleEndian.Uint32(header[:])>>8), true
	}
	length = int64(labelSize) + int64(binary.LittleEndian.Uint32(header[len(labelPrefix):]))
	return length, bytes.HasPrefix(header[:], []byte(labelPrefix))
}

// decompressor is what it takes to read a segment. Making one costs more than a page does.
type decompressor struct {
	blob  bytes.Buffer // for a store that gives only streams
	zstd  *zstd.Decoder
	s2    *s2.Reader
	frame [s2FrameSize + MaxPacked]byte // room for a frame, or for a packed file from the start of its frame
}

var decompressors = sync.Pool{New: func() any {
	// The options are constant, so this cannot fail.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(16*MaxSegment))
	return &decompressor{
		zstd: decoder,
		s2:   s2.NewReader(nil, s2.ReaderMaxBlockSize(s2FrameSize), s2.ReaderIgnoreStreamIdentifier()),
	}
}}

// from reads the frames that start at an offset in the compressed bytes.
func (d *decompressor) from(compressed io.ReaderAt, codec string, at int64) (io.Reader, error) {
	const more = 1 << 40 // than any blob has
	frames := io.NewSectionReader(compressed, at, more)
	if codec == codecS2 {
		d.s2.Reset(frames)
		return d.s2, nil
	}
	return d.zstd, d.zstd.Reset(frames)
}

// readFrame fills frame. Unlike io.ReadFull, it keeps an error that comes with the last bytes, as a checksum's does.
func readFrame(frames io.Reader, frame []byte) error {
	for filled := 0; filled < len(frame); {
		n, err := frames.Read(frame[filled:])
		filled += n
		if err != nil && (filled < len(frame) || err != io.EOF) {
			return err
		}
	}
	return nil
}
