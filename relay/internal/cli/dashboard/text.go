package dashboard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"commander/relay/internal/cli/look"
)

// fit cuts or pads a line, which may have styles, to exactly width cells.
func fit(line string, width int) string {
	line = ansi.Truncate(line, max(width, 0), "…")
	return line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
}

// fitName is fit for a name. It loses its middle, since the attempts at a task differ only at the end.
func fitName(name string, width int) string {
	if over := ansi.StringWidth(name) - width; over > 0 && width > 1 {
		start := ansi.Truncate(name, width/2, "")
		// A wide character that the cut falls into is kept, so one more cell is left out.
		name = start + "…" + ansi.TruncateLeft(name, over+ansi.StringWidth(start)+2, "")
	}
	return fit(name, width)
}

// spread puts left and right at the two ends of a line. The left one gives way.
func spread(left, right string, width int) string {
	return fit(left, width-ansi.StringWidth(right)-1) + " " + right
}

// rule is a line across the window, with a title in it.
func rule(title string, width int) string {
	line := look.Faint.Paint("──") + " " + ansi.Truncate(title, max(width-6, 0), "…") + " "
	return line + look.Faint.Paint(strings.Repeat("─", max(width-ansi.StringWidth(line), 0)))
}

// paragraph makes any text inert, and breaks it into lines that fit.
func paragraph(style look.Style, text string, width int) []string {
	text = look.WithoutTabs(look.Inert(text))
	text = strings.TrimRight(text, " \n")
	if text == "" {
		return nil
	}
	lines := strings.Split(ansi.Wrap(text, max(width, 1), ""), "\n")
	for i, line := range lines {
		lines[i] = style.Paint(line)
	}
	return lines
}

// choice is a row of a list that the user moves through. The mark shows the chosen one where styles do not.
func choice(line string, chosen bool, width int) string {
	if chosen {
		return look.Reverse.Paint(fit("› "+ansi.Strip(line), width))
	}
	return "  " + line
}

func diffSize(additions, deletions int) string {
	return look.Green.Paint(fmt.Sprint("+", additions)) + " " + look.Red.Paint(fmt.Sprint("-", deletions))
}

// padded returns exactly height lines: the first ones, then empty ones.
func padded(lines []string, height int) []string {
	all := make([]string, max(height, 0))
	copy(all, lines)
	return all
}

// lastOf returns the end of lines, as far as it fits in height.
func lastOf(lines []string, height int) []string {
	return lines[max(len(lines)-max(height, 0), 0):]
}

// shortened leaves out the middle of a long message, whose cause comes first and whose way out comes last.
func shortened(lines []string, height int) []string {
	if len(lines) <= height {
		return lines
	}
	return slices.Concat(lines[:height/2], []string{"…"}, lastOf(lines, height-height/2-1))
}

// sentence gives a message of the server's a capital, unless it begins with a name such as a path.
func sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	isPlainWord := word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == ""
	if isPlainWord {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// moved returns where a key takes a place among total ones, of which a page has height.
func moved(key string, place, total, height int) (_ int, isMove bool) {
	switch key {
	case "up", "k", "ctrl+p":
		place--
	case "down", "j", "ctrl+n":
		place++
	case "pgup", "ctrl+b":
		place -= max(height-1, 1)
	case "pgdown", "ctrl+f", "space":
		place += max(height-1, 1)
	case "home", "g":
		place = 0
	case "end", "G":
		place = total
	default:
		return place, false
	}
	return max(min(place, total-1), 0), true
}

// scrolled returns the first line to show, as near to top as keeps the lines from first to last in view.
func scrolled(top, first, last, total, height int) int {
	top = min(max(top, last+1-height), first)
	return max(min(top, total-height), 0)
}
