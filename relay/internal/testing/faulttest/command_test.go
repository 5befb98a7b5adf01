//go:build faults

package faulttest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/creack/pty"

	"commander/relay/internal/host/vt"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func (w *world) program(args ...string) *exec.Cmd {
	cmd := w.home.Command(context.Background(), w.binary, args...)
	cmd.Env = append(slices.Clone(cmd.Env), "COMMANDER_DATA_DIR="+string(w.dataDir()))
	return cmd
}

// command returns all that a command of Commander prints. It must succeed.
func (w *world) command(args ...string) string {
	w.t.Helper()
	out, err := w.program(args...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("commander %q: %v: %s", args, err, out)
	}
	return string(out)
}

// window is a terminal in which a command of Commander runs.
type window struct {
	world  *world
	master *os.File

	mu     sync.Mutex
	screen *vt.Terminal
}

func (w *world) window(args ...string) *window {
	const cols, rows = 200, 50
	cmd := w.program(args...)
	win := &window{world: w, screen: vt.New(cols, rows, vt.Options{})}
	win.master = must.Get(pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows}))
	w.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
		win.master.Close()
	})
	go func() {
		buf := make([]byte, 32<<10)
		for n, err := win.master.Read(buf); err == nil; n, err = win.master.Read(buf) {
			win.mu.Lock()
			win.screen.Feed(nil, buf[:n])
			_, _ = win.master.Write(win.screen.Replies()) // the program may have ended
			win.mu.Unlock()
		}
	}()
	return win
}

func (win *window) press(keys string) { must.Get(win.master.WriteString(keys)) }

func (win *window) shows(text string) {
	win.world.t.Helper()
	apitest.Eventually(win.world.t, func() string {
		win.mu.Lock()
		defer win.mu.Unlock()
		if screen := win.screen.Text(); !strings.Contains(screen, text) {
			return "no " + text + " in the window:\n" + screen
		}
		return ""
	})
}
