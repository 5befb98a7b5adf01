package dashboard

import "commander/relay/internal/cli/look"

// formLabelWidth is the room for a field's name, with the mark of the focus.
const formLabelWidth = 10

func (f *taskForm) draw(width, height int) []string {
	const titleLines, leastPromptLines = 2, 3
	settings := f.drawSettings(width)
	room := max(height-len(settings)-titleLines, 1)
	lines := []string{look.Bold.Paint("New task"), f.drawLabel(promptField, "Prompt")}
	prompt := f.prompt.draw(width-2, room, f.focus == promptField)
	promptLines := max(len(prompt), min(room, leastPromptLines))
	for _, text := range padded(prompt, promptLines) {
		lines = append(lines, "  "+text)
	}
	return append(lines, settings...)
}

// drawSettings draws all that is below the prompt.
func (f *taskForm) drawSettings(width int) []string {
	project := look.Faint.Paint("none yet")
	if len(f.projects) > 0 {
		p := f.projects[f.project]
		project = "‹ " + look.Inline(p.Name) + " ›  " + look.Faint.Paint(look.Inline(p.Path))
	}
	lines := []string{"", f.drawLabel(projectField, "Project") + project}
	for i := range f.agents {
		lines = append(lines, f.drawAgent(i, width))
	}
	base := f.drawField(f.baseField(), &f.base, "what the project has checked out", width-formLabelWidth)
	return append(lines, f.drawLabel(f.baseField(), "Base")+base)
}

func (f *taskForm) drawAgent(i, width int) string {
	const attemptsWidth = 15
	choice := &f.agents[i]
	first := firstAgentField + fieldsOfAnAgent*i
	room := max(width-fieldsOfAnAgent*formLabelWidth-attemptsWidth, 2) / 2
	option := func(field int, name string, e *editor) string {
		value := f.drawField(first+field, e, "the usual", room)
		return f.drawLabel(first+field, name) + fit(value, room)
	}
	attempts := fit("‹ "+look.Counted(choice.attempts, "attempt")+" ›", attemptsWidth)
	return f.drawLabel(first, look.Inline(f.app.Agents[i])) + attempts +
		option(modelField, "Model", &choice.model) + option(personaField, "Persona", &choice.persona)
}

func (f *taskForm) drawLabel(field int, name string) string {
	if field == f.focus {
		return look.Heading.Paint(fit("› "+name, formLabelWidth))
	}
	return fit("  "+name, formLabelWidth)
}

// drawField draws a text of one line or, while that is empty, what applies in its place.
func (f *taskForm) drawField(field int, e *editor, ifEmpty string, room int) string {
	line := e.draw(room, 1, field == f.focus)[0]
	if len(e.text) == 0 {
		line += look.Faint.Paint(ifEmpty)
	}
	return line
}

func (f *taskForm) hints() []hint {
	more := hint{"←→", "change"}
	if f.focus == promptField {
		more = hint{"ctrl-j", "new line"}
	}
	return []hint{{"enter", "start"}, {"tab", "next field"}, more, {"esc", "back"}}
}
