package chat

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/frame"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/transcript"
)

// probeAfter is how long an agent that acknowledges no prompt may be silent before it is asked.
const probeAfter = 2 * time.Second

// maxDraft is the most that a script may type for one message.
const maxDraft = 2 * frame.MaxSize

// Input makes a chat answer to what a script would type at a terminal.
func (c *chat) Input(ctx context.Context, text string, submit bool) error {
	if text == "\x1b" || text == "\x03" {
		return c.change(c.driver.Interrupt)
	}
	text, enter := surface.Pasted(transcript.Uncoloured(text))
	submit = submit || enter
	// Text that is written to an agent that is starting could not be taken back if the start hangs.
	if submit && !c.await(ctx, c.ready) {
		return fault.Conflict("%s is still starting, so nothing was sent; try again", c.title).WithCode("not_ready")
	}

	id := uuid.NewString()
	for {
		var receipt, moved <-chan struct{}
		err := c.change(func() (err error) {
			if submit && c.isOccupiedLocked() {
				moved = c.moved
				return nil
			}
			receipt, err = c.typeInLocked(id, text, submit)
			return err
		})
		switch {
		case receipt != nil:
			return c.awaitReceipt(ctx, id, receipt)
		case moved == nil:
			return err
		case !c.await(ctx, moved) && !isClosed(c.closing):
			return fault.Conflict("%s takes no text during a turn, so nothing was sent; "+
				"wait for the turn to end, or use `commander send --queue`", c.title).WithCode("busy")
		}
	}
}

// isOccupiedLocked reports whether a prompt would only wait here, which is no delivery.
func (c *chat) isOccupiedLocked() bool {
	_, isSerial := c.driver.(driver.Serial)
	return isSerial && !isClosed(c.closing) && c.activityLocked().Activity == model.Working
}

// awaitReceipt returns once the agent has confirmed the prompt with that id.
func (c *chat) awaitReceipt(ctx context.Context, id string, receipt <-chan struct{}) error {
	if serial, ok := c.driver.(driver.Serial); ok {
		soon, cancel := context.WithTimeout(ctx, probeAfter)
		defer cancel()
		if !c.await(soon, receipt) {
			_ = c.change(func() error {
				serial.Probe(id)
				return nil
			})
		}
	}
	if c.await(ctx, receipt) {
		return nil
	}
	return fault.Conflict("%s has not confirmed that it has the text, and may still read it; "+
		"look at the session before you send it again", c.title).WithCode("not_confirmed")
}

// await reports whether signal closed before ctx or the process ended.
func (c *chat) await(ctx context.Context, signal <-chan struct{}) bool {
	select {
	case <-signal:
	case <-ctx.Done():
	case <-c.ended:
	}
	return isClosed(signal)
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// typeInLocked adds text to the draft, submits that, or answers the open request.
// If it sends a prompt, the receipt closes once the agent has that.
func (c *chat) typeInLocked(id, text string, submit bool) (receipt <-chan struct{}, err error) {
	number := strings.TrimSpace(text)
	isOneDigit := len(number) == 1 && '0' <= number[0] && number[0] <= '9'
	isLateAnswer := c.hasAsked && isOneDigit && !submit && c.draft == ""
	switch {
	case isClosed(c.closing):
		return nil, model.ErrNotLive
	case len(c.requests) > 0:
		return nil, c.pickLocked(c.requests[0], number)
	case isLateAnswer:
		return nil, model.ErrAlreadyAnswered // it would otherwise start the next prompt
	case len(c.draft)+len(text) > maxDraft:
		return nil, fault.Invalid("a message may have %d MiB; send a longer text as an upload", maxDraft>>20)
	case !submit:
		c.draft += text
		return nil, nil
	}

	if err := c.promptLocked(driver.Prompt{ID: id, Text: c.draft + text}); err != nil {
		return nil, err
	}
	c.draft = ""
	c.receipts[id] = make(chan struct{})
	return c.receipts[id], nil
}

// pickLocked answers what [request.text] shows with one of its numbers, and refuses all other text.
func (c *chat) pickLocked(r *request, number string) error {
	if answer, ok := r.Dialog.Pick(number); ok {
		answer.RequestID = r.current.ID
		return c.answerStepLocked(answer)
	}
	if r.Dialog.Kind() == model.KindPermission {
		return errWaiting("for permission", "1 (allow), 2 (allow and remember), 3 (deny)")
	}
	return errWaiting("at a "+r.Dialog.Kind(), "an option's number")
}

func errWaiting(where, keys string) error {
	return fault.Conflict("the session is waiting %s, so nothing was sent; "+
		"answer its request first, with `commander answer`, %s or Esc", where, keys).WithCode("waiting")
}

// text shows a request with the ids of its options.
func (r *request) text() string {
	isCall := r.Dialog.Kind() == model.KindPermission && !r.AfterTurn
	lines := []string{r.current.Title}
	if isCall {
		lines[0] = fmt.Sprintf("Allow %s?", describe(r.Call))
	}
	plainly := map[string]string{
		driver.AllowOption:    "Yes",
		driver.RememberOption: "Yes, and from now on allow " + r.remember(),
		driver.DenyOption:     "No",
	}
	for _, option := range r.current.Options {
		if label := plainly[option.ID]; isCall && label != "" {
			option.Label = label
		}
		lines = append(lines, option.ID+". "+option.Label)
	}
	if isCall {
		return strings.Join(lines, "\n")
	}
	return driver.Paragraphs(r.current.Detail, strings.Join(lines, "\n"))
}
