//go:build faults

package faulttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/testtool"
)

// stubborn starts a shell whose processes outlive their terminal, unless they are sought out.
func (w *world) stubborn() apitest.Session {
	script := "setsid -f sleep 3600; trap '' HUP; echo ready; exec sleep 3600"
	s := w.Start(w.project, "shell", body{"args": []string{"-c", script}})
	s.Shows("ready")
	return s
}

func (w *world) hostPID() int { return must.Get(w.hosts()[0].Identity()).PID }

func TestAHostThatDiesLeavesNoProcessAndItsTurnsAreMarked(t *testing.T) {
	t.Parallel()
	w := newKeepingWorld(t)
	for _, serverIsAway := range []bool{false, true} {
		shell := w.stubborn()
		name := fmt.Sprint("never-", serverIsAway)
		working := w.Start(w.project, "claude", blank, body{"prompt": "RUN: " + untilReleased(name)})
		w.home.Claude.Wait(t, name)
		working.Becomes("activity", "working")

		if serverIsAway {
			w.server.Kill()
		}
		must.Succeed(t, syscall.Kill(w.hostPID(), syscall.SIGKILL))
		w.awaitNothingLeft()
		if serverIsAway {
			w.serve()
		}
		shell.Becomes("process", "parked")
		working.Becomes("process", "parked", "unread", "interrupted")
	}
	contains(t, w.serverLog(), "stale socket")
}

func TestAHostWhoseDataDirectoryIsDeletedEndsItsSessions(t *testing.T) {
	t.Parallel()
	w := newKeepingWorld(t)
	w.stubborn()
	host := w.hostPID()
	must.Succeed(t, w.server.Stop())
	must.Succeed(t, os.RemoveAll(string(w.dataDir())))
	w.awaitNothingLeft()
	apitest.Eventually(t, func() string {
		if command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", host)); len(command) > 0 {
			return "the host goes on"
		}
		return ""
	})
}

func TestAnUpgradeDrainsTheOldHost(t *testing.T) {
	t.Parallel()
	upgraded := filepath.Join(t.TempDir(), "commander")
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", upgraded,
		"-ldflags=-s -w -X commander/shared/version.Version=v99", "./relay/cmd/commander")
	build.Dir, build.Env = must.Get(testtool.Root()), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	w := newKeepingWorld(t)
	old := w.Start(w.project, "shell", body{"name": "veteran"})
	oldRun, oldHost := w.held(old)
	must.Succeed(t, w.server.Stop())
	w.binary = upgraded
	w.serve()

	recent := w.Start(w.project, "shell", body{"name": "recruit"})
	apitest.Expect(t, recent.Now(), "hostVersion", "v99")
	apitest.Expect(t, old.Now(), "process", "live", "hostVersion", oldRun.HostVersion)
	ws := old.Open()
	ws.Type("echo pid-$$\r")
	ws.Sees(fmt.Sprint("pid-", oldRun.PID))
	report, _ := w.program("doctor").CombinedOutput() // other checks may fail
	contains(t, string(report), "version v99 holds recruit", "version "+oldRun.HostVersion+" still holds veteran")

	// A restart moves a session to the new host, and the old one exits with its last.
	old.Post("restart-cc")
	apitest.Expect(t, old.Now(), "process", "live", "hostVersion", "v99")
	if !oldHost.AwaitExit(apitest.Patience) {
		t.Error("the old host goes on")
	}
}

func TestAServerThatCannotHaveTheAgentsSaysWhyAndEndsNone(t *testing.T) {
	t.Parallel()
	w := newKeepingWorld(t)
	s := w.stubborn()
	before := w.run(s).PID
	refusal := func() string {
		out, err := w.program("serve", "--listen=127.0.0.1:0").CombinedOutput()
		if err == nil {
			t.Fatalf("it served: %s", out)
		}
		return string(out)
	}
	contains(t, refusal(), fmt.Sprint(w.server.PID()))

	must.Succeed(t, w.server.Stop())
	newer := protocol.DirOf(w.dataDir(), "newer")
	lock := must.Get(newer.Take(protocol.Identity{Protocol: protocol.Version + 1, Version: "v99"}))
	contains(t, refusal(), "a newer Commander (version v99", "commander shutdown")
	lock.Close()

	w.serve()
	if now := w.run(s); now.PID != before || now.Ending != nil {
		t.Errorf("the agent with pid %d is now %+v", before, now)
	}
}

func TestAToolThatRunsOutOfMemoryIsEndedBeforeTheHost(t *testing.T) {
	t.Parallel()
	w := newKeepingWorld(t)
	victim, other := w.stubborn(), w.stubborn()
	adjustment := func(pid int) int {
		text := must.Get(os.ReadFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid)))
		return must.Get(strconv.Atoi(strings.TrimSpace(string(text))))
	}
	if session, host := adjustment(w.run(victim).PID), adjustment(w.hostPID()); session <= host {
		t.Errorf("the kernel rates a session %d, and the host %d", session, host)
	}
	must.Succeed(t, syscall.Kill(w.run(victim).PID, syscall.SIGKILL))
	victim.Becomes("process", "exited", "ending.exitCode", "137")
	apitest.Expect(t, other.Now(), "process", "live")
}
