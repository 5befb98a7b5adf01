// Package wsconn makes a stream of bytes of a WebSocket, which every proxy in front of a server already passes.
package wsconn

import (
	"crypto/tls"
	"errors"
	"io"
	"net"

	"github.com/gorilla/websocket"
)

// BufferSize is a write buffer in which most writes are one frame.
const BufferSize = 16 << 10

// Conn sends each write as a binary message. An empty message ends its direction.
// One goroutine may read it, and one other write.
type Conn struct {
	ws      *websocket.Conn
	message io.Reader // the one being read; nil between two
	isEmpty bool      // message has had no bytes so far
}

// New takes ws over.
func New(ws *websocket.Conn) *Conn { return &Conn{ws: ws} }

func (c *Conn) Read(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	for n == 0 && err == nil {
		n, err = c.readMessage(p)
	}
	return n, err
}

// readMessage reads from the current message, or the next. Only the end of an empty one is [io.EOF].
func (c *Conn) readMessage(p []byte) (int, error) {
	if c.message == nil {
		_, next, err := c.ws.NextReader()
		if err != nil {
			return 0, err
		}
		c.message, c.isEmpty = next, true
	}
	n, err := c.message.Read(p)
	if n > 0 {
		c.isEmpty = false
	}
	if errors.Is(err, io.EOF) && !c.isEmpty {
		c.message = nil
		return n, nil
	}
	return n, err
}

func (c *Conn) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if err := c.ws.WriteMessage(websocket.BinaryMessage, p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// CloseWrite ends what is sent. The other direction goes on.
func (c *Conn) CloseWrite() error { return c.ws.WriteMessage(websocket.BinaryMessage, nil) }

// Close ends both directions at once. It skips TLS's own goodbye, which would wait for a peer that has gone.
func (c *Conn) Close() error { return c.transport().Close() }

// DropUnsentOnClose keeps the system from delivering, long after the close, what it could not send before.
func (c *Conn) DropUnsentOnClose() *Conn {
	if tcp, ok := c.transport().(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // it fails only on a connection that has ended
	}
	return c
}

func (c *Conn) transport() net.Conn {
	if secure, ok := c.ws.NetConn().(*tls.Conn); ok {
		return secure.NetConn()
	}
	return c.ws.NetConn()
}
