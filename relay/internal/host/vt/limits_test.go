package vt

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOverlongSequencesAreRemovedWhole(t *testing.T) {
	long := strings.Repeat("1", 4*maxString)
	ends := [][2]string{{"\x1b[", "m"}, {"\x1b]52;c;", "\a"}, {"\x1b]0;", st}, {"\x1bP$q", st}, {"\x1b_G", st}}
	for _, pair := range ends {
		term := New(20, 4, Options{})
		equal(t, "output", feed(term, "a"+pair[0]+long), "a")
		equal(t, "held within the limit", len(term.held) <= maxString, true)
		equal(t, "output", feed(term, pair[1]+"b"), "b")
		equal(t, "text", term.Text(), "ab")
	}
}

func TestHugeCountsAreCutForViewersToo(t *testing.T) {
	for _, final := range "bLMSTIZ" {
		out := feed(New(20, 4, Options{}), fmt.Sprintf("a\x1b[99999999999999999999%c", final))
		equal(t, "output", out, fmt.Sprintf("a\x1b[%d%c", maxCount, final))
	}
}

func TestLongTitleIsCutBetweenCharacters(t *testing.T) {
	var title string
	feed(New(20, 4, Options{OnTitle: func(s string) { title = s }}), "\x1b]2;"+strings.Repeat("✳", maxTitle)+"\a")
	equal(t, "title", title, strings.Repeat("✳", maxTitle/3))
}

func TestMarksOnOneCellAreBounded(t *testing.T) {
	term := New(20, 4, Options{})
	want := "e" + strings.Repeat("\u0301", maxMarks/2) + "x"
	equal(t, "output", feed(term, "e"+strings.Repeat("\u0301", 10000)+"x"), want)
	equal(t, "text", term.Text(), want)
}

func TestUnreadRepliesAndStacksAreBounded(t *testing.T) {
	term := New(20, 4, Options{})
	feed(term, strings.Repeat("\x1b[5n\x1b[22t\x1b[>1u", maxReplies))
	equal(t, "bytes of replies", len(term.Replies()), maxReplies)
	equal(t, "saved titles", len(term.titles), maxStack)
	equal(t, "pushed flags", len(term.keyboard.pushed), maxStack)
}

func TestLinksCannotFillMemoryOrASnapshot(t *testing.T) {
	term := New(120, 40, Options{Scrollback: 1000})
	equal(t, "output", feed(term, "\x1b]8;;"+strings.Repeat("u", maxLink)+"\aa"), endLink+"a")
	for i := range 6000 {
		feed(term, fmt.Sprintf("\x1b]8;;%04000d\ax", i))
	}
	equal(t, "links on screen within the limit", term.linkBytes() <= maxLinkBytes*5/4, true)
	equal(t, "scrollback within the limit", term.history.bytes <= 1000*maxRowAverage+maxLinkBytes, true)
	snapshot := term.Snapshot()
	equal(t, "snapshot within the limit", len(snapshot) < maxLinkPaint && utf8.Valid(snapshot), true)
}
