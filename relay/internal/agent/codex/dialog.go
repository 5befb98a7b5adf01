package codex

import (
	"regexp"
	"slices"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
)

// A dialog takes the place of the prompt. It is indented, and ends in a footer that names its keys.
var (
	keyHints = regexp.MustCompile(`(?i)^\s+.*\b(enter|esc)\b`)
	// cellStart begins an entry of the conversation, other than a prompt.
	cellStart = regexp.MustCompile(`^[^\s›>↑↓]`)
	approval  = regexp.MustCompile(`^  (Would you like to (run|make|grant|send)|Do you want to approve)`)
	approves  = regexp.MustCompile(`Yes, proceed`)
	progress  = regexp.MustCompile(`^  (Question|Field) \d+/\d+`)
	toolUse   = regexp.MustCompile(`^  Allow .* to `)
	planOffer = regexp.MustCompile(`^  Implement this plan\?`)
	trust     = regexp.MustCompile(`(?i)\btrust (this folder|the contents)`)
	signIn    = regexp.MustCompile(`(?i)sign in|signing in|choose how you want to use codex`)
	welcome   = regexp.MustCompile(`^  Welcome to Codex`)
	fieldRow  = regexp.MustCompile(`^\s*›( |$)`)
	cutNote   = regexp.MustCompile(`\[… \d+ lines\]`)
	declines  = regexp.MustCompile(`f6 to decline`)
	shortcut  = regexp.MustCompile(` \((\w|esc)\)$`)
)

const f6 = "\x1b[17~"

// readDialog returns nil for a screen that does not end in a dialog.
func readDialog(p vt.Picture, rows screen.Rows) *screen.Dialog {
	const highestFooter = 3
	footer := rows.Last(keyHints)
	if footer < 1 || len(rows[footer:].Trimmed()) > highestFooter || rows[footer:].Has(atEdge) {
		return nil
	}

	// From the bottom up, a dialog has its footer, a field or a menu or both, and its heading.
	d := &screen.Dialog{Focus: screen.NoFocus}
	end := footer
	if p.CursorShown && p.CursorY < footer {
		if y := rows[:p.CursorY+1].Last(fieldRow); y >= 0 {
			end, d.Field = y, new(fieldText(p, y))
		}
	}
	menu, hasMenu := readMenu(p, rows[:end])
	if hasMenu {
		end, d.Focus = menu.Top, menu.Focus
	} else if d.Field == nil {
		return readOverlay(rows, footer)
	}
	top := headingTop(rows[:end])
	readHeading(d, rows[top:end].Trimmed())
	addSubject(d, rows[:top])
	if d.Kind == model.KindDialog && rows[end:].Has(approves) { // its first rows are off the screen
		d.Kind, d.Cut = model.KindPermission, true
	}

	if hasMenu {
		d.Choices = menuChoices(d, menu)
	} else {
		addFieldChoices(d)
	}
	addFooterChoices(d, rows[footer-1:])
	if hasMenu && d.Kind == model.KindPermission && rows.Has(approves) {
		// On a low screen the option to say no is out of sight. Esc does the same.
		if last := &d.Choices[len(d.Choices)-1]; last.ID == "esc" {
			last.TextSteps = []screen.Step{screen.Key(screen.Escape), {Action: screen.Say}}
		}
	}
	return d
}

// readMenu finds the menu that the rows end with. A list in the conversation is none: that has no pointer, or more of
// the conversation below it.
func readMenu(p vt.Picture, rows screen.Rows) (menu screen.Menu, found bool) {
	menu, found = screen.NumberedMenu(rows, p.Cols)
	if !found || menu.Focus == screen.NoFocus {
		return menu, false
	}
	below := rows[menu.End:]
	isInConversation := below.Has(cellStart) || below.Has(promptStart) || isEarlierPrompt(p, menu)
	return menu, !isInConversation
}

// isEarlierPrompt tells a prompt of the conversation that begins with a number, by its faint ›.
func isEarlierPrompt(p vt.Picture, menu screen.Menu) bool {
	focused := menu.Items[menu.Focus-menu.Items[0].Number]
	return strings.Contains(p.Rows[focused.Row].Text, "›") && !strings.Contains(screen.Solid(p, focused.Row), "›")
}

// fieldText returns what the field that begins on row top holds.
func fieldText(p vt.Picture, top int) string {
	var rows screen.Rows
	for y := top; y <= p.CursorY; y++ {
		rows = append(rows, screen.Solid(p, y))
	}
	return strings.TrimSpace(strings.TrimPrefix(rows.Sentence(), "›"))
}

// readOverlay describes a view that has no options of the usual kind, such as a list to browse.
func readOverlay(rows screen.Rows, footer int) *screen.Dialog {
	if !strings.Contains(strings.ToLower(rows[footer]), "esc") || strings.Contains(rows[footer], "interrupt") {
		return nil
	}
	d := &screen.Dialog{Focus: screen.NoFocus, Choices: []screen.Choice{screen.Cancel("Close")}}
	body := rows[:footer]
	if !body.Has(welcome) { // which takes up the whole screen
		body = body[headingTop(body):]
	}
	readHeading(d, body.Trimmed())
	if d.Title == "" {
		d.Title = rows[footer : footer+1].Sentence()
	}
	return d
}

// headingTop returns where the dialog begins whose heading the rows end with.
func headingTop(rows screen.Rows) int {
	top := rows.Last(cellStart) + 1
	// These may hold any text, blank lines included.
	for _, start := range []*regexp.Regexp{approval, progress} {
		if y := rows[top:].First(start); y >= 0 {
			return top + y
		}
	}
	for y := rows.LastParagraph(); y > top; y-- {
		if y >= 2 && rows[y-1] == "" && rows[y-2] == "" {
			return y
		}
	}
	return top
}

// readHeading sets the dialog's kind, title and detail.
func readHeading(d *screen.Dialog, heading screen.Rows) {
	d.Kind = kindOf(heading)
	d.Cut = heading.Has(cutNote)
	switch {
	case len(heading) == 0:
	case heading[:1].Has(progress):
		question := 1 + heading[1:].LastParagraph()
		d.Title, d.Detail = heading[question:].Sentence(), heading[1:question].Text()
	case d.Kind == model.KindPermission && slices.Contains(heading, ""):
		blank := slices.Index(heading, "")
		d.Title, d.Detail = heading[:blank].Sentence(), heading[blank:].Text()
	default:
		d.Title, d.Detail = heading[:1].Sentence(), heading[1:].Text()
	}
}

func kindOf(heading screen.Rows) string {
	switch {
	case len(heading) == 0:
	case approval.MatchString(heading[0]):
		return model.KindPermission
	case progress.MatchString(heading[0]) && strings.Contains(heading[0], "Question"):
		return model.KindQuestion
	case progress.MatchString(heading[0]) && heading[:min(2, len(heading))].Has(toolUse):
		return model.KindPermission
	case progress.MatchString(heading[0]):
		return model.KindForm
	case planOffer.MatchString(heading[0]):
		return model.KindPlan
	case heading.Has(trust):
		return model.KindTrust
	case heading.Has(signIn), heading.Has(welcome):
		return model.KindSignIn
	}
	return model.KindDialog
}

var (
	planCell  = regexp.MustCompile(`^• Proposed Plan`)
	editCell  = regexp.MustCompile(`^• (Added|Edited|Deleted) `)
	moreLines = regexp.MustCompile(`^\s+[….+]+ ?\+?\d+ (more )?lines`)
	cellNote  = regexp.MustCompile(`^\s+(Worked for |\+ Show details|└ Tip:)`)
)

// addSubject adds the plan or the diff that is being approved, which stands in the conversation above the dialog.
func addSubject(d *screen.Dialog, above screen.Rows) {
	cell := planCell
	if strings.Contains(d.Title, "following edits") {
		cell = editCell
	} else if d.Kind != model.KindPlan {
		return
	}
	start := above.Last(cellStart)
	if start >= 0 && !cell.MatchString(above[start]) {
		d.Cut = true
		return
	}
	d.Cut = d.Cut || start < 0 || above[start:].Has(moreLines)
	start = max(start, 0)
	subject := slices.DeleteFunc(slices.Clone(above[start:]), cellNote.MatchString)
	d.Detail = strings.TrimSpace(d.Detail + "\n\n" + subject.Text())
}
