package gemini

import (
	"regexp"
	"slices"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/shared/model"
)

func describePermission(d *screen.Dialog, above screen.Rows) {
	if last := len(above) - 1; last > 0 {
		var subject screen.Rows
		for _, row := range above[:last] {
			if strings.HasPrefix(row, "│") {
				subject = append(subject, unboxed(row))
			} else if !innerEdge.MatchString(row) {
				subject = append(subject, strings.TrimPrefix(row, "? "))
			}
		}
		d.Title, d.Detail = strings.TrimSpace(above[last]), subject.Text()
	}
	// An editor would open where nobody is looking.
	d.Choices = slices.DeleteFunc(d.Choices, func(c screen.Choice) bool { return strings.HasPrefix(c.Label, "Modify") })
	for i := range d.Choices {
		switch c := &d.Choices[i]; {
		case c.Kind == model.Deny:
			c.Label = strings.TrimSuffix(c.Label, " (esc)")
			c.Steps = []screen.Step{screen.Key(screen.Escape)}
			c.TextSteps = []screen.Step{screen.Key(screen.Escape), {Action: screen.Say}}
		case c.Kind == model.Allow && i > 0:
			c.Kind = model.AllowAlways
		}
	}
}

func describeQuestion(d *screen.Dialog, above screen.Rows, isTyping bool) {
	asked := slices.DeleteFunc(slices.Clone(above[1:]), tabs.MatchString).Trimmed()
	d.Title, d.Detail = asked.Sentence(), ""
	for i := range d.Choices {
		if c := &d.Choices[i]; c.Checked != nil {
			c.Steps[1] = screen.Key(screen.Enter)
		}
	}
	// The field comes last, apart from "Done". The model's options have descriptions.
	own := len(d.Choices) - 1
	if own > 0 && d.Choices[own].Label == "Done" {
		own--
	}
	if isTyping || d.Choices[own].Description == "" {
		takeText(d, own, "Enter a custom value")
	}
}

func describePlan(d *screen.Dialog) {
	last := len(d.Choices) - 1
	takeText(d, last, "No, keep planning")
	d.Choices[last].Kind = model.Deny
	d.Choices[last].Steps = []screen.Step{screen.Key(screen.Escape)}
}

// takeText turns a choice into a text field. Gemini draws the field's text in place of the choice's label.
func takeText(d *screen.Dialog, choice int, label string) {
	c := &d.Choices[choice]
	focus := c.Steps[0]
	if d.Focus == focus.Row {
		d.Field = new(strings.TrimSpace(c.Label + " " + c.Description))
	}
	c.Label, c.Description = label, ""
	c.Checked = nil
	c.Steps = nil // it cannot be chosen without text
	c.TextSteps = []screen.Step{focus, {Action: screen.Fill}, screen.Key(screen.Enter)}
}

var field = regexp.MustCompile(`^>( |$)`)

// describeOpenQuestion reads a question that takes any text, or the review that follows several questions.
func describeOpenQuestion(d *screen.Dialog, rows screen.Rows) {
	rows = slices.DeleteFunc(rows, func(row string) bool { return tabs.MatchString(row) || keyHints.MatchString(row) })
	d.Kind, d.Context = model.KindQuestion, ""
	top := rows.Last(field)
	if top < 0 {
		d.Title, d.Detail = headAndRest(rows)
		if strings.HasPrefix(d.Title, "Review your answers") {
			d.Choices = []screen.Choice{screen.KeyChoice("submit", "Submit answers", model.Other, screen.Enter)}
		}
		return
	}
	d.Title = rows[:top].Sentence()
	d.Field = new(strings.TrimSpace(strings.TrimPrefix(rows[top:].Sentence(), ">")))
	d.Choices = []screen.Choice{screen.TextChoice("Type your answer")}
}
