package cli

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"
	"golang.org/x/term"

	"commander/relay/internal/host/vt"
	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

// Under the name commander, the test binary is the command line.
func TestMain(m *testing.M) {
	if strings.HasSuffix(os.Args[0], "commander") {
		os.Exit(Main(&Commands{}, os.Args[1:]))
	}
	os.Exit(testkit.Main(m))
}

// user runs commands as the scratch user of a real node, in that user's repository.
type user struct {
	*nodetest.Node
	t     *testing.T
	env   []string
	stdin string
}

func newUser(t *testing.T, adjust ...func(*node.Config, *testkit.Home)) user {
	t.Helper()
	t.Parallel()
	n := nodetest.Start(t, adjust...)
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, n.Home.Dir+"/bin/commander")
	}
	must.Succeed(t, err)
	return user{Node: n, t: t, env: []string{"COMMANDER_DATA_DIR=" + n.Config.DataDir, "GORACE=atexit_sleep_ms=0"}}
}

func (u user) with(variables ...string) user {
	u.env = slices.Concat(u.env, variables)
	return u
}

func (u user) piping(stdin string) user {
	u.stdin = stdin
	return u
}

func (u user) program(name string, args ...string) *exec.Cmd {
	cmd := u.Home.Command(u.t.Context(), name, args...)
	cmd.Env = slices.Concat(cmd.Env, u.env)
	return cmd
}

func (u user) try(args ...string) (out, errs string, code int) {
	u.t.Helper()
	var outBuf, errBuf bytes.Buffer
	cmd := u.program("commander", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(u.stdin), &outBuf, &errBuf
	must.Succeed(u.t, cmd.Start())
	defer time.AfterFunc(2*apitest.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // the code tells
	return outBuf.String(), errBuf.String(), cmd.ProcessState.ExitCode()
}

// run returns the output of a command that must succeed.
func (u user) run(args ...string) string {
	u.t.Helper()
	out, errs, code := u.try(args...)
	if code != 0 {
		u.t.Fatalf("commander %q: exit %d: %s%s", args, code, out, errs)
	}
	return strings.TrimSuffix(out, "\n")
}

func (u user) json(args ...string) apitest.JSON {
	u.t.Helper()
	out := u.run(append([]string{"--json"}, args...)...)
	if !gjson.Valid(out) {
		u.t.Fatalf("commander %q wrote no JSON: %s", args, out)
	}
	return gjson.Parse(out)
}

// fails expects an exit code, nothing on standard output, and cause on standard error, which it returns.
func (u user) fails(code int, cause string, args ...string) string {
	u.t.Helper()
	out, errs, got := u.try(args...)
	if got != code || out != "" || !strings.Contains(errs, cause) {
		u.t.Fatalf("commander %q: exit %d, output %q and errors %q; want exit %d about %q",
			args, got, out, errs, code, cause)
	}
	return errs
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

// window is a terminal that a program runs in.
type window struct {
	t          *testing.T
	cmd        *exec.Cmd
	master     *os.File
	settings   term.State // before the program ran
	ended      chan struct{}
	mu         sync.Mutex
	screen     *vt.Terminal
	everything []byte
}

func (u user) window(cols, rows int, name string, args ...string) *window {
	u.t.Helper()
	w := &window{
		t:      u.t,
		cmd:    u.program(name, args...),
		screen: vt.New(cols, rows, vt.Options{Scrollback: 1000}),
		ended:  make(chan struct{}),
	}
	master, tty, err := pty.Open()
	must.Succeed(u.t, err)
	defer tty.Close()
	w.master = master
	w.resize(cols, rows)
	settings, err := term.GetState(int(master.Fd()))
	must.Succeed(u.t, err)
	w.settings = *settings
	w.cmd.Stdin, w.cmd.Stdout, w.cmd.Stderr = tty, tty, tty
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must.Succeed(u.t, w.cmd.Start())
	go func() {
		defer close(w.ended)
		buf := make([]byte, 32<<10)
		for n, err := master.Read(buf); err == nil; n, err = master.Read(buf) {
			w.mu.Lock()
			w.everything = append(w.everything, buf[:n]...)
			w.screen.Feed(nil, buf[:n])
			_, _ = master.Write(w.screen.Replies()) // the program may have ended
			w.mu.Unlock()
		}
		_ = w.cmd.Wait() // the code tells
	}()
	u.t.Cleanup(func() {
		_ = w.cmd.Process.Kill() // it may have ended
		<-w.ended
		master.Close()
	})
	return w
}

// atTerminal runs a command to its end in a window, and returns the screen and all that was written to it.
func (u user) atTerminal(cols int, args ...string) (screen, everything string) {
	u.t.Helper()
	w := u.window(cols, 100, "commander", args...)
	w.exits(0)
	return w.text(), w.raw()
}

func (w *window) resize(cols, rows int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.screen.Resize(cols, rows)
	must.Succeed(w.t, pty.Setsize(w.master, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

func (w *window) press(keys string) {
	w.t.Helper()
	_, err := w.master.WriteString(keys)
	must.Succeed(w.t, err)
}

func (w *window) text() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.screen.Text()
}

func (w *window) raw() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.everything)
}

func (w *window) await(read func() string, text string) {
	w.t.Helper()
	apitest.Eventually(w.t, func() string {
		if strings.Contains(read(), text) {
			return ""
		}
		return "no " + text + " in the window:\n" + w.text()
	})
}

func (w *window) shows(text string) {
	w.t.Helper()
	w.await(w.text, text)
}

// exits waits for the program's end, after which the terminal must be as it was.
func (w *window) exits(code int) {
	w.t.Helper()
	select {
	case <-w.ended:
	case <-time.After(apitest.Patience):
		w.t.Fatalf("it is still running:\n%s", w.text())
	}
	if got := w.cmd.ProcessState.ExitCode(); got != code {
		w.t.Fatalf("exit %d, want %d:\n%s", got, code, w.text())
	}
	settings, err := term.GetState(int(w.master.Fd()))
	must.Succeed(w.t, err)
	equal(w.t, *settings, w.settings)
	// What it would take to undo the modes says which are set.
	equal(w.t, string(w.screen.Leave()), string(vt.New(80, 24, vt.Options{}).Leave()))
	equal(w.t, w.screen.BracketedPaste(), false)
	for _, mode := range []string{"\x1b[?1002h", "\x1b[?1004h", "\x1b[?25l"} {
		equal(w.t, bytes.Contains(w.screen.Snapshot(), []byte(mode)), false)
	}
}
