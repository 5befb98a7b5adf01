package frame

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"type":"input","data":"a\u001b"}`))
	f.Add([]byte(`{"type":"resize","cols":80,"rows":24,"take":true}`))
	f.Add([]byte(`{"type":"resize","cols":80}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Decode(data)
		if err != nil {
			if !errors.Is(err, ErrMalformed) {
				t.Errorf("it is refused with %v", err)
			}
			return
		}
		if !json.Valid(data) || !bytes.Equal(got.Raw, data) || !utf8.ValidString(got.Data) {
			t.Errorf("it is accepted as %+v", got)
		}
		if got.Type == Resize && min(got.Cols, got.Rows) == math.MinInt {
			t.Errorf("a resize has no size: %+v", got)
		}
	})
}

func FuzzEscapedPiecesMakeOneFrame(f *testing.F) {
	f.Add("\x1b[1m\"é\"", "\\\r\n")
	f.Add("", "\xff</script>\u2028")
	f.Fuzz(func(t *testing.T, first, second string) {
		whole := slices.Concat([]byte(OutputStart), Escape([]byte(first)), Escape([]byte(second)), []byte(OutputEnd))
		got, err := Decode(whole)
		want := string([]rune(first)) + string([]rune(second)) // which replaces what is not UTF-8
		if err != nil || got.Type != "output" || got.Data != want {
			t.Errorf("%s is read as %q, with the error %v", whole, got.Data, err)
		}
	})
}
