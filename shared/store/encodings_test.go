package store

import (
	"slices"
	"strings"
	"testing"
	"time"

	"commander/shared/transcript"
)

func FuzzStoredText(f *testing.F) {
	for _, repeats := range []uint8{0, 1, 20, 255} {
		f.Add("The quick brown fox, — ✓ ", repeats)
	}
	f.Add("aaaa", uint8(200))
	f.Fuzz(func(t *testing.T, part string, repeats uint8) {
		text := strings.Repeat(part, int(repeats))
		got, err := storeText(text).read()
		if err != nil || got != text {
			t.Fatalf("%d bytes are read back as %d: %v", len(text), len(got), err)
		}
		_, _ = storedText{Compressed: []byte(string(huffmanMark) + part)}.read() // damage must not make it panic
	})
}

func FuzzOutputList(f *testing.F) {
	f.Add(int64(7), int64(300), int64(1788e12), "message", "toolu_1", "Bash", "")
	f.Fuzz(func(t *testing.T, offset, end, micros int64, message, call, tool, spilled string) {
		o := transcript.Output{Offset: offset, End: end}
		o.Time = time.UnixMicro(micros).UTC()
		o.MessageID, o.ToolID, o.Tool, o.Spilled = message, call, tool, spilled
		list := OutputList{}.with(o)
		got := slices.Collect(slices.Concat(list, list).All())
		if !slices.Equal(got, []transcript.Output{o, o}) {
			t.Fatalf("%+v is read back as %+v", o, got)
		}
	})
}
