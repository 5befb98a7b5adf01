// Package testkit lets tests run the agents' real CLIs, offline.
//
//	func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }
//
//	func TestSomething(t *testing.T) {
//		home := testkit.NewHome(t)
//		out, err := home.Command(t.Context(), "claude", "-p", "hello").Output()
//		sent := home.Claude.Wait(t, "hello").History
//
// The tests see none of the developer's environment or home, and on Linux no network but their own loopback. The CLIs
// talk to scripted model APIs: [ClaudeAPI] and [CodexAPI] list the keywords that choose a reply.
package testkit

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"commander/shared/postgres/pgtest"
)

// stageVar tells a re-executed program how far its isolation has come.
const (
	stageVar = "COMMANDER_TEST_ISOLATION"
	entering = "entering"
	isolated = "isolated"
)

// inherited matches the variables that an isolated program keeps.
var inherited = regexp.MustCompile(`^(PATH|TMPDIR|TERM|LANG|TZ|USER|CI|CC|DEBUG|DISPLAY|CHROMIUM|GO[A-Z0-9]+|` +
	`(CGO_|PW|PLAYWRIGHT_|RAPID_|COMMANDER_TEST_)\w*|COMMANDER_TOOLS)=`)

// Main is [Isolate], then [pgtest.Main].
func Main(m *testing.M) int {
	// A node starts its own binary as a host. Here that would run the tests again, each time with more nodes.
	if len(os.Args) > 1 && os.Args[1] == "host" {
		log.Fatal("testkit: a test binary cannot be a host; give the node a LaunchHost")
	}
	if len(os.Args) > 1 && os.Args[1] == "mcp" {
		log.Fatal("testkit: a session with Commander's tools starts this binary; have TestMain run the command line")
	}
	Isolate()
	return pgtest.Main(m)
}

// Isolate runs the program again with an empty HOME, few variables and, on Linux, only loopback. It returns in that
// copy; the original exits with the copy's status. Variables named COMMANDER_TEST_* are passed on.
func Isolate() {
	switch os.Getenv(stageVar) {
	case isolated:
	case entering:
		log.Fatal("testkit: set up loopback: ", enter())
	default:
		code, err := rerun()
		if err != nil {
			log.Fatal("testkit: ", err)
		}
		os.Exit(code)
	}
}

func rerun() (int, error) {
	home, err := os.MkdirTemp("", "isolated-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	env, err := isolatedEnv(home)
	if err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	again := exec.Cmd{Path: self, Args: os.Args, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	cmd, err := startIsolated(again)
	if err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // fails only once it has ended
		}
	}()
	err = cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// isolatedEnv keeps Go's caches where they are, so that a test can still build a program.
func isolatedEnv(home string) ([]string, error) {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return !inherited.MatchString(v) })
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	var caches map[string]string
	if err := json.Unmarshal(out, &caches); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	for name, dir := range caches {
		env = append(env, name+"="+dir)
	}
	return append(env, "HOME="+home, "AWS_EC2_METADATA_DISABLED=true"), nil
}
