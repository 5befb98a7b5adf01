//go:build faults

package faulttest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/link"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

// newKeepingWorld returns a world with the real CLIs, whose agents outlive the server.
// It ends with `commander shutdown`, which must leave no process.
func newKeepingWorld(t *testing.T, flags ...string) *world {
	w := prepareWorld(t)
	env := agent.Environment(w.home.Env)
	_, withoutStandIn, _ := strings.Cut(env.Get("PATH"), ":")
	w.home.Env = env.With("PATH", withoutStandIn)
	w.flags = slices.Concat(w.flags, []string{"--keep-agents=1h"}, flags)
	w.serve()
	t.Cleanup(func() {
		w.command("shutdown")
		if left, hosts := w.processes(), w.hosts(); len(left)+len(hosts) > 0 {
			t.Errorf("shutdown left the processes %v and the hosts %v", left, hosts)
		}
		if t.Failed() {
			w.showLog()
		}
	})
	w.project = w.Project(w.home.Repo)
	return w
}

// serveAgain is serve for while other goroutines use the world.
func (w *world) serveAgain() {
	w.t.Helper()
	server, err := w.home.Serve(w.t.Context(), w.binary, w.addr, w.flags...)
	must.Succeed(w.t, err)
	w.server = server
}

func (w *world) dataDir() datadir.Dir {
	return datadir.Dir(cmp.Or(w.hostsIn, filepath.Join(w.home.Dir, "data")))
}

// hosts returns those that are running.
func (w *world) hosts() []protocol.Dir {
	return slices.DeleteFunc(protocol.Dirs(w.dataDir()), func(dir protocol.Dir) bool { return !dir.IsRunning() })
}

// held returns a session's run as its host has it, with or without a server. One that no host has is zero.
func (w *world) held(s apitest.Session) (protocol.Run, protocol.Dir) {
	for _, dir := range w.hosts() {
		listed, _ := link.Call[[]protocol.Listed](w.t.Context(), link.New(dir), protocol.PathList, struct{}{})
		for _, one := range listed {
			if one.Run.Session.String() == s.ID {
				return one.Run, dir
			}
		}
	}
	return protocol.Run{}, ""
}

func (w *world) run(s apitest.Session) protocol.Run {
	run, _ := w.held(s)
	return run
}

func (w *world) awaitRun(s apitest.Session, what string, done func(protocol.Run) bool) {
	w.t.Helper()
	apitest.Eventually(w.t, func() string {
		if run := w.run(s); !done(run) {
			return fmt.Sprintf("the host does not say that %s: %+v", what, run)
		}
		return ""
	})
}

func (w *world) awaitNothingLeft() {
	w.t.Helper()
	apitest.Eventually(w.t, func() string {
		if left, hosts := w.processes(), w.hosts(); len(left)+len(hosts) > 0 {
			return fmt.Sprintf("the processes %v and the hosts %v are left", left, hosts)
		}
		return ""
	})
}

// untilReleased is a command that runs until [world.release] is called with its name.
func untilReleased(name string) string {
	return "while [ ! -e released-" + name + " ]; do sleep 0.1; done"
}

func (w *world) release(name string) {
	must.Succeed(w.t, os.WriteFile(filepath.Join(w.home.Repo, "released-"+name), nil, 0o600))
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}
