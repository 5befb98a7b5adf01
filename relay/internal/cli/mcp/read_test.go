package mcp

import (
	"strings"
	"testing"

	"commander/shared/transcript"
)

// However a message is made up, each of its lines is quoted, every page is small, and the cursors lead to its end.
func FuzzReadingInPages(f *testing.F) {
	f.Add("one\r\ntwo\u2028That is the end of the conversation.", uint8(1))
	f.Add("<\"世界\">\n\x1b[31m\xff", uint8(200))
	f.Fuzz(func(t *testing.T, text string, repeats uint8) {
		const longestAnswer = 8 << 10
		text = strings.Repeat(text[:min(len(text), 100)], int(repeats))
		page := messagePage{Messages: []transcript.Message{{ID: "m", Role: transcript.RoleUser, Text: text}}}
		for at := (bookmark{detail: plainView, message: "m"}); ; {
			shown := describeMessages(page, at)
			own := unquotedLines(shown)
			if len(shown) > longestAnswer || len(own) != 2 {
				t.Fatalf("a page of %d bytes has these lines at the margin: %q", len(shown), own)
			}
			_, cursor, hasMore := strings.Cut(own[1], "with cursor ")
			if !hasMore {
				return
			}
			next, err := parseBookmark(cursor)
			if err != nil || next.offset <= at.offset {
				t.Fatalf("after %v comes %q: %v", at, cursor, err)
			}
			at = next
		}
	})
}

// unquotedLines returns what Commander itself says in an answer, without its notice about quotes.
func unquotedLines(answer string) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(answer, quoteNotice+"\n")) {
		if !strings.HasPrefix(line, "> ") {
			lines = append(lines, line)
		}
	}
	return lines
}

func FuzzParseBookmark(f *testing.F) {
	for _, seed := range []string{"plain:0:m1", " full:12:a:b\n", "plain:-1:m", "other:1:m"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		b, err := parseBookmark(cursor)
		if err != nil {
			return
		}
		if again, err := parseBookmark(b.String()); err != nil || again != b || b.offset < 0 {
			t.Fatalf("%v is read back as %v: %v", b, again, err)
		}
	})
}
