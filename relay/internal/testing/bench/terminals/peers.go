package terminals

import (
	"bytes"
	"context"
	"io"
	"net"
	"path/filepath"
	"syscall"

	"github.com/gorilla/websocket"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench/rig"
	"commander/relay/internal/testing/testkit"
	"commander/shared/testtool"
)

// shared is one script's terminal with its viewers, behind any relay.
type shared struct {
	viewers []*viewer
	input   func(key byte) []byte // the message that types a key
	stop    func()
}

func (s *shared) close() {
	for _, v := range s.viewers {
		v.Close()
	}
	s.stop()
}

// viewer reads the same way from every relay: it looks for single bytes, and decodes nothing.
type viewer struct {
	*websocket.Conn
	buf   bytes.Buffer
	lines int
}

// until reads up to a message that holds mark.
func (v *viewer) until(mark byte) error {
	for {
		_, r, err := v.NextReader()
		if err != nil {
			return err
		}
		v.buf.Reset()
		if _, err := io.Copy(&v.buf, r); err != nil {
			return err
		}
		v.lines += bytes.Count(v.buf.Bytes(), []byte{lineMark})
		if bytes.IndexByte(v.buf.Bytes(), mark) >= 0 {
			return nil
		}
	}
}

func (s *shared) press(key byte) {
	rig.Check(s.viewers[0].WriteMessage(websocket.TextMessage, s.input(key)))
}

// ready waits until every viewer has seen the script start.
func (s *shared) ready() *shared {
	for _, v := range s.viewers {
		rig.Check(v.until(readyMark))
	}
	return s
}

func commander(r *rig.Rig, script string, viewers int) *shared {
	session := r.Start(r.Repo, "shell", apitest.Body{"args": []string{"-c", script}})
	s := &shared{input: func(key byte) []byte { return []byte(`{"type":"input","data":"` + string(key) + `"}`) }}
	for range viewers {
		s.viewers = append(s.viewers, &viewer{Conn: session.Open().Conn})
	}
	s.stop = func() { session.Post("stop") }
	return s.ready()
}

// ttyd shares nothing by itself, so for several viewers each attaches to one tmux.
func ttyd(ctx context.Context, r *rig.Rig, script string, viewers int) *shared {
	return ttydWith(ctx, r, script, viewers, viewers > 1)
}

func ttydWith(ctx context.Context, r *rig.Rig, script string, viewers int, withTmux bool) *shared {
	command, stopTmux := []string{"/bin/sh", "-c", script}, func() {}
	if withTmux {
		tmux := []string{rig.Must(testtool.Path("tmux")), "-f", "/dev/null", "-S", filepath.Join(r.Home.Dir, "tmux")}
		run := func(args ...string) error { return r.Home.Command(ctx, tmux[0], append(tmux[1:], args...)...).Run() }
		rig.Check(run("new-session", "-d", "-x", "120", "-y", "40", script, ";", "set", "status", "off"))
		command = append(tmux, "attach")
		stopTmux = func() { _ = run("kill-server") } // it may have ended with its script
	}
	addr := rig.Must(testkit.FreeAddr())
	host, port, _ := net.SplitHostPort(addr)
	args := append([]string{"-W", "-d", "0", "-i", host, "-p", port}, command...)
	server := r.Home.Command(ctx, rig.Must(testtool.Path("ttyd")), args...)
	rig.Check(server.Start())

	s := &shared{input: func(key byte) []byte { return []byte{'0', key} }}
	dialer := websocket.Dialer{Subprotocols: []string{"tty"}}
	for range viewers {
		apitest.Eventually(r.T, func() string {
			conn, resp, err := dialer.Dial("ws://"+addr+"/ws", nil)
			if err != nil {
				return err.Error()
			}
			resp.Body.Close()
			s.viewers = append(s.viewers, &viewer{Conn: conn})
			rig.Check(conn.WriteJSON(apitest.Body{"columns": 120, "rows": 40}))
			return ""
		})
	}
	s.stop = func() {
		stopTmux()
		_ = server.Process.Signal(syscall.SIGTERM) // fails only once it has ended
		_ = server.Wait()
	}
	return s.ready()
}
