// Package attach shows a session in the user's own terminal.
//
//	ending, err := attach.Run(ctx, attach.Config{Client: c, Session: s, In: os.Stdin, Out: os.Stdout, Detach: ']'})
//
// However Run ends, the terminal has its settings, modes and title back. A lost
// connection is made again for as long as the user stays.
package attach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
	"commander/shared/model/wire"
)

// Config says what to show, and where.
type Config struct {
	Client   *client.Client
	Session  model.Session
	In, Out  *os.File // both terminals
	Detach   Key
	ReadOnly bool
}

const (
	// greetingTime is how long the line that names the detach key stays, unless a key is pressed.
	greetingTime = 1200 * time.Millisecond
	// resizeTime is how long a difference in size is put down to a resize that is under way.
	resizeTime  = 300 * time.Millisecond
	pictureTime = 40 * time.Millisecond // the least between two pictures
	escapeTime  = 15 * time.Millisecond // the most between the bytes of one key
	// retryLimit is the longest pause between attempts to reconnect, so that typing goes on soon after a restart.
	retryLimit = 600 * time.Millisecond
	firstRetry = retryLimit / 4
)

// attachment belongs to the goroutine in Run.
type attachment struct {
	Config
	display     display
	keyboard    keyboard
	socket      *client.Socket // nil while the connection is lost
	unreachable *client.Socket // the last socket that said that the session's machine has no link
	parked      bool
	refusal     string // the node's last, which says why a parked session was not resumed

	// Each is nil unless its time is running.
	greeting, resizing, pause, escape <-chan time.Time
	outdated                          bool // the picture waits for the end of the pause
}

// Run returns how the session's process ended, or nil once the user has detached.
func Run(ctx context.Context, cfg Config) (*model.Ending, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	socket, err := cfg.join(ctx)
	if err != nil {
		return nil, err
	}
	events := make(chan event)
	go cfg.listen(ctx, socket, events)

	saved, err := term.MakeRaw(int(cfg.In.Fd()))
	if err != nil {
		return nil, err
	}
	defer term.Restore(int(cfg.In.Fd()), saved) //nolint:errcheck // fails only once the terminal has gone
	a := &attachment{Config: cfg, display: display{out: cfg.Out}, greeting: time.After(greetingTime)}
	a.display.write(saveTitle)
	defer a.finish()
	return a.run(ctx, events)
}

func (a *attachment) run(ctx context.Context, events <-chan event) (*model.Ending, error) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	a.measure()
	keys, stopReading, err := readKeys(a.In)
	if err != nil {
		return nil, err
	}
	defer stopReading()
	var typed <-chan string // keys wait until there is a connection
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case e := <-events:
			if ending, err := a.hear(e); ending != nil || err != nil {
				return ending, err
			}
			typed = keys
		case data, open := <-typed:
			if !open || a.press(data) {
				return nil, nil
			}
			if a.display.view == direct {
				continue
			}
		case <-a.escape:
			a.escape = nil
			a.send(a.keyboard.flush())
		case <-resized:
			a.measure()
		case <-a.greeting:
			a.greeting = nil
		case <-a.resizing:
			a.resizing = nil
		case <-a.pause:
			a.pause = nil
			if !a.outdated {
				continue
			}
		}
		a.show()
	}
}

// measure reads the window's size, and asks for the session to have it.
func (a *attachment) measure() {
	cols, rows, _ := term.GetSize(int(a.Out.Fd()))
	const usualCols, usualRows = 80, 24 // for a serial line, which has no size
	a.display.cols, a.display.rows = cmp.Or(cols, usualCols), cmp.Or(rows, usualRows)
	if a.socket != nil && !a.ReadOnly {
		a.socket.Write(wire.Resize{Cols: a.display.cols, Rows: a.display.rows, Take: true})
		a.resizing = time.After(resizeTime)
	}
}

// hear takes an event of the connection. An ending or an error ends the attachment.
func (a *attachment) hear(e event) (*model.Ending, error) {
	switch {
	case e.socket != nil:
		a.socket = e.socket
		a.measure()
	case client.Passing(e.err):
		a.socket = nil
	case e.err != nil:
		return nil, e.err
	default:
		return a.apply(e.frame)
	}
	return nil, nil
}

func (a *attachment) apply(f wire.Frame) (*model.Ending, error) {
	if _, isSnapshot := f.(wire.Snapshot); !isSnapshot && a.display.copy == nil {
		return nil, nil
	}
	switch f := f.(type) {
	case wire.Unreachable:
		a.unreachable = a.socket
	case wire.Snapshot:
		if !a.isUnreachable() || a.display.copy == nil { // what was shown is newer than what was saved
			a.display.replace(f.Data, f.Cols, f.Rows)
		}
		a.parked, a.refusal = false, ""
	case wire.Output:
		a.display.feed(f.Data)
		a.refusal = ""
	case wire.Resized:
		a.display.resize(f.Cols, f.Rows)
	case wire.Error:
		if f.Code == "not_live" {
			break
		}
		if a.parked {
			return nil, errors.New(f.Message)
		}
		a.refusal = f.Message
		a.display.write(bell)
	case wire.SessionDead:
		if f.Reason != model.Parked {
			return &model.Ending{Reason: f.Reason, ExitCode: f.ExitCode, Message: f.Message}, nil
		}
		if a.refusal != "" {
			return nil, errors.New(a.refusal)
		}
		a.parked = true
	}
	return nil, nil
}

// isUnreachable reports whether the session's machine has no link. Its socket is closed when that changes.
func (a *attachment) isUnreachable() bool { return a.socket != nil && a.socket == a.unreachable }

// press takes what the terminal sent, and reports whether the user detached.
func (a *attachment) press(data string) (detached bool) {
	keys := []Key{a.Detach}
	if a.ReadOnly || a.socket == nil || a.parked || a.isUnreachable() {
		keys = append(keys, 'c') // Ctrl-C has nothing else to interrupt
	}
	text, detached := a.keyboard.read(data, keys...)
	a.send(text)
	a.greeting, a.escape = nil, nil
	if a.keyboard.held != "" {
		a.escape = time.After(escapeTime)
	}
	return detached
}

func (a *attachment) send(text string) {
	switch {
	case text == "" || a.ReadOnly:
	case a.socket == nil:
		a.display.write(bell) // keys are not kept for later, when they might answer a question that was never seen
	case a.parked:
		a.socket.Write(wire.Revive{})
	default:
		a.socket.Write(wire.Input{Data: text})
	}
}

func (a *attachment) show() {
	notice := a.notice()
	a.outdated = false
	switch {
	case a.display.copy == nil && a.socket != nil: // the first snapshot is on its way
	case notice == "":
		a.display.showDirect()
	case a.pause != nil:
		a.outdated = true
		if a.display.view == direct {
			a.display.leave()
		}
	default:
		a.display.showPicture(fmt.Sprintf("%s detaches · %s · %s", a.Detach, notice, a.Session.Name))
		a.pause = time.After(pictureTime)
	}
}

// notice returns what the user has to be told, if anything.
func (a *attachment) notice() string {
	switch {
	case a.socket == nil:
		return "connection lost; reconnecting"
	case a.isUnreachable():
		return "its machine cannot be reached; keys are refused"
	case a.display.copy == nil:
		return "connecting"
	case a.parked && a.ReadOnly:
		return "parked"
	case a.parked:
		return "parked; any key resumes it"
	case a.greeting != nil && a.ReadOnly:
		return "read-only"
	case a.greeting != nil:
		return "attached"
	case a.display.fits():
		return ""
	case a.resizing != nil && a.display.view == direct:
		return ""
	}
	cols, rows := a.display.copy.Size()
	if a.ReadOnly {
		return fmt.Sprintf("read-only, at its own size of %d×%d", cols, rows)
	}
	return fmt.Sprintf("at %d×%d for another window; type to take it back", cols, rows)
}

// finish leaves the cursor at the start of a clear line.
func (a *attachment) finish() {
	d := &a.display
	if d.copy != nil && d.fits() && !d.copy.Alternate() {
		d.showDirect() // a process's last words stay on the screen
	}
	d.leave()
	if d.painted {
		d.write("\r\n\x1b[J")
	}
	d.write(restoreTitle)
}
