package line

import (
	"io"
	"sync"
	"time"
)

const (
	// unpaced is the largest write that never waits: a key, its echo, or an ordinary call.
	unpaced = 4 << 10

	// The window is how many bytes may be on their way at once.
	leastWindow = 32 << 10
	firstWindow = 128 << 10
	mostWindow  = 8 << 20
	// largestPiece is the most that is written between two pings.
	largestPiece = 64 << 10
	// leastSlack is the delay that bulk may always add to a round trip. On a slow link it may add a fifth.
	leastSlack = 5 * time.Millisecond
)

// pacer keeps bulk from filling the buffers along a link, where it would delay everything else. Each piece is followed
// by a ping, whose answer says that the piece has arrived and how long it has queued.
type pacer struct {
	ping func() (time.Duration, error)

	mu       sync.Mutex
	arrived  *sync.Cond
	underWay int           // the bytes that have been written, and have not arrived
	window   int           // the most that underWay may be
	quickest time.Duration // the shortest round trip so far
}

func newPacer(ping func() (time.Duration, error)) *pacer {
	p := &pacer{ping: ping, window: firstWindow, quickest: time.Hour}
	p.arrived = sync.NewCond(&p.mu)
	return p
}

func (p *pacer) write(w io.Writer, data []byte) error {
	if len(data) <= unpaced {
		_, err := w.Write(data)
		return err
	}
	for len(data) > 0 {
		size := min(p.awaitRoom(), len(data))
		// It counts only once it is written, so that a stream which nobody reads takes no room from the others.
		if _, err := w.Write(data[:size]); err != nil {
			return err
		}
		p.mu.Lock()
		p.underWay += size
		p.mu.Unlock()
		go p.awaitArrival(size)
		data = data[size:]
	}
	return nil
}

// awaitRoom returns the size of the next piece.
func (p *pacer) awaitRoom() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.underWay >= p.window {
		p.arrived.Wait()
	}
	return min(p.window/4, largestPiece)
}

func (p *pacer) awaitArrival(size int) {
	took, err := p.ping()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.adjustLocked(size, took)
	}
	p.underWay -= size
	p.arrived.Broadcast()
}

// adjustLocked shrinks the window while pieces queue, and widens it while it is what holds them back.
func (p *pacer) adjustLocked(size int, took time.Duration) {
	p.quickest = min(p.quickest, took)
	slack := max(p.quickest/5, leastSlack)
	hasQueued := took > p.quickest+slack
	switch {
	case hasQueued:
		p.window = max(p.window-size/4, leastWindow)
	case p.underWay > p.window/2:
		p.window = min(p.window+size/4, mostWindow)
	}
}

func (p *pacer) noteRoundTrip(took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.quickest = min(p.quickest, took)
}
