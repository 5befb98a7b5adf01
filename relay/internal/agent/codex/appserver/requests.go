package appserver

import (
	"cmp"
	"encoding/json"
	"strings"

	"commander/relay/internal/agent/driver"
	"commander/shared/transcript"
)

// planKey is that of the offer to carry out a plan. Other keys are a thread, a space and the id of Codex's request.
const planKey = "plan"

func requestKey(thread string, id json.RawMessage) string { return thread + " " + string(id) }

// asked is a request from Codex. Each method sets only its own fields.
type asked struct {
	ThreadID, ItemID string
	Reason           string

	Command, Cwd           string
	NetworkApprovalContext struct{ Host string }
	AdditionalPermissions  object
	GrantRoot              string
	Permissions            object

	Questions json.RawMessage

	ServerName, Mode, Message, URL string
	RequestedSchema                driver.FormSchema
}

// ask puts a request of Codex's to the user.
func (s *session) ask(c driver.Call) error {
	var a asked
	if err := driver.Decode(c.Params, &a); err != nil {
		return err
	}
	respond := func(result object) error { return s.rpc.Respond(c.ID, result) }
	var r driver.Request
	var err error
	switch c.Method {
	case "item/commandExecution/requestApproval":
		r = s.approval(s.commandIn(a), a, "this command, until the session ends", respond)
	case "item/fileChange/requestApproval":
		known := s.calls[a.ItemID]
		if known == nil { // nobody can allow a change that they cannot see
			return driver.ErrBroken
		}
		r = s.approval(known.tool, a, "edits of these files, until the session ends", respond)
	case "item/permissions/requestApproval":
		r = s.grant(a, respond)
	case "item/tool/requestUserInput":
		r, err = s.question(a, respond)
	case "mcpServer/elicitation/request":
		if a.Mode != "form" && a.Mode != "url" {
			return driver.UnknownError(a.Mode)
		}
		e := driver.Elicitation{Server: a.ServerName, Message: a.Message, URL: a.URL, Schema: a.RequestedSchema}
		r = e.Request("", respond)
	default:
		return driver.UnknownError(c.Method)
	}
	if err != nil {
		return err
	}
	r.Key = requestKey(a.ThreadID, c.ID)
	s.chat.Ask(r)
	return nil
}

func (s *session) commandIn(a asked) transcript.Tool {
	if known := s.calls[a.ItemID]; known != nil && a.Command == "" {
		return known.tool
	}
	tool, _ := item{Type: "commandExecution", ID: a.ItemID, Command: a.Command}.tool()
	return tool
}

// note says in words all that an approval allows beyond its call.
func (s *session) note(a asked) string {
	notes := []string{a.Reason}
	if a.Cwd != "" && a.Cwd != s.config.Dir {
		notes = append(notes, "It runs in "+a.Cwd)
	}
	if host := a.NetworkApprovalContext.Host; host != "" {
		notes = append(notes, "It wants to reach "+host)
	}
	if a.GrantRoot != "" {
		notes = append(notes, "It wants to write anywhere in "+a.GrantRoot)
	}
	if a.AdditionalPermissions != nil {
		permissions, _ := json.Marshal(a.AdditionalPermissions) // it came from JSON
		notes = append(notes, "It wants these permissions: "+string(permissions))
	}
	return driver.Paragraphs(notes...)
}

// approval asks whether a call may run. It never offers Codex's lasting rules, which would be written to the user's
// settings.
func (s *session) approval(tool transcript.Tool, a asked, remember string, respond func(object) error) driver.Request {
	decisions := map[string]string{driver.AllowOption: "accept", driver.RememberOption: "acceptForSession"}
	return driver.Request{
		Call:   tool,
		Dialog: driver.NewPermission(tool, s.note(a), remember),
		Reply: func(v driver.Verdict) error {
			driver.GiveReason(s.chat, v) // first, so that the model reads it together with the refusal
			return respond(object{"decision": cmp.Or(decisions[v.Option], "decline")})
		},
	}
}

// grant asks for more than the sandbox allows.
func (s *session) grant(a asked, respond func(object) error) driver.Request {
	tool := transcript.Tool{ID: a.ItemID, Name: "request_permissions", Input: a.Permissions}
	dialog := driver.NewPermission(tool, a.Reason, "the same, until the session ends")
	dialog.Shown.Title = "Grant these permissions for this turn?"
	return driver.Request{Call: tool, Dialog: dialog, Reply: func(v driver.Verdict) error {
		result := object{"permissions": object{}, "scope": "turn"}
		if v.Allowed {
			result["permissions"] = a.Permissions
		}
		if v.Option == driver.RememberOption {
			result["scope"] = "session"
		}
		driver.GiveReason(s.chat, v)
		return respond(result)
	}}
}

// question asks the model's questions. It also shows the call, of which Codex makes no item.
func (s *session) question(a asked, respond func(object) error) (driver.Request, error) {
	var questions []driver.Question
	var input any
	err := cmp.Or(driver.Decode(a.Questions, &questions), driver.Decode(a.Questions, &input))
	if err != nil || len(questions) == 0 {
		return driver.Request{}, driver.ErrBroken
	}
	tool := transcript.Tool{
		ID:      a.ItemID,
		Name:    "request_user_input",
		Summary: transcript.CleanTitle(questions[0].Text),
		Input:   object{"questions": input},
	}
	s.showCall(tool)
	return driver.Request{Call: tool, Dialog: driver.NewQuestions(questions), Reply: func(v driver.Verdict) error {
		answers := object{}
		var lines []string
		for _, q := range questions {
			if answer, isGiven := v.Answers[q.Text]; isGiven {
				answers[q.ID] = object{"answers": []string{answer}}
				lines = append(lines, answer)
			}
		}
		driver.GiveReason(s.chat, v)
		if err := respond(object{"answers": answers}); err != nil {
			return err
		}
		tool.Result = &transcript.Result{Answer: strings.Join(lines, "\n")}
		if !v.Allowed {
			tool.Result = new(driver.Unfinished(true))
		}
		s.showCall(tool)
		return nil
	}}, nil
}

// resolved drops a request that Codex no longer waits at.
func (s *session) resolved(n notice) error {
	s.chat.Withdraw(driver.Is(requestKey(n.ThreadID, n.RequestID)))
	return nil
}

// cancelRequests drops those of the thread's turn, which has ended.
func (s *session) cancelRequests() {
	s.chat.Withdraw(func(key string) bool { return strings.HasPrefix(key, s.thread+" ") })
}

// offerPlan does what Codex's terminal does after a turn that has proposed a plan.
func (s *session) offerPlan(plan string) {
	s.isOfferingPlan = true
	s.chat.Ask(driver.Request{
		Key:       planKey,
		Call:      transcript.Tool{Name: "Plan", Input: object{"plan": plan}},
		Dialog:    driver.NewPlan(plan, ""),
		AfterTurn: true,
		Reply: func(v driver.Verdict) error {
			s.isOfferingPlan = false
			if !v.Allowed {
				driver.GiveReason(s.chat, v)
				return nil
			}
			// Codex takes calls in order, so the prompt is not read in Plan mode.
			s.change(object{"collaborationMode": s.collaboration(false, s.model)}, driver.Settings{})
			return s.chat.Say("Implement the plan.")
		},
	})
}

func (s *session) withdrawPlan() {
	if s.isOfferingPlan {
		s.isOfferingPlan = false
		s.chat.Withdraw(driver.Is(planKey))
	}
}
