package archive

import (
	"bytes"
	"context"
	"io"
	"time"

	"commander/shared/fault"
)

// A line is parsed whole, which takes several times its length in memory. So all who read transcripts in one process
// share a budget: a dozen read at once, and only one of them may be in a long line. The others wait their turn.
const (
	maxReaders = 12
	longLine   = 2 << 20
	// patience is less than a gateway allows a request.
	patience = 20 * time.Second
)

// CodeBusy is the code of the fault for a reader whose turn did not come.
const CodeBusy = "readers_busy"

var (
	readerTurns = make(turns, maxReaders)
	longTurns   = make(turns, 1)
)

// turns holds a value for each turn that is taken. Those who wait are served in order.
type turns chan struct{}

func (t turns) take(ctx context.Context, patience time.Duration) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return fault.Unavailable("too many transcripts are being read at once; try again shortly").WithCode(CodeBusy)
	}
}

func (t turns) give() { <-t }

// Lease is one reader's share of the budget. A reader that opens a file while it has another open does so under the
// same lease, and so never waits for itself. The zero Lease is ready. It is not safe for concurrent use.
type Lease struct {
	depth     int // how many files are open
	longDepth int // the depth at which it took the long turn, or 0
}

// Open waits for a turn, and then calls open. Closing the result ends the turn. Close the latest first.
func (l *Lease) Open(ctx context.Context, open func() (io.ReadCloser, error)) (*Metered, error) {
	if l.depth == 0 {
		if err := readerTurns.take(ctx, patience); err != nil {
			return nil, err
		}
	}
	l.depth++
	content, err := open()
	if err != nil {
		l.leave()
		return nil, err
	}
	return &Metered{ctx: ctx, content: content, lease: l}, nil
}

// takeLongTurn lasts until the file that was opened last is closed.
func (l *Lease) takeLongTurn(ctx context.Context) error {
	if l.longDepth > 0 {
		return nil
	}
	if err := longTurns.take(ctx, patience); err != nil {
		return err
	}
	l.longDepth = l.depth
	return nil
}

// hasLongTurn reports whether closing the file that was opened last would give up the long turn.
func (l *Lease) hasLongTurn() bool { return l.longDepth == l.depth }

func (l *Lease) leave() {
	if l.hasLongTurn() {
		l.longDepth = 0
		longTurns.give()
	}
	l.depth--
	if l.depth == 0 {
		readerTurns.give()
	}
}

// Metered is a transcript's bytes, read under a [Lease]. A read waits where a line turns out to be long.
type Metered struct {
	ctx     context.Context
	content io.ReadCloser
	lease   *Lease
	line    int // bytes since the last line break
}

func (m *Metered) Read(p []byte) (int, error) {
	if m.line > longLine {
		if err := m.lease.takeLongTurn(m.ctx); err != nil {
			return 0, err
		}
	}
	n, err := m.content.Read(p[:min(len(p), frameSize)])
	m.line += n
	if bytes.IndexByte(p[:n], '\n') >= 0 { // many times quicker than looking from the end
		m.line = n - bytes.LastIndexByte(p[:n], '\n') - 1
	}
	return n, err
}

// Close must be called once.
func (m *Metered) Close() error {
	m.lease.leave()
	return m.content.Close()
}
