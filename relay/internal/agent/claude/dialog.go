package claude

import (
	"regexp"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
)

// A dialog takes the place of the prompt. It runs from a rule to a footer that names its keys.
var (
	keyHints = regexp.MustCompile(`(?i)\b(esc|enter) to \w`)
	// heldNote stands under a dialog that waits for the prompt to be emptied.
	heldNote = regexp.MustCompile(`^\s+(Send or clear your message to answer|You can answer in a moment)`)
	// scrollNote says that the dialog is higher than the screen.
	scrollNote = regexp.MustCompile(`^\s*[↑↓] \d+ more`)
	tabs       = regexp.MustCompile(`^\s+Ask( ·|  )`)
	planStart  = regexp.MustCompile(`^\s+(Ready to code\?|Exit plan mode\?)`)
	signIn     = regexp.MustCompile(`(?i)^\s*(login|select login method|detected a custom API key|paste code here)`)
	codeField  = regexp.MustCompile(`^\s+>( |$)`)
	trust      = regexp.MustCompile(`(?i)trust this folder`)
	// ownText are the labels of options that are a text field.
	ownText = regexp.MustCompile(`^(Type something|Tell Claude what to|No, and tell Claude)`)
	// nextRow ends a question of several choices, and has no number.
	nextRow = regexp.MustCompile(`^\s+(❯\s+)?(Next|Submit)$`)
)

// readHeldDialog returns the dialog that stands above the prompt while that has a draft.
func readHeldDialog(p vt.Picture, above screen.Rows, hint string) *screen.Dialog {
	note := above.Last(heldNote)
	if note < 0 {
		return nil
	}
	d := readMenuOrForm(p, above[:note], hint)
	if d != nil {
		d.Focus, d.Field = screen.NoFocus, nil
	}
	return d
}

// readDialog reads a screen whose cursor is not in the prompt. It returns nil if that shows no dialog.
func readDialog(p vt.Picture, rows screen.Rows, hint string) *screen.Dialog {
	top := rows.Last(edge) + 1
	footer := max(rows.LastParagraph(), top)
	hasHints := keyHints.MatchString(rows[footer:].Sentence())
	d := readMenuOrForm(p, rows, hint)
	if d != nil && (hasHints || d.Focus != screen.NoFocus) {
		return d
	}
	body := rows[top:footer].Trimmed()
	if !hasHints || len(body) == 0 {
		return nil
	}

	d = &screen.Dialog{Kind: kindOf(body, hint), Focus: screen.NoFocus, Hints: rows[footer:].Sentence()}
	// A list may show its pointer while a search field has the keyboard.
	cursorRow := rows[p.CursorY]
	hasKeyboard := strings.HasPrefix(strings.TrimSpace(cursorRow), "❯")
	menu, hasMenu := screen.PlainMenu(body)
	if hasMenu && menu.Top > 0 && hasKeyboard {
		d.Choices, d.Focus = menu.Choices(d.Kind), menu.Focus
		body = body[:menu.Top]
	}
	asksForCode := d.Kind == model.KindSignIn && codeField.MatchString(cursorRow)
	if asksForCode && len(body) > 1 {
		d.Field = new(codeField.ReplaceAllString(cursorRow, ""))
		d.Choices = append(d.Choices, screen.TextChoice("Give the code"))
		body = body[:len(body)-1]
	}
	d.Title, d.Detail = body[:1].Sentence(), body[1:].Text()
	d.Choices = screen.WithCancel(d.Choices, "Close")
	return d
}

// readMenuOrForm reads the dialog at the end of rows, which begin at the top of the screen.
func readMenuOrForm(p vt.Picture, rows screen.Rows, hint string) *screen.Dialog {
	top := rows.Last(edge) + 1
	rows = rows[top:]
	if rows.Has(formStart) {
		return readForm(p, top, rows)
	}
	menu, found := screen.NumberedMenu(rows, p.Cols)
	heading := rows[:menu.Top].Trimmed()
	if !found || len(heading) == 0 {
		return nil
	}

	d := &screen.Dialog{Kind: kindOf(heading, hint), Focus: menu.Focus}
	if d.Focus == screen.NoFocus && d.Kind == model.KindDialog {
		return nil // a list in some text
	}
	d.Title, d.Detail = splitHeading(heading, d.Kind)
	if menu.Items[0].Label == "Submit answers" {
		d.Title, d.Detail = "Submit these answers?", heading[1:].Text()
	}
	isApproval := d.Kind == model.KindPermission || d.Kind == model.KindPlan
	d.Cut = isApproval && (top == 0 || rows.Has(scrollNote))
	d.Choices = menu.Choices(d.Kind)
	addNext(d, menu, rows)
	for i, item := range menu.Items {
		hasCursor := p.CursorY == top+item.Row && p.CursorX >= item.Column
		if item.Number == menu.Focus && hasCursor {
			d.Field = new(fieldText(d.Kind, item.Label))
		}
		addText(d, &d.Choices[i], item)
	}
	d.Choices = screen.WithCancel(d.Choices, "Cancel")
	return d
}

func kindOf(heading screen.Rows, hint string) string {
	switch {
	case hint == "approve plan", heading[:1].Has(planStart):
		return model.KindPlan
	case strings.HasPrefix(hint, "approve "):
		return model.KindPermission
	case strings.HasPrefix(hint, "answer: "), heading[:1].Has(tabs):
		return model.KindQuestion
	case trust.MatchString(hint), heading[:1].Has(trust):
		return model.KindTrust
	case heading.Has(signIn):
		return model.KindSignIn
	}
	return model.KindDialog
}

// splitHeading finds the title. The agent's own dialogs end with their question; the others begin with their name.
func splitHeading(heading screen.Rows, kind string) (title, detail string) {
	if kind != model.KindPermission && kind != model.KindPlan && kind != model.KindQuestion {
		return heading[:1].Sentence(), heading[1:].Text()
	}
	if len(heading) > 1 && heading[:1].Has(tabs) {
		heading = heading[1:] // which change as the question is answered
	}
	question := heading.LastParagraph()
	// On a small screen, only a rule sets the question apart.
	question = max(question, heading.Last(innerRule)+1)
	return heading[question:].Sentence(), heading[:question].Text()
}

var innerRule = regexp.MustCompile(`^\s*[╌─]{10,}$`)

// fieldText returns what the field with this label holds.
func fieldText(kind, label string) string {
	if ownText.MatchString(label) {
		return ""
	}
	if kind == model.KindPermission { // the reason follows the answer: "No, too risky"
		_, reason, _ := strings.Cut(label, ", ")
		return reason
	}
	return label
}

// addText lets a choice take text, if the dialog has a field for it there.
func addText(d *screen.Dialog, c *screen.Choice, item screen.Item) {
	goTo := screen.GoTo(item.Number)
	fill := screen.Step{Action: screen.Fill}
	enter := screen.Key(screen.Enter)
	switch {
	case d.Kind == model.KindPermission && item.Label == "No":
		c.TextSteps = []screen.Step{goTo, screen.Key(screen.Tab), fill, enter}
	case !ownText.MatchString(item.Label): // it takes none
	case item.Checked != nil: // its text ticks it
		c.Steps = nil
		c.TextSteps = []screen.Step{goTo, fill}
	case d.Kind == model.KindQuestion:
		c.Steps = nil
		c.TextSteps = []screen.Step{goTo, fill, enter}
	default:
		c.Kind, c.Description = model.Deny, ""
		c.Steps = []screen.Step{screen.Key(screen.Escape)}
		c.TextSteps = []screen.Step{goTo, fill, enter}
	}
}

// addNext adds the row that ends a question of several choices.
func addNext(d *screen.Dialog, menu screen.Menu, rows screen.Rows) {
	last := menu.Items[len(menu.Items)-1]
	y := rows[last.Row:].First(nextRow)
	if last.Checked == nil || y < 0 {
		return
	}
	match := nextRow.FindStringSubmatch(rows[last.Row+y])
	if match[1] != "" {
		d.Focus = last.Number + 1
	}
	d.Choices[len(d.Choices)-1].Description = ""
	d.Choices = append(d.Choices, screen.Choice{
		Option: model.Option{ID: "next", Label: match[2], Kind: model.Other},
		Steps:  []screen.Step{screen.GoTo(last.Number + 1), screen.Key(screen.Enter)},
	})
}
