package dashboard

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"commander/relay/internal/cli/look"
	"commander/shared/transcript"
)

// cursorMark stands in a line where the terminal's cursor belongs. No inert text has it.
const cursorMark = "\x00"

// editor is a field of text, with a shell's editing keys. It is not the one in Bubbles, because that package
// searches the PATH for clipboard programs as it loads, which every command would wait for.
type editor struct {
	text   []rune
	cursor int
}

func editorOf(text string) editor {
	runes := []rune(text)
	return editor{runes, len(runes)}
}

func (e *editor) value() string { return strings.TrimRightFunc(string(e.text), unicode.IsSpace) }

var pasted = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

func (e *editor) insert(text string) {
	runes := []rune(pasted.Replace(transcript.Uncoloured(text)))
	e.text = slices.Insert(e.text, e.cursor, runes...)
	e.cursor += len(runes)
}

func (e *editor) remove(from, to int) {
	e.text, e.cursor = slices.Delete(e.text, from, to), from
}

// take applies a key or a paste.
func (e *editor) take(in input) {
	before, after := max(e.cursor-1, 0), min(e.cursor+1, len(e.text))
	switch in.key {
	case "ctrl+j", "alt+enter", "shift+enter":
		e.insert("\n")
	case "left", "ctrl+b":
		e.cursor = before
	case "right", "ctrl+f":
		e.cursor = after
	case "alt+left", "ctrl+left", "alt+b":
		e.cursor = e.wordStart()
	case "alt+right", "ctrl+right", "alt+f":
		e.cursor = e.wordEnd()
	case "home", "ctrl+a":
		e.cursor = e.lineStart(e.cursor)
	case "end", "ctrl+e":
		e.cursor = e.lineEnd(e.cursor)
	case "up":
		e.moveToLineOf(e.lineStart(e.cursor) - 1)
	case "down":
		e.moveToLineOf(e.lineEnd(e.cursor) + 1)
	case "backspace", "ctrl+h", "shift+backspace":
		e.remove(before, e.cursor)
	case "delete", "ctrl+d":
		e.remove(e.cursor, after)
	case "ctrl+w", "alt+backspace":
		e.remove(e.wordStart(), e.cursor)
	case "ctrl+u":
		e.remove(e.lineStart(e.cursor), e.cursor)
	case "ctrl+k":
		e.remove(e.cursor, e.lineEnd(e.cursor))
	default:
		e.insert(in.text)
	}
}

func (e *editor) lineStart(at int) int {
	for at > 0 && e.text[at-1] != '\n' {
		at--
	}
	return at
}

func (e *editor) lineEnd(at int) int {
	for at < len(e.text) && e.text[at] != '\n' {
		at++
	}
	return at
}

// moveToLineOf keeps the cursor's column.
func (e *editor) moveToLineOf(at int) {
	if at >= 0 && at <= len(e.text) {
		column := e.cursor - e.lineStart(e.cursor)
		e.cursor = min(e.lineStart(at)+column, e.lineEnd(at))
	}
}

func (e *editor) wordStart() int {
	passed := strings.TrimRightFunc(string(e.text[:e.cursor]), unicode.IsSpace)
	return len([]rune(strings.TrimRightFunc(passed, isInWord)))
}

func (e *editor) wordEnd() int {
	ahead := strings.TrimLeftFunc(string(e.text[e.cursor:]), unicode.IsSpace)
	return len(e.text) - len([]rune(strings.TrimLeftFunc(ahead, isInWord)))
}

func isInWord(r rune) bool { return !unicode.IsSpace(r) }

// draw returns at most height lines, those around the cursor. A focused editor marks the cursor's place.
func (e *editor) draw(width, height int, focused bool) []string {
	width, height = max(width, 2), max(height, 1)
	reach := width * height // no more is laid out than can be shown, however long a paste is
	shown := func(runes []rune) string { return look.WithoutTabs(look.Visible(string(runes))) }
	text := shown(e.text[max(e.cursor-reach, 0):e.cursor])
	if focused {
		text += cursorMark
	}
	text += shown(e.text[e.cursor:min(e.cursor+reach, len(e.text))])
	// The last column is left for the cursor.
	lines := strings.Split(ansi.Hardwrap(text, width-1, true), "\n")
	cursorLine := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, cursorMark) })
	end := min(max(cursorLine+1, height), len(lines))
	return lastOf(lines[:end], height)
}

// input is a key or a paste.
type input struct {
	key  string // such as "a", "G" or "ctrl+j"; empty for a paste, which therefore never acts as keys
	text string // what it adds to a field
}

func inputOf(key tea.KeyPressMsg) input { return input{key.String(), key.Text} }
