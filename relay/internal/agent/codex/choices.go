package codex

import (
	"slices"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/shared/model"
)

func menuChoices(d *screen.Dialog, menu screen.Menu) []screen.Choice {
	kind := d.Kind
	if kind == model.KindForm && strings.HasPrefix(menu.Items[0].Description, "Allow this request") {
		kind = model.KindPermission // a form without fields only asks to accept
	}
	choices := menu.Choices(kind)
	for i, item := range menu.Items {
		c := &choices[i]
		if key := shortcut.FindStringSubmatch(c.Label); key != nil {
			c.Label, c.Shortcut = strings.TrimSuffix(c.Label, key[0]), key[1]
		}
		switch {
		case d.Kind == model.KindPermission && strings.HasPrefix(c.Label, "No, and tell Codex"):
			c.TextSteps = append(slices.Clone(c.Steps), screen.Step{Action: screen.Say})
		case d.Kind == model.KindQuestion && c.Label == "None of the above" && d.Field == nil:
			c.Description = ""
			c.TextSteps = []screen.Step{
				screen.GoTo(item.Number), screen.Key(screen.Tab), {Action: screen.Fill}, screen.Key(screen.Enter),
			}
		}
	}
	return choices
}

// addFieldChoices adds those of a dialog that has only a text field.
func addFieldChoices(d *screen.Dialog) {
	if *d.Field == "" {
		d.Choices = append(d.Choices, screen.TextChoice("Type an answer"))
	}
	if *d.Field != "" || d.Kind == model.KindForm {
		d.Form = *d.Field
		goOn := screen.KeyChoice("enter", "Go on with the field as it is", model.Other, screen.Enter)
		d.Choices = append(d.Choices, goOn)
	}
}

// addFooterChoices adds the ways to say no that only the footer names.
func addFooterChoices(d *screen.Dialog, footer screen.Rows) {
	if d.Kind == model.KindForm && footer.Has(declines) {
		d.Choices = append(d.Choices, screen.KeyChoice("decline", "Decline", model.Deny, f6))
	}
	if strings.Contains(footer.Sentence(), "esc") {
		d.Choices = screen.WithCancel(d.Choices, "Cancel")
	}
}
