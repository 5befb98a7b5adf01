package dashboard

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

// gutter is the width of the cursor's mark, a line's number and its sign.
const gutter = 10

func commentLines(file int, draft *model.Draft, width int) (lines []diffLine) {
	for _, text := range paragraph(look.Plain, draft.Text, width-gutter) {
		lines = append(lines, diffLine{file: file, kind: commentLine, text: text, draft: draft})
	}
	return lines
}

// draw lays out only the lines that are in view.
func (d *diffPage) draw(width, height int) []string {
	if d.width != width {
		d.rearrange(func() {})
	}
	lines := []string{d.header(width)}
	if d.app.world.sessions[d.row.id].Turns > d.turns && d.isRead {
		lines = append(lines, look.Yellow.Paint("The agent has had another turn; r reads the changes again."))
	}
	if d.changes.Truncated {
		lines = append(lines, look.Yellow.Paint(fmt.Sprintf("Not all of the %d files are listed.", d.changes.Total)))
	}
	if len(d.lines) == 0 && d.isRead {
		return append(lines, "", "There are no changes ("+baseNames[d.base]+"). Press b for others.")
	}
	d.height = height - len(lines)
	d.top = scrolled(d.top, d.cursor, d.cursor, len(d.lines), d.height)
	first, last := d.selection()
	for i := d.top; i < min(d.top+d.height, len(d.lines)); i++ {
		line := d.lines[i]
		if i == d.top && i != d.cursor { // the file's name stays in view
			line = diffLine{file: line.file, kind: fileLine}
		}
		lines = append(lines, choice(d.drawLine(line, width-2), i >= first && i <= last, width))
	}
	return lines
}

func (d *diffPage) header(width int) string {
	title := look.Inline(d.row.title())
	if !d.isRead {
		return look.Bold.Paint(title)
	}
	var additions, deletions int
	for _, f := range d.changes.Files {
		additions += f.Additions
		deletions += f.Deletions
	}
	facts := look.Counted(d.changes.Total, "file") + " " + diffSize(additions, deletions) + " " + baseNames[d.base]
	if n := len(d.review.Drafts); n > 0 {
		facts += " · " + look.Marked.Paint(look.Counted(n, "comment"))
	}
	title = fitName(title, width-ansi.StringWidth(facts)-1)
	return spread(look.Bold.Paint(title), facts, width)
}

var lineStyles = map[lineKind]look.Style{addedLine: look.Green, removedLine: look.Red}

var lineSigns = map[lineKind]string{addedLine: "+", removedLine: "-", contextLine: " "}

func (d *diffPage) drawLine(line diffLine, width int) string {
	indent := strings.Repeat(" ", gutter-4)
	switch line.kind {
	case fileLine:
		return d.drawName(line.file, width)
	case commentLine:
		return indent + look.Marked.Paint("┃ "+line.text)
	case hunkLine, noteLine:
		return indent + look.Faint.Paint(look.Inline(line.text))
	}
	// A reviewer has to see all that is in the code, so colour codes are shown, not dropped.
	code := look.WithoutTabs(look.Visible(line.text))
	code = ansi.Cut(code, d.shift, d.shift+width)
	number := look.Faint.Paint(fmt.Sprintf("%5d ", cmp.Or(line.new, line.old)))
	return number + lineStyles[line.kind].Paint(lineSigns[line.kind]+" "+code)
}

func (d *diffPage) drawName(file, width int) string {
	f := d.changes.Files[file]
	name := f.Path
	if f.OldPath != "" {
		name = f.OldPath + " → " + f.Path
	}
	facts := look.Inline(f.Status) + " " + diffSize(f.Additions, f.Deletions)
	if d.isViewed(f) {
		facts = "viewed · " + facts
	}
	facts += look.Faint.Paint(fmt.Sprintf("  %d/%d", file+1, len(d.changes.Files)))
	name = look.Inline(look.Visible(name))
	if over := ansi.StringWidth(name) + ansi.StringWidth(facts) + 1 - width; over > 0 {
		name = ansi.TruncateLeft(name, over+1, "…") // a path's end says the most
	}
	return spread(look.Heading.Paint(name), facts, width)
}
