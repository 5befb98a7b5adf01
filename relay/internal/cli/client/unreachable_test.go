package client

import (
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine/datadir"
)

func TestNoSecondServerIsAdvisedFromInsideASandbox(t *testing.T) {
	t.Parallel()
	sandboxed := agent.Environment{"CODEX_SANDBOX_NETWORK_DISABLED=1"}
	dir := datadir.Dir(t.TempDir())
	unlock, err := dir.Lock()
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	for entry, line := range map[string]string{datadir.URL: "http://127.0.0.1:7421", datadir.Token: "cmdr_abc"} {
		if err := dir.Write(entry, line); err != nil {
			t.Fatal(err)
		}
	}
	local := Settings{DataDir: string(dir)}
	remote := Settings{DataDir: string(dir), Server: "127.0.0.1:7422", Token: "cmdr_abc"}
	for name, c := range map[string]struct {
		settings Settings
		env      agent.Environment
		errno    syscall.Errno
		want     string
	}{
		"a network of its own":    {local, nil, syscall.ECONNREFUSED, "it is running"},
		"sockets are forbidden":   {remote, nil, syscall.EPERM, "sandbox"},
		"the sandbox says so":     {remote, sandboxed, syscall.ENETUNREACH, "sandbox"},
		"another server, stopped": {remote, nil, syscall.ECONNREFUSED, "commander up"},
	} {
		found, err := Find(c.settings, c.env)
		if err != nil {
			t.Fatal(err)
		}
		got := found.unreachable(t.Context(), &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", c.errno)})
		advisesServe := strings.Contains(got.Error(), "commander up")
		if !strings.Contains(got.Error(), c.want) || advisesServe != (c.want == "commander up") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
