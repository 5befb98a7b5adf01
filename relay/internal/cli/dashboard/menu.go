package dashboard

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/look"
)

// menu is a page with a text to read, and options to choose from.
type menu struct {
	app     *app
	title   string
	text    string
	options []option

	chosen     int
	textTop    int // the first line of the text in view
	textHeight int
	optionsTop int
}

type option struct {
	key   string // chooses it at once; may be empty
	label string
	run   func() tea.Cmd
}

func (m *menu) add(key, label string, run func() tea.Cmd) {
	m.options = append(m.options, option{key, label, run})
}

// addRequest adds an option that makes one request, and then closes the menu and says done.
func (m *menu) addRequest(key, label, done, routeText string, body any) {
	request := route[nothing](routeText, body)
	m.add(key, label, func() tea.Cmd { return finish(m.app, "Working", done, request) })
}

// addLeaving adds an option that does nothing.
func (m *menu) addLeaving(key, label string) {
	m.add(key, label, func() tea.Cmd {
		m.app.close(m)
		return nil
	})
}

func (m *menu) take(in input) tea.Cmd {
	i := slices.IndexFunc(m.options, func(o option) bool { return o.key != "" && o.key == in.key })
	if i >= 0 {
		m.chosen = i
		return m.options[i].run()
	}
	turnsPage := in.key == "pgup" || in.key == "pgdown" || in.key == "space"
	scrollsText := len(m.options) == 0 || m.text != "" && turnsPage
	switch {
	case in.key == "esc", in.key == "q", in.key == "enter" && len(m.options) == 0:
		m.app.close(m)
	case in.key == "enter":
		return m.options[m.chosen].run()
	case scrollsText:
		m.textTop, _ = moved(in.key, m.textTop, len(m.text), m.textHeight) // draw stops it at the last line
	default:
		m.chosen, _ = moved(in.key, m.chosen, len(m.options), m.app.height-2)
	}
	return nil
}

func (m *menu) draw(width, height int) []string {
	lines := paragraph(look.Bold, m.title, width)
	text := paragraph(look.Plain, m.text, width)
	if most := max(height/4, 1); len(lines) > most { // the rest of a long title scrolls with the text
		lines, text = lines[:most], slices.Concat(lines[most:], text)
	}
	lines = append(lines, "")
	room := height - len(lines)
	options := m.drawOptions(width, max(room-len(text)-1, room/2))
	if len(text) == 0 {
		return append(lines, options...)
	}
	m.textHeight = max(room-len(options)-1, 1)
	m.textTop = max(min(m.textTop, len(text)-m.textHeight), 0)
	end := min(m.textTop+m.textHeight, len(text))
	more := ""
	if end < len(text) {
		more = look.Marked.Paint("↓ " + look.Counted(len(text)-end, "more line") + "; PgDn or Space scrolls")
	}
	return slices.Concat(lines, text[m.textTop:end], []string{more}, options)
}

// drawOptions shows the chosen option whole, and a line of each other.
func (m *menu) drawOptions(width, height int) (lines []string) {
	var first, last int
	for i, o := range m.options {
		key := look.Bold.Paint(fit(look.Inline(o.key), 2))
		if i != m.chosen {
			lines = append(lines, choice(key+look.Inline(o.label), false, width))
			continue
		}
		first = len(lines)
		for _, part := range paragraph(look.Plain, o.label, width-4) {
			lines = append(lines, choice(key+part, true, width))
			key = "  "
		}
		last = len(lines) - 1
	}
	m.optionsTop = scrolled(m.optionsTop, first, last, len(lines), height)
	return lines[m.optionsTop:min(m.optionsTop+max(height, 0), len(lines))]
}

func (m *menu) hints() []hint {
	if len(m.options) == 0 {
		return []hint{{"↑↓", "scroll"}, {"esc", "back"}}
	}
	return []hint{{"↑↓", "move"}, {"enter", "choose"}, {"esc", "back"}}
}
