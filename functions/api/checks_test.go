package api

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"commander/shared/model"
	"commander/shared/search"
)

func TestATokenCannotExpireAfterTheLastYearThatJSONHolds(t *testing.T) {
	for text, isTaken := range map[string]bool{
		"9999-12-31T23:59:59Z":      true,
		"9999-12-31T23:59:59-05:00": false,
		"2001-01-01T00:00:00Z":      false,
	} {
		expiry, err := time.Parse(time.RFC3339, text)
		if err != nil {
			t.Fatal(err)
		}
		if err := checkExpiry(&expiry); (err == nil) != isTaken {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAMaskedListMatchesAllThatAPlainOneDoes(t *testing.T) {
	c := model.Conversation{
		ID:       uuid.MustParse("7b0e4a52-6f0b-4a4e-9d0c-3f6f6d1b2c9e"),
		NativeID: "ses_4Fq9",
		Title:    "Mend the login page",
	}
	for match, want := range map[string]bool{"7B0E": true, "ses_4F": true, "LOGIN": true, "4a52": false} {
		if got := entryMatches(c, match); got != want {
			t.Errorf("%q: got %v, want %v", match, got, want)
		}
	}
}

func FuzzPartsOfAToolsOutput(f *testing.F) {
	f.Add("first line\nsecond é😀 line\n", "second", uint8(5))
	f.Add("a\xffb\n\n", `"a b"`, uint8(0))
	f.Fuzz(func(t *testing.T, text, typed string, size uint8) {
		text = strings.ToValidUTF8(text, "?")
		length := int(size) + 1
		var joined strings.Builder
		for start := 0; start < len(text); {
			part := partOf(text, start, length)
			if part.Offset != start || part.End <= start || !utf8.ValidString(part.Text) {
				t.Fatalf("the part at %d is %+v", start, part)
			}
			joined.WriteString(part.Text)
			start = part.End
		}
		if joined.String() != text {
			t.Errorf("its parts make %q", joined.String())
		}
		query, err := search.Parse(typed)
		if err != nil {
			return
		}
		if start, _ := startOfMatch(text, query, length, 0); start < 0 || start > len(text) {
			t.Errorf("its match is shown from %d", start)
		}
	})
}
