package model

import (
	"strings"
	"testing"

	"commander/shared/fault"
)

func TestAnAnswerIsCheckedAgainstItsRequest(t *testing.T) {
	options := []Option{{ID: "1", Label: "Yes", Kind: Allow}, {ID: "2", Label: "No", Kind: Deny, TakesText: true}}
	permission := &Request{ID: "a", Options: options, TakesText: true}
	tooLong := strings.Repeat("x", MaxAnswerText+1)
	menu := &Request{ID: "a", Options: options[:1]}
	for name, c := range map[string]struct {
		request *Request
		answer  Answer
		option  string
		status  int
	}{
		"an option":              {permission, Answer{RequestID: "a", OptionID: "1"}, "1", 0},
		"with blank text":        {menu, Answer{RequestID: "a", OptionID: "1", Text: " \n"}, "1", 0},
		"text alone is a no":     {permission, Answer{RequestID: "a", Text: "yes"}, "2", 0},
		"a no with its reason":   {permission, Answer{RequestID: "a", OptionID: "2", Text: "why"}, "2", 0},
		"none is open":           {nil, Answer{RequestID: "a", OptionID: "1"}, "", 409},
		"another is open":        {permission, Answer{RequestID: "b", OptionID: "1"}, "", 409},
		"an unknown option":      {permission, Answer{RequestID: "a", OptionID: "3"}, "", 400},
		"nothing":                {permission, Answer{RequestID: "a"}, "", 400},
		"text where none is due": {menu, Answer{RequestID: "a", Text: "no"}, "", 400},
		"text with a yes":        {permission, Answer{RequestID: "a", OptionID: "1", Text: "no"}, "", 400},
		"too much text":          {permission, Answer{RequestID: "a", Text: tooLong}, "", 400},
	} {
		option, err := c.request.Choose(c.answer)
		var status int
		if err != nil {
			status = fault.From(err).Status
		}
		if option.ID != c.option || status != c.status {
			t.Errorf("%s: got option %q and %v", name, option.ID, err)
		}
	}
}
