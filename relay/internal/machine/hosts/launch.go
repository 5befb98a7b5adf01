package hosts

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"commander/relay/internal/host"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/datadir"
	"commander/shared/fault"
	"commander/shared/version"
)

// Ready is the line that a host prints once it listens. Any other says why it does not.
const Ready = "ready"

// Build tells this binary from others. It is read once, because an upgrade replaces the file.
var Build = sync.OnceValue(func() string {
	binary, _ := os.Executable() // without it, the version has to do
	return version.Version + " " + stamp(binary)
})

// stamp changes when a file does.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano())
}

func (h *Hosts) currentHost() *linkedHost {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.current
}

// newest returns the host that takes new sessions, and starts it if need be.
func (h *Hosts) newest() (*linkedHost, error) {
	h.launching.Lock()
	defer h.launching.Unlock()
	if l := h.currentHost(); l != nil {
		return l, nil
	}
	if h.life.Err() != nil {
		return nil, fault.Unavailable("the node is shutting down; try again once it is back")
	}
	const idLength = 8 // short, to leave room in the socket's path
	cfg := host.Config{DataDir: h.DataDir, ID: rand.Text()[:idLength], Instance: h.Instance, Build: h.build}
	dir := protocol.DirOf(h.DataDir, cfg.ID)
	err := h.launchAndConnect(cfg, dir)
	l := h.currentHost()
	if l == nil {
		os.RemoveAll(string(dir)) // which also ends a host that did start
		return nil, fault.Unavailable("the process that holds agents cannot be started: %v",
			cmp.Or(err, errors.New("it exited at once")))
	}
	h.Log.Info("started a host", "pid", l.identity.PID, "hostVersion", l.identity.Version)
	return l, nil
}

func (h *Hosts) launchAndConnect(cfg host.Config, dir protocol.Dir) error {
	if err := h.Launch(cfg); err != nil {
		return err
	}
	if err := checkProtocol(dir); err != nil {
		return err
	}
	identity, err := dir.Identity()
	if err != nil {
		return err
	}
	return h.connect(dir, identity, true)
}

// detachScript runs a host in the background of a shell that exits at once, so that the host does not descend from
// the server. A shell stays beside it, and ends its sessions' processes if it dies while no server is there to.
const detachScript = `("$@" || exec "$@" --end-orphans) &`

// launchLimit is how long a new host may take to listen.
const launchLimit = 15 * time.Second

// detach starts a host as a process of its own.
func (h *Hosts) detach(cfg host.Config) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	if _, err := os.Stat(binary); err != nil {
		return fmt.Errorf("%s is gone, as after an upgrade; restart the server", binary)
	}
	log, err := openLog(cfg.DataDir)
	if err != nil {
		return err
	}
	defer log.Close()
	fromHost, hostOutput, err := os.Pipe()
	if err != nil {
		return err
	}
	defer fromHost.Close()

	cmd := exec.Command("/bin/sh", "-c", detachScript, "commander-host", binary, "host",
		"--data-dir", string(cfg.DataDir), "--id", cfg.ID, "--instance", cfg.Instance.String())
	cmd.Env, cmd.Dir = h.Env, "/"
	cmd.Stdout, cmd.Stderr = hostOutput, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Run()
	hostOutput.Close()
	if err != nil {
		return err
	}
	return awaitReady(fromHost, log.Name())
}

// awaitReady reads the first line that a new host prints.
func awaitReady(output *os.File, logPath string) error {
	_ = output.SetReadDeadline(time.Now().Add(launchLimit)) // this cannot fail on a pipe
	line, err := bufio.NewReader(output).ReadString('\n')
	line = strings.TrimSpace(line)
	switch {
	case line == Ready:
		return nil
	case line != "":
		return errors.New(line)
	case errors.Is(err, io.EOF):
		return fmt.Errorf("it exited at once; see %s", logPath)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("it was not ready within %s; see %s", launchLimit, logPath)
	}
	return err
}

// openLog opens the file for what hosts log without a server. It starts anew once it is large.
func openLog(data datadir.Dir) (*os.File, error) {
	const largest = 1 << 20
	if err := os.MkdirAll(data.Path(datadir.Hosts), 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(data.Path(datadir.Hosts), "log")
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > largest {
		flags |= os.O_TRUNC
	}
	return os.OpenFile(path, flags, 0o600)
}
