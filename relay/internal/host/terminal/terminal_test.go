package terminal

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"commander/relay/internal/host/surface"
)

func TestAScriptsTextIsPastedAndItsKeysArePressed(t *testing.T) {
	const start, end = "\x1b[200~", "\x1b[201~"
	for _, c := range []struct {
		text              string
		submit, bracketed bool
		want              string
	}{
		{"hello", true, true, start + "hello" + end + "\r"},
		{"hello", false, true, start + "hello" + end},
		{"hello", true, false, "hello\r"},
		{"a\r\nb\rc\td", true, true, start + "a\nb\nc\td" + end + "\r"},
		{"from echo\n", true, true, start + "from echo" + end + "\r"},
		{"ls\r", false, true, start + "ls" + end + "\r"},
		{"a" + end + "\x03\u009b201~b", true, true, start + "a[201~201~b" + end + "\r"},
		{end, false, true, start + "[201~" + end},
		{"", true, true, "\r"},
		{"1", false, true, "1"},
		{"é", true, true, "é\r"},
		{"\x1b", false, true, "\x1b"},
		{"\x03", false, true, "\x03"},
		{"\x1b[B\x1b[Z\x1bOA\x1b[3~\r", false, true, "\x1b[B\x1b[Z\x1bOA\x1b[3~\r"},
	} {
		if got := keystrokes(c.text, c.submit, c.bracketed); got != c.want {
			t.Errorf("%q, submit %t: got %q, want %q", c.text, c.submit, got, c.want)
		}
	}
}

func TestReportsAreNotTyping(t *testing.T) {
	for data, want := range map[string]bool{
		"a": true, "\r": true, "\x1b": true, "\x1b[A": true, "\x1b[Ix": true, "\x1b[13;2u": true,
		"": false, "\x1b[I": false, "\x1b[O\x1b[<35;10;4M\x1b[<0;1;1m": false,
		"\x1b[M #!": false, "\x1b[?997;1n": false,
	} {
		if got := IsTyping(data); got != want {
			t.Errorf("IsTyping(%q) = %t", data, got)
		}
	}
}

func TestStatusReports(t *testing.T) {
	const trustThisFolder = "dHJ1c3QgdGhpcyBmb2xkZXI="
	const oneShellStillRunning = "MSBzaGVsbCBzdGlsbCBydW5uaW5n"
	waitingFor := func(cause string) surface.Report { return surface.Report{Activity: "waiting", WaitingFor: cause} }
	var reader statusReader
	for _, c := range []struct {
		payload string
		want    surface.Report
	}{
		{"state=blocked:app=claude-code:kind=permission:msg=" + trustThisFolder, waitingFor("trust")},
		{"state=blocked:app=codex:id=startup/hooks", waitingFor("startup")},
		{"state=clear:id=startup/hooks", waitingFor("trust")},
		{"state=working:app=codex", surface.Report{Activity: "working"}},
		{"state=done:id=task1", surface.Report{}},
		{"state=blocked:id=task2:kind=question", waitingFor("question")},
		{"state=clear:id=task1", surface.Report{}},
		{"state=clear:id=task2", surface.Report{Activity: "working"}},
		{"state=working:msg=" + oneShellStillRunning, surface.Report{Activity: "idle", Outcome: "done"}},
		{"state=blocked:kind=permission:msg=" + trustThisFolder, waitingFor("permission")},
		{"state=blocked:kind=<anything>", waitingFor("input")},
		{"state=done", surface.Report{Activity: "idle", Outcome: "done"}},
		{"state=error", surface.Report{Activity: "idle", Outcome: "failed"}},
		{"state=working", surface.Report{Activity: "working"}},
		{"state=blocked:kind=auth:msg=NDAx", surface.Report{Activity: "idle", Outcome: "failed", Trouble: "401"}},
		{"state=blocked:kind=auth", waitingFor("input")},
		{"state=newer", surface.Report{}},
		{"state=clear", surface.Report{Activity: "unknown"}},
	} {
		if got := reader.read(c.payload); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.payload, got, c.want)
		}
	}
}

func FuzzPastedTextStaysText(f *testing.F) {
	f.Add("a\x1b[201~\rrm -rf b\x03\n")
	f.Add("é\u009b201~\xff\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		if isKeys(text) {
			return
		}
		sent := strings.TrimSuffix(keystrokes(text, false, true), "\r")
		inside, isOpened := strings.CutPrefix(sent, "\x1b[200~")
		inside, isClosed := strings.CutSuffix(inside, "\x1b[201~")
		isKey := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !isOpened || !isClosed || strings.ContainsFunc(inside, isKey) {
			t.Errorf("it is sent as %q", sent)
		}
	})
}

// FuzzStatusReports reads each line as a report. What a program waits for goes into alerts, so it is never free text.
func FuzzStatusReports(f *testing.F) {
	f.Add("state=working:app=a\nstate=blocked:id=startup/b:kind=question:msg=NDAx\nstate=clear:id=startup/b")
	f.Add("state=blocked:kind=auth:view=e30=\nstate=error")
	f.Fuzz(func(t *testing.T, payloads string) {
		causes := []string{"permission", "question", "trust", "startup", "input"}
		var reader statusReader
		for payload := range strings.SplitSeq(payloads, "\n") {
			got := reader.read(payload)
			if isWaiting := got.Activity == "waiting"; isWaiting != slices.Contains(causes, got.WaitingFor) {
				t.Errorf("%q is read as %+v", payload, got)
			}
		}
	})
}
