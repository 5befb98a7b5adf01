package driver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

const (
	acceptOption  = "accept"
	declineOption = "decline"
)

// FormSchema describes the fields of a form, in the part of JSON Schema that MCP allows.
type FormSchema struct {
	Properties map[string]fieldSchema `json:"properties"`
	Required   []string               `json:"required"`
}

// Elicitation asks the user to fill a form in, or to open a page.
type Elicitation struct {
	// Server is who asks.
	Server, Message, URL string
	Schema               FormSchema
	// Order has the keys of the fields that come first.
	Order []string
}

// Request returns e as a request. Its reply is given the result as MCP has it.
func (e Elicitation) Request(key string, reply func(result Object) error) Request {
	return Request{
		Key:    key,
		Call:   transcript.Tool{Name: e.Server, Input: Object{"message": e.Message}},
		Dialog: newForm(e),
		Reply: func(v Verdict) error {
			result := Object{"action": "decline"}
			if v.Allowed {
				result["action"] = "accept"
			}
			if v.Content != nil {
				result["content"] = v.Content
			}
			return reply(result)
		},
	}
}

// form is the dialog for an elicitation. Each field is a step, and the last step shows what is about to be sent.
type form struct {
	server, message, url string
	fields               []*field
	at                   int // the index of the field that is being asked for; past the last at the summary
}

func newForm(e Elicitation) *form {
	d := &form{server: e.Server, message: e.Message, url: e.URL}
	left := maps.Clone(e.Schema.Properties)
	allKeys := slices.Sorted(maps.Keys(left))
	for _, key := range slices.Concat(e.Order, allKeys) {
		if schema, isLeft := left[key]; isLeft {
			delete(left, key)
			isRequired := slices.Contains(e.Schema.Required, key)
			d.fields = append(d.fields, newField(key, schema, isRequired))
		}
	}
	return d
}

func (*form) Kind() string { return model.KindForm }

func (d *form) Pick(number string) (model.Answer, bool) {
	isChoice := d.at < len(d.fields) && d.fields[d.at].numbered(number) != nil
	return model.Answer{OptionID: number}, isChoice
}

func (d *form) Step() model.Request {
	r := model.Request{Kind: model.KindForm}
	if d.at < len(d.fields) {
		f := d.fields[d.at]
		r.Title = fmt.Sprintf("%s asks for: %s", d.server, f.title)
		r.Detail = Paragraphs(d.message, f.schema.Description, fmt.Sprintf("Field %d of %d", d.at+1, len(d.fields)))
		r.Options, r.TakesText = f.options(), f.isTyped()
	} else {
		r.Title, r.Detail = d.summary()
		r.Options = []model.Option{{ID: acceptOption, Kind: model.Allow, Label: "Accept"}}
	}
	if d.at > 0 {
		r.Options = append(r.Options, goBack)
	}
	r.Options = append(r.Options, model.Option{ID: declineOption, Kind: model.Deny, Label: "Decline"})
	return r
}

func (d *form) summary() (title, detail string) {
	if d.url != "" {
		return d.server + " asks you to open a page", Paragraphs(d.message, d.url)
	}
	if len(d.fields) == 0 {
		return d.server + " asks you to confirm", d.message
	}
	var lines []string
	for _, f := range d.fields {
		lines = append(lines, f.title+": "+f.words())
	}
	return "Send this to " + d.server + "?", Paragraphs(d.message, strings.Join(lines, "\n"))
}

func (d *form) Take(option model.Option, text string) (*Verdict, error) {
	switch option.ID {
	case acceptOption, declineOption:
		return d.TakeWhole(wire.ChatAnswer{Allow: new(option.ID == acceptOption)})
	case backOption:
		d.at--
		return nil, nil
	}
	done, err := d.fields[d.at].take(option, text)
	if done {
		d.at++
	}
	return nil, err
}

// TakeWhole reads a.Answers as typed texts, by the keys of the fields.
func (d *form) TakeWhole(a wire.ChatAnswer) (*Verdict, error) {
	if !*a.Allow {
		return &Verdict{}, nil
	}
	content := Object{}
	for _, f := range d.fields {
		value := f.value
		if text, given := a.Answers[f.key]; given {
			var err error
			if value, err = f.parse(strings.TrimSpace(text)); err != nil {
				return nil, err
			}
		}
		if value != nil {
			content[f.key] = value
		} else if f.required {
			return nil, f.refuse("it needs an answer")
		}
	}
	if d.url != "" {
		content = nil
	}
	return &Verdict{Allowed: true, Content: content}, nil
}
