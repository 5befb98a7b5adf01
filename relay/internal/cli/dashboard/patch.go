package dashboard

import (
	"cmp"
	"fmt"
	"strings"

	"commander/shared/model"
)

type lineKind int

const (
	fileLine lineKind = iota
	hunkLine
	contextLine
	addedLine
	removedLine
	noteLine // says what is not shown
	commentLine
)

// diffLine is one line of the diff page.
type diffLine struct {
	file     int // its index among the changes
	kind     lineKind
	old, new int // its numbers before and after; 0 where it does not exist
	text     string
	draft    *model.Draft // of a comment's line
}

// parsePatch returns a file's hunks, without git's headers.
func parsePatch(file int, patch string) (lines []diffLine) {
	var oldAt, newAt int
	for text := range strings.Lines(patch) {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
		line := diffLine{file: file, text: text}
		switch {
		case strings.HasPrefix(text, "@@ "):
			line.kind = hunkLine
			_, after, _ := strings.Cut(text, " +")
			// Git wrote both numbers.
			_, _ = fmt.Sscanf(text, "@@ -%d", &oldAt)
			_, _ = fmt.Sscanf(after, "%d", &newAt)
		case len(lines) == 0:
			continue
		case strings.HasPrefix(text, "+"):
			line.kind, line.new, line.text = addedLine, newAt, text[1:]
			newAt++
		case strings.HasPrefix(text, "-"):
			line.kind, line.old, line.text = removedLine, oldAt, text[1:]
			oldAt++
		case strings.HasPrefix(text, " "), text == "":
			line.kind, line.old, line.new, line.text = contextLine, oldAt, newAt, strings.TrimPrefix(text, " ")
			oldAt++
			newAt++
		default: // such as "\ No newline at end of file"
			line.kind = noteLine
		}
		lines = append(lines, line)
	}
	return lines
}

// omission says what a file's patch does not show, or returns "".
func omission(f model.ChangedFile) string {
	switch {
	case f.Folder:
		return "A folder with many new files; Enter lists them."
	case f.Binary:
		return "A binary file."
	case f.TooLarge:
		return "Too large to compare."
	case f.Truncated:
		return "There is more of this file; Enter reads it."
	}
	return ""
}

// commentOn returns a comment, without its text, on some lines of one file. It is on the file as it is now, unless
// all of them were removed. If none is code, it is on the whole file.
func commentOn(path string, lines []diffLine) model.Comment {
	if c := commentOnSide(path, "", lines); c.Line > 0 {
		return c
	}
	if c := commentOnSide(path, model.OldSide, lines); c.Line > 0 {
		return c
	}
	return model.Comment{Path: path}
}

// commentOnSide returns a comment on those of the lines that one side has. With none, its line is 0.
func commentOnSide(path, side string, lines []diffLine) model.Comment {
	c := model.Comment{Path: path, Side: side}
	var quoted []string
	for _, line := range lines {
		if number := line.numberOn(side); number > 0 {
			c.Line = cmp.Or(c.Line, number)
			c.EndLine = number
			quoted = append(quoted, line.text)
		}
	}
	if len(quoted) == c.EndLine-c.Line+1 { // otherwise it spans hunks, and the server reads the lines between
		c.Quote = strings.Join(quoted, "\n")
	}
	if c.EndLine == c.Line {
		c.EndLine = 0
	}
	return c
}

func (l diffLine) numberOn(side string) int {
	if side == model.OldSide {
		return l.old
	}
	return l.new
}
