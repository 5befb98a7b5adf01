package ingest

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"sync/atomic"
	"syscall"

	"github.com/klauspost/compress/zstd"

	"commander/relay/internal/machine"
	"commander/shared/store"
)

const (
	// A file up to verifyWhole is hashed whole at each append. Of a larger one only the edges are checked, until it
	// falls quiet.
	verifyWhole = 1 << 20
	edgeSize    = 16 << 10
	readAhead   = 256 << 10
	maxWindow   = 128 << 20 // of a compressed file
)

var errDamaged = errors.New("the compressed file is damaged")

// isGone reports whether err means that there is no such file.
func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, machine.ErrNotRegular)
}

// diskFile is an open file, up to the size that it had when it was opened.
type diskFile struct {
	machine.FileStatus
	file       machine.File
	content    io.ReaderAt // the file, or what stands in for it
	compressed bool
	decoder    *zstd.Decoder
	bytesRead  *atomic.Int64
}

func (r *root) open(ctx context.Context, e entry) (*diskFile, error) {
	r.opens.Add(1)
	file, err := r.files.Open(ctx, r.Path, e.path)
	if err != nil {
		return nil, err
	}
	return &diskFile{
		FileStatus: file.Status(),
		file:       file,
		content:    file,
		compressed: e.file.Compressed,
		bytesRead:  &r.bytesRead,
	}, nil
}

// ReadAt reads the file as it is on the disk.
func (d *diskFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.content.ReadAt(p, offset)
	d.bytesRead.Add(int64(n))
	return n, err
}

func (d *diskFile) Close() error {
	if d.decoder != nil {
		d.decoder.Close()
	}
	return d.file.Close()
}

// from reads the content, decompressed, from offset on. It ends the reader that it gave before.
func (d *diskFile) from(offset int64) (r io.Reader, err error) {
	if !d.compressed {
		return io.NewSectionReader(d, offset, max(d.Size-offset, 0)), nil
	}
	if d.decoder == nil {
		d.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
	}
	// The decoder asks for a few bytes at a time, and each read is a call to the machine.
	buffered := bufio.NewReaderSize(io.NewSectionReader(d, 0, d.Size), readAhead)
	if err := d.decoder.Reset(buffered); err != nil {
		return nil, err
	}
	r = decompressed{d.decoder}
	if _, err = io.CopyN(io.Discard, r, offset); errors.Is(err, io.EOF) {
		err = nil
	}
	return r, err
}

// decompressed tells bad content from a bad disk.
type decompressed struct{ io.Reader }

func (d decompressed) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	_, ofDisk := errors.AsType[*fs.PathError](err)
	if err != nil && !errors.Is(err, io.EOF) && !ofDisk {
		err = fmt.Errorf("%w (%s)", errDamaged, err.Error())
	}
	return n, err
}

// edges is a checksum of the inode, and of both ends of the first size bytes. It is 0 where it would not be used.
func (d *diskFile) edges(size int64) int64 {
	if d.compressed || size <= verifyWhole {
		return 0
	}
	sum, edge := uint32(d.Inode), make([]byte, edgeSize)
	for _, offset := range []int64{0, size - edgeSize} {
		if _, err := d.ReadAt(edge, offset); err != nil {
			return 0
		}
		sum = crc32.Update(sum, crc32.IEEETable, edge)
	}
	return 1<<32 | int64(sum) // never 0
}

// startsWith reports whether the content starts with the bytes that f has staged.
func (d *diskFile) startsWith(f store.File, thorough bool) (bool, error) {
	if !d.compressed && d.Size < f.Size {
		return false, nil
	}
	edgesWillDo := !thorough && d.Size > f.Size && f.Edges != 0
	if edgesWillDo && f.Edges == d.edges(f.Size) {
		return true, nil
	}
	if !d.compressed && d.content == d.file { // the machine hashes it, so that its bytes need not cross a link
		d.bytesRead.Add(f.Size)
		sum, err := d.file.Digest(f.Size)
		return bytes.Equal(sum, f.SHA256), err
	}
	r, err := d.from(0)
	if err != nil {
		return false, err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, io.LimitReader(r, f.Size))
	return bytes.Equal(sum.Sum(nil), f.SHA256), err
}

// endsBy reports whether the content has no more than size bytes.
func (d *diskFile) endsBy(size int64) bool {
	r, err := d.from(size)
	if err == nil {
		_, err = r.Read(make([]byte, 1))
	}
	return errors.Is(err, io.EOF)
}
