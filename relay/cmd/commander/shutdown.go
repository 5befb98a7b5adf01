package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/relay/internal/host"
	"commander/relay/internal/host/link"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/datadir"
	"commander/shared/live"
	"commander/shared/postgres"
)

type shutdownCommand struct {
	DataDir string `placeholder:"DIR" help:"Defaults to commander in your XDG data directory."`
	Server  string `placeholder:"URL" help:"Another server to shut down than the data directory's."`
	Token   string `placeholder:"TOKEN" help:"Its token."`
	Node    string `placeholder:"NAME" help:"With --server, which node. Defaults to the one that answers."`
}

const (
	// askLimit is how long a server is given to park its sessions, before it is sent a signal instead.
	askLimit = 30 * time.Second
	// exitLimit is how long a server or a host is given to exit.
	exitLimit = time.Minute
)

func (c *shutdownCommand) Run(ctx context.Context) error {
	if c.Server != "" {
		parked, err := c.askServer(ctx)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Parked %s. The node is shutting down.\n", look.Counted(parked, "session"))
		}
		return err
	}

	dir, err := datadir.Find(c.DataDir, os.Environ())
	if err != nil {
		return err
	}
	wasRunning := dir.InUse()
	parked, err := c.endServer(ctx, dir)
	if err != nil {
		return err
	}
	for _, hostDir := range protocol.Dirs(dir) {
		wasRunning = wasRunning || hostDir.IsRunning()
		more, err := endHost(ctx, dir, hostDir)
		if err != nil {
			return err
		}
		parked += more
	}
	if err := endDatabase(ctx, dir); err != nil {
		return err
	}
	if wasRunning {
		fmt.Fprintf(os.Stderr, "Commander has shut down, and parked %s.\n", look.Counted(parked, "session"))
	} else {
		fmt.Fprintf(os.Stderr, "Commander is not running (data directory %s).\n", dir)
	}
	return nil
}

// askServer returns how many sessions the server has parked.
func (c *shutdownCommand) askServer(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	api, err := client.Find(client.Settings{Server: c.Server, Token: c.Token, DataDir: c.DataDir}, os.Environ())
	if err != nil {
		return 0, err
	}
	node := api.Node
	if c.Server != "" {
		node = c.Node
	}
	if node == "" {
		config, err := client.Get[struct{ Node string }](ctx, api, "/api/client-config", nil)
		if err != nil {
			return 0, err
		}
		if node = config.Node; node == "" {
			return 0, errors.New("that address is no node's own; say which to shut down with --node")
		}
	}
	var done live.Shutdown
	err = api.Do(ctx, "POST /api/nodes/"+url.PathEscape(node)+"/shutdown", nil, &done)
	return done.Parked, err
}

// endServer ends the data directory's server. One that cannot be asked, as while its database is away, is signalled.
func (c *shutdownCommand) endServer(ctx context.Context, dir datadir.Dir) (parked int, err error) {
	if !dir.InUse() {
		return 0, nil
	}
	pid := dir.User()
	if parked, err = c.askServer(ctx); err != nil && dir.InUse() {
		return 0, signalServer(ctx, dir, pid)
	}
	return parked, awaitServerExit(ctx, dir, pid)
}

// signalServer ends a server as Ctrl-C would, which leaves its agents running.
func signalServer(ctx context.Context, dir datadir.Dir, pid int) error {
	if err := terminate(pid); err != nil {
		return fmt.Errorf("the server (pid %d) cannot be ended: %w", pid, err)
	}
	return awaitServerExit(ctx, dir, pid)
}

func awaitServerExit(ctx context.Context, dir datadir.Dir, pid int) error {
	for deadline := time.Now().Add(exitLimit); dir.InUse() && dir.User() == pid; {
		if time.Now().After(deadline) {
			return fmt.Errorf("the server (pid %d) has not exited; end it with kill -9, and run this again", pid)
		}
		if err := client.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// endHost ends a host of any version by a signal, and returns how many sessions it parked.
func endHost(ctx context.Context, dir datadir.Dir, hostDir protocol.Dir) (parked int, err error) {
	if hostDir.IsRunning() {
		found, err := hostDir.Identity()
		if err != nil {
			return 0, err
		}
		parked = countLive(ctx, hostDir)
		if err := terminate(found.PID); err != nil {
			return 0, fmt.Errorf("the host (pid %d) cannot be ended: %w", found.PID, err)
		}
		if !hostDir.AwaitExit(exitLimit) {
			return 0, fmt.Errorf("the host (pid %d) has not exited; end it with kill -9, and run this again", found.PID)
		}
	}
	identity, err := dir.Identity()
	if err == nil {
		host.EndOrphans(hostDir, identity.Instance)
	}
	return parked, err
}

func countLive(ctx context.Context, hostDir protocol.Dir) (count int) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	listed, _ := link.Call[[]protocol.Listed](ctx, link.New(hostDir), protocol.PathList, struct{}{}) // only a count
	for _, session := range listed {
		if session.Run.Ending == nil {
			count++
		}
	}
	return count
}

// terminate also wakes a process that has been suspended.
func terminate(pid int) error {
	if pid <= 0 {
		return errors.New("its process is not known")
	}
	err := syscall.Kill(pid, syscall.SIGTERM)
	_ = syscall.Kill(pid, syscall.SIGCONT) // it may have ended by now
	if errors.Is(err, syscall.ESRCH) {
		return nil
	}
	return err
}

// endDatabase stops the private Postgres that a server which was killed has left running.
func endDatabase(ctx context.Context, dir datadir.Dir) error {
	private := dir.Path(datadir.Postgres)
	if _, err := os.Stat(filepath.Join(private, "data", "postmaster.pid")); err != nil {
		return nil //nolint:nilerr // it is not running
	}
	server, err := postgres.Start(ctx, postgres.Config{Dir: private})
	if err != nil {
		return err
	}
	return server.Stop()
}
