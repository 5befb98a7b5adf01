package streamjson

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"commander/relay/internal/agent/driver"
	"commander/shared/transcript"
)

// input is a call's input. It is kept whole, since it goes back to the CLI.
type input = map[string]json.RawMessage

// ask is a control request from the CLI. Each subtype sets only its own fields.
type ask struct {
	Subtype string `json:"subtype"`

	Tool        string  `json:"tool_name"`
	CallID      string  `json:"tool_use_id"`
	Input       input   `json:"input"`
	Suggestions []grant `json:"permission_suggestions"`

	Server     string            `json:"mcp_server_name"`
	Message    string            `json:"message"`
	URL        string            `json:"url"`
	Schema     driver.FormSchema `json:"requested_schema"`
	FieldOrder []string          `json:"property_order"`
}

// open puts a control request to the user, or refuses one that no dialog fits.
func (s *session) open(id string, a ask) error {
	r, canShow := a.request(id, func(result object) error {
		return s.respond(object{"subtype": "success", "request_id": id, "response": result})
	})
	if !canShow {
		// Without a reply the CLI would wait for ever. One that reads nothing waits for nothing.
		_ = s.respond(object{"subtype": "error", "request_id": id, "error": driver.CannotShow(s.chat, a.Subtype)})
		return driver.UnknownError(a.Subtype)
	}
	s.chat.Ask(r)
	return nil
}

func (s *session) respond(response object) error {
	return s.chat.Write(object{"type": "control_response", "response": response})
}

func (a ask) request(id string, reply func(result object) error) (r driver.Request, canShow bool) {
	if a.Subtype == "elicitation" {
		e := driver.Elicitation{Server: a.Server, Message: a.Message, URL: a.URL, Schema: a.Schema, Order: a.FieldOrder}
		return e.Request(id, reply), true
	}
	block := object{"type": "tool_use", "id": a.CallID, "name": a.Tool, "input": a.Input}
	m, _ := parse(object{"type": "assistant", "message": object{"content": []object{block}}})
	if a.Subtype != "can_use_tool" || len(m.Tools) == 0 {
		return r, false
	}

	r = driver.Request{Key: id, Call: m.Tools[0]}
	questions := a.questions()
	grants := narrow(a.Suggestions)
	switch {
	case len(questions) > 0:
		r.Dialog = driver.NewQuestions(questions)
	case a.Tool == "ExitPlanMode":
		var plan string
		_ = json.Unmarshal(a.Input["plan"], &plan) // it may be missing
		grants = []grant{{Type: "setMode", Mode: "acceptEdits", Destination: "session"}}
		r.Dialog = driver.NewPlan(cmp.Or(plan, "Claude gave its plan in its last reply."), remembered(grants))
	default:
		r.Dialog = driver.NewPermission(a.whole(r.Call), "", remembered(grants))
	}
	r.Reply = func(v driver.Verdict) error { return reply(a.result(v, grants)) }
	return r, true
}

// whole returns call with all its input, of which the parser leaves out a huge one.
func (a ask) whole(call transcript.Tool) transcript.Tool {
	if call.Input == nil {
		var decoded object
		data, _ := json.Marshal(a.Input) // both ways, it is JSON that has been read once
		_ = json.Unmarshal(data, &decoded)
		call.Input = decoded
	}
	return call
}

// questions returns none for a call that asks none.
func (a ask) questions() (all []driver.Question) {
	if a.Tool != "AskUserQuestion" || json.Unmarshal(a.Input["questions"], &all) != nil {
		return nil
	}
	return all
}

// result returns the CLI's form of a verdict on a call.
func (a ask) result(v driver.Verdict, grants []grant) object {
	if !v.Allowed {
		// The transcript's reader knows a refusal by these first words, which are the CLI's own.
		message := "The user doesn't want to proceed with this tool use."
		if v.Reason != "" {
			message += " The user said:\n" + v.Reason
		}
		return object{"behavior": "deny", "message": message}
	}

	updated := input{}
	maps.Copy(updated, a.Input)
	if v.Answers != nil {
		updated["answers"] = inOrder(v.Answers, a.questions())
	}
	result := object{"behavior": "allow", "updatedInput": updated}
	if v.Option == driver.RememberOption {
		result["updatedPermissions"] = grants
	}
	return result
}

// inOrder encodes answers in the order of their questions, in which the model and the transcript then have them.
func inOrder(answers map[string]string, questions []driver.Question) json.RawMessage {
	place := func(text string) int {
		return slices.IndexFunc(questions, func(q driver.Question) bool { return q.Text == text })
	}
	var members []string
	byPlace := func(a, b string) int { return place(a) - place(b) }
	for _, text := range slices.SortedFunc(maps.Keys(answers), byPlace) {
		key, _ := json.Marshal(text) // a string always encodes
		value, _ := json.Marshal(answers[text])
		members = append(members, string(key)+":"+string(value))
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}
