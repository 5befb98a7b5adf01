// Package line carries calls and streams between a server and a machine, over one stream of bytes that either of
// them may have opened.
//
// Each call has a stream of its own, so a slow one holds up no other. Whatever is large is compressed, and is sent no
// faster than the link carries it, so that a key never queues behind it. A line that has gone silent closes itself.
package line

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"commander/relay/internal/host/idle"
)

const (
	// pingEvery is how often a line at rest is tried.
	pingEvery = 5 * time.Second
	// busyPingEvery is how often a line is tried while it is written to.
	busyPingEvery = time.Second
	// usualPatience is how long the other end may stay silent after a ping.
	usualPatience = 6 * time.Second
	// streamWindow is how much of one stream may be on its way, or unread.
	streamWindow = 1 << 20
	// closeLimit is how long the other end may go on with a stream that this end has closed.
	closeLimit = 30 * time.Second
	// acceptBacklog is how many calls may wait to be answered.
	acceptBacklog = 64
)

// Config says which end of a line this is.
type Config struct {
	// IsServer is true at exactly one end.
	IsServer bool
	// Patience is for tests, which cannot wait out the usual silence.
	Patience time.Duration
}

// Line is one end of a link.
type Line struct {
	session   *yamux.Session
	carrier   *carrier
	pacer     *pacer
	isServer  bool
	patience  time.Duration
	written   chan struct{} // gets a value when something is sent
	roundTrip atomic.Int64
}

// New takes conn over. Closing conn must end a read or a write that is under way.
func New(conn io.ReadWriteCloser, cfg Config) *Line {
	settings := yamux.DefaultConfig()
	settings.EnableKeepAlive = false // it takes a busy link for a dead one
	settings.MaxStreamWindowSize = streamWindow
	settings.ConnectionWriteTimeout, settings.StreamCloseTimeout = closeLimit, closeLimit
	settings.AcceptBacklog = acceptBacklog
	settings.LogOutput = io.Discard
	begin := yamux.Server
	if cfg.IsServer {
		begin = yamux.Client
	}
	l := &Line{
		carrier:  &carrier{ReadWriteCloser: conn},
		isServer: cfg.IsServer,
		patience: cmp.Or(cfg.Patience, usualPatience),
		written:  make(chan struct{}, 1),
	}
	l.session, _ = begin(l.carrier, settings) // only the settings could be wrong
	l.pacer = newPacer(l.session.Ping)
	go l.watch()
	return l
}

// Close ends the line and all its streams.
func (l *Line) Close() { l.session.Close() }

// Lost is closed once the line has ended, for whatever reason.
func (l *Line) Lost() <-chan struct{} { return l.session.CloseChan() }

// IsLost reports whether the line has ended.
func (l *Line) IsLost() bool { return l.session.IsClosed() }

// RoundTrip returns how long the last ping took.
func (l *Line) RoundTrip() time.Duration { return time.Duration(l.roundTrip.Load()) }

// watch closes the line once the other end has stopped answering.
func (l *Line) watch() {
	defer l.Close()
	for l.answersPing() {
		select {
		case <-l.Lost():
		case <-time.After(busyPingEvery):
			l.awaitNextPing()
		}
	}
}

// awaitNextPing returns once something has been written, or the line has been at rest for long enough.
func (l *Line) awaitNextPing() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	select {
	case <-l.Lost():
	case <-l.written:
	case <-idle.After(ctx, pingEvery):
	}
}

// answersPing waits for as long as anything at all arrives, since the answer may be behind that.
func (l *Line) answersPing() bool {
	answered := make(chan error, 1)
	go func() {
		took, err := l.session.Ping()
		if err == nil {
			l.roundTrip.Store(int64(took))
			l.pacer.noteRoundTrip(took)
		}
		answered <- err
	}()
	const looks = 4 // within the patience
	silentLooks := 0
	reads := l.carrier.reads.Load()
	for silentLooks < looks {
		select {
		case err := <-answered:
			return err == nil
		case <-time.After(l.patience / looks):
		}
		silentLooks++
		if now := l.carrier.reads.Load(); now != reads {
			silentLooks, reads = 0, now
		}
	}
	return false
}
