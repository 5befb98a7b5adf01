package driver

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"commander/shared/fault"
	"commander/shared/model"
)

// fieldSchema is the part of JSON Schema that MCP allows in a form.
type fieldSchema struct {
	Type        string `json:"type"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Default     any    `json:"default"`

	Format    string   `json:"format"`
	MinLength *int     `json:"minLength"`
	MaxLength *int     `json:"maxLength"`
	Minimum   *float64 `json:"minimum"`
	Maximum   *float64 `json:"maximum"`
	MinItems  *int     `json:"minItems"`
	MaxItems  *int     `json:"maxItems"`

	Enum      []string      `json:"enum"`
	EnumNames []string      `json:"enumNames"`
	Const     string        `json:"const"`
	OneOf     []fieldSchema `json:"oneOf"`
	AnyOf     []fieldSchema `json:"anyOf"`
	Items     *fieldSchema  `json:"items"`
}

func (s fieldSchema) choices() (choices []choice) {
	if s.Type == "boolean" {
		return []choice{{Label: "Yes", value: true}, {Label: "No", value: false}}
	}
	if s.Items != nil {
		return s.Items.choices()
	}
	for i, value := range s.Enum {
		label := value
		if i < len(s.EnumNames) {
			label = s.EnumNames[i]
		}
		choices = append(choices, choice{Label: label, value: value})
	}
	for _, titled := range slices.Concat(s.OneOf, s.AnyOf) {
		choices = append(choices, choice{Label: cmp.Or(titled.Title, titled.Const), value: titled.Const})
	}
	return choices
}

// field is one thing that a form asks for.
type field struct {
	key, title string
	schema     fieldSchema
	required   bool
	picker
	value any // nil while it is empty
}

func newField(key string, s fieldSchema, required bool) *field {
	f := &field{key: key, title: cmp.Or(s.Title, key), schema: s, required: required, value: s.Default}
	f.picker = picker{Choices: s.choices(), Several: s.Type == "array"}
	defaults, _ := s.Default.([]any)
	for i, c := range f.Choices {
		f.Choices[i].checked = slices.Contains(defaults, c.value)
	}
	return f
}

func (f *field) isTyped() bool { return len(f.Choices) == 0 && !f.Several }

func (f *field) options() []model.Option {
	options := f.picker.options()
	if f.Several {
		return append(options, model.Option{ID: doneOption, Kind: model.Other, Label: "Next"})
	}
	if f.value != nil {
		keep := model.Option{ID: doneOption, Kind: model.Other, Label: "Keep", Description: f.words()}
		options = append(options, keep)
	}
	if !f.required {
		options = append(options, model.Option{ID: skipOption, Kind: model.Other, Label: "Leave empty"})
	}
	return options
}

// take reports whether the answer has filled the field in.
func (f *field) take(option model.Option, text string) (done bool, err error) {
	value := f.value
	switch picked := f.numbered(option.ID); {
	case picked != nil && f.Several:
		picked.checked = !picked.checked
		return false, nil
	case picked != nil:
		value = picked.value
	case f.Several:
		value, err = f.list(f.checked())
	case option.ID == skipOption:
		value = nil
	case text != "":
		value, err = f.parse(text)
	}
	if err != nil {
		return false, err
	}
	f.value = value
	return true, nil
}

// parse returns the value that a person means by text. Several choices are parted by commas.
func (f *field) parse(text string) (any, error) {
	switch {
	case f.Several:
		var chosen []choice
		for name := range strings.SplitSeq(text, ",") {
			c, err := f.named(strings.TrimSpace(name))
			if err != nil {
				return nil, err
			}
			chosen = append(chosen, c)
		}
		return f.list(chosen)
	case len(f.Choices) > 0:
		c, err := f.named(text)
		return c.value, err
	case f.schema.Type == "number" || f.schema.Type == "integer":
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, f.refuse("expected a number")
		}
		return number, f.check(number)
	}
	return text, f.check(text)
}

func (f *field) named(name string) (choice, error) {
	for _, c := range f.Choices {
		if strings.EqualFold(name, c.Label) || name == fmt.Sprint(c.value) {
			return c, nil
		}
	}
	return choice{}, f.refuse(fmt.Sprintf("%.40q is not one of its choices", name))
}

// list returns the value of a field that takes several choices.
func (f *field) list(chosen []choice) (any, error) {
	if len(chosen) == 0 && !f.required {
		return nil, nil
	}
	values := []any{}
	for _, c := range chosen {
		values = append(values, c.value)
	}
	return values, f.check(values)
}

// check holds a value to the schema. The CLI does not, and a server that refuses a form ends its call.
func (f *field) check(value any) error {
	s := f.schema
	rules := &huma.Schema{
		Type:      s.Type,
		Format:    s.Format,
		MinLength: s.MinLength,
		MaxLength: s.MaxLength,
		Minimum:   s.Minimum,
		Maximum:   s.Maximum,
		Items:     &huma.Schema{},
		MinItems:  s.MinItems,
		MaxItems:  s.MaxItems,
	}
	rules.PrecomputeMessages()
	var result huma.ValidateResult
	huma.Validate(nil, rules, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &result)
	if len(result.Errors) > 0 {
		return f.refuse(fmt.Sprintf("%.200s", result.Errors[0]))
	}
	return nil
}

func (f *field) refuse(why string) error {
	return fault.New(http.StatusBadRequest, "%s: %s", f.title, why).WithCode("bad_field")
}

// words shows the value as the user chose it.
func (f *field) words() string {
	if f.value == nil {
		return "(empty)"
	}
	values, isList := f.value.([]any)
	if !isList {
		values = []any{f.value}
	}
	var parts []string
	for _, value := range values {
		part := fmt.Sprint(value)
		if number, isNumber := value.(float64); isNumber {
			part = strconv.FormatFloat(number, 'f', -1, 64)
		}
		if i := slices.IndexFunc(f.Choices, func(c choice) bool { return c.value == value }); i >= 0 {
			part = f.Choices[i].Label
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
