// Command testbed runs a command, such as Playwright, against a real Commander that has a scratch home.
//
//	bin/testbed [-corpus] [-serve FLAG]... COMMAND [ARG]...
//
// The server, the scripted model APIs and the command share a network that has only loopback, and all end with the
// command. The command finds them through these variables:
//
//	TESTBED_URL, TESTBED_TOKEN                   the server and its owner token
//	TESTBED_HOME, TESTBED_REPO                   the user's home, and a git repository that both CLIs trust
//	TESTBED_CLAUDE_ROOT, TESTBED_CODEX_ROOT      the agents' roots
//	TESTBED_CLAUDE_LEDGER, TESTBED_CODEX_LEDGER  URLs: the requests that each model API got, as JSON
//	TESTBED_OPENCODE_ROOT and _LEDGER            the same for OpenCode
//	TESTBED_COMMANDER, TESTBED_DATA_DIR          the binary and its data directory
//	TESTBED_CONTROL                              a URL: POST to its /stop, /kill or /start to do that to the server
//
// The server's agents end with it, unless it is started with /start?flag=--keep-agents=1h.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"commander/relay/internal/testing/testkit"
	"commander/shared/testtool"
)

func main() {
	testkit.Isolate()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "testbed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	var b bed
	corpus := flag.Bool("corpus", false, "seed the roots with the test corpus")
	flag.Func("serve", "a `flag` for commander serve, such as --park-after=2s; repeatable", func(f string) error {
		b.flags = append(b.flags, f)
		return nil
	})
	flag.Parse()
	if flag.NArg() == 0 {
		return errors.New("name a command to run")
	}
	checkout, err := testtool.Root()
	if err != nil {
		return err
	}
	b.binary = filepath.Join(checkout, "bin", "commander")
	if b.addr, err = testkit.FreeAddr(); err != nil {
		return err
	}
	if b.home, err = testkit.OpenHome(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.home.Close()) }()
	if *corpus {
		if err := b.home.SeedCorpus(); err != nil {
			return err
		}
	}
	if err := b.control(ctx, "start"); err != nil {
		return err
	}
	// Only a clean stop ends the private Postgres, so a server left killed is started first.
	defer func() {
		startErr := b.control(context.Background(), "start")
		err = errors.Join(err, startErr, b.control(ctx, "stop"))
	}()
	return b.runCommand(ctx, flag.Args())
}

// bed is the server that the command is tested against.
type bed struct {
	binary, addr string
	flags        []string
	home         *testkit.Home

	mu     sync.Mutex
	server *testkit.Server // nil while stopped
}

func (b *bed) runCommand(ctx context.Context, argv []string) error {
	token, err := b.server.Token()
	if err != nil {
		return err
	}
	control := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := b.control(r.Context(), r.URL.Path[1:], r.URL.Query()["flag"]...); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
	defer control.Close()

	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Env = append(os.Environ(),
		"TESTBED_URL=http://"+b.addr, "TESTBED_TOKEN="+token,
		"TESTBED_HOME="+b.home.Dir, "TESTBED_REPO="+b.home.Repo,
		"TESTBED_CLAUDE_ROOT="+b.home.ClaudeRoot, "TESTBED_CODEX_ROOT="+b.home.CodexRoot,
		"TESTBED_OPENCODE_ROOT="+b.home.OpenCodeRoot, "TESTBED_OPENCODE_LEDGER="+b.home.OpenCode.URL+"/ledger",
		"TESTBED_CLAUDE_LEDGER="+b.home.Claude.URL+"/ledger", "TESTBED_CODEX_LEDGER="+b.home.Codex.URL+"/ledger",
		"TESTBED_COMMANDER="+b.binary, "TESTBED_DATA_DIR="+b.server.DataDir, "TESTBED_CONTROL="+control.URL)
	if err := cmd.Run(); err != nil {
		const shownBytes = 4096
		logged, _ := os.ReadFile(b.home.ServerLog()) // the command's failure is what matters
		end := logged[max(0, len(logged)-shownBytes):]
		return fmt.Errorf("%s: %w; the end of the server's log:\n%s", argv[0], err, end)
	}
	return nil
}

// control starts, stops or kills the server, unless it is so already.
func (b *bed) control(ctx context.Context, action string, moreFlags ...string) (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case action != "start" && action != "stop" && action != "kill":
		return fmt.Errorf("there is no action %q: use start, stop or kill", action)
	case action == "start" && b.server == nil:
		b.server, err = b.home.Serve(ctx, b.binary, b.addr, slices.Concat(b.flags, moreFlags)...)
	case action == "stop" && b.server != nil:
		err = b.server.Stop()
		b.server = nil
	case action == "kill" && b.server != nil:
		b.server.Kill()
		b.server = nil
	}
	return err
}
