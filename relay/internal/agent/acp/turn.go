package acp

import (
	"encoding/json"
	"net/http"

	"commander/relay/internal/agent/driver"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/transcript"
)

// turn lasts from a prompt to its answer.
type turn struct {
	prompt        string
	isInterrupted bool
}

// cutShort has the words for each reason to stop that is a failure.
var cutShort = map[string]string{
	"max_tokens":        "The reply reached the model's limit on tokens.",
	"max_turn_requests": "The turn reached the agent's limit on requests to the model.",
	"refusal":           "The model refused to go on.",
}

func (s *session) Send(p driver.Prompt) (transcript.Message, error) {
	if s.isReady && !s.canTake(p) {
		return transcript.Message{}, fault.Invalid("%s", s.takesNoImages()).WithCode("bad_upload")
	}
	if err := s.queue.Add(p); err != nil {
		return transcript.Message{}, err
	}
	s.next()
	return p.Message(), nil
}

func (s *session) canTake(p driver.Prompt) bool {
	return len(p.Images) == 0 || s.agent.Capabilities.Prompts.Image
}

func (s *session) takesNoImages() string {
	return s.chat.Title() + " takes no images, so the message was not sent"
}

// next starts a turn, if a prompt waits and the agent can take it.
func (s *session) next() {
	for s.isReady && s.turn == nil && len(s.queue) > 0 {
		p := s.queue.Next()
		if s.canTake(p) {
			s.begin(p)
		} else {
			s.chat.Show(driver.Remark(transcript.EventError, s.takesNoImages()+"."))
		}
	}
}

func (s *session) begin(p driver.Prompt) {
	var blocks []object
	if p.HasText() {
		blocks = append(blocks, object{"type": "text", "text": p.Text})
	}
	for _, image := range p.Images {
		blocks = append(blocks, object{"type": "image", "mimeType": image.Type, "data": image.Data})
	}
	s.endReply() // of what it said between turns
	s.recordCalls()
	s.record(func(j Journal) error { return j.Add(p.Message()) })
	t := &turn{prompt: p.ID}
	s.turn, s.isReplaying = t, false

	type ending struct{ StopReason string }
	params := object{"sessionId": s.id, "prompt": blocks}
	driver.Invoke(s.rpc, "session/prompt", params, func(e ending, failure *driver.RPCError) {
		if s.turn != t { // the user has given up on it
			return
		}
		s.confirm()
		t.isInterrupted = t.isInterrupted || e.StopReason == "cancelled"
		if failure != nil {
			s.end(explain(failure), statusOf(failure))
		} else {
			s.end(cutShort[e.StopReason], 0)
		}
	})
}

// confirm tells the chat that the agent has the prompt. Any sign of work shows that.
func (s *session) confirm() {
	if s.turn != nil {
		s.chat.Confirm(s.turn.prompt)
	}
}

// Probe implements [driver.Serial]. An agent reads its input in order, so even a refusal shows that it has the prompt.
func (s *session) Probe(id string) {
	if s.turn != nil && s.turn.prompt == id {
		driver.Invoke(s.rpc, "_commander/ping", object{}, func(_ json.RawMessage, failure *driver.RPCError) {
			if failure == nil || failure.Code != 0 { // otherwise it could not be sent
				s.chat.Confirm(id)
			}
		})
	}
}

// statusOf returns the HTTP status that an error stands for, or 0. Some agents use it for the code.
func statusOf(failure *driver.RPCError) int {
	switch {
	case failure.Code == authRequired:
		return http.StatusUnauthorized
	case failure.Code >= 400 && failure.Code < 600:
		return failure.Code
	}
	return 0
}

// end finishes the turn, which has failed if there are words for that.
func (s *session) end(failure string, status int) {
	s.endReply()
	s.cancelRequests(driver.Any)
	s.endCalls()
	switch {
	case s.turn.isInterrupted:
		s.add(driver.Interrupted())
	case failure != "":
		s.add(driver.Remark(transcript.EventError, failure))
		s.chat.Explain(failure, status)
		s.chat.EndTurn(model.Failed)
	default:
		s.chat.EndTurn(model.Done)
	}
	s.turn = nil
	s.next()
}

func (s *session) Interrupt() error {
	switch {
	case s.turn == nil:
		s.cancelRequests(driver.Any)
		s.queue.Drop(s.chat)
	case s.turn.isInterrupted: // the second time: its answer may have been lost
		s.end("", 0)
	default:
		if err := s.rpc.Notify("session/cancel", object{"sessionId": s.id}); err != nil {
			return err
		}
		s.turn.isInterrupted = true
		s.cancelRequests(driver.Any)
	}
	return nil
}
