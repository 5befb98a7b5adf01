package member

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"

	"commander/relay/internal/agent"
	"commander/relay/internal/cli/client"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/hosts"
	"commander/relay/internal/machine/overssh"
)

// This file is what a login over SSH runs. It finds or starts the process that outlasts the login.

const (
	// logEntry, in the data directory, has that process's output.
	logEntry = "log"
	// startLimit is how long it may take to listen.
	startLimit = 15 * time.Second
	pollEvery  = 10 * time.Millisecond
)

// Relay passes a login's input and output to the process that has dir, until either ends.
// If no process of this build has it, one is started with args.
func Relay(
	ctx context.Context,
	dir datadir.Dir,
	env agent.Environment,
	args []string,
	in io.Reader,
	out io.Writer,
) error {
	conn, err := reach(ctx, dir, env, args)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := fmt.Fprintln(out, overssh.Ready); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()
	go func() {
		defer conn.Close()
		_, _ = io.Copy(conn, in) // however it ends, the link is over
	}()
	_, _ = io.Copy(out, conn)
	return nil
}

// reach connects to the process that has dir. It starts one if there is none, or in place of one of another build.
func reach(ctx context.Context, dir datadir.Dir, env agent.Environment, args []string) (net.Conn, error) {
	if conn, err := protocol.Dir(dir).Dial(ctx); err == nil {
		if build, _ := dir.Read(buildEntry); build == hosts.Build() {
			return conn, nil
		}
		conn.Close()
		if err := endEarlier(ctx, dir); err != nil {
			return nil, err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	direct := append([]string{self}, args...)
	// A command over SSH gets no profile, which is where the agents' PATH and keys usually are.
	viaLogin := []string{cmp.Or(env.Get("SHELL"), "/bin/sh"), "-l", "-c", "exec " + shellquote.Join(direct...)}
	conn, err := launch(ctx, dir, env, viaLogin)
	if err != nil && ctx.Err() == nil { // some profiles end in another program, and run no command
		return launch(ctx, dir, env, direct)
	}
	return conn, err
}

// endEarlier ends the process of another build. Its agents go on.
func endEarlier(ctx context.Context, dir datadir.Dir) error {
	pid := dir.User()
	if pid > 0 && dir.InUse() {
		_ = syscall.Kill(pid, syscall.SIGTERM) // it may just have ended
	}
	for dir.InUse() && dir.User() == pid {
		if err := client.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
	return nil
}

// launch starts a process that outlives the login, and connects to it.
func launch(ctx context.Context, dir datadir.Dir, env agent.Environment, argv []string) (net.Conn, error) {
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(dir.Path(logEntry), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env.Without("SSH_*"), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	var hasExited atomic.Bool
	go func() {
		_ = cmd.Wait() // its log says why
		hasExited.Store(true)
	}()
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		conn, err := protocol.Dir(dir).Dial(ctx)
		if err == nil {
			return conn, nil
		}
		// Another login's process may have won the data directory.
		if hasExited.Load() && !dir.InUse() {
			return nil, errNotStarted(dir, "it ended without a word")
		}
		if client.Sleep(ctx, pollEvery) != nil {
			return nil, errNotStarted(dir, "it took too long")
		}
	}
}

// errNotStarted gives the process's last words as the cause, if it had any.
func errNotStarted(dir datadir.Dir, otherwise string) error {
	said, _ := dir.Read(logEntry)
	return fmt.Errorf("it did not start: %s", cmp.Or(surface.LastWords(said), otherwise))
}
