package remote

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
)

// file is open on the machine for as long as its stream is.
type file struct {
	m       *Machine
	path    string
	status  machine.FileStatus
	release func()

	mu     sync.Mutex
	stream *line.Stream
}

func (f *file) Status() machine.FileStatus { return f.status }

func (f *file) Close() error {
	f.release()
	return nil
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.fetch(p, Read{Offset: offset, Size: int64(len(p))})
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *file) Digest(size int64) ([]byte, error) {
	sum := make([]byte, sha256.Size)
	n, err := f.fetch(sum, Read{Size: size, IsDigest: true})
	if err == nil && n < len(sum) { // the caller would take the file for a different one
		return nil, f.fail(fmt.Errorf("%w: a digest has %d bytes", line.ErrProtocol, n))
	}
	return sum, err
}

// fetch fills p with the answer to a read.
func (f *file) fetch(p []byte, read Read) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.stream.Send(read); err != nil {
		return 0, f.fail(err)
	}
	n, err := readToEnd(f.stream, p)
	if err != nil {
		return n, f.fail(err)
	}
	return n, nil
}

// fail closes the file. Every failure is reported as the disk's, since the caller would otherwise take a lost link
// for a damaged file.
func (f *file) fail(cause error) error {
	f.release()
	return &fs.PathError{Op: "read", Path: f.path, Err: f.m.explain(context.Background(), cause)}
}

// readToEnd reads into p up to the end of the stream's bytes, which must fit.
func readToEnd(s *line.Stream, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = s.Read(p[n:])
		n += more
	}
	if err == nil { // p is full, so the end must come next
		_, err = s.Read(make([]byte, 1))
	}
	if err == nil {
		return n, fmt.Errorf("%w: more bytes came than were asked for", line.ErrProtocol)
	}
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}
