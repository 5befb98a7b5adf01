package screen

import (
	"reflect"
	"slices"
	"strings"

	"commander/shared/model"
)

// NoFocus is the Focus of a dialog in which no row is highlighted.
const NoFocus = -1

// Dialog is something that waits for a choice or a text.
type Dialog struct {
	ID     string // the agent's own, if it tells; it keeps apart two dialogs that look the same
	Kind   string // one of model's kinds of request
	Title  string
	Detail string
	// Context is shown with Detail, but may change while the dialog stays the same.
	Context string
	// Cut says that part of what is asked about is not on the screen.
	Cut     bool
	Choices []Choice
	// IsWary says that it takes an Enter right after another key for a part of a paste.
	IsWary bool
	// IsAtStart says that it comes before the first prompt, although the agent may have called itself idle.
	IsAtStart bool
	// Interrupts says that it holds up a turn, although the agent may call itself working.
	Interrupts bool
	// Trouble, with Interrupts, is the agent's words for the limit or overload that holds the turn up.
	Trouble string

	// Focus is the highlighted row. The arrow keys move it up and down.
	Focus int
	// Field is what the text field with the keyboard holds, or nil if there is none.
	Field *string
	// Hints are the keys that the footer names, where nothing else shows which part has the keyboard.
	Hints string
	// Form holds the values entered so far. Unlike Detail, it changes while an answer is typed.
	Form string
}

// Choice is an option, and the way to choose it.
type Choice struct {
	model.Option
	// Shortcut is the letter that the dialog shows for it, if any.
	Shortcut string
	Steps    []Step // choose it without text; nil if it needs text
	// TextSteps choose it with text; nil if it takes none.
	TextSteps []Step
}

// Action is what a [Step] does.
type Action int

// The actions.
const (
	Focus  Action = iota // move the highlight to Row
	Press                // press Key, which must change the screen
	Fill                 // paste the answer's text into the empty field
	Say                  // submit the answer's text at the prompt, once the dialog has closed
	Scroll               // as Focus, where Row is not the choice's own
	Order                // paste Key and then the answer's text, to a CLI that takes orders
)

// Step is one thing done at a dialog. The screen is checked after each.
type Step struct {
	Action Action
	Row    int
	Key    string
}

// Keys, as a terminal sends them.
const (
	Enter  = "\r"
	Escape = "\x1b"
	Tab    = "\t"
	Space  = " "
	Up     = "\x1b[A"
	Down   = "\x1b[B"
	Right  = "\x1b[C"
	Left   = "\x1b[D"
)

// GoTo is the step that highlights a row.
func GoTo(row int) Step { return Step{Action: Focus, Row: row} }

// Key is the step that presses a key.
func Key(key string) Step { return Step{Action: Press, Key: key} }

// KeyChoice is a choice that one key makes.
func KeyChoice(id, label, kind, key string) Choice {
	return Choice{Option: model.Option{ID: id, Label: label, Kind: kind}, Steps: []Step{Key(key)}}
}

// TextChoice is the choice to fill in the dialog's field and press Enter.
func TextChoice(label string) Choice {
	return Choice{
		Option:    model.Option{ID: "text", Label: label, Kind: model.Other},
		TextSteps: []Step{{Action: Fill}, Key(Enter)},
	}
}

// Cancel is the choice to press Esc.
func Cancel(label string) Choice { return KeyChoice("esc", label, model.Deny, Escape) }

// Request returns the dialog as users see it.
func (d *Dialog) Request(id string) *model.Request {
	r := &model.Request{ID: id, Kind: d.Kind, Title: d.Title, Options: []model.Option{}}
	r.Detail = paragraphs(d.Detail, d.Context, d.Form)
	for _, c := range d.Choices {
		c.TakesText = c.TextSteps != nil
		r.TakesText = r.TakesText || c.TakesText
		r.Options = append(r.Options, c.Option)
	}
	return r
}

// Choice returns the choice with an id.
func (d *Dialog) Choice(id string) (Choice, bool) {
	i := slices.IndexFunc(d.Choices, func(c Choice) bool { return c.ID == id })
	if i < 0 {
		return Choice{}, false
	}
	return d.Choices[i], true
}

// LooksLike reports whether nothing in the dialog differs from other, not even the highlight.
func (d *Dialog) LooksLike(other *Dialog) bool { return reflect.DeepEqual(d, other) }

// Subject is the same for as long as a dialog asks about the same thing, whatever is entered in it.
func (d *Dialog) Subject() string { return withoutSpaces(d.ID + d.Kind + d.Title + d.Detail) }

// Signature is the same for as long as an answer means the same, wherever the highlight is and however lines wrap.
func (d *Dialog) Signature() string {
	parts := []string{d.Subject(), d.Form}
	for _, c := range d.Choices {
		parts = append(parts, c.ID, c.Label)
		if c.Checked != nil && *c.Checked {
			parts = append(parts, "checked")
		}
	}
	return withoutSpaces(strings.Join(parts, "|"))
}

func paragraphs(texts ...string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	return strings.TrimRight(strings.Join(texts, "\n\n"), "\n")
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }
