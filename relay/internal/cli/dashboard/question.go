package dashboard

import (
	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/look"
)

// question is a page that asks for a text.
type question struct {
	app    *app
	title  string
	about  string
	field  editor
	does   string // what Enter does, such as "save"
	submit func(text string) tea.Cmd
}

func (q *question) take(in input) tea.Cmd {
	switch in.key {
	case "esc":
		q.app.close(q)
	case "enter":
		return q.submit(q.field.value())
	default:
		q.field.take(in)
	}
	return nil
}

func (q *question) draw(width, height int) []string {
	lines := []string{look.Bold.Paint(look.Inline(q.title))}
	lines = append(lines, lastOf(paragraph(look.Faint, q.about, width), height/2)...)
	lines = append(lines, "")
	return append(lines, q.field.draw(width, height-len(lines), true)...)
}

func (q *question) hints() []hint {
	return []hint{{"enter", q.does}, {"ctrl-j", "new line"}, {"esc", "back"}}
}
