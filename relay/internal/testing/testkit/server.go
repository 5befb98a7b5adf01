package testkit

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Server is a running `commander serve`.
type Server struct {
	// Addr is where it listens, and DataDir its data directory, which is inside the home.
	Addr, DataDir string

	cmd    *exec.Cmd
	exited chan struct{}
}

// FreeAddr returns a loopback address that nothing listens on.
func FreeAddr() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

// Serve runs `binary serve` as the user, on the home's roots, and returns once it answers plain HTTP at addr. Serving
// again after Stop finds the same data. Its agents end with it, unless flags has --keep-agents.
func (h *Home) Serve(ctx context.Context, binary, addr string, flags ...string) (*Server, error) {
	s := &Server{Addr: addr, DataDir: filepath.Join(h.Dir, "data"), exited: make(chan struct{})}
	log, err := os.OpenFile(h.ServerLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s.cmd = h.Command(context.WithoutCancel(ctx), binary, append([]string{
		"serve", "--data-dir", s.DataDir, "--listen", addr, "--claude-root", h.ClaudeRoot, "--codex-root", h.CodexRoot,
		"--keep-agents=0",
	}, flags...)...)
	s.cmd.Stdout, s.cmd.Stderr = log, log
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.cmd.Wait() // Stop reports it
		close(s.exited)
	}()
	if err := s.awaitHealth(ctx); err != nil {
		_ = s.Stop() // the log says more
		logged, _ := os.ReadFile(h.ServerLog())
		return nil, fmt.Errorf("commander serve: %w; it logged:\n%s", err, logged)
	}
	return s, nil
}

// ServerLog is the file that Serve sends the server's output to.
func (h *Home) ServerLog() string { return filepath.Join(h.Dir, "serve.log") }

func (s *Server) awaitHealth(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	client := http.Client{Timeout: 10 * time.Second}
	for {
		if resp, err := client.Get("http://" + s.Addr + "/healthz"); err == nil {
			resp.Body.Close()
			if resp.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-s.exited:
			return errors.New(s.cmd.ProcessState.String())
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Token returns the owner token that the first start wrote.
func (s *Server) Token() (string, error) {
	token, err := os.ReadFile(filepath.Join(s.DataDir, "token"))
	return strings.TrimSpace(string(token)), err
}

// Stop asks the server to shut down, and fails unless it does so cleanly.
func (s *Server) Stop() error {
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // fails only once it has ended
	defer time.AfterFunc(patience, s.Kill).Stop()
	<-s.exited
	if !s.cmd.ProcessState.Success() {
		return fmt.Errorf("commander serve: %s", s.cmd.ProcessState)
	}
	return nil
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill() // fails only once it has ended
	<-s.exited
}

// PID returns the server's process id.
func (s *Server) PID() int { return s.cmd.Process.Pid }
