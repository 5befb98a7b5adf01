package auth

import (
	"strings"
	"testing"
)

func TestAShortCodeIsTakenAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"7KQ0-M1XD":      "7KQ0-M1XD",
		" 7kq0 m1xd\n":   "7KQ0-M1XD",
		"7kqOmlxd":       "7KQ0-M1XD",
		"7KQo\u2014MIXD": "7KQ0-M1XD", // a phone's smart punctuation
		"7KQ0-M1X":       "",
		"7KQÉM1X":        "", // eight bytes
		NewCode():        "",
		"":               "",
	} {
		if got, ok := ParseShortCode(typed); got != want || ok != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", typed, got, ok, want)
		}
	}
	for range 100 {
		made := NewShortCode()
		if got, _ := ParseShortCode(strings.ToLower(made)); got != made {
			t.Fatalf("%q was read as %q", made, got)
		}
	}
}

func FuzzShortCodes(f *testing.F) {
	f.Add("7KQ2-M9XD")
	f.Add(" 7kq2 – m9xo\n")
	f.Fuzz(func(t *testing.T, typed string) {
		code, ok := ParseShortCode(typed)
		if !ok {
			return
		}
		if again, _ := ParseShortCode(code); again != code {
			t.Errorf("it is read as %q, and that as %q", code, again)
		}
	})
}
