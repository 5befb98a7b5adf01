package driver

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

// The options of a permission. Scripts know them by these numbers.
const (
	AllowOption    = "1"
	RememberOption = "2"
	DenyOption     = "3"
)

// Permission is the dialog for a tool call or a plan.
type Permission struct {
	Shown model.Request
	// Remember says in words what RememberOption would also allow. It is empty if that is not on offer.
	Remember string
}

// NewPermission asks whether a call may run. The note is shown below its command or its diff.
func NewPermission(call transcript.Tool, note, remember string) *Permission {
	p := newPermission(remember, "Allow", "Allow and remember", "Deny")
	p.Shown.Kind = model.KindPermission
	input, _ := call.Input.(Object)
	switch {
	case call.Command != "":
		p.Shown.Title = "Run this command?"
		p.Shown.Detail = Paragraphs(call.Command, asidesIn(input), note)
	case len(call.Edits) > 0:
		p.Shown.Title = "Make this change?"
		p.Shown.Detail = Paragraphs(diffOf(call.Edits), asidesIn(input), note)
	default:
		p.Shown.Title = "Use " + call.Name + "?"
		p.Shown.Detail = Paragraphs(fieldsIn(input), note)
	}
	return p
}

// NewPlan asks whether a plan is to be carried out. Remembering, where it is on offer, accepts the edits too.
func NewPlan(plan, remember string) *Permission {
	p := newPermission(remember, "Go ahead", "Go ahead, and accept edits", "Keep planning")
	p.Shown.Kind = model.KindPlan
	p.Shown.Title = "Go ahead with this plan?"
	p.Shown.Detail = plan
	return p
}

func newPermission(remember, allowLabel, rememberLabel, denyLabel string) *Permission {
	options := []model.Option{{ID: AllowOption, Kind: model.Allow, Label: allowLabel}}
	if remember != "" {
		options = append(options, model.Option{
			ID:          RememberOption,
			Kind:        model.AllowAlways,
			Label:       rememberLabel,
			Description: "From now on, allows " + remember,
		})
	}
	options = append(options, model.Option{ID: DenyOption, Kind: model.Deny, Label: denyLabel, TakesText: true})
	return &Permission{Shown: model.Request{Options: options, TakesText: true}, Remember: remember}
}

// Kind implements [Dialog].
func (*Permission) Kind() string { return model.KindPermission }

// Step implements [Dialog].
func (p *Permission) Step() model.Request { return p.Shown }

// Take implements [Dialog].
func (p *Permission) Take(option model.Option, text string) (*Verdict, error) {
	if option.Kind == model.Allow || option.Kind == model.AllowAlways {
		return &Verdict{Allowed: true, Option: option.ID}, nil
	}
	return &Verdict{Option: option.ID, Reason: strings.TrimSpace(text)}, nil
}

// TakeWhole implements [Dialog].
func (p *Permission) TakeWhole(a wire.ChatAnswer) (*Verdict, error) {
	id := DenyOption
	switch {
	case *a.Allow && a.Remember && p.Remember != "":
		id = RememberOption
	case *a.Allow:
		id = AllowOption
	}
	option, isOffered := p.option(id)
	if !isOffered {
		refused := fault.New(http.StatusBadRequest, "the agent does not offer that answer; choose one of its options")
		return nil, refused.WithCode("unknown_option")
	}
	return p.Take(option, a.Reason)
}

// Pick implements [Dialog]. Where there is nothing to remember, that number only allows.
func (p *Permission) Pick(number string) (model.Answer, bool) {
	if number == RememberOption && p.Remember == "" {
		number = AllowOption
	}
	_, isOffered := p.option(number)
	return model.Answer{OptionID: number}, isOffered
}

func (p *Permission) option(id string) (model.Option, bool) {
	for _, option := range p.Shown.Options {
		if option.ID == id {
			return option, true
		}
	}
	return model.Option{}, false
}

// diffOf shows each file's path, then the lines that go and the lines that come.
func diffOf(edits []transcript.Edit) string {
	var files []string
	for _, edit := range edits {
		heading := edit.Path
		if edit.Deleted {
			heading += " (deleted)"
		}
		files = append(files, heading+marked("", edit.Patch)+marked("-", edit.Old)+marked("+", edit.New))
	}
	return Paragraphs(files...)
}

// marked returns the lines of text, each after a line end and a diff's mark.
func marked(mark, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString("\n" + mark + strings.TrimSuffix(line, "\n"))
	}
	return lines.String()
}

// asidesIn has what a command or a diff does not show: its description, and what is switched on, such as replace_all.
func asidesIn(input Object) string {
	asides := maps.Clone(input)
	maps.DeleteFunc(asides, func(key string, value any) bool { return key != "description" && jsonOf(value) != "true" })
	return fieldsIn(asides)
}

// fieldsIn shows a call's input, a field to a line.
func fieldsIn(input Object) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(input)) {
		text, isText := input[key].(string)
		if !isText {
			text = jsonOf(input[key])
		}
		lines = append(lines, key+": "+text)
	}
	return strings.Join(lines, "\n")
}

func jsonOf(value any) string {
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}
