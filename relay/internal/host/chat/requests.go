package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

// How a request ends.
const (
	allowed   = "allowed"
	denied    = "denied"
	cancelled = "cancelled"
)

// request waits for the user.
type request struct {
	driver.Request
	id        string // in frames, and of the first step. The agent's own might come again in its next process
	current   *model.Request
	truncated bool
}

func newRequest(asked driver.Request) *request {
	r := &request{Request: asked, id: uuid.NewString()}
	r.publish(r.id)
	m := transcript.Message{Tools: []transcript.Tool{asked.Call}}.Clone()
	m.Fit(maxMessage)
	r.Call, r.truncated = m.Tools[0], m.Truncated
	return r
}

// remember says in words what remembering would allow.
func (r *request) remember() string {
	if permission, ok := r.Dialog.(*driver.Permission); ok {
		return permission.Remember
	}
	return ""
}

// publish makes the dialog's step the one that is open.
func (r *request) publish(id string) {
	step := r.Dialog.Step()
	step.ID = id
	if len(step.Detail) > maxMessage {
		const warning = "\n[%d more bytes are not shown. Allowing this allows them too.]"
		shown := strings.ToValidUTF8(step.Detail[:maxMessage], "")
		step.Detail = shown + fmt.Sprintf(warning, len(step.Detail)-len(shown))
	}
	r.current = &step
}

func (r *request) frame() wire.ChatRequest {
	input := r.Call.Input
	if input == nil {
		input = driver.Object{}
	}
	return wire.ChatRequest{
		RequestID: r.id,
		Kind:      r.Dialog.Kind(),
		Tool:      r.Call.Name,
		Input:     input,
		Call:      r.Call,
		Remember:  r.remember(),
		Truncated: r.truncated,
	}
}

// Answer implements [surface.Process]. No agent acknowledges an answer, so one counts as taken once it is written.
func (c *chat) Answer(_ context.Context, a model.Answer) error {
	return c.change(func() error { return c.answerStepLocked(a) })
}

// findRequestLocked returns the oldest open request that matches, or nil.
func (c *chat) findRequestLocked(match func(*request) bool) *request {
	if i := slices.IndexFunc(c.requests, match); i >= 0 {
		return c.requests[i]
	}
	return nil
}

// answerStepLocked answers the step that a request is at. The request ends with its last.
func (c *chat) answerStepLocked(a model.Answer) error {
	r := c.findRequestLocked(func(r *request) bool { return r.current.ID == a.RequestID })
	if r == nil {
		return model.ErrAlreadyAnswered
	}
	option, err := r.current.Choose(a)
	if err != nil {
		return err
	}
	end, err := r.Dialog.Take(option, strings.TrimSpace(a.Text))
	if err != nil {
		return err
	}
	if end == nil {
		r.publish(uuid.NewString())
		return nil
	}
	return c.concludeLocked(r, end)
}

// answerWholeLocked answers all the steps of a request at once.
func (c *chat) answerWholeLocked(id string, a wire.ChatAnswer) error {
	r := c.findRequestLocked(func(r *request) bool { return r.id == id || r.current.ID == id })
	if r == nil {
		return model.ErrAlreadyAnswered
	}
	end, err := r.Dialog.TakeWhole(a)
	if err != nil {
		return err
	}
	return c.concludeLocked(r, end)
}

// concludeLocked gives the agent the verdict. If that fails, the request stays open.
func (c *chat) concludeLocked(r *request, end *driver.Verdict) error {
	c.noteUnansweredLocked(r.Call.ID, false) // first, so that no crash can leave a call that ran marked as not run
	if err := r.Reply(*end); err != nil {
		c.noteUnansweredLocked(r.Call.ID, true)
		return err
	}
	outcome := denied
	if end.Allowed {
		outcome = allowed
	}
	c.resolveLocked(r, outcome)
	c.hasAsked = true // even if the answer has sent a prompt
	return nil
}

// resolveLocked closes a request, and tells the viewers how it ended.
func (c *chat) resolveLocked(r *request, outcome string) {
	c.requests = slices.DeleteFunc(c.requests, func(other *request) bool { return other == r })
	c.sendLocked(wire.ChatResolved{RequestID: r.id, Outcome: outcome})
}
