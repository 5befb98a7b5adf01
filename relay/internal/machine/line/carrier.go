package line

import (
	"encoding/binary"
	"io"
	"sync/atomic"
)

// carrier is the stream under a line.
type carrier struct {
	io.ReadWriteCloser
	reads  atomic.Int64 // shows whether anything arrives
	header []byte       // of a frame whose body is the next write
}

func (c *carrier) Read(p []byte) (int, error) {
	n, err := c.ReadWriteCloser.Read(p)
	c.reads.Add(1)
	return n, err
}

// Write joins a frame's header to its body, which yamux writes apart. A key would otherwise be two packets.
func (c *carrier) Write(p []byte) (int, error) {
	if len(c.header) > 0 {
		frame := append(c.header, p...)
		c.header = frame[:0]
		_, err := c.ReadWriteCloser.Write(frame)
		return len(p), err
	}
	if announcesBody(p) {
		c.header = append(c.header, p...)
		return len(p), nil
	}
	return c.ReadWriteCloser.Write(p)
}

// announcesBody reports whether a body follows the header of a yamux frame.
func announcesBody(header []byte) bool {
	const typeOffset, lengthOffset = 1, 8
	const dataFrame = 0
	return header[typeOffset] == dataFrame && binary.BigEndian.Uint32(header[lengthOffset:]) > 0
}
