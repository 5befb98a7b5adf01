// Package websock runs one WebSocket: a bounded queue, one writer, pings, and a close that says why.
//
// A server runs the sockets for changes itself. It hands those of sessions to the host, which takes them up with
// [Resume], so that a key and its echo pass through one process.
package websock

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sys/unix"

	"commander/relay/internal/host/fanout"
	"commander/relay/internal/host/frame"
)

// closeTimeout bounds each step of saying goodbye.
const closeTimeout = time.Second

// Conn is one socket. The goroutine that calls Serve reads, and one other writes.
type Conn struct {
	// Queue takes frames from the moment that the Conn is made.
	Queue *fanout.Queue

	ws   *websocket.Conn
	raw  syscall.RawConn // nil unless it was resumed
	flow *flow
	ctx  context.Context // ends when the socket does
	end  context.CancelCauseFunc

	pingEvery time.Duration
	silence   time.Duration // after which the peer is taken to be gone
}

// New returns a Conn that has no peer yet. A peer that misses two pings is dropped.
func New(pingEvery time.Duration) *Conn {
	c := &Conn{flow: newFlow(), pingEvery: pingEvery, silence: 2*pingEvery + pingEvery/4}
	c.ctx, c.end = context.WithCancelCause(context.Background())
	c.Queue = fanout.NewQueue(func() { c.Drop(Lagging) })
	c.Queue.SetRoom(minWindow)
	return c
}

// Context ends when the socket does, or is dropped.
func (c *Conn) Context() context.Context { return c.ctx }

// Drop closes the socket. It does not block, and only the first reason counts.
func (c *Conn) Drop(why Reason) { c.end(why) }

// Dropped returns why the socket was closed from this side, or "".
func (c *Conn) Dropped() Reason {
	why, _ := errors.AsType[Reason](context.Cause(c.ctx))
	return why
}

// Serve passes each of the peer's messages to handle, and returns once the socket has been closed.
func (c *Conn) Serve(ws *websocket.Conn, handle func(message []byte)) {
	c.ws = ws
	defer ws.Close()
	defer c.end(nil)
	if resumed, ok := ws.NetConn().(*upgraded); ok {
		c.raw = resumed.raw
	}
	ws.SetReadLimit(frame.MaxSize)
	ws.SetPongHandler(func(payload string) error {
		c.Queue.SetRoom(c.flow.acknowledge(payload, time.Now()))
		return ws.SetReadDeadline(time.Now().Add(c.silence))
	})

	written := make(chan struct{})
	go func() {
		defer close(written)
		c.write()
	}()
	// Frees a reader or writer that is waiting for a peer which has stopped.
	context.AfterFunc(c.ctx, func() { time.AfterFunc(2*closeTimeout, func() { ws.Close() }) })
	c.read(handle)
	c.end(nil)
	<-written

	if c.Dropped() == Oversize { // closing with input unread would reset the connection, and lose the code
		_ = ws.NetConn().SetReadDeadline(time.Now().Add(closeTimeout))
		_, _ = io.Copy(io.Discard, ws.NetConn())
	}
}

func (c *Conn) read(handle func([]byte)) {
	for {
		_ = c.ws.SetReadDeadline(time.Now().Add(c.silence)) // a closed socket fails the read
		_, data, err := c.ws.ReadMessage()
		if err == nil {
			if c.ctx.Err() == nil { // once it is dropped, nothing counts until its close frame
				handle(data)
			}
			continue
		}
		switch {
		case errors.Is(err, websocket.ErrReadLimit):
			c.Drop(Oversize)
		case os.IsTimeout(err):
			c.Drop(Silent)
		}
		return
	}
}

// ExpectEcho says that the peer has pressed a key, and waits to see its effect.
func (c *Conn) ExpectEcho() {
	c.Queue.Hurry()
	if c.raw != nil {
		c.Queue.ExpectEcho(c.writeNow)
	}
}

// writeNow writes a small frame if the socket has room, so that it cannot block.
func (c *Conn) writeNow(data []byte) (written bool) {
	var hasRoom bool
	_ = c.raw.Control(func(fd uintptr) { // a closed socket has none
		poll := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
		_, err := unix.Poll(poll, 0)
		hasRoom = err == nil && poll[0].Revents == unix.POLLOUT
	})
	return hasRoom && c.send(data) == nil
}

func (c *Conn) send(data []byte) error { return c.ws.WriteMessage(websocket.TextMessage, data) }

func (c *Conn) write() {
	ping := time.NewTicker(c.pingEvery)
	defer ping.Stop()
	for {
		var err error
		select {
		case <-c.Queue.Ready():
			err = c.Queue.Drain(c.sendInStep)
		case <-ping.C:
			err = c.ping(nil)
		case <-c.ctx.Done():
			c.sayGoodbye()
			return
		}
		if err != nil {
			c.end(nil)
			return
		}
	}
}

func (c *Conn) sayGoodbye() {
	goodbye, known := goodbyes[c.Dropped()]
	if !known {
		return
	}
	if goodbye.flushes {
		if err := c.Queue.Drain(c.send); err != nil {
			return
		}
	}
	message := websocket.FormatCloseMessage(goodbye.code, goodbye.text)
	_ = c.ws.WriteControl(websocket.CloseMessage, message, time.Now().Add(closeTimeout)) // it may have gone
}
