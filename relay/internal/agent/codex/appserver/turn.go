package appserver

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/transcript"
)

// turn lasts from asking for one until Codex says that it is complete.
type turn struct {
	id string // empty until it has started
	// steered are the prompts that were sent during it, and that the model has not read yet.
	steered []driver.Prompt
	// isClosed says that it takes no more prompts.
	isClosed      bool
	isInterrupted bool
	plan          string // that it has proposed
	retryNotice   string // the id of the message about retries
}

type turnNews struct {
	ID, Status string
	Error      failure
}

type failure struct{ Message, AdditionalDetails string }

func (f failure) words() string {
	return driver.Paragraphs(driver.Unwrapped(f.Message), f.AdditionalDetails)
}

func (s *session) Send(p driver.Prompt) (transcript.Message, error) {
	if err := s.queue.Add(p); err != nil {
		return transcript.Message{}, err
	}
	s.withdrawPlan()
	s.next()
	return p.Message(), nil
}

// next hands over the prompts that Codex can take now.
func (s *session) next() {
	for s.isReady && len(s.queue) > 0 {
		switch t := s.turn; {
		case t == nil:
			s.begin(s.queue.Next())
		case t.id == "" || t.isClosed || isCompact(s.queue[0]):
			return
		default:
			s.steer(t, s.queue.Next())
		}
	}
}

func isCompact(p driver.Prompt) bool {
	return strings.TrimSpace(p.Text) == "/compact" && len(p.Images) == 0
}

func (s *session) promptParams(p driver.Prompt) object {
	var input []object
	for _, image := range p.Images {
		url := "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		input = append(input, object{"type": "image", "url": url})
	}
	if p.HasText() {
		input = append(input, object{"type": "text", "text": p.Text})
	}
	return object{"threadId": s.thread, "clientUserMessageId": p.ID, "input": input}
}

func (s *session) begin(p driver.Prompt) {
	t := &turn{}
	s.turn, s.outcome = t, ""
	method, params := "turn/start", s.promptParams(p)
	if isCompact(p) {
		method, params = "thread/compact/start", object{"threadId": s.thread}
	}
	driver.Invoke(s.rpc, method, params, func(_ struct{}, refusal *driver.RPCError) {
		switch {
		case refusal == nil:
			s.chat.Confirm(p.ID)
		case s.turn == t:
			s.end(turnNews{Status: "failed", Error: failure{Message: refusal.Message}})
		}
	})
}

// steer adds a prompt to the turn. If that is refused, or the turn ends first, it starts the next one.
func (s *session) steer(t *turn, p driver.Prompt) {
	t.steered = append(t.steered, p)
	params := s.promptParams(p)
	params["expectedTurnId"] = t.id
	driver.Invoke(s.rpc, "turn/steer", params, func(_ struct{}, refusal *driver.RPCError) {
		if refusal == nil {
			s.chat.Confirm(p.ID)
		} else {
			t.isClosed = true
		}
	})
}

// promptRead takes Codex's echo of a prompt, which it has put in the transcript.
func (s *session) promptRead(echo item) {
	s.chat.Confirm(echo.ClientID)
	s.chat.Recorded(echo.ClientID, echo.ID)
	isEchoed := func(p driver.Prompt) bool { return p.ID == echo.ClientID }
	s.queue = slices.DeleteFunc(s.queue, isEchoed)
	if s.turn != nil {
		s.turn.steered = slices.DeleteFunc(s.turn.steered, isEchoed)
	}
}

func (s *session) turnStarted(n notice) error {
	if n.Turn.ID == "" {
		return driver.ErrBroken
	}
	if s.turn == nil { // of Codex's own accord, as for a goal
		s.turn = &turn{}
		s.withdrawPlan()
	}
	s.turn.id = n.Turn.ID
	if s.turn.isInterrupted {
		s.interruptTurn(s.turn)
	}
	s.next()
	return nil
}

func (s *session) turnCompleted(n notice) error {
	if s.turn != nil && (s.turn.id == n.Turn.ID || s.turn.id == "") {
		s.end(n.Turn)
	}
	return nil
}

// end finishes the turn. The prompts that it has not read start the next one.
func (s *session) end(news turnNews) {
	t := s.turn
	s.turn = nil
	s.keepStreamed()
	s.cancelRequests()
	s.endCalls(news.Status == "completed")
	switch news.Status {
	case "interrupted":
		s.chat.Show(driver.Interrupted())
	case "failed":
		s.chat.Show(driver.Remark(transcript.EventError, cmp.Or(news.Error.words(), "The turn failed.")))
		s.chat.Explain(news.Error.words(), 0)
		s.outcome = model.Failed
	default:
		s.outcome = model.Done
	}
	s.queue = slices.Concat(t.steered, s.queue)
	if s.outcome == model.Done && t.plan != "" && len(s.queue) == 0 {
		s.offerPlan(t.plan)
	}
	s.reportOutcome()
	s.next()
}

// reportOutcome waits for the subagents, since the session works until they have finished.
func (s *session) reportOutcome() {
	if s.turn == nil && len(s.subagents) == 0 && s.outcome != "" {
		s.chat.EndTurn(s.outcome)
		s.outcome = ""
	}
}

// keepStreamed shows a reply that was cut off, of which Codex makes no item.
func (s *session) keepStreamed() {
	if s.streamed.Len() > 0 {
		s.showReply(uuid.NewString(), s.streamed.String(), "")
	}
	s.chat.Retract()
}

func (s *session) Interrupt() error {
	s.withdrawPlan()
	s.outcome = ""
	for thread, id := range s.subagents {
		params := object{"threadId": thread, "turnId": id}
		forget := func(struct{}, *driver.RPCError) { delete(s.subagents, thread) }
		driver.Invoke(s.rpc, "turn/interrupt", params, forget)
	}
	switch t := s.turn; {
	case t == nil:
		s.queue.Drop(s.chat)
	case t.isInterrupted: // the second time: news of it may have been lost
		s.end(turnNews{Status: "interrupted"})
	default:
		t.isInterrupted, t.isClosed = true, true
		if t.id != "" { // otherwise once it has started
			s.interruptTurn(t)
		}
	}
	return nil
}

func (s *session) interruptTurn(t *turn) {
	params := object{"threadId": s.thread, "turnId": t.id}
	driver.Invoke(s.rpc, "turn/interrupt", params, func(_ struct{}, refusal *driver.RPCError) {
		if refusal != nil && s.turn == t { // it is over, and the news was lost
			s.end(turnNews{Status: "interrupted"})
		}
	})
}

// erred shows a retry. An error that ends the turn comes again with its end.
func (s *session) erred(n notice) error {
	if !n.WillRetry || s.turn == nil {
		return nil
	}
	s.streamed.Reset()
	s.chat.Retract()
	m := driver.Remark(transcript.EventNotice, n.Error.words())
	s.turn.retryNotice = cmp.Or(s.turn.retryNotice, m.ID)
	m.ID = s.turn.retryNotice
	s.chat.Show(m)
	return nil
}

func (s *session) warned(n notice) error {
	// Codex says this at every turn of a model that is not in its catalogue.
	if n.Message != "" && !strings.HasPrefix(n.Message, "Model metadata for") {
		s.chat.Show(driver.Remark(transcript.EventNotice, n.Message))
	}
	return nil
}
