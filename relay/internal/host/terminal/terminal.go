package terminal

import (
	"os"
	"sync"
	"time"

	"commander/relay/internal/host/fanout"
	"commander/relay/internal/host/frame"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
)

const (
	scrollback = 10_000
	maxInput   = 4 << 20
	readSize   = 32 << 10
	// drainLimit bounds the wait for the last output, in case a spared daemon keeps the PTY open.
	drainLimit = time.Second
)

// terminal is a child on a PTY, as a [surface.Process].
type terminal struct {
	master  *os.File
	inbox   *surface.Inbox
	hub     *fanout.Hub
	report  func(surface.Report)
	closing chan struct{}
	reading sync.WaitGroup

	kind      Kind
	drawn     chan<- struct{}
	pending   func(kind string) []string
	guard     func(func())
	acting    chan struct{} // full while a script's input or an answer is being typed
	reporting sync.Mutex    // held while reports are delivered, which keeps them in order

	mu         sync.Mutex // held while the hub is fed, so a snapshot fits exactly between two outputs
	screen     *vt.Terminal
	out        []byte // the buffer for what the emulator passes on
	watch      watch
	reports    []surface.Report // collected under mu, delivered after it
	lastOutput time.Time
	kept       bool // output is read and dropped

	withdraw func() // stops the hub from asking for snapshots; nil before Begin
}

func newTerminal(master *os.File, s surface.Spec, k Kind) *terminal {
	t := &terminal{
		master:  master,
		inbox:   surface.NewInbox(master, maxInput),
		hub:     s.Hub,
		report:  s.Report,
		closing: make(chan struct{}),
		kind:    k,
		drawn:   s.Drawn,
		pending: s.Pending,
		guard:   s.Guard,
		acting:  make(chan struct{}, 1),
		watch:   watch{reader: k.Readers[s.Session.Agent], began: time.Now()},
	}
	t.screen = vt.New(s.Session.Cols, s.Session.Rows, vt.Options{
		Scrollback: scrollback,
		OnTitle:    func(title string) { t.reports = append(t.reports, surface.Report{Title: title}) },
		OnStatus:   t.hearStatusLocked,
	})
	if earlier := s.Past.Screen; len(earlier.Snapshot) > 0 {
		t.restore(earlier, s.Session.Cols, s.Session.Rows)
	}
	return t
}

// restore draws an earlier process's screen at the size that it had, and leaves the cursor on a new line below it.
func (t *terminal) restore(earlier model.Screen, cols, rows int) {
	t.screen.Resize(earlier.Cols, earlier.Rows)
	t.screen.Feed(nil, earlier.Snapshot)
	t.screen.Feed(nil, append(t.screen.Leave(), "\r\n"...))
	t.screen.Resize(cols, rows)
	t.screen.Feed(nil, nil)
}

func (t *terminal) Begin() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hub.Greet(t.snapshotLocked())
	t.withdraw = t.hub.Offer(&fanout.Source{Lock: &t.mu, Snapshot: t.shortSnapshotLocked})
	t.reading.Go(func() { t.guard(t.read) })
}

func (t *terminal) read() {
	buf := make([]byte, readSize)
	for {
		n, err := t.master.Read(buf)
		if err != nil {
			t.endWatch()
			return
		}
		replies, hasNews := t.take(buf[:n])
		if len(replies) > 0 {
			_ = t.inbox.Send(replies) // a child that reads nothing gets no answers
		}
		if hasNews {
			t.flushReports()
		}
		t.hub.Pace(t.closing)
	}
}

// take shows the child's output. It returns the answers to its queries, and whether there are reports to deliver.
func (t *terminal) take(output []byte) (replies []byte, hasNews bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.kept {
		t.feedLocked(output)
	}
	return t.screen.Replies(), len(t.reports) > 0
}

// feedLocked passes output through the emulator to the viewers.
func (t *terminal) feedLocked(data []byte) {
	t.out = t.screen.Feed(t.out[:0], data)
	t.hub.Output(t.out)
	t.lastOutput = time.Now()
	t.screenChangedLocked()
	surface.Signal(t.drawn)
}

// flushReports delivers the reports that have been collected.
func (t *terminal) flushReports() {
	t.reporting.Lock()
	defer t.reporting.Unlock()
	t.mu.Lock()
	reports := t.reports
	t.reports = nil
	t.mu.Unlock()
	for _, r := range reports {
		t.report(r)
	}
}

func (t *terminal) snapshotLocked() []byte {
	cols, rows := t.screen.Size()
	return frame.Snapshot(t.screen.Snapshot(), cols, rows)
}

func (t *terminal) shortSnapshotLocked(size int) []byte {
	cols, rows := t.screen.Size()
	var screen []byte
	t.guard(func() { screen = t.screen.ShortSnapshot(size) }) // it runs in a socket's writer
	return frame.Snapshot(screen, cols, rows)
}

func (t *terminal) Join(q *fanout.Queue) {
	t.mu.Lock()
	defer t.mu.Unlock()
	q.Greet(t.snapshotLocked())
	t.hub.Join(q)
}

func (t *terminal) Resize(cols, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if oldCols, oldRows := t.screen.Size(); oldCols == cols && oldRows == rows {
		return
	}
	t.screen.Resize(cols, rows)
	t.hub.Send(frame.Resized(cols, rows))
	t.feedLocked(nil)
	setSize(t.master, cols, rows)
}

func (t *terminal) Text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Text()
}

func (t *terminal) LastWords() string { return t.Text() }

func (t *terminal) Screen() model.Screen {
	t.mu.Lock()
	defer t.mu.Unlock()
	cols, rows := t.screen.Size()
	return model.Screen{Snapshot: t.screen.Snapshot(), Text: t.screen.Text(), Cols: cols, Rows: rows}
}

func (t *terminal) LastOutput() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lastOutput
}

// Keep matters only on the alternate screen, which a program leaves as it exits.
func (t *terminal) Keep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = t.screen.Alternate()
}

func (t *terminal) Close() {
	close(t.closing)
	giveUp := time.AfterFunc(drainLimit, func() { t.master.Close() })
	defer giveUp.Stop()
	t.reading.Wait()
	t.master.Close()
	if t.withdraw != nil {
		t.withdraw()
	}
}
