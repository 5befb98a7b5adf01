package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

const detach = "\x1d"

// fullScreen does what the agents do: the alternate screen, the mouse, pastes, focus, a hidden cursor and both key
// protocols.
const fullScreen = `printf '\033[?1049h\033[?1002h\033[?1006h\033[?2004h\033[?1004h\033[?25l\033[>5u\033[>4;2m'; ` +
	`echo full-$((6*7)); cat -v`

func (u user) shell(name string) apitest.Session {
	u.t.Helper()
	return u.Start(u.Repo, "shell", apitest.Body{"name": name})
}

func TestNewAtATerminalAttachesAndFollowsTheWindow(t *testing.T) {
	u := newUser(t)
	w := u.window(90, 25, "commander", "new", "shell", "--name", "work")
	w.await(w.raw, "Ctrl-] detaches")
	w.press("echo size $(stty size) é世\r")
	w.shows("size 25 90 é世")
	w.resize(70, 20)
	apitest.Eventually(t, func() string {
		if size := u.Get("/api/sessions").Get("sessions.0.[cols,rows]").Raw; size != "[70,20]" {
			return size
		}
		return ""
	})
	w.press("echo size $(stty size)\r")
	w.shows("size 20 70")
	w.press("echo last-$((1+1))\r" + detach + "echo never\r")
	w.exits(0)
	contains(t, w.text(), "Detached from “work”")
	u.run("wait", "work", "--text", "last-2")
	equal(t, strings.Contains(u.run("screen", "work"), "never"), false)
}

func TestEveryWayOutRestoresTheTerminal(t *testing.T) {
	u := newUser(t)
	for _, c := range []struct {
		name, says string
		code       int
		leave      func(*window, apitest.Session, string)
	}{
		{"the plain key", "Detached", 0, func(w *window, _ apitest.Session, _ string) { w.press(detach) }},
		{"kitty keys", "Detached", 0, func(w *window, _ apitest.Session, _ string) { w.press("\x1b[93;5u") }},
		{"modifyOtherKeys", "Detached", 0, func(w *window, _ apitest.Session, _ string) { w.press("\x1b[27;5;93~") }},
		{"a signal", "", exitInterrupted, func(w *window, _ apitest.Session, _ string) {
			must.Succeed(t, w.cmd.Process.Signal(syscall.SIGTERM))
		}},
		{"a quit", "", exitInterrupted, func(w *window, _ apitest.Session, _ string) {
			must.Succeed(t, w.cmd.Process.Signal(syscall.SIGQUIT))
		}},
		{"a stop", "was stopped", exitEnded, func(_ *window, s apitest.Session, _ string) { s.Post("stop") }},
		{"the trash", "rm --undo", exitEnded, func(_ *window, s apitest.Session, _ string) {
			u.Do("DELETE "+s.Path, nil)
		}},
		{"a revoked token", "revoked", exitRefused, func(_ *window, _ apitest.Session, token string) {
			u.Do("DELETE /api/tokens/"+token, nil)
		}},
	} {
		t.Log(c.name)
		s := u.shell(c.name)
		s.Send(fullScreen)
		s.Shows("full-42")
		token := u.Do("POST /api/tokens",
			apitest.Body{"name": c.name, "scope": "full", "features": []string{"session-manager"}})
		holder := u.with("COMMANDER_TOKEN=" + token.Get("token").Str)
		w := holder.window(120, 24, "/bin/sh", "-c", `echo my own text; exec commander attach "$0"`, s.ID)
		w.press("x")
		w.await(w.raw, "\x1b[>4;2m")
		c.leave(w, s, token.Get("id").Str)
		w.exits(c.code)
		contains(t, w.text(), "my own text", c.says)
	}
}

func TestTheDetachKeyCanBeChangedAndIsTextInAPaste(t *testing.T) {
	u := newUser(t)
	s := u.shell("cat")
	s.Send(fullScreen)
	s.Shows("full-42")
	w := u.with("COMMANDER_DETACH_KEY=C-b").window(80, 24, "commander", "attach")
	w.await(w.raw, "Ctrl-B detaches")
	w.press(detach + "\x1b[200~\x02\x1b[201~\r")
	w.shows("^]^[[200~^B^[[201~")
	w.press("\x02")
	w.exits(0)
	u.fails(exitUsage, "cannot be the detach key", "attach", "--detach-key", "ctrl-m")
}

func TestAttachSaysWhyThereIsNoProcess(t *testing.T) {
	u := newUser(t)
	u.shell("brief")
	u.fails(exitUsage, "needs a terminal", "attach", "brief")
	w := u.window(120, 24, "commander", "attach", "brief")
	w.await(w.raw, "detaches")
	w.press("commander attach --data-dir " + u.Config.DataDir + " brief\r")
	w.shows("cannot show itself")
	w.press("echo bye-$((1+1)); exit 3\r")
	w.exits(exitEnded)
	contains(t, w.text(), "bye-2", "exited with code 3", "commander restart")
	u.fails(exitEnded, "exited with code 3", "attach", "brief")
}

func TestAttachReconnectsAfterARestart(t *testing.T) {
	u := newUser(t)
	u.shell("work")
	w := u.window(80, 24, "commander", "attach", "work")
	w.await(w.raw, "detaches")
	w.press("echo before-$((1+1))\r")
	w.shows("before-2")
	u.Stop()
	w.shows("reconnecting")
	w.press("echo lost\r")
	w.await(w.raw, "\a")
	u.Restart()
	apitest.Eventually(t, func() string {
		if text := w.text(); strings.Contains(text, "detaches") || !strings.Contains(text, "before-2") {
			return text
		}
		return ""
	})
	w.press("echo after-$((1+1))\r")
	w.shows("after-2")
	equal(t, strings.Contains(w.text(), "lost"), false)
	w.press(detach)
	w.exits(0)
}

func TestAViewerWatchesAPictureAndCannotType(t *testing.T) {
	u := newUser(t)
	s := u.shell("work")
	s.Send("seq 100; echo " + strings.Repeat("世", 50))
	s.Shows("\n世")
	w := u.with("COMMANDER_TOKEN="+u.NewToken("viewer").Token).window(61, 10, "commander", "attach", "work")
	w.shows("read-only, at its own size of 120×40")
	contains(t, w.text(), "100\n"+strings.Repeat("世", 30)+"\n")
	w.press("touch typed\r")
	s.Send("echo live-$((1+1))")
	w.shows("live-2")
	w.press("\x03")
	w.exits(0)
	apitest.Expect(t, s.Now(), "cols", "120")
	_, err := os.Stat(filepath.Join(u.Home.Repo, "typed"))
	equal(t, os.IsNotExist(err), true)
}

func TestTypingTakesTheSizeBackFromAnotherWindow(t *testing.T) {
	u := newUser(t)
	u.shell("work")
	small := u.window(70, 12, "commander", "attach", "work")
	small.await(small.raw, "detaches")
	small.press("echo small-$((1+1))\r")
	small.shows("small-2")
	large := u.window(100, 30, "commander", "attach", "work")
	small.shows("at 100×30 for another window")
	small.press("echo size $(stty size)\r")
	small.shows("size 12 70")
	large.shows("at 70×12 for another window")
	large.press(detach)
	large.exits(0)
}

func TestASessionsResetAndFullScreenLeaveTheUsersScrollbackAlone(t *testing.T) {
	u := newUser(t)
	s := u.shell("work")
	s.Send(`echo normal-$((1+1)); printf '\033[?1049h'; echo full-$((1+1)); read x; printf '\033[?1049l'`)
	s.Shows("full-2")
	w := u.window(80, 24, "/bin/sh", "-c", "echo my own text; exec commander attach")
	w.await(w.raw, "\x1b[?1049h\x1b[H\x1b[2J")
	w.press("\r")
	w.shows("normal-2")
	w.press(`printf '\033c'; echo reset-$((1+1))` + "\r")
	w.shows("reset-2")
	w.press("exit\r")
	w.exits(0)
	contains(t, string(w.screen.Snapshot()), "my own text")
}

func TestAttachDrivesTheRealClaude(t *testing.T) {
	u := newUser(t)
	s := u.Start(u.Repo, "claude")
	s.Becomes("activity", "idle")
	w := u.window(100, 30, "commander", "attach", "claude")
	w.shows("Claude Code")
	w.press("\x1b[200~hello from a terminal\x1b[201~\r")
	w.shows("Mock reply.")
	w.press("\x1b[93;5u")
	w.exits(0)
	equal(t, u.Home.Claude.Wait(t, "hello").Prompt, "hello from a terminal")
	apitest.Expect(t, s.Now(), "process", "live")
}
