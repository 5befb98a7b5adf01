package review

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzACommentStaysInItsFolderAndItsQuoteIsShortText(f *testing.F) {
	f.Add("/work/src/main.go", "one\r\n\ttwo\n")
	f.Add("a/../../secret", "\ufeff\x1b[201~caf\xe9")
	f.Add("./dir/", strings.Repeat("line\n", 50))
	f.Fuzz(func(t *testing.T, typed, quote string) {
		if name, err := cleanPath(typed, "/work"); err == nil && !filepath.IsLocal(name) {
			t.Errorf("%q is taken as %q", typed, name)
		}
		lines := strings.Split(shorten(quote), "\n")
		if len(lines) > quotedLines+1 {
			t.Errorf("the quote has %d lines", len(lines))
		}
		for _, line := range lines {
			hasControl := strings.ContainsFunc(strings.ReplaceAll(line, "\t", ""), unicode.IsControl)
			if hasControl || !utf8.ValidString(line) || utf8.RuneCountInString(line) > quotedLineLength+1 {
				t.Errorf("the quote has the line %q", line)
			}
		}
	})
}
