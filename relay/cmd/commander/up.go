package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"commander/relay/internal/cli"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/member"
)

type upCommand struct {
	Restart bool         `help:"End a server that is running, and start this one. The agents go on."`
	Serve   serveCommand `embed:""`
}

func (*upCommand) Help() string {
	return "It takes the flags of serve, and logs to server.log in the data directory. " +
		"`commander shutdown` ends it, and `commander service install` starts it at every login. " +
		"On a machine that has joined a server, it runs join."
}

func (c *upCommand) Run(ctx context.Context, parsed *kong.Context) error {
	args, secrets, err := c.Serve.repeated(parsed, os.Environ())
	if err != nil {
		return err
	}
	dir, err := datadir.Find(c.Serve.DataDir, os.Environ())
	if err != nil {
		return err
	}
	unlock, err := dir.LockStart(ctx)
	if err != nil {
		return err
	}
	start, err := c.provideServer(ctx, dir, args, secrets)
	unlock()
	if err != nil {
		return err
	}
	if member.HasJoined(dir) {
		logPath := dir.Path(datadir.ServerLog)
		fmt.Fprintf(os.Stderr, "This machine stays joined to its server, and logs to %s.\n", logPath)
		return nil
	}
	return cli.Welcome(ctx, start)
}

func (c *upCommand) provideServer(ctx context.Context, dir datadir.Dir, args, secrets []string) (cli.Start, error) {
	_, neverServed := dir.Read(datadir.URL)
	start := cli.Start{Dir: dir, IsFirst: neverServed != nil}
	if dir.InUse() && !c.Restart {
		isSetting := func(arg string) bool { return !strings.HasPrefix(arg, "--data-dir=") }
		start.WasRunning = true
		start.IgnoredFlags = slices.ContainsFunc(args[1:], isSetting) || len(secrets) > 0
		return start, nil
	}
	defer cli.ShowStarting(dir)()
	if dir.InUse() {
		if err := signalServer(ctx, dir, dir.User()); err != nil {
			return start, err
		}
	}
	return start, serveInBackground(ctx, dir, args, secrets)
}

// serveInBackground returns once the server answers, or says why it has ended.
func serveInBackground(ctx context.Context, dir datadir.Dir, args, secrets []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	logPath := dir.Path(datadir.ServerLog)
	_ = os.Rename(logPath, logPath+".old") // a first start has none
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("the server's log cannot be written; choose another --data-dir: %w", err)
	}
	defer log.Close()
	outcome, report, err := os.Pipe()
	if err != nil {
		return err
	}
	defer outcome.Close()

	server := exec.Command(self, args...)
	server.Dir = "/" // so that it keeps no folder in use
	server.Env = slices.Concat(os.Environ(), secrets, []string{reportVariable + "=1"})
	server.Stdout, server.Stderr, server.ExtraFiles = log, log, []*os.File{report}
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = server.Start()
	report.Close()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = server.Process.Signal(syscall.SIGTERM) })()

	said, err := io.ReadAll(outcome)
	if string(said) == isServing {
		return server.Process.Release()
	}
	ended := server.Wait()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(said) > 0:
		return errors.New(string(said))
	}
	return fmt.Errorf("the server ended as it started, and %s may say why: %w", logPath, errors.Join(err, ended))
}

const (
	// reportVariable tells a server that descriptor 3 is a pipe to `up`, which waits to hear how the start went.
	reportVariable = "COMMANDER_REPORT_START"
	isServing      = "serving"
)

// startReporter returns the server's side of that pipe. Call it before any process is started.
func startReporter() func(error) {
	if os.Getenv(reportVariable) == "" {
		return func(error) {}
	}
	const descriptor = 3
	syscall.CloseOnExec(descriptor)
	os.Unsetenv(reportVariable)
	pipe := os.NewFile(descriptor, "report")
	return func(err error) {
		defer pipe.Close()
		if err != nil {
			fmt.Fprint(pipe, err)
		} else {
			fmt.Fprint(pipe, isServing)
		}
	}
}
