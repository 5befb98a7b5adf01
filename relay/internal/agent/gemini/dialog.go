package gemini

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
)

// A dialog is a box at the end of the screen:
//
//	╭────────────────────────────╮
//	│ ? Shell  touch a           │
//	│ Allow execution of [Shell]?│
//	│                            │
//	│ ● 1. Allow once            │
//	│   2. Allow for this session│
//	╰────────────────────────────╯
var (
	boxEnd = regexp.MustCompile(`^ *╰─+╯$`)
	// innerEdge is that of the box around a command or a diff.
	innerEdge = regexp.MustCompile(`^ *[╭╰]─+[╮╯]$`)
	option    = regexp.MustCompile(`^( *)([● ]) ( ?\d+)\. +`)
	// done ends a list of checkboxes, and has no number.
	done       = regexp.MustCompile(`^([● ]) +Done$`)
	closeHint  = regexp.MustCompile(`(?i)\besc\b.* (close|cancel|exit)`)
	hidden     = regexp.MustCompile(`\.\.\. .*\bhidden\b`)
	keyHints   = regexp.MustCompile(`^(Enter to |\(?Use Enter|\(Press Esc)`)
	scrollMark = regexp.MustCompile(`^ *[▲▼]$`)
	// beforeField is all that stands before a field's text.
	beforeField = regexp.MustCompile(`^ *│ (● +\d+\.|>) +(\[.\] )?$`)
	typingHint  = regexp.MustCompile(`^Enter to submit`)
	trouble     = regexp.MustCompile(`^(Usage limit reached|We are currently experiencing high demand)`)
	tabs        = regexp.MustCompile(`^← .* →$`)
)

func readDialog(p vt.Picture, rows screen.Rows) *screen.Dialog {
	d := readBox(rows, p.Cols)
	if d == nil {
		return nil
	}
	d.IsWary = true
	// An empty field shows a placeholder, which the model may have chosen.
	row := []rune(rows[p.CursorY])
	beforeCursor := string(row[:min(p.CursorX, len(row))])
	if d.Field != nil && beforeField.MatchString(beforeCursor) {
		*d.Field = ""
	}
	return d
}

// readBox reads the box that ends the screen. It returns nil if there is none, or if that is no dialog.
func readBox(rows screen.Rows, cols int) *screen.Dialog {
	inside, isWhole := lastBox(rows)
	scrolls := inside.Has(scrollMark)
	inside = slices.DeleteFunc(inside, scrollMark.MatchString)
	menu, hasMenu := screen.NumberedMenu(asUsualMenu(inside), cols)
	if !hasMenu || menu.Focus == screen.NoFocus {
		return readPanel(inside)
	}

	above := inside[:menu.Top].Trimmed()
	d := &screen.Dialog{Kind: kindOf(inside, menu), Focus: menu.Focus, Cut: !isWhole || inside.Has(hidden)}
	d.Choices = menu.Choices(d.Kind)
	d.Title, d.Detail = headAndRest(above)
	switch d.Kind {
	case model.KindPermission:
		describePermission(d, above)
	case model.KindQuestion:
		describeQuestion(d, above, inside.Has(typingHint))
	case model.KindPlan:
		describePlan(d)
	case model.KindTrust, model.KindSignIn:
		d.IsAtStart = true
		return d // Esc would end Gemini
	default:
		// Gemini goes on calling itself busy while it asks, for instance, what to do about a quota.
		d.Interrupts, d.Cut = true, false
		if words := above.Sentence(); trouble.MatchString(words) {
			d.Trouble, _, _ = strings.Cut(words, " /") // what follows are hints at commands
		}
	}
	if scrolls { // and starts again after its end
		last := menu.Items[len(menu.Items)-1].Number
		more := screen.KeyChoice("more", "Show more options", model.Other, screen.Down)
		more.Steps = slices.Insert(more.Steps, 0, screen.Step{Action: screen.Scroll, Row: last})
		d.Choices = append(d.Choices, more)
	}
	d.Choices = screen.WithCancel(d.Choices, "Cancel")
	return d
}

// asUsualMenu returns the rows with the options drawn as [screen.NumberedMenu] knows them.
func asUsualMenu(inside screen.Rows) screen.Rows {
	rows, number := slices.Clone(inside), 0
	for y, row := range rows {
		if match := option.FindStringSubmatch(row); match != nil {
			number, _ = strconv.Atoi(strings.TrimSpace(match[3])) // only digits
			row = option.ReplaceAllString(row, "$1$2 $3. ")
		} else if match := done.FindStringSubmatch(row); match != nil {
			row = fmt.Sprintf("%s %d. Done", match[1], number+1)
		} else {
			continue
		}
		rows[y] = strings.Replace(row, "● ", "❯ ", 1)
	}
	return rows
}

// lastBox returns the rows in the box that ends the screen, and whether its top is on the screen too.
func lastBox(rows screen.Rows) (inside screen.Rows, isWhole bool) {
	const mostBelow = 2 // a hint may stand under it
	rows = rows.Trimmed()
	end := rows.Last(boxEnd)
	if end < 0 || len(rows[end+1:]) > mostBelow {
		return nil, false
	}
	top := end
	for top > 0 && strings.HasPrefix(strings.TrimSpace(rows[top-1]), "│") {
		top--
	}
	for _, row := range rows[top:end] {
		inside = append(inside, unboxed(row))
	}
	return inside, top > 0
}

// unboxed returns a row without the sides of its box.
func unboxed(row string) string {
	row = strings.TrimPrefix(strings.TrimLeft(row, " "), "│")
	row = strings.TrimPrefix(row, " ")
	return strings.TrimRight(strings.TrimSuffix(row, "│"), " ")
}

func kindOf(inside screen.Rows, menu screen.Menu) string {
	title, _ := headAndRest(inside)
	switch first := menu.Items[0].Label; {
	case title == "Answer Questions":
		return model.KindQuestion
	case first == "Allow once":
		return model.KindPermission
	case strings.HasPrefix(first, "Yes, automatically accept edits"):
		return model.KindPlan
	case strings.HasPrefix(first, "Trust folder"):
		return model.KindTrust
	case strings.Contains(inside.Sentence(), "How would you like to authenticate"):
		return model.KindSignIn
	}
	return model.KindDialog
}

func headAndRest(rows screen.Rows) (head, rest string) {
	if rows = rows.Trimmed(); len(rows) == 0 {
		return "", ""
	}
	return strings.TrimLeft(rows[:1].Sentence(), "?> "), rows[1:].Text()
}

// readPanel reads a dialog that has no numbered options. It returns nil for another box, such as a tool's output.
func readPanel(inside screen.Rows) *screen.Dialog {
	if !inside.Has(closeHint) {
		return nil
	}
	d := &screen.Dialog{Kind: model.KindDialog, Focus: screen.NoFocus}
	d.Title, d.Context = headAndRest(inside)
	d.Title = cmp.Or(d.Title, "Gemini CLI has a dialog open")
	switch {
	case d.Title == "Answer Questions":
		describeOpenQuestion(d, inside[1:])
	case strings.Contains(d.Title, "API Key"):
		d.Kind, d.IsAtStart = model.KindSignIn, true
		d.Context = "" // it may hold the key
	}
	d.Choices = append(d.Choices, screen.Cancel("Cancel"))
	return d
}
