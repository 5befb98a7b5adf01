package line

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"commander/shared/fault"
)

// ErrBroken means that a stream ended before its time, with its line or because either end closed it.
var ErrBroken = errors.New("the stream broke off")

// Stream is one call. After the request and its reply, it may go on to carry values and bytes both ways.
// One goroutine at a time may read it, and any may write.
type Stream struct {
	// OnValue, if set, is given the values that come between the bytes.
	OnValue func(json.RawMessage)

	line       *Line
	stream     *yamux.Stream
	writing    sync.Mutex
	isClosed   atomic.Bool
	hasReplied bool
	unread     []byte
}

// Close ends the stream, and any read or write of it that is under way. What has been sent still arrives.
func (s *Stream) Close() error {
	s.isClosed.Store(true)
	_ = s.stream.SetDeadline(time.Now()) // it never fails
	return s.stream.Close()
}

func (s *Stream) send(kind byte, body []byte) error {
	message := encode(kind, body)
	select {
	case s.line.written <- struct{}{}:
	default:
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.line.pacer.write(s.stream, message); err != nil {
		return ErrBroken
	}
	return nil
}

func (s *Stream) receive(limit int) (kind byte, body []byte, err error) {
	kind, body, err = decode(s.stream, limit)
	isCutOff := err != nil && !errors.Is(err, ErrProtocol)
	if isCutOff || s.isClosed.Load() {
		return 0, nil, ErrBroken
	}
	return kind, body, err
}

// Send sends a value.
func (s *Stream) Send(value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(body) > MaxValue {
		return fault.New(http.StatusRequestEntityTooLarge,
			"that is more than the %d MiB that may pass between a server and a machine at once", MaxValue>>20)
	}
	return s.send(kindValue, body)
}

// Receive waits for a value.
func (s *Stream) Receive(into any) error {
	kind, body, err := s.receive(MaxValue)
	switch {
	case err != nil:
		return err
	case kind != kindValue:
		return errProtocol("bytes came in place of a value")
	}
	return unmarshal(body, into)
}

func unmarshal(body []byte, into any) error {
	if err := json.Unmarshal(body, into); err != nil {
		return errProtocol("%.200v", err)
	}
	return nil
}

// Write sends bytes.
func (s *Stream) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, maxData) {
		if err := s.send(kindData, piece); err != nil {
			return written, err
		}
		written += len(piece)
	}
	return written, nil
}

// End follows the last of the bytes. Their reader gets cause, or [io.EOF] for nil. More may be written afterwards.
func (s *Stream) End(cause error) error {
	body, _ := json.Marshal(ProblemOf(cause)) // it has only strings and numbers
	return s.send(kindEnd, body)
}

var copyBuffers = sync.Pool{New: func() any { return new([maxData]byte) }}

// Copy sends all that r has, and then its end. It returns the first failure, whether that is r's or the stream's.
func (s *Stream) Copy(r io.Reader) error {
	buffer := copyBuffers.Get().(*[maxData]byte)
	defer copyBuffers.Put(buffer)
	_, err := io.CopyBuffer(s, struct{ io.Reader }{r}, buffer[:]) // r's own WriteTo would choose smaller pieces
	return cmp.Or(err, s.End(err))
}

// Read returns [io.EOF] only where the other end has said so. Bytes that merely stop are [ErrBroken].
func (s *Stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		kind, body, err := s.receive(maxData)
		switch {
		case err != nil:
			return 0, err
		case kind == kindData:
			s.unread = body
		case kind == kindEnd:
			return 0, endOf(body)
		case s.OnValue != nil:
			s.OnValue(body)
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func endOf(body []byte) error {
	var cause *Problem
	if err := unmarshal(body, &cause); err != nil {
		return err
	}
	if cause == nil {
		return io.EOF
	}
	return cause.Err()
}

// AwaitClose returns once either end has closed the stream. It drops whatever arrives.
func (s *Stream) AwaitClose() { _, _ = io.Copy(io.Discard, s.stream) }

// CloseWrite is End without a cause, which makes a stream a [machine.Conn].
func (s *Stream) CloseWrite() error { return s.End(nil) }
