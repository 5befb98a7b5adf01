// Package nodetest runs a real node inside a test, for a scratch user who has
// the real CLIs, on a database of its own.
//
//	func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }
//
//	n := nodetest.Start(t)
//	s := n.Start(n.Repo, "claude")
//	s.Send("hello")
//	n.Home.Claude.Wait(t, "hello")
package nodetest

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/alecthomas/kong"

	"commander/relay/internal/agent"
	"commander/relay/internal/host"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/node"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
	"commander/shared/store/storetest"
)

// Node is a running node, and a client of it with the owner's token.
type Node struct {
	apitest.Client
	Node   *node.Node
	Config node.Config
	Home   *testkit.Home
	// Repo is the id of the project for Home.Repo.
	Repo string

	log *logBuffer
}

// Config returns the configuration of a node for home: the flags' defaults, a
// free port, a fresh database, /bin/sh as the shell, no sweeps but those asked for, and agents that
// end with the node.
func Config(t testing.TB, home *testkit.Home) node.Config {
	t.Helper()
	var cfg node.Config
	if err := kong.ApplyDefaults(&cfg); err != nil {
		t.Fatal(err)
	}
	cfg.DataDir = filepath.Join(t.TempDir(), "data")
	cfg.Node = "one"
	cfg.Listen = "127.0.0.1:0"
	cfg.SweepEvery = 0
	cfg.DatabaseURL = storetest.URL(t)
	cfg.Env = agent.Environment(home.Env).With("SHELL", "/bin/sh")
	cfg.KeepAgents = 0
	cfg.LaunchHost = hostLauncher(t)
	return cfg
}

// hostLauncher runs hosts in this process, where the race detector sees them, until the test ends at the latest.
func hostLauncher(t testing.TB) func(host.Config) error {
	ctx, end := context.WithCancel(context.Background())
	var running sync.WaitGroup
	t.Cleanup(func() {
		end()
		running.Wait()
	})
	return func(cfg host.Config) error {
		cfg.Log = os.Stderr
		h, err := host.Open(cfg)
		if err == nil {
			running.Go(func() { h.Run(ctx) })
		}
		return err
	}
}

// Start starts a node for a new user, until the test ends. Its log is shown if the test fails.
func Start(t testing.TB, adjust ...func(*node.Config, *testkit.Home)) *Node {
	t.Helper()
	home := testkit.NewHome(t)
	n := &Node{Client: apitest.Client{T: t}, Home: home, Config: Config(t, home), log: &logBuffer{}}
	n.Config.Log = slog.New(slog.NewTextHandler(n.log, nil))
	for _, f := range adjust {
		f(&n.Config, home)
	}
	t.Cleanup(func() {
		n.Stop()
		if t.Failed() {
			t.Logf("the log of node %s:\n%s", n.Config.Node, n.Log())
		}
	})
	n.Restart()
	n.Repo = n.Project(home.Repo)
	return n
}

// Beside starts a second node, for another user, on the same database and blobs.
func (n *Node) Beside(name string, adjust ...func(*node.Config, *testkit.Home)) *Node {
	n.T.Helper()
	shareData := func(cfg *node.Config, _ *testkit.Home) {
		cfg.Node = name
		cfg.DatabaseURL = n.Config.DatabaseURL
		cfg.BlobURL = "file://" + n.Node.Dir.Path(datadir.Blobs)
	}
	return Start(n.T, append(adjust, shareData)...)
}

// Stop shuts the node down cleanly.
func (n *Node) Stop() {
	n.T.Helper()
	if n.Node != nil {
		if err := n.Node.Close(); err != nil {
			n.T.Error(err)
		}
	}
}

// Restart stops the node if it is running, and starts it with Config at the same address.
func (n *Node) Restart() {
	n.T.Helper()
	n.Stop()
	started, err := node.Start(n.T.Context(), n.Config)
	if err != nil {
		n.T.Fatal(err)
	}
	n.Node, n.URL = started, started.LocalURL
	_, n.Config.Listen, _ = strings.Cut(n.URL, "//")
	if n.Token, err = started.Dir.Read(datadir.Token); err != nil {
		n.T.Fatal(err)
	}
}

// Log returns all that the node has logged.
func (n *Node) Log() string {
	n.log.mu.Lock()
	defer n.log.mu.Unlock()
	return n.log.text.String()
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}
