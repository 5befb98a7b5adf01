package boxtest

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Link is the network between a box and its server. It can fail in each way that a real one does.
type Link struct {
	// FromBox counts the bytes that the box has sent.
	FromBox atomic.Int64

	mu      sync.Mutex
	changed *sync.Cond
	state   linkState
	open    map[*pipe]bool
	delay   time.Duration
	// Each direction carries so many bytes a second, if that is not 0, and is busy until freeAt.
	rate   float64
	freeAt [2]time.Time
}

type linkState int

const (
	whole linkState = iota
	cut
	stalled
)

// The directions.
const fromBox, toBox = 0, 1

// pipe is one connection across a link. Its flags are guarded by Link.mu.
type pipe struct {
	ends                 [2]net.Conn // by the direction that is read from each
	isClosed, isOrphaned bool
}

// NewLink returns one that is whole, and as fast as can be.
func NewLink() *Link {
	l := &Link{open: map[*pipe]bool{}}
	l.changed = sync.NewCond(&l.mu)
	return l
}

func (l *Link) change(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
	l.changed.Broadcast()
}

// Shape gives the link a round trip, and a rate in each direction.
func (l *Link) Shape(roundTrip time.Duration, megabits float64) {
	l.change(func() { l.delay, l.rate = roundTrip/2, megabits*1e6/8 })
}

// Cut resets every connection, and each new one.
func (l *Link) Cut() {
	l.change(func() {
		l.state = cut
		for p := range l.open {
			l.closeLocked(p)
		}
	})
}

// Stall lets nothing through, and tells neither end. What they send meanwhile arrives once the link is mended.
func (l *Link) Stall() { l.change(func() { l.state = stalled }) }

// Orphan leaves the connections that there are half open for good, as a changed address does. New ones work.
func (l *Link) Orphan() {
	l.change(func() {
		for p := range l.open {
			p.isOrphaned = true
		}
	})
}

// Mend undoes Cut and Stall.
func (l *Link) Mend() { l.change(func() { l.state = whole }) }

func (l *Link) closeLocked(p *pipe) {
	p.isClosed = true
	delete(l.open, p)
	p.ends[fromBox].Close()
	p.ends[toBox].Close()
}

// carry passes what a listener accepts to an address, until the listener is closed.
func (l *Link) carry(listener net.Listener, network, address string, isDialledByBox bool) {
	for {
		caller, err := listener.Accept()
		if err != nil {
			return
		}
		called, err := net.Dial(network, address)
		if err != nil {
			caller.Close()
			continue
		}
		p := &pipe{ends: [2]net.Conn{called, caller}}
		if isDialledByBox {
			p.ends = [2]net.Conn{caller, called}
		}
		l.change(func() {
			l.open[p] = true
			if l.state == cut {
				l.closeLocked(p)
			}
		})
		go l.pass(p, fromBox)
		go l.pass(p, toBox)
	}
}

type packet struct {
	data []byte
	due  time.Time
}

func (l *Link) pass(p *pipe, direction int) {
	queue := make(chan packet, 1024) // deep, like a home router's
	go func() {
		defer close(queue)
		buffer := make([]byte, 8<<10)
		for {
			n, err := p.ends[direction].Read(buffer)
			if err != nil {
				return
			}
			queue <- packet{bytes.Clone(buffer[:n]), l.schedule(direction, n)}
		}
	}()
	for next := range queue {
		time.Sleep(time.Until(next.due))
		l.awaitPassage(p)
		n, _ := p.ends[1-direction].Write(next.data) // that end's reader finds out that it has gone
		if direction == fromBox {
			l.FromBox.Add(int64(n))
		}
	}
	l.awaitPassage(p)
	l.change(func() { l.closeLocked(p) })
}

// schedule returns when bytes that are sent now arrive.
func (l *Link) schedule(direction, size int) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	free := &l.freeAt[direction]
	if now := time.Now(); free.Before(now) {
		*free = now
	}
	if l.rate > 0 {
		*free = free.Add(time.Duration(float64(size) / l.rate * float64(time.Second)))
	}
	return free.Add(l.delay)
}

func (l *Link) awaitPassage(p *pipe) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !p.isClosed && (l.state == stalled || p.isOrphaned) {
		l.changed.Wait()
	}
}
