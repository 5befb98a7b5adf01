package brief

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"commander/shared/transcript"
)

// weight estimates a character's cost in quarters of a token. It errs on the high side for prose and code.
func weight(r rune) int {
	switch {
	case r == ' ' || 'a' <= r && r <= 'z':
		return 1
	case r < 0x800:
		return 3
	case r < 0x10000:
		return 6
	}
	return 12
}

func tokens(s string) int {
	quarters := 0
	for _, r := range s {
		quarters += weight(r)
	}
	return (quarters + 3) / 4
}

// clip returns a copy of s within room tokens. It cuts out the middle, since conclusions and errors come last.
func clip(s string, room int) string {
	const mark = " […] "
	s = strings.TrimSpace(transcript.Uncoloured(s))
	if len(s) > 4*room || tokens(s) > room {
		quarters := 4 * (room - tokens(mark))
		head, tail := 0, len(s)
		for spent := 0; head < tail; {
			r, size := utf8.DecodeRuneInString(s[head:])
			spent += weight(r)
			if spent > quarters/2 {
				break
			}
			head += size
		}
		for spent := 0; head < tail; {
			r, size := utf8.DecodeLastRuneInString(s[:tail])
			spent += weight(r)
			if spent > quarters/2 {
				break
			}
			tail -= size
		}
		s = s[:head] + mark + s[tail:]
	}
	return strings.Clone(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s))
}

// line is clip, on one line.
func line(s string, room int) string {
	s = clip(s, room)
	return transcript.Headline(s, len(s)+1)
}

func indent(s, prefix string) string { return prefix + strings.ReplaceAll(s, "\n", "\n"+prefix) }

// quote sets text apart, so that its own headings and fences cannot pass for the brief's.
func quote(s string, room int) string {
	if s == "" {
		return ""
	}
	for keep := room; ; keep = keep * 9 / 10 {
		quoted := indent(clip(s, keep), "> ") + "\n"
		if tokens(quoted) <= room || keep <= 0 {
			return quoted
		}
	}
}

func code(s string) string {
	if !strings.Contains(s, "`") {
		return "`" + s + "`"
	}
	fence := "``"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + " " + s + " " + fence
}

// fit returns how many of the first items fit.
func fit(items []string, room int) int {
	for i, item := range items {
		room -= tokens(item)
		if room < 0 {
			return i
		}
	}
	return len(items)
}

// list turns items into bullets in place, and returns as many as fit.
func list(items []string, room int) string {
	for i := range items {
		items[i] = "- " + items[i] + "\n"
	}
	if n := fit(items, room-10); n < len(items) {
		return strings.Join(items[:n], "") + "- [… " + count(len(items)-n, "other") + "]\n"
	}
	return strings.Join(items, "")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
