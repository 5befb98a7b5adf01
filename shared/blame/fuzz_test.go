package blame_test

import (
	"slices"
	"strings"
	"testing"

	"commander/shared/blame"
	"commander/shared/transcript"
)

func FuzzLines(f *testing.F) {
	const function = "func a() {\n\tif err != nil {\n\t\treturn err\n\t}\n}\n"
	f.Add(function, function, "return err", "return nil", uint8(0))
	f.Add("one\r\ntwo words here\r\n", "one\n", "one", "one\ntwo words here", uint8(1))
	f.Add("}\n}\n", "", "", "}\n", uint8(2))
	kinds := []transcript.EditKind{transcript.EditExcerpt, transcript.EditEverywhere, transcript.EditWritten}
	f.Fuzz(func(t *testing.T, text, created, before, after string, kind uint8) {
		own := func(kind transcript.EditKind, hunk transcript.Hunk) blame.Edit {
			edit := transcript.FileEdit{Path: "/a.go", Kind: kind, Hunks: []transcript.Hunk{hunk}}
			return blame.Edit{FileEdit: edit, Own: true}
		}
		edits := []blame.Edit{
			own(transcript.EditCreated, transcript.Hunk{After: created}),
			own(kinds[int(kind)%len(kinds)], transcript.Hunk{Before: before, After: after}),
		}
		elsewhere := edits[1]
		elsewhere.Path, elsewhere.Own = "/tree/a.go", false
		edits = append(edits, elsewhere)

		authors := blame.Lines(text, edits)
		if lines := slices.Collect(strings.Lines(text)); len(authors) != len(lines) {
			t.Fatalf("%d lines have %d authors", len(lines), len(authors))
		}
		for i, author := range authors {
			if author < blame.Unknown || author >= len(edits) {
				t.Errorf("line %d has the author %d", i+1, author)
			}
		}
		if again := blame.Lines(text, edits); !slices.Equal(again, authors) {
			t.Errorf("it gives %v, and then %v", authors, again)
		}
	})
}
