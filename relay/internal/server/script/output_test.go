package script

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAnOutputIsCutToSizeAndCannotLeaveItsFence(f *testing.F) {
	f.Add("one\ntwo\nthree", uint8(9))
	f.Add("```\nnot code\n````", uint8(200))
	f.Add("ééééé", uint8(3))
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		end := lastLines(output, int(size))
		if len(end) > int(size) {
			t.Errorf("%q is longer than %d bytes", end, size)
		}
		if utf8.ValidString(output) && (!utf8.ValidString(end) || !strings.HasSuffix(output, end)) {
			t.Errorf("%q is not a whole end of %q", end, output)
		}
		fence, rest, _ := strings.Cut(fenced(output), "\n")
		if strings.Contains(output, fence) || rest != output+"\n"+fence {
			t.Errorf("%q is fenced as %q", output, fenced(output))
		}
	})
}
