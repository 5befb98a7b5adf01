package line

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A message is its kind, its size on the line, its size once decompressed, and its bytes.
// The two sizes are the same unless it is compressed.
const (
	sentSizeOffset  = 1
	plainSizeOffset = 5
	headerSize      = 9
)

// The kinds of message.
const (
	kindValue = iota // JSON
	kindData         // some of a stream of bytes
	kindEnd          // the end of those bytes, with a [Problem] or null
)

const (
	// MaxValue is the most JSON that one message may have.
	MaxValue = 64 << 20
	// maxItems bounds a value's fields and elements, each of which takes far more memory than JSON.
	maxItems = 1 << 20
	// maxData is the most that a message of any other kind may have.
	maxData = 256 << 10
	// compressFrom spares keys and echoes the work.
	compressFrom = 1 << 10
)

// ErrProtocol is the cause when the other end sends what no Commander would.
var ErrProtocol = errors.New("it broke the protocol")

func errProtocol(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrProtocol, fmt.Sprintf(format, args...))
}

// encoders is a pool, so that an idle machine gives their memory back.
var encoders = sync.Pool{New: func() any {
	encoder, _ := zstd.NewWriter(nil, // only the options could be wrong
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(maxData))
	return encoder
}}

var decoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxValue)) // likewise
	return d
})

func encode(kind byte, body []byte) []byte {
	message := make([]byte, headerSize, headerSize+len(body))
	if len(body) >= compressFrom {
		encoder := encoders.Get().(*zstd.Encoder)
		message = encoder.EncodeAll(body, message)
		encoders.Put(encoder)
	}
	compressedSize := len(message) - headerSize
	isWorthIt := compressedSize > 0 && compressedSize < len(body)
	if !isWorthIt {
		message = append(message[:headerSize], body...)
	}
	message[0] = kind
	binary.BigEndian.PutUint32(message[sentSizeOffset:], uint32(len(message)-headerSize))
	binary.BigEndian.PutUint32(message[plainSizeOffset:], uint32(len(body)))
	return message
}

// decode reads one message. A value may have at most limit bytes.
func decode(r io.Reader, limit int) (kind byte, body []byte, err error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	kind = header[0]
	sent := int(binary.BigEndian.Uint32(header[sentSizeOffset:]))
	size := int(binary.BigEndian.Uint32(header[plainSizeOffset:]))
	if kind != kindValue {
		limit = maxData
	}
	if kind > kindEnd || sent > size || size > limit {
		return 0, nil, errProtocol("a message of kind %d has %d bytes", kind, size)
	}
	// It grows with what arrives, and not with what is announced.
	received := bytes.NewBuffer(make([]byte, 0, min(sent, maxData)+bytes.MinRead))
	if _, err := io.CopyN(received, r, int64(sent)); err != nil {
		return 0, nil, err
	}
	body = received.Bytes()
	if sent < size {
		body, err = decoder().DecodeAll(body, make([]byte, 0, size))
		if err != nil {
			return 0, nil, errProtocol("a message cannot be decompressed: %v", err)
		}
	}
	isWorthCounting := kind == kindValue && len(body) > maxItems
	if isWorthCounting && countItems(body) > maxItems {
		return 0, nil, errProtocol("a message has over %d items", maxItems)
	}
	return kind, body, nil
}

// countItems counts the commas outside the strings of some JSON.
func countItems(text []byte) (count int) {
	isInString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			isInString = !isInString
		case c == ',' && !isInString:
			count++
		}
	}
	return count
}
