// Package look is how things appear at a terminal, in the commands and the dashboard alike.
package look

import (
	"strings"
	"unicode"

	"commander/shared/transcript"
)

// Style is the parameters of an SGR sequence.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Reverse Style = "7"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Cyan    Style = "36"
	Marked  Style = "1;33"
	Heading Style = "1;36"
)

// Paint returns text in the style.
func (s Style) Paint(text string) string {
	if s == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[m"
}

// Acts reports whether a terminal would act on r, or let it reorder the text around it.
func Acts(r rune) bool {
	isControl := unicode.IsControl(r) && r != '\n' && r != '\t'
	isOverride := r >= 0x202a && r <= 0x202e
	isIsolate := r >= 0x2066 && r <= 0x2069
	return isControl || isOverride || isIsolate
}

// Visible returns text with a sign in place of each character that a terminal acts on.
func Visible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !Acts(r):
			return r
		case r < ' ':
			return '␀' + r
		}
		return unicode.ReplacementChar
	}, text)
}

// Inert is [Visible] for prose: it first drops colour codes, and the CR of each CRLF.
func Inert(text string) string {
	return Visible(strings.ReplaceAll(transcript.Uncoloured(text), "\r\n", "\n"))
}

var blanks = strings.NewReplacer("\n", " ", "\t", " ")

// Inline is [Inert] for what has to stay on one line.
func Inline(text string) string { return blanks.Replace(Inert(text)) }

// WithoutTabs puts four spaces in place of each tab, whose own width depends on where it stands.
func WithoutTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// OrEmpty returns a text that may be absent.
func OrEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
