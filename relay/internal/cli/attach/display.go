package attach

import (
	"fmt"
	"io"
	"strings"

	"commander/relay/internal/host/vt"
	"commander/shared/transcript"
)

// scrollback matches the node's, since it bears on what a resize does.
const scrollback = 10_000

// What the user's terminal is showing.
type view int

const (
	nothing view = iota
	// direct passes the session's output through, so that scrolling, the mouse and every key work as they do
	// without Commander.
	direct
	// picture shows as much of the screen as fits, above a line of ours. It works at any size.
	picture
)

const (
	pictureOn  = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"
	pictureOff = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l"
	fullReset  = "\x1bc"

	saveTitle    = "\x1b[22;0t"
	restoreTitle = "\x1b[23;0t"
	clearScreen  = "\x1b[H\x1b[J"
	bell         = "\a"

	// A terminal shows what is between these two at once.
	beginFrame, endFrame = "\x1b[?2026h", "\x1b[?2026l"
)

// display keeps a copy of the session's terminal, and so always knows how to repaint or undo what it has shown.
type display struct {
	out        io.Writer
	cols, rows int // of out
	copy       *vt.Terminal
	view       view
	overlay    bool // the direct view began on the alternate screen, and has left the normal one alone
	painted    bool // the session's scrollback has been written out, which is done once
}

func (d *display) write(text string) {
	_, _ = io.WriteString(d.out, text) // a terminal that has gone also ends the input
}

// fits reports whether the session has the size that the node would give it for this terminal.
func (d *display) fits() bool {
	cols, rows := d.copy.Size()
	return cols == min(d.cols, maxCols) && rows == min(d.rows, maxRows)
}

// The node's limits.
const maxCols, maxRows = 500, 200

// replace starts again from a snapshot.
func (d *display) replace(snapshot string, cols, rows int) {
	if d.view == direct {
		d.leave()
	}
	d.copy = vt.New(cols, rows, vt.Options{Scrollback: scrollback})
	d.copy.Feed(nil, []byte(snapshot))
}

func (d *display) resize(cols, rows int) {
	d.copy.Resize(cols, rows)
	d.copy.Feed(nil, nil) // the node sends the same repair
}

func (d *display) feed(output string) {
	if d.view != direct {
		d.copy.Feed(nil, []byte(output))
		return
	}
	undo := d.copy.Leave() // for the modes as they are before this output
	shown := string(d.copy.Feed(nil, []byte(output)))
	// A reset would also wipe the user's own scrollback and settings. Under an overlay lies the user's own screen.
	hasLeftOverlay := d.overlay && !d.copy.Alternate()
	if hasLeftOverlay || strings.Contains(shown, fullReset) {
		shown, d.view = string(undo), nothing
	}
	d.write(shown)
}

func (d *display) showDirect() {
	if d.view == direct {
		return
	}
	d.leave()
	d.view, d.overlay = direct, d.copy.Alternate()
	if d.overlay {
		d.write(string(d.copy.Overlay()))
		return
	}
	snapshot := d.copy.Snapshot()
	if d.painted {
		cols, rows := d.copy.Size()
		screen := vt.New(cols, rows, vt.Options{})
		screen.Feed(nil, snapshot)
		snapshot = screen.Snapshot()
	} else {
		d.write(strings.Repeat("\r\n", d.rows)) // what the user had on the screen scrolls up, and is kept
	}
	d.write(clearScreen + string(snapshot))
	d.painted = true
}

func (d *display) showPicture(notice string) {
	if d.view != picture {
		d.leave()
		d.write(pictureOn + clearScreen)
		d.view = picture
	}
	var screen []byte
	if d.copy != nil {
		screen = d.copy.Window(d.cols, d.rows-1)
	}
	notice = transcript.Headline(notice, max(d.cols-2, 2))
	lastLine := fmt.Sprintf("\x1b[%dH\x1b[2K\x1b[7m %s \x1b[m", d.rows, notice) // erased, and then in reverse
	d.write(beginFrame + string(screen) + lastLine + endFrame)
}

// leave gives the terminal its ordinary modes back.
func (d *display) leave() {
	switch d.view {
	case direct:
		d.write(string(d.copy.Leave()))
	case picture:
		d.write(pictureOff)
	}
	d.view = nothing
}
