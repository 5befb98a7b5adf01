package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
)

// choice is an answer that the agent offers.
type choice struct {
	ID   string `json:"optionId"`
	Name string
	Kind string
}

// The first choice of each of these kinds gets the number that scripts know.
var usualOptions = map[string]string{
	"allow_once":   driver.AllowOption,
	"allow_always": driver.RememberOption,
	"reject_once":  driver.DenyOption,
}

var optionKinds = map[string]string{
	"allow_once":    model.Allow,
	"allow_always":  model.AllowAlways,
	"reject_once":   model.Deny,
	"reject_always": model.Deny,
}

// cancelled answers a permission and a form alike.
var cancelled = object{"outcome": object{"outcome": "cancelled"}, "action": "cancel"}

func (s *session) askPermission(request driver.Call) error {
	var asked struct {
		ToolCall callNews
		Options  []choice
	}
	if driver.Decode(request.Params, &asked) != nil || len(asked.Options) == 0 {
		return driver.ErrBroken
	}
	if s.turn != nil && s.turn.isInterrupted {
		return s.rpc.Respond(request.ID, cancelled)
	}
	s.confirm()
	c, err := s.callAskedAbout(asked.ToolCall)
	if err != nil {
		return err
	}
	s.recordCalls()

	dialog, choices := permission(c, asked.Options)
	reply := func(v driver.Verdict) error {
		outcome := object{"outcome": "cancelled"} // the only way to refuse, if the agent offers none
		if picked, isOffered := choices[v.Option]; isOffered {
			outcome = object{"outcome": "selected", "optionId": picked.ID}
		}
		if err := s.rpc.Respond(request.ID, object{"outcome": outcome}); err != nil {
			return err
		}
		c.isDeclined = !v.Allowed
		driver.GiveReason(s.chat, v)
		return nil
	}
	s.chat.Ask(driver.Request{Key: string(request.ID), Call: c.tool, Dialog: dialog, Reply: reply})
	return nil
}

// callAskedAbout returns the call as it stands. A request may name one that is not shown, or one that has ended.
func (s *session) callAskedAbout(news callNews) (*call, error) {
	news.Status = ""
	c, err := s.takeCall(news)
	if err == nil && (c == nil || c.tool.Result != nil) {
		c = &call{}
		c.take(news)
	}
	return c, err
}

// permission returns the dialog, and the agent's choices by the ids of its options.
func permission(c *call, offered []choice) (*driver.Permission, map[string]choice) {
	choices := map[string]choice{}
	var more []model.Option
	for _, o := range offered {
		id := usualOptions[o.Kind]
		if _, isTaken := choices[id]; isTaken || id == "" {
			id = strconv.Itoa(len(usualOptions) + len(more) + 1)
			more = append(more, model.Option{ID: id, Kind: cmp.Or(optionKinds[o.Kind], model.Other), Label: o.Name})
		}
		choices[id] = o
	}

	var remember string
	if always, isOffered := choices[driver.RememberOption]; isOffered {
		remember = "calls like this one (" + always.Name + ")"
	}
	dialog := driver.NewPermission(c.tool, c.text, remember)
	if c.kind == "switch_mode" {
		dialog = driver.NewPlan(cmp.Or(c.text, c.tool.Summary), remember)
		for i, option := range dialog.Shown.Options {
			dialog.Shown.Options[i].Label = cmp.Or(choices[option.ID].Name, option.Label)
		}
	}
	dialog.Shown.Detail = cmp.Or(dialog.Shown.Detail, c.tool.Summary)
	dialog.Shown.Options = slices.DeleteFunc(append(dialog.Shown.Options, more...), func(o model.Option) bool {
		_, isOffered := choices[o.ID]
		return !isOffered && o.ID != driver.DenyOption
	})
	return dialog, choices
}

// elicit puts the agent's question to the user, as a form.
func (s *session) elicit(request driver.Call) error {
	var asked struct {
		Message, URL    string
		RequestedSchema driver.FormSchema
	}
	if driver.Decode(request.Params, &asked) != nil {
		return driver.ErrBroken
	}
	s.confirm()
	e := driver.Elicitation{
		Server:  s.chat.Title(),
		Message: asked.Message,
		URL:     asked.URL,
		Schema:  asked.RequestedSchema,
	}
	respond := func(result object) error { return s.rpc.Respond(request.ID, result) }
	s.chat.Ask(e.Request(string(request.ID), respond))
	return nil
}

// takeBack drops a request that the agent no longer waits at.
func (s *session) takeBack(params json.RawMessage) error {
	var taken struct{ RequestID json.RawMessage }
	if driver.Decode(params, &taken) != nil {
		return driver.ErrBroken
	}
	s.cancelRequests(driver.Is(string(taken.RequestID)))
	return nil
}

func (s *session) cancelRequests(match func(key string) bool) {
	for _, key := range s.chat.Withdraw(match) {
		_ = s.rpc.Respond(json.RawMessage(key), cancelled) // an agent that reads nothing waits for nothing
	}
}
