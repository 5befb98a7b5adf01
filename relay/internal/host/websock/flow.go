package websock

import (
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// The buffers between a node and a viewer can hold megabytes, which on a slow link is minutes of output that nothing
// can overtake. So only a window of bytes is sent ahead of what the peer has read, and the rest waits in the queue,
// where it can be skipped. Every WebSocket client answers a ping once it has read up to it, so pings do the measuring.
const (
	minWindow, maxWindow = 32 << 10, 4 << 20
	// The window grows while an answer takes less than quick, and shrinks while it takes more than slow. Both are
	// beyond the least time that any has taken.
	quick, slow = 100 * time.Millisecond, 300 * time.Millisecond
	// askAgain is how often a peer that owes an answer is asked for it. One that has never answered is not waited for
	// any longer than this.
	askAgain = 2 * time.Second
)

// flow keeps a socket's window. It does no I/O, and is safe for concurrent use.
type flow struct {
	answered chan struct{} // signals each answer

	mu        sync.Mutex
	window    int
	sent      int    // how many bytes have been written
	asked     int    // how many had been at the last ping
	read      int    // how many had been at the last ping that was answered
	pings     []ping // those that have not been answered, oldest first
	leastTrip time.Duration
	heard     bool // the peer has answered a ping
	deaf      bool // the peer has let the first ping go unanswered, and so is not waited for
}

type ping struct {
	sent   int
	at     time.Time
	filled bool // at least half of the window was in use
}

func newFlow() *flow { return &flow{answered: make(chan struct{}, 1), window: minWindow} }

// add counts bytes that were written, and returns the payload of a ping if one is due.
func (f *flow) add(n int, now time.Time) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sent += n
	if f.deaf || f.sent-f.asked < f.window/4 {
		return nil
	}
	return f.askLocked(now)
}

// ask returns the payload of a ping.
func (f *flow) ask(now time.Time) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.askLocked(now)
}

func (f *flow) askLocked(now time.Time) []byte {
	f.asked = f.sent
	f.pings = append(f.pings, ping{sent: f.sent, at: now, filled: f.sent-f.read >= f.window/2})
	return strconv.AppendInt(nil, int64(f.sent), 10)
}

// acknowledge takes the payload of a pong, and returns the window. A peer may answer only the latest of several pings.
func (f *flow) acknowledge(payload string, now time.Time) (window int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := slices.IndexFunc(f.pings, func(p ping) bool { return strconv.Itoa(p.sent) == payload })
	if i < 0 {
		return f.window
	}
	answered := f.pings[i]
	trip, gained := now.Sub(answered.at), answered.sent-f.read
	if !f.heard || trip < f.leastTrip {
		f.leastTrip = trip
	}
	switch delay := trip - f.leastTrip; {
	case delay < quick && answered.filled:
		f.window = min(f.window+gained, maxWindow)
	case delay > slow:
		f.window = max(f.window-gained/2, minWindow)
	}
	f.pings = slices.Delete(f.pings, 0, i+1)
	f.read = answered.sent
	f.heard, f.deaf = true, false
	select {
	case f.answered <- struct{}{}:
	default:
	}
	return f.window
}

// isFull reports whether the next frame has to wait.
func (f *flow) isFull() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.deaf && f.sent-f.read >= f.window
}

// needsFirstPing reports whether a frame of n bytes is the first that needs a ping.
func (f *flow) needsFirstPing(n int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.heard && len(f.pings) == 0 && f.sent+n >= f.window/4
}

// timeOut notes that an answer is overdue.
func (f *flow) timeOut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.deaf = !f.heard
}

// sendInStep writes a frame, and returns once the window has room for another.
func (c *Conn) sendInStep(data []byte) error {
	// A first ping that is ahead of any bulk shows whether the peer answers, and how soon it can.
	if c.flow.needsFirstPing(len(data)) {
		if err := c.ping(c.flow.ask(time.Now())); err != nil {
			return err
		}
	}
	if err := c.ws.WriteMessage(websocket.TextMessage, data); err != nil {
		return err
	}
	if payload := c.flow.add(len(data), time.Now()); payload != nil {
		if err := c.ping(payload); err != nil {
			return err
		}
	}
	for c.flow.isFull() {
		select {
		case <-c.flow.answered:
		case <-c.ctx.Done():
			return nil
		case <-time.After(askAgain):
			c.flow.timeOut()
			if err := c.ping(c.flow.ask(time.Now())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Conn) ping(payload []byte) error {
	return c.ws.WriteControl(websocket.PingMessage, payload, time.Now().Add(c.silence))
}
