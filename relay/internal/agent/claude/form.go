package claude

import (
	"regexp"
	"strconv"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
)

// An MCP server's form has all its fields at once, and says only of the highlighted one what it takes.
// So each field is a request in turn:
//
//	MCP server “shop” requests your input
//	Where shall the shop go?
//
//	  Release name*:  v1
//	❯ Region:         ▾
//	                  ❯ ◯ north
//
//	  Accept    Decline
var (
	formStart   = regexp.MustCompile(`^\s+MCP server .* (requests your input|wants to)`)
	formButtons = regexp.MustCompile(`^\s+(❯ )?\s*Accept\s+(❯ )?\s*Decline$`)
	formField   = regexp.MustCompile(`^  (❯| ) (\S.*?):(?:\s+(.*))?$`)
	formOption  = regexp.MustCompile(`^\s{6,}(❯ )?([◯◉●☐☑☒✔]|\[.\]) (.*)$`)
	toggles     = regexp.MustCompile(`space to toggle`)
)

// form counts what the highlight can be on, from the top: fields, the options of an open one, and the two buttons.
type form struct {
	*screen.Dialog
	stops int
}

// stop counts the next place for the highlight, and returns its number.
func (f *form) stop(highlighted bool) int {
	f.stops++
	if highlighted {
		f.Focus = f.stops
	}
	return f.stops
}

func (f *form) add(id, label, kind string, steps ...screen.Step) {
	f.Choices = append(f.Choices, screen.Choice{Option: model.Option{ID: id, Label: label, Kind: kind}, Steps: steps})
}

// readForm reads rows, which begin at the row top of the picture.
func readForm(p vt.Picture, top int, rows screen.Rows) *screen.Dialog {
	start, buttons := rows.First(formStart), rows.Last(formButtons)
	if buttons < start {
		return nil
	}
	fields := rows[:buttons].LastParagraph()
	if fields <= start { // it only asks to accept
		fields = buttons
	}
	f := form{Dialog: &screen.Dialog{Kind: model.KindForm, Focus: screen.NoFocus}}
	f.Title = rows[start : start+1].Sentence()
	f.Detail = rows[start+1 : fields].Text()

	if options := rows[fields:buttons]; options.Has(formOption) {
		f.readOptions(options)
		return f.Dialog
	}
	var values []string
	for y := fields; y < buttons; y++ {
		match := formField.FindStringSubmatch(rows[y])
		if match == nil { // a description, or a complaint about a value
			values = append(values, strings.TrimSpace(rows[y]))
			continue
		}
		name, value := match[2], match[3]
		values = append(values, name+": "+valueOf(value))
		stop := f.stop(match[1] == "❯")
		if f.Focus == stop {
			hasCursor, isSwitch := p.CursorY == top+y, rows[buttons:].Has(toggles)
			f.readField(name, value, hasCursor, isSwitch)
		} else {
			f.add("field-"+strconv.Itoa(stop), "Go to "+name, model.Other, screen.GoTo(stop))
		}
	}
	f.Form = strings.Join(values, "\n")

	pointers := formButtons.FindStringSubmatch(rows[buttons])
	accept := f.stop(pointers[1] != "")
	decline := f.stop(pointers[2] != "")
	f.add("accept", "Accept", model.Allow, screen.GoTo(accept), screen.Key(screen.Enter))
	f.add("decline", "Decline", model.Deny, screen.GoTo(decline), screen.Key(screen.Enter))
	return f.Dialog
}

func valueOf(drawn string) string {
	if strings.HasPrefix(drawn, "Type something") {
		return "not set"
	}
	return strings.TrimSpace(strings.TrimPrefix(drawn, "▸"))
}

// readField adds the way to set the highlighted field.
func (f *form) readField(name, value string, hasCursor, isSwitch bool) {
	switch {
	case strings.HasPrefix(value, "▸"):
		f.add("open", "Choose "+name, model.Other, screen.Key(screen.Right))
	case isSwitch:
		f.add("switch", "Switch "+name, model.Other, screen.Key(screen.Space))
	case hasCursor && valueOf(value) == "not set":
		f.Field = new("")
		f.add("text", name, model.Other)
		f.Choices[len(f.Choices)-1].TextSteps = []screen.Step{{Action: screen.Fill}, screen.Key(screen.Down)}
	case hasCursor:
		f.Field = &value
		const ctrlU = "\x15"
		f.add("clear", "Clear "+name, model.Other, screen.Key(ctrlU))
	}
}

// readOptions offers the options of the field that has been opened.
func (f *form) readOptions(rows screen.Rows) {
	for _, row := range rows {
		if field := formField.FindStringSubmatch(row); field != nil && field[1] == "❯" {
			f.Form = field[2] + ":"
		}
		if option := formOption.FindStringSubmatch(row); option != nil {
			stop := f.stop(option[1] != "")
			f.add(strconv.Itoa(stop), option[3], model.Other, screen.GoTo(stop), screen.Key(screen.Space))
			c := &f.Choices[stop-1]
			if isRadioButton := strings.ContainsAny(option[2], "◯◉●"); isRadioButton {
				c.Steps = append(c.Steps, screen.Key(screen.Down)) // on to the next field
			} else {
				c.Checked = new(!strings.ContainsAny(option[2], "☐ "))
			}
		}
	}
	f.add("back", "Back to the form", model.Other, screen.Key(screen.Left))
}
