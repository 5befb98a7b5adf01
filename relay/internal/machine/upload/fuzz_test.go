package upload

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzANameNeedsNoQuoting(f *testing.F) {
	for _, name := range []string{"a b.png", "../..", `C:\a\--help`, ".env", "$(x)\n\xff.tar.gz", "図面\u202e.pdf"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		got := plainName(name)
		if got == "" || len(got) > maxStem+len(".")+maxExtension || !utf8.ValidString(got) {
			t.Fatalf("%q is no file's name", got)
		}
		isHiddenOrFlag := got[0] == '.' || got[0] == '-'
		if isHiddenOrFlag || strings.ContainsAny(got, "/\\ \t\r\n\x00'\"`$;&|<>(){}[]*?~#!") {
			t.Fatalf("%q means something to a shell", got)
		}
	})
}
