package vt

import (
	"fmt"
	"testing"
)

func TestQueriesAreAnsweredAsXtermJSAnswersThem(t *testing.T) {
	queries := "\x1b[c\x1b[1c\x1b[>c\x1b[=c\x1b[5n\x1b[6n\x1b[?6n\x1b[?15n\x1b[?996n\x1b[?u\x1b[14t\x1b[21t\x05" +
		"\x1bP$qr\x1b\\\x1bP$q\"p\x1b\\\x1bP$q\"q\x1b\\\x1bP$q q\x1b\\\x1bP$qx\x1b\\\x1bP+q544e\x1b\\\x1b]52;c;?\a"
	modes := []int{
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 20, 25, 45, 47, 66, 67,
		1000, 1002, 1003, 1004, 1005, 1006, 1007, 1015, 1016, 1047, 1048, 1049, 2004, 2026, 2027, 2031,
	}
	for _, n := range modes {
		queries += fmt.Sprintf("\x1b[%d$p\x1b[?%[1]d$p", n)
	}
	view := xtermJS(t)
	for _, setup := range []string{
		"",
		"0123456789",
		"\x1b[2;4r\x1b[?6h\x1b[2;3H",
		"\x1b[4;20h\x1b[?1;5;12;45;66;1002;1004;1005;1006;1007;1049;2004;2026;2031h\x1b[?7;25l",
	} {
		s := script{Cols: 10, Rows: 5, Steps: []step{{Data: setup + queries}}}
		equal(t, fmt.Sprintf("replies after %q", setup), ownViewer(s).Replies, view(s).Replies)
		equal(t, "what viewers get", feed(New(10, 5, Options{}), queries), "")
	}
}

// Headless xterm.js has no colours, and leaves the other queries here unanswered.
func TestQueriesThatOnlyTheServerAnswers(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[>q":                             "\x1bP>|xterm.js(6.0.0)\x1b\\",
		"\x1b[18t":                            "\x1b[8;5;10t",
		"\x1b[1;31m\x1bP$qm\x1b\\":            "\x1bP1$r0;1;31m\x1b\\",
		"\x1b]10;?;?\a":                       "\x1b]10;rgb:ffff/ffff/ffff\x1b\\\x1b]11;rgb:0000/0000/0000\x1b\\",
		"\x1b]4;208;?\a":                      "\x1b]4;208;rgb:ffff/8787/0000\x1b\\",
		"\x1b]4;1;#102030;1;?\a":              "\x1b]4;1;rgb:1010/2020/3030\x1b\\",
		"\x1b]11;#fff\a\x1b]111\a\x1b]11;?\a": "\x1b]11;rgb:0000/0000/0000\x1b\\",
	} {
		term, viewer := New(10, 5, Options{}), New(10, 5, Options{})
		feed(viewer, feed(term, query))
		equal(t, fmt.Sprintf("reply to %q", query), string(term.Replies()), want)
		equal(t, "the viewer's reply", string(viewer.Replies()), "")
	}
}
