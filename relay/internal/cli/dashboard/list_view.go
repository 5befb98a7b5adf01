package dashboard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/uuid"

	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

// From this width on, the preview is beside the list and not below it.
const sideBySide = 150

func (l *list) draw(width, height int) []string {
	header := []string{l.header(width)}
	height--
	r, exists := l.current()
	switch {
	case len(l.all) == 0 && l.wanted != uuid.Nil: // the first row is on its way
		return header
	case len(l.all) == 0:
		const text = "No sessions yet. Press t to start a task, or run `commander new` in a project's folder."
		return slices.Concat(header, []string{""}, paragraph(look.Plain, text, width))
	case !exists:
		return append(header, "", "No session fits the filter.")
	case l.zoomed:
		return append(header, l.drawPreview(r, width, height)...)
	case width >= sideBySide:
		return append(header, l.drawSideBySide(r, width, height)...)
	}
	rows := l.drawRows(width, height/2)
	return slices.Concat(header, rows, l.drawPreview(r, width, height-len(rows)))
}

func (l *list) drawSideBySide(selected row, width, height int) []string {
	const widestList, divider = 80, " │ "
	listWidth := min(width*2/5, widestList)
	previewWidth := width - listWidth - ansi.StringWidth(divider)
	lines := padded(l.drawRows(listWidth, height), height)
	preview := padded(l.drawPreview(selected, previewWidth, height), height)
	for y := range lines {
		lines[y] = fit(lines[y], listWidth) + look.Faint.Paint(divider) + preview[y]
	}
	return lines
}

// summary counts the sessions, those that need the user, and those at work.
func (l *list) summary() string {
	var needy, working int
	for _, r := range l.all {
		if r.needsYou() {
			needy++
		} else if r.doing(model.Working) {
			working++
		}
	}
	parts := []string{look.Counted(len(l.all), "session")}
	if needy == 1 {
		parts = append(parts, look.Marked.Paint("1 needs you"))
	} else if needy > 1 {
		parts = append(parts, look.Marked.Paint(fmt.Sprint(needy, " need you")))
	}
	if working > 0 {
		parts = append(parts, look.Cyan.Paint(fmt.Sprint(working, " working")))
	}
	return strings.Join(parts, " · ")
}

func (l *list) header(width int) string {
	left := look.Bold.Paint("Commander") + "  " + l.summary()
	if l.filtering || l.filter.value() != "" {
		left = "/" + l.filter.draw(width/2, 1, l.filtering)[0]
	}
	if len(l.rows) == 0 {
		return left
	}
	right := fmt.Sprintf("%d/%d", l.selected+1, len(l.rows))
	// An attached session has the whole window, so the way back has to be known before.
	wayBack := l.app.DetachKey + " detaches  "
	if l.rows[l.selected].canAttach() && ansi.StringWidth(left+wayBack+right)+2 <= width {
		right = wayBack + right
	}
	return spread(left, look.Faint.Paint(right), width)
}

// drawRows lays out only the lines that are in view.
func (l *list) drawRows(width, height int) []string {
	type line struct {
		row       int
		isHeading bool
	}
	var lines []line
	var first, last int // those that have to be in view
	for i, r := range l.rows {
		start := len(lines)
		if i == 0 || r.repository.ID != l.rows[i-1].repository.ID {
			lines = append(lines, line{i, true})
		}
		if i == l.selected {
			first, last = start, len(lines)
		}
		lines = append(lines, line{i, false})
	}
	height = max(height, 2)
	l.height, l.top = height, scrolled(l.top, first, last, len(lines), height)

	var drawn []string
	for _, ln := range lines[l.top:min(l.top+height, len(lines))] {
		if r := l.rows[ln.row]; ln.isHeading {
			drawn = append(drawn, l.heading(r.repository))
		} else {
			drawn = append(drawn, choice(drawRow(r, width-2), ln.row == l.selected, width))
		}
	}
	return drawn
}

func (l *list) heading(p model.Project) string {
	place := p.Path
	if slices.ContainsFunc(l.all, func(r row) bool { return r.repository.Node != p.Node }) {
		place += " on " + p.Node
	}
	return look.Heading.Paint(look.Inline(p.Name)) + "  " + look.Faint.Paint(look.Inline(place))
}

// drawRow leaves out the outcome, and then the agent, as the window narrows.
func drawRow(r row, width int) string {
	const agentWidth, statusWidth, outcomeWidth, nameWidth, markWidth = 11, 20, 12, 16, 2
	status := r.status()
	statusRoom := min(statusWidth, width/2)
	columns := fit(status.Style.Paint(look.Inline(status.Text)), statusRoom)
	room := width - markWidth - statusRoom - 1 // for the name
	if room > nameWidth+agentWidth {
		columns = fit(look.Inline(r.agent()), agentWidth) + " " + columns
		room -= agentWidth + 1
	}
	if room > nameWidth+outcomeWidth {
		columns += " " + fit(r.outcome(), outcomeWidth)
		room -= outcomeWidth + 1
	}
	mark := "  "
	if r.needsYou() {
		mark = look.Marked.Paint("● ")
	}
	return mark + fitName(indentOf(r.depth)+look.Inline(r.title()), room) + " " + columns
}

func (l *list) drawPreview(r row, width, height int) []string {
	title := append([]string{look.Bold.Paint(look.Inline(r.title()))}, attemptFacts(r.attempt)...)
	lines := []string{rule(strings.Join(title, " · "), width)}
	if r.attempt != nil {
		lines = append(lines, paragraph(look.Red, r.attempt.Error, width)...)
		lines = append(lines, paragraph(look.Yellow, strings.Join(r.attempt.Warnings, "\n"), width)...)
	}
	if l.preview == nil {
		return lines
	}
	if request := l.preview.openRequest(); request != nil {
		lines = append(lines, look.Marked.Paint("Asks: "+look.Inline(request.Title)))
	}
	return append(lines, l.preview.draw(width, height-len(lines))...)
}

// attemptFacts is what attempts are compared by.
func attemptFacts(a *model.Attempt) (facts []string) {
	if a == nil {
		return nil
	}
	if a.Files > 0 {
		facts = append(facts, look.Counted(a.Files, "file")+" "+diffSize(a.Additions, a.Deletions))
	}
	if a.Check != nil {
		facts = append(facts, "check "+look.Inline(a.Check.State))
	}
	if a.WorkedSeconds > 0 {
		facts = append(facts, fmt.Sprintf("%d:%02d", a.WorkedSeconds/60, a.WorkedSeconds%60))
	}
	if cost := a.CostUSD; cost != nil && *cost > 0 {
		facts = append(facts, look.Cost(cost))
	}
	if a.Run != nil && a.Run.URL != "" {
		facts = append(facts, look.Inline(a.Run.URL))
	}
	return facts
}
