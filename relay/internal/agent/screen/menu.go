package screen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"commander/shared/model"
)

// Menu is a list of options in a dialog.
type Menu struct {
	Items []Item
	// Top is the row of the first item, and End the row after the last.
	Top, End int
	// Focus is the Number of the item that the pointer is at, or NoFocus.
	Focus int
}

// Item is one option of a [Menu].
type Item struct {
	Number      int
	Label       string
	Description string
	Checked     *bool
	Row         int // of the screen
	Column      int // of the label
}

var (
	// An arrow in place of the pointer says that the list goes on.
	numbered = regexp.MustCompile(`^( *(?:([❯›>])|[↑↓])? *(\d{1,3})\.)(?: (.*))?$`)
	pointed  = regexp.MustCompile(`^( *[❯›] )(\S.*)$`)
	goesOn   = regexp.MustCompile(`^[↑↓] \d+ more`)
	checkbox = regexp.MustCompile(`^\[([ ✔✓x])\] ?`)
	gap      = regexp.MustCompile(` {2,}`)
)

// NumberedMenu finds the last list in the rows that counts upwards. It is read from its end, because
// what a dialog asks about stands above the options, and may look like a list too.
func NumberedMenu(rows Rows, cols int) (Menu, bool) {
	menu := Menu{Focus: NoFocus}
	for y, row := range slices.Backward(rows) {
		match := numbered.FindStringSubmatch(row)
		if match == nil {
			continue
		}
		item := Item{Row: y, Column: length(match[1]) + 1}
		item.Number, _ = strconv.Atoi(match[3]) // only digits
		if len(menu.Items) > 0 && !precedes(item, menu.Items[0]) {
			continue
		}
		if match[2] != "" {
			menu.Focus = item.Number
		}
		end := item.read(rows, cols)
		menu.Top, menu.End = y, max(menu.End, end)
		menu.Items = slices.Insert(menu.Items, 0, item)
		if item.Number == 1 {
			break
		}
	}
	return menu, len(menu.Items) > 0
}

// precedes allows for a column's difference, as between 9 and 10.
func precedes(item, next Item) bool {
	return item.Number == next.Number-1 && (item.Column == next.Column || item.Column == next.Column-1)
}

// PlainMenu finds a list without numbers: a paragraph of rows that line up with the one that has the pointer.
func PlainMenu(rows Rows) (Menu, bool) {
	pointer := rows.Last(pointed)
	if pointer < 0 {
		return Menu{}, false
	}
	column := length(pointed.FindStringSubmatch(rows[pointer])[1])
	menu := Menu{Top: rows[:pointer+1].LastParagraph()}
	for menu.End = menu.Top; menu.End < len(rows) && rows[menu.End] != ""; menu.End++ {
		item := Item{Number: len(menu.Items) + 1, Row: menu.End, Column: column}
		if item.Row == pointer {
			menu.Focus = item.Number
		} else if Indent(rows[item.Row]) != column {
			return Menu{}, false
		}
		item.Label, item.Description = columns(From(rows[item.Row], column))
		if !goesOn.MatchString(item.Label) {
			menu.Items = append(menu.Items, item)
		}
	}
	return menu, len(menu.Items) > 1
}

// read takes the item's label and description from its rows, and returns the row after them.
func (item *Item) read(rows Rows, cols int) (end int) {
	text := From(rows[item.Row], item.Column)
	if box := checkbox.FindStringSubmatch(text); box != nil {
		item.Checked = new(box[1] != " ")
		text = text[len(box[0]):]
	}
	item.Label, item.Description = columns(text)
	for end = item.Row + 1; end < len(rows) && Indent(rows[end]) >= item.Column; end++ {
		more := strings.TrimSpace(rows[end])
		if item.Description == "" && wrapped(rows[end-1], more, cols) {
			item.Label += " " + more
		} else {
			item.Description = strings.TrimSpace(item.Description + " " + more)
		}
	}
	return end
}

// columns splits a label from the description that stands beside it.
func columns(text string) (label, description string) {
	parts := append(gap.Split(strings.TrimSpace(text), 2), "")
	return parts[0], parts[1]
}

// wrapped reports whether the next row is there because its first word did not fit on this one.
func wrapped(row, next string, cols int) bool {
	const margin = 4
	word, _, _ := strings.Cut(next, " ")
	return length(row)+1+length(word) > cols-margin
}

// Choices returns a choice for each item, which highlights it and presses Enter.
// An option of a question is only an answer, whatever its words, so it is of no kind that allows or denies.
func (m Menu) Choices(kind string) []Choice {
	var choices []Choice
	for _, item := range m.Items {
		c := Choice{Steps: []Step{GoTo(item.Number), Key(Enter)}}
		c.Option = model.Option{
			ID:          strconv.Itoa(item.Number),
			Label:       item.Label,
			Kind:        model.Other,
			Description: item.Description,
			Checked:     item.Checked,
		}
		if kind != model.KindQuestion && kind != model.KindForm {
			c.Kind = kindOf(item.Label)
		}
		if item.Checked != nil {
			c.Steps = []Step{GoTo(item.Number), Key(Space)}
		}
		choices = append(choices, c)
	}
	return choices
}

var (
	denies = regexp.MustCompile(`^(No|Cancel|Decline|Deny|Don't|Back|Quit)\b`)
	allows = regexp.MustCompile(`^(Yes|Allow|Always allow|Accept|Trust)\b`)
	lasts  = regexp.MustCompile(`(?i)always|don.t ask again|session|auto mode|auto-accept|accept edits|bypass|` +
		`^Yes, (and )?allow`)
)

func kindOf(label string) string {
	switch {
	case denies.MatchString(label):
		return model.Deny
	case !allows.MatchString(label):
		return model.Other
	case lasts.MatchString(label):
		return model.AllowAlways
	}
	return model.Allow
}

// WithCancel adds the choice to press Esc, unless there is another way to say no.
func WithCancel(choices []Choice, label string) []Choice {
	if slices.ContainsFunc(choices, func(c Choice) bool { return c.Kind == model.Deny || c.Label == label }) {
		return choices
	}
	return append(choices, Cancel(label))
}
