package dashboard

import (
	"slices"
	"strings"
	"testing"

	"commander/shared/model"
)

const patch = "diff --git a/f b/f\n--- a/f\n+++ b/f\n" +
	"@@ -10,3 +20,3 @@ func f() {\n kept\r\n--- a rule\n+++ a sum\n last\n" +
	"@@ -50 +60 @@\n-old\n\\ No newline at end of file\n+new\n"

func TestACommentNamesAndQuotesItsLines(t *testing.T) {
	lines := parsePatch(0, patch)
	for _, c := range []struct {
		first, last int
		want        model.Comment
	}{
		{0, 0, model.Comment{}},
		{1, 1, model.Comment{Line: 20, Quote: "kept"}},
		{2, 2, model.Comment{Line: 11, Side: model.OldSide, Quote: "-- a rule"}},
		{0, 4, model.Comment{Line: 20, EndLine: 22, Quote: "kept\n++ a sum\nlast"}},
		{4, 8, model.Comment{Line: 22, EndLine: 60}},
		{6, 7, model.Comment{Line: 50, Side: model.OldSide, Quote: "old"}},
	} {
		if got := commentOn("", lines[c.first:c.last+1]); got != c.want {
			t.Errorf("lines %d to %d: got %+v, want %+v", c.first, c.last, got, c.want)
		}
	}
}

// Each line from the first hunk on is kept, and a comment on them all stays within their numbers.
func FuzzParsePatch(f *testing.F) {
	f.Add(patch)
	f.Add("@@ -0,0 +1 @@\r\n+a\r\n\\ No newline at end of file")
	f.Fuzz(func(t *testing.T, patch string) {
		lines := parsePatch(0, patch)
		all := slices.Collect(strings.Lines(patch))
		first := slices.IndexFunc(all, func(line string) bool { return strings.HasPrefix(line, "@@ ") })
		if first >= 0 && len(lines) != len(all)-first {
			t.Fatalf("%d of %d lines are kept", len(lines), len(all)-first)
		}
		c := commentOn("a", lines)
		isAtALine := slices.ContainsFunc(lines, func(l diffLine) bool { return l.numberOn(c.Side) == c.Line })
		if c.Line < 0 || c.Line > 0 && !isAtALine {
			t.Fatalf("the comment is %+v", c)
		}
	})
}
