package model

import (
	"strings"
	"testing"
)

func TestLinesAreReadAsToolsWriteThem(t *testing.T) {
	t.Parallel()
	for suffix, want := range map[string]LineRange{
		"":                         {},
		":12":                      {12, 12},
		":12:":                     {12, 12},
		":12:5":                    {12, 12},
		":12-20":                   {12, 20},
		":20-12":                   {12, 20},
		":12:5: undefined: a/b.Do": {12, 12},
		":12:\treturn a / b":       {12, 12},
		":12:func main() {":        {12, 12},
		"#L12":                     {12, 12},
		"#L12C3-L20C9":             {12, 20},
		"(12,5): error TS2304":     {12, 12},
	} {
		for _, file := range []string{"main.go", "logs/10:30:00/a (1).go"} {
			if path, lines := CutLines(file + suffix); path != file || lines != want {
				t.Errorf("%q is %q and %v", file+suffix, path, lines)
			}
		}
	}
}

func FuzzCutLines(f *testing.F) {
	for _, typed := range []string{"main.go", "a:12-20", "a:12:5: b/c", "a#L12C3-L20", "a(12,5): error"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		path, lines := CutLines(typed)
		hasLines := lines != LineRange{}
		if !strings.HasPrefix(typed, path) || hasLines == (path == typed) {
			t.Errorf("it is cut into %q and %v", path, lines)
		}
		if hasLines && (path == "" || lines.First < 1 || lines.Last < lines.First) {
			t.Errorf("it names the lines %v of %q", lines, path)
		}
	})
}
