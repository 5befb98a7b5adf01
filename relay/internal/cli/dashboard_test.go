package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

const (
	enter = "\r"
	esc   = "\x1b[27u" // the form that cannot be taken for the start of another key
	down  = "\x1b[B"
	tab   = "\t"
)

// dashboard runs `commander` alone in a window of 80 by 24.
func (u user) dashboard() *window {
	u.t.Helper()
	w := u.window(80, 24, "commander")
	w.shows("? keys")
	return w
}

// gives presses keys, and waits for the texts.
func (w *window) gives(keys string, texts ...string) {
	w.t.Helper()
	w.press(keys)
	for _, text := range texts {
		w.shows(text)
	}
}

// matches waits for a line that fits the pattern.
func (w *window) matches(pattern string) {
	w.t.Helper()
	line := regexp.MustCompile("(?m)" + pattern)
	apitest.Eventually(w.t, func() string {
		if text := w.text(); !line.MatchString(text) {
			return "nothing like " + pattern + " in the window:\n" + text
		}
		return ""
	})
}

func (w *window) hides(text string) {
	w.t.Helper()
	apitest.Eventually(w.t, func() string {
		if shown := w.text(); strings.Contains(shown, text) {
			return text + " is still in the window:\n" + shown
		}
		return ""
	})
}

func TestCommanderAloneIsTheHelpInAPipeOrWithoutAServer(t *testing.T) {
	u := newUser(t)
	equal(t, u.run(), u.run("--help"))
	u.fails(exitUsage, "needs a terminal", "top")
	piped := u.window(80, 100, "/bin/sh", "-c", "commander | cat")
	piped.exits(0)
	contains(t, piped.text(), "Usage: commander")

	u.Stop()
	screen, _ := u.atTerminal(100)
	contains(t, screen, "Usage: commander", "Commander is not running")
	u.window(80, 24, "commander", "top").exits(exitUnreachable)
}

func TestTheDashboardFollowsSessionsAndAttachesToThem(t *testing.T) {
	u := newUser(t)
	w := u.dashboard()
	w.shows("No sessions yet")
	first := u.shell("first")
	other := filepath.Join(u.Home.Dir, "website")
	must.Succeed(t, os.Mkdir(other, 0o700))
	second := u.Start(u.Project(other), "shell", apitest.Body{"name": "second"})
	w.matches(`^shop-api .*\n› +first +shell +live .*\nwebsite .*\n +second `)

	first.Send("echo one-$((0+1))")
	w.shows("one-1")
	w.shows("Ctrl-] detaches")
	w.gives(down+"s", "Send to “second”")
	w.gives("echo two-$((1+1))"+enter, "Sent to “second”", "two-2")
	apitest.Expect(t, second.Now(), "cols", "120") // a preview leaves the size alone

	for _, word := range []string{"once", "twice"} {
		w.press(enter)
		w.hides("? keys")
		w.gives("echo "+word+" $(stty size)"+enter, word+" 24 80")
		w.gives(detach, "? keys", word+" 24 80")
	}
	w.gives("/firs", "1/1", "one-1") // no key is lost to the attachment that has ended
	w.gives(esc, "1/2")
	w.gives("?", "Start a task")
	w.gives(esc+"m", "is not in a worktree")
	w.gives("oa", "Archived “first”", "1 session")

	w.resize(160, 30)
	w.matches(`^website .* │ ── second`)
	w.resize(20, 5)
	w.shows("too")
	w.press("q")
	w.exits(0)
}

func TestTheDashboardOutlivesARestartButNotItsToken(t *testing.T) {
	u := newUser(t)
	s := u.shell("work")
	w := u.dashboard()
	w.gives("secho kept-$((1+1))", "kept-")
	u.Stop()
	w.shows("reconnecting")
	w.gives(enter, "not running")
	u.Config.Listen = "127.0.0.1:0" // it may come back anywhere
	u.Restart()
	w.hides("reconnecting")
	w.gives(enter, "Sent to", "kept-2")
	must.Succeed(t, w.cmd.Process.Signal(syscall.SIGTERM))
	w.exits(exitInterrupted)

	token := u.Do("POST /api/tokens", apitest.Body{"name": "watcher", "scope": "viewer"})
	w = u.with("COMMANDER_TOKEN=" + token.Get("token").Str).dashboard()
	w.shows("kept-2")
	w.gives("os", "token")
	apitest.Expect(t, u.Get(s.Path), "process", "live")
	u.Do("DELETE /api/tokens/"+token.Get("id").Str, nil)
	w.exits(exitRefused)
	contains(t, w.text(), "revoked")
}

func TestEscapeSequencesStayInertInTheDashboard(t *testing.T) {
	u := newUser(t)
	const title, clipboard = "\x1b]0;taken\a", "\x1b]52;c;dGFrZW4=\a"
	must.Succeed(t, os.WriteFile(u.Home.Repo+"/a"+title, []byte("\x1b[8mhidden"+clipboard+"\u202e\n"), 0o600))
	s := u.shell("work\u202e")
	w := u.dashboard()
	s.Send(`printf '\033]0;taken\007\033]52;c;dGFrZW4=\007\033]8;;https://example.com\007link-%s\n' 1`)
	w.shows("link-1")
	w.gives("d", "␛[8mhidden␛]52;", "a␛]0;taken")
	w.gives(esc+"s\x1b[200~q"+title+"\r\nnext\x1b[201~", "next")
	w.gives(esc, "? keys")
	w.press("\x1b[200~q\x1b[201~") // a paste is not keys
	w.gives("?", "Start a task")
	for _, sequence := range []string{"\x1b]0;taken", "\x1b]52;", "\x1b]8;;h", "\u202e"} {
		equal(t, strings.Contains(w.raw(), sequence), false)
	}
}

func TestRequestsAreAnsweredAndPromptsQueuedInTheDashboard(t *testing.T) {
	u := newUser(t)
	u.shell("quiet")
	s := u.Start(u.Repo, "claude", apitest.Body{"name": "api", "permissionMode": "default"})
	s.Send("ESCALATE: touch allowed")
	w := u.dashboard()
	w.shows("1 needs you")
	w.gives(tab, "Asks:")

	w.gives("s", "Queue for “api”")
	w.gives("never"+enter, "Queued for", "1 queued")
	w.gives("s[ask]"+enter, "2 queued")
	w.gives("l", "1. never", "2. [ask]")
	w.gives("x", "1. [ask]")

	w.gives(esc+"a", "touch allowed", "Say no, and what to do instead")
	w.gives("1", "Answered")
	s.Becomes("waitingFor", "question")
	_, err := os.Stat(u.Home.Repo + "/allowed")
	must.Succeed(t, err)
	w.gives(esc, "waiting: question")
	w.gives("a", "Answer in your own words")
	w.gives("tneither of them"+enter, "Answered")
	w.matches(`api +claude +done`)
	contains(t, s.Screen(), "neither of them")
	equal(t, strings.Contains(s.Screen(), "never"), false)
}

func TestAChatIsReadAndAnsweredStepByStepInTheDashboard(t *testing.T) {
	u := newUser(t)
	s := u.Start(u.Repo, "claude", apitest.Body{"name": "talk", "surface": "chat"})
	w := u.dashboard()
	w.gives(enter+"s[ask2]"+enter, "> [ask2]", "a answer")
	w.gives("a", "1 of 2", "enter choose")
	w.gives("1", "2 of 2")
	w.gives("1", "[x]")

	// Another device is first.
	request := u.Get(s.Path + "/request").Get("request.id").Str
	u.Do("POST "+s.Path+"/answer", apitest.Body{"requestId": request, "optionId": "done"})
	w.gives("2", "already been answered", "Done with the tools.")
}
