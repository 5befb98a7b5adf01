package look

import (
	"cmp"
	"fmt"

	"commander/shared/model"
)

// Status sums a session up.
type Status struct {
	Text  string // for people
	Word  string // for programs
	Style Style
}

func word(text string, style Style) Status { return Status{text, text, style} }

var outcomeStyles = map[string]Style{model.Done: Green, model.Failed: Red, model.Interrupted: Yellow}

// StatusOf returns what a list says of s.
func StatusOf(s model.Session) Status {
	if s.State == model.StateTrashed {
		return word(s.State, Faint)
	}
	status := processStatus(s)
	if s.Unconfirmed {
		status.Text, status.Style = status.Text+", prompt unconfirmed", Yellow
	} else if s.Queued > 0 {
		status.Text += fmt.Sprintf(", %d queued", s.Queued)
	}
	if s.State == model.StateArchived {
		status.Text += ", archived"
	}
	return status
}

// processStatus says what a session's process is doing, or how it ended.
func processStatus(s model.Session) Status {
	activity, unread := OrEmpty(s.Activity), OrEmpty(s.Unread)
	switch {
	case s.LastError != nil && s.Process == model.Parked && unread != model.Interrupted:
		status := failedStatus(s)
		status.Word = s.Process
		return status
	case s.Unreachable && s.Process == model.Live:
		return word("unreachable", Yellow)
	case s.Process != model.Live && unread == model.Interrupted:
		return word(unread, Yellow)
	case s.Process != model.Live:
		return endedStatus(s)
	case s.LastError != nil && activity == model.Waiting && OrEmpty(s.WaitingFor) == "question":
		return Status{failedStatus(s).Text, activity, Marked}
	case activity == model.Waiting:
		return Status{"waiting: " + cmp.Or(OrEmpty(s.WaitingFor), "input"), activity, Marked}
	case activity == model.Working:
		return word(activity, Cyan)
	case s.LastError != nil:
		return failedStatus(s)
	case unread != "":
		return word(unread, outcomeStyles[unread])
	case s.IsStateUnknown() && s.Agent != "shell":
		return Status{"live, state unknown", model.Live, Plain}
	}
	return word(cmp.Or(activity, model.Live), Plain)
}

func endedStatus(s model.Session) Status {
	if s.Ending != nil && s.Ending.Reason == model.Stopped {
		return word(model.Stopped, Faint)
	}
	if code, _ := ExitCode(s.Ending); code != 0 {
		return Status{fmt.Sprintf("exited (%d)", code), s.Process, Red}
	}
	return word(s.Process, Faint)
}

// ExitCode returns the code of a process that has exited by itself. The ending may be nil.
func ExitCode(ending *model.Ending) (code int, hasExited bool) {
	if ending == nil || ending.Reason != model.Exited || ending.ExitCode == nil {
		return 0, false
	}
	return *ending.ExitCode, true
}

// CommentPlace says what a comment is on, such as "main.go:3-5".
func CommentPlace(c model.Comment) string {
	switch {
	case c.Line == 0:
		return c.Path
	case c.EndLine > c.Line:
		return fmt.Sprintf("%s:%d-%d", c.Path, c.Line, c.EndLine)
	}
	return fmt.Sprintf("%s:%d", c.Path, c.Line)
}

// Option describes one way to answer a request.
func Option(o model.Option) string {
	text := o.Label
	if o.Checked != nil && *o.Checked {
		text = "[x] " + text
	} else if o.Checked != nil {
		text = "[ ] " + text
	}
	if o.Description != "" {
		text += ": " + o.Description
	}
	return text
}
