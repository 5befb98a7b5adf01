package cli

import (
	"encoding/csv"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/uuid"

	"commander/relay/internal/cli/look"
)

// cell is a value in a table: short for people, and exact for programs.
type cell struct {
	short, exact string
	style        style
}

func word(text string) cell { return cell{short: text, exact: text} }

func (c cell) in(st style) cell {
	c.style = st
	return c
}

// shortID is enough of an id to name it. Codex's ids begin with the time, so they need more.
func shortID(id uuid.UUID) string {
	const beginsWithTime = 7 // that version of UUID
	if id.Version() == beginsWithTime {
		return id.String()[:13]
	}
	return id.String()[:8]
}

func idCell(id uuid.UUID) cell { return cell{shortID(id), id.String(), faint} }

func dirCell(cwd string) cell {
	if cwd == "" {
		return cell{}
	}
	return cell{short: path.Base(cwd), exact: cwd}
}

func timeCell(t time.Time) cell {
	if t.IsZero() {
		return cell{}
	}
	return cell{ago(t), t.UTC().Format(time.RFC3339), faint}
}

func countCell[T int | int64](n T) cell {
	return cell{short: look.Grouped(int64(n)), exact: strconv.FormatInt(int64(n), 10)}
}

// gap stands between two columns.
const gap = "  "

// column is a table's heading, and how its cells are laid out.
type column struct {
	title   string
	number  bool // aligned right
	elastic bool // cut to fit the terminal
}

type table struct {
	columns []column
	rows    [][]cell
}

func (t *table) add(row ...cell) { t.rows = append(t.rows, row) }

// print aligns the table at a terminal. Anywhere else it writes exact values between tabs, and no headings.
func (t *table) print() {
	if !stdout.terminal() {
		for _, row := range t.rows {
			stdout.line("%s", strings.Join(exactly(row), "\t"))
		}
		return
	}
	if len(t.rows) == 0 {
		return
	}
	var headings []cell
	for _, c := range t.columns {
		headings = append(headings, word(strings.ToUpper(c.title)).in(bold))
	}
	rows := append([][]cell{headings}, t.rows...)
	widths := t.widths(rows, stdout.width())
	for _, row := range rows {
		parts := make([]string, len(row))
		for i, c := range row {
			text := cut(inline(c.short), widths[i])
			padding := strings.Repeat(" ", max(widths[i]-ansi.StringWidth(text), 0))
			if t.columns[i].number {
				parts[i] = padding + stdout.paint(c.style, text)
			} else {
				parts[i] = stdout.paint(c.style, text) + padding
			}
		}
		stdout.line("%s", strings.TrimRight(strings.Join(parts, gap), " "))
	}
}

// widths narrows the widest of the elastic columns until the table fits, or they are all narrow.
func (t *table) widths(rows [][]cell, room int) []int {
	const narrow = 8
	widths := make([]int, len(t.columns))
	over := len(gap)*(len(widths)-1) - room
	for i := range widths {
		for _, row := range rows {
			width := ansi.StringWidth(inline(row[i].short))
			widths[i] = max(widths[i], min(width, room))
		}
		over += widths[i]
	}
	for ; over > 0; over-- {
		widest := -1
		for i, c := range t.columns {
			canNarrow := c.elastic && widths[i] > narrow
			if canNarrow && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

// cut shortens text to a width in cells.
func cut(text string, width int) string { return ansi.Truncate(text, width, "…") }

// cutBeside shortens text to the room that it has in a line of standard output, beside other parts.
func cutBeside(text string, others ...string) string {
	const leastRoom = 20
	room := stdout.width()
	for _, other := range others {
		room -= ansi.StringWidth(other + gap)
	}
	return cut(text, max(room, leastRoom))
}

// setting is a line of a list that describes one thing.
type setting struct{ name, value string }

// printSettings leaves out those that are not set.
func printSettings(settings []setting) {
	for _, s := range settings {
		if s.value != "" {
			stdout.line("%-8s %s", s.name, inline(s.value))
		}
	}
}

func exactly(row []cell) []string {
	values := make([]string, len(row))
	for i, c := range row {
		values[i] = inline(c.exact)
	}
	return values
}

// printCSV marks as text whatever a spreadsheet would take for a formula.
func (t *table) printCSV() error {
	var headings []string
	for _, c := range t.columns {
		headings = append(headings, c.title)
	}
	records := [][]string{headings}
	for _, row := range t.rows {
		values := exactly(row)
		for i, v := range values {
			if strings.IndexAny(strings.TrimSpace(v), "=+-@＝＋－＠") == 0 {
				values[i] = "'" + v
			}
		}
		records = append(records, values)
	}
	return csv.NewWriter(stdout).WriteAll(records)
}
