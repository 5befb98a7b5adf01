package streamjson

import (
	"encoding/json"
	"strings"
	"testing"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
)

// request has the response that the CLI was given, once there is one.
type request struct {
	driver.Request
	response []byte
}

func requestFor(t *testing.T, asked string) *request {
	t.Helper()
	var a ask
	if err := json.Unmarshal([]byte(asked), &a); err != nil {
		t.Fatal(err)
	}
	r := &request{}
	r.Request, _ = a.request("r", func(result object) (err error) {
		r.response, err = json.Marshal(result)
		return err
	})
	return r
}

func toolAsk(name, input string) string {
	return `{"subtype":"can_use_tool","tool_use_id":"t","tool_name":"` + name + `","input":` + input + `}`
}

func TestAPermissionShowsAllThatItApproves(t *testing.T) {
	for _, c := range []struct{ tool, input, detail string }{
		{
			"Bash", `{"command":"a\nb","description":"Why","run_in_background":true}`,
			"a\nb\n\ndescription: Why\nrun_in_background: true",
		},
		{"Write", `{"file_path":"/f","content":"one\n\ntwo\n"}`, "/f\n+one\n+\n+two"},
		{"Edit", `{"file_path":"/f","old_string":"a","new_string":"b","replace_all":false}`, "/f\n-a\n+b"},
		{"WebFetch", `{"url":"http://example.com","depth":[1]}`, "depth: [1]\nurl: http://example.com"},
		{"ExitPlanMode", `{"plan":"# Plan"}`, "# Plan"},
	} {
		if got := requestFor(t, toolAsk(c.tool, c.input)).Dialog.Step().Detail; got != c.detail {
			t.Errorf("%s %.80s: got %.200q", c.tool, c.input, got)
		}
	}
}

// play gives the answers in turn. One that starts with a quote is a text.
// It returns the CLI's response, or the error of the last answer.
func play(t *testing.T, r *request, answers string) (result string) {
	t.Helper()
	for word := range strings.FieldsSeq(answers) {
		a := model.Answer{OptionID: word}
		if text, isText := strings.CutPrefix(word, "'"); isText {
			a.OptionID, a.Text = "", text
		}
		step := r.Dialog.Step()
		option, err := step.Choose(a)
		var end *driver.Verdict
		if err == nil {
			end, err = r.Dialog.Take(option, a.Text)
		}
		if end != nil {
			err = r.Reply(*end)
		}
		switch {
		case err != nil:
			result = err.Error()
		case end != nil:
			result = string(r.response)
		default:
			result = "still open"
		}
	}
	return result
}

func TestDialogsTurnStepsIntoOneResponse(t *testing.T) {
	asked := toolAsk("AskUserQuestion", `{"questions":[
		{"question":"Z?","options":[{"label":"A"},{"label":"B"}]},
		{"question":"Y?","multiSelect":true,"options":[{"label":"C"},{"label":"D"}]}]}`)
	command := toolAsk("Bash", `{"command":"ls"}`)
	form := func(field string) string {
		return `{"subtype":"elicitation","requested_schema":{"required":["f"],"properties":{"f":` + field + `}}}`
	}
	count := form(`{"type":"integer","minimum":1}`)
	several := form(`{"type":"array","minItems":1,"items":{"anyOf":[{"const":"a","title":"A"},{"const":"b"}]}}`)
	optional := `{"subtype":"elicitation","property_order":["z","a"],
		"requested_schema":{"properties":{"a":{"type":"boolean"},"z":{"type":"string"}}}}`

	for _, c := range []struct{ ask, answers, want string }{
		{command, "1", `"behavior":"allow"`},
		{command, "2", "has no option"},
		{command, "'yes", `"behavior":"deny"`},
		{toolAsk("ExitPlanMode", `{}`), "2", `"mode":"acceptEdits"`},
		{asked, "2 1 2 done", `"answers":{"Z?":"B","Y?":"C, D"}`},
		{asked, "'mine 1 2 1 'E", `"answers":{"Z?":"mine","Y?":"D, E"}`},
		{asked, "1 1 back 2 done", `"answers":{"Z?":"B","Y?":"C"}`},
		{asked, "1 done", "nothing is chosen"},
		{asked, "1 skip", `"behavior":"deny"`},
		{count, "'0", ">= 1"},
		{count, "'1.5", "expected integer"},
		{count, "'NaN", "expected a number"},
		{count, "skip", "has no option"},
		{count, "'many '3 accept", `"content":{"f":3}`},
		{count, "'3 back done accept", `"content":{"f":3}`},
		{count, "decline", `{"action":"decline"}`},
		{form(`{"type":"string","format":"email"}`), "'nobody", "email"},
		{form(`{"type":"string","default":"d"}`), "done accept", `"content":{"f":"d"}`},
		{form(`{"type":"string","enum":["a","b"],"enumNames":["A"]}`), "2 accept", `"content":{"f":"b"}`},
		{form(`{"type":"string","enum":["a"]}`), "'a", "takes no text"},
		{several, "done", "length >= 1"},
		{several, "2 1 done accept", `"content":{"f":["a","b"]}`},
		{optional, "skip 2 accept", `"content":{"a":false}`},
		{`{"subtype":"elicitation","url":"http://example.com"}`, "accept", `{"action":"accept"}`},
	} {
		if got := play(t, requestFor(t, c.ask), c.answers); !strings.Contains(got, c.want) {
			t.Errorf("%s\nanswered with %s: got %s, want %s", c.ask, c.answers, got, c.want)
		}
	}
}
