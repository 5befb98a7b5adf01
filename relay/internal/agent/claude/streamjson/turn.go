package streamjson

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/transcript"
)

// begin starts a turn. Only here does the CLI reliably say which conversation it is on.
func (s *session) begin(e event) {
	s.turn = true
	if !s.tracks {
		for id := range s.prompts {
			s.prompts[id] = true
			s.chat.Confirm(id)
		}
	}
	if id, err := uuid.Parse(e.SessionID); err == nil {
		s.chat.Move(id, func(message string) bool {
			_, isOpen := s.prompts[message]
			return isOpen
		})
	}
	// What the CLI picks by itself is only shown, and it is left to pick again.
	shown := s.chat.Settings()
	shown.Model = cmp.Or(shown.Model, e.Model)
	shown.Mode = cmp.Or(shown.Mode, e.PermissionMode)
	s.chat.ShowSettings(shown)
}

// progress follows a prompt through the CLI's queue.
func (s *session) progress(id, state string) {
	s.tracks = true
	s.chat.Confirm(id)
	taken, open := s.prompts[id]
	switch {
	case !open || state == "queued":
	case state == "started":
		s.prompts[id] = true
	case !taken || !s.turn: // otherwise the result ends it, and says how
		delete(s.prompts, id)
		if !taken && state != "completed" {
			s.chat.Show(driver.Unread(s.chat))
		}
	}
}

// showRetry shows that the model's API is being tried again. A turn has one such notice, which each retry replaces.
func (s *session) showRetry(e event) {
	cause := "could not be reached"
	if e.ErrorStatus != 0 {
		cause = fmt.Sprintf("answered %d", e.ErrorStatus)
	}
	text := fmt.Sprintf("The model's API %s. Retry %d of %d.", cause, e.Attempt, e.MaxRetries)
	m := driver.Remark(transcript.EventNotice, text)
	s.retrying = cmp.Or(s.retrying, m.ID)
	m.ID = s.retrying
	s.chat.Show(m)
}

// result ends a turn.
func (s *session) result(e event) {
	s.turn, s.retrying = false, ""
	maps.DeleteFunc(s.prompts, func(_ string, taken bool) bool { return taken || !s.tracks })
	s.chat.Retract()
	complaints := strings.Join(e.Errors, "\n")
	switch {
	case strings.HasPrefix(e.TerminalReason, "aborted"): // an interrupted turn has no outcome
	case e.StartupFailure != "": // it is about to exit
		s.chat.Complain(complaints)
	case e.IsError:
		s.chat.Explain(cmp.Or(e.Result, complaints), e.APIStatus)
		s.chat.EndTurn(model.Failed)
		if e.TerminalReason != "api_error" { // which was a message
			why := cmp.Or(complaints, "The turn failed: "+e.Subtype)
			s.chat.Show(driver.Remark(transcript.EventError, why))
		}
	case e.Turns > 0: // a command such as /clear takes none
		s.chat.EndTurn(model.Done)
	}
}
