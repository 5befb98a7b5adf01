package cli

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"commander/relay/internal/testing/must"
	"commander/shared/model"
)

// Sorting makes up no operand and keeps their order, and kong is given all of them where none can pass for a flag.
func FuzzSortWords(f *testing.F) {
	for _, seed := range []string{
		"history|-an|5", "--json|token", "send|api|--|--wait", "new|codex|run|git|push|--force", "share|-fy|api",
		"queue|move|api|3|1", "new|--name=-x|- one", "-v|help", "-a|send|x",
	} {
		f.Add(seed)
	}
	parser, err := kong.New(&Commands{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		words := wordsOf(typed)
		line := sortWords(parser.Model.Node, words)
		rest := words
		for _, operand := range line.operands {
			i := slices.Index(rest, operand)
			if i < 0 {
				t.Fatalf("the operands %q are not among the words in that order", line.operands)
			}
			rest = rest[i+1:]
		}
		arranged, err := line.arranged()
		if err != nil || len(line.command.Positional) == 0 {
			return
		}
		afterFlags := arranged[slices.Index(arranged, "--")+1:]
		if !slices.Equal(afterFlags, line.operands) {
			t.Fatalf("%q does not end in -- and %q", arranged, line.operands)
		}
	})
}

// Whatever is offered goes on from the word at the cursor, and stays on one line.
func FuzzCompletions(f *testing.F) {
	for _, seed := range []string{"", "queue|rm|api|", "usage|--by=p", "new|--", "review|comment|--|", "task|-a|c"} {
		f.Add(seed)
	}
	parser, err := kong.New(&Commands{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		words := strings.Split(noServer+"|"+typed, "|")
		atCursor := strings.ToLower(words[len(words)-1])
		for _, s := range completions(t.Context(), parser.Model.Node, words) {
			if !strings.HasPrefix(strings.ToLower(s.word), atCursor) || s.word != inline(s.word) {
				t.Fatalf("%q is offered for %q", s.word, atCursor)
			}
		}
	})
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90", "0.3", " 5 Minutes", "1 hour 30 mins", "-5s", "1e9h"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		var d, again duration
		if d.UnmarshalText([]byte(typed)) != nil {
			return
		}
		must.Succeed(t, again.UnmarshalText([]byte(time.Duration(d).String())))
		if d < 0 || again != d {
			t.Fatalf("got %v, which is read back as %v", d, again)
		}
	})
}

// A key's name gives one keystroke, which JSON can carry, whatever space is around it.
func FuzzStrokeOf(f *testing.F) {
	for _, seed := range []string{"Enter", "shift+tab", "ctrl-c", "^]", "é", "\xff", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		stroke, err := strokeOf(name)
		if err != nil {
			return
		}
		isOneKey := utf8.RuneCountInString(stroke) == 1 || strings.HasPrefix(stroke, "\x1b[")
		if !isOneKey || !utf8.ValidString(stroke) {
			t.Fatalf("got %q", stroke)
		}
		padded, err := strokeOf(" " + name + "\r\n")
		must.Succeed(t, err)
		equal(t, padded, stroke)
	})
}

// What was typed stays within the five fields of one line.
func FuzzCronOf(f *testing.F) {
	f.Add("9:30", "")
	f.Add("6 PM", "Monday,\tthu")
	f.Add("24:00", "weekends")
	f.Fuzz(func(t *testing.T, at, on string) {
		line, err := cronOf(at, on)
		if err == nil && len(strings.Fields(line)) != 5 {
			t.Fatalf("got %q", line)
		}
	})
}

func FuzzParsePlace(f *testing.F) {
	for _, seed := range []string{"a.go", "a.go:12", "a b.go:12–15:", "a.go:0", "a:1:2-99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		comment, err := parsePlace(typed)
		if err != nil {
			return
		}
		isWholeFile := comment == model.Comment{Path: typed}
		isOnLines := comment.Line > 0 && comment.EndLine >= 0 && strings.Contains(typed, comment.Path+":")
		if !isWholeFile && !isOnLines {
			t.Fatalf("got %+v", comment)
		}
	})
}

// Piped text is clean, and does not depend on how it is cut into reads.
func FuzzReadText(f *testing.F) {
	for _, seed := range []string{"one\r\ntwo\r\n", "\xff\xfeh\x00i\x00", "\ufeff\x1b[31mred\x1b[m", "a\x00", " \n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, piped string) {
		text, err := readText(strings.NewReader(piped))
		bytewise, bytewiseErr := readText(iotest.OneByteReader(strings.NewReader(piped)))
		equal(t, bytewise, text)
		equal(t, bytewiseErr == nil, err == nil)
		isClean := utf8.ValidString(text) && !strings.ContainsAny(text, "\r\x00") && strings.TrimSpace(text) != ""
		if err == nil && !isClean {
			t.Fatalf("got %q", text)
		}
	})
}

// A file of MCP servers only ever adds them: a nil one would stand for a removal.
func FuzzParseServers(f *testing.F) {
	f.Add(`{"mcpServers": {"stock": {"command": "stock", "args": ["-v"]}}}`)
	f.Add(`{"mcpServers": {"stock": null}}`)
	f.Add(`{}`)
	f.Fuzz(func(t *testing.T, text string) {
		servers, err := parseServers(text)
		equal(t, servers != nil, err == nil)
		for name, server := range servers {
			if server == nil {
				t.Fatalf("%q would be removed", name)
			}
		}
	})
}
