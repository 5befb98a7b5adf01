package look

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Nothing is left that a terminal would act on, or that would begin another line.
func FuzzInline(f *testing.F) {
	f.Add("世界 \x1b]0;title\a\x1b[2J\u009b\u202e\x00\xff\r\n\tend")
	f.Fuzz(func(t *testing.T, text string) {
		shown := Inline(text)
		if strings.ContainsFunc(shown, Acts) || strings.ContainsAny(shown, "\n\t") || !utf8.ValidString(shown) {
			t.Fatalf("got %q", shown)
		}
	})
}

func TestCostsAreRoundedAndGrouped(t *testing.T) {
	for dollars, want := range map[float64]string{0: "$0.00", 0.004: "<$0.01", 0.996: "$1.00", 1234.5: "$1,234.50"} {
		if got := Cost(&dollars); got != want {
			t.Errorf("%g: got %s, want %s", dollars, got, want)
		}
	}
}
