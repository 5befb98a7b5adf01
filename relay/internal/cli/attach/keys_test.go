package attach

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTheDetachKeyInEveryEncodingAndWhereverAReadEnds(t *testing.T) {
	t.Parallel()
	for stroke, want := range map[string]bool{
		"\x1d":                   true,
		"\x1b[93;5u":             true,
		"\x1b[93;5:1u":           true,
		"\x1b[27;5;93~":          true,
		"\x1b[93;133u":           true, // with Num Lock
		"\x1b[1098::93;5u":       true, // on a Russian keyboard
		"\x1b[57:93;6u":          true, // where ] needs Shift
		"]":                      false,
		"\x1b[93u":               false,
		"\x1b[93;3u":             false,
		"\x1b[93;7u":             false,
		"\x1b[93:125;6u":         false,
		"\x1b[193;5u":            false,
		"\x1b[93;5:3u":           false, // its release
		"\x1b[200~\x1d\x1b[201~": false,
	} {
		typed := "é世" + stroke + "z"
		wantSent := typed
		if want {
			wantSent = "é世"
		}
		for cut := range len(typed) {
			var b keyboard
			sent, pressed := b.read(typed[:cut], ']')
			if !pressed {
				var rest string
				rest, pressed = b.read(typed[cut:], ']')
				sent += "|" + rest
			}
			whole := strings.Replace(sent, "|", "", 1)
			if pressed != want || !utf8.ValidString(sent) || whole != wantSent {
				t.Errorf("%q cut at %d: sent %q, pressed %v", stroke, cut, sent, pressed)
			}
		}
	}
}

func TestEscByItselfIsSentOn(t *testing.T) {
	t.Parallel()
	var b keyboard
	if sent, _ := b.read("a\x1b", ']'); sent != "a" || b.flush() != "\x1b" || b.flush() != "" {
		t.Errorf("sent %q, and holds %q", sent, b.held)
	}
}

// The keyboard loses no byte and adds none, however the reads are cut. It stops before the key that detaches.
func FuzzKeyboard(f *testing.F) {
	f.Add("é\x1b[93;5uz", uint8(4))
	f.Add("\x1b[200~\x1d\x1b[201~\x1b", uint8(1))
	f.Fuzz(func(t *testing.T, typed string, size uint8) {
		var b keyboard
		var sent string
		for piece := range slices.Chunk([]byte(typed), int(size)+1) {
			text, pressed := b.read(string(piece), ']')
			sent += text
			if pressed {
				rest, isPrefix := strings.CutPrefix(typed, sent)
				if !isPrefix || !Key(']').is(strokes.FindString(rest)) {
					t.Fatalf("it detached after sending %q", sent)
				}
				return
			}
		}
		if sent+b.held != typed {
			t.Fatalf("it sent %q, and holds %q", sent, b.held)
		}
	})
}

func FuzzControlKey(f *testing.F) {
	for _, seed := range []string{"ctrl-]", "C-a", " ^Q", "Control+\\", "ctrl-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		key, ok := ControlKey(typed)
		if !ok {
			return
		}
		if again, _ := ControlKey(key.String()); again != key || !key.is(string(key.Byte())) {
			t.Fatalf("%v is read back as %v", key, again)
		}
	})
}
