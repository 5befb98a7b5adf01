package model

import (
	"time"

	"github.com/google/uuid"
)

// What one session's queue may hold.
const (
	MaxQueueItems = 100
	MaxQueueBytes = 1 << 20
)

// The states of a [QueueItem].
const (
	ItemWaiting     = "waiting"
	ItemSending     = "sending"
	ItemUnconfirmed = "unconfirmed"
)

// The reasons of a [QueueHold].
const (
	HoldPaused      = "paused"
	HoldFailed      = "failed"
	HoldInterrupted = "interrupted"
	HoldUnconfirmed = "unconfirmed"
	HoldEnded       = "ended"
	HoldNoAgent     = "no_agent"
	HoldNoState     = "no_state"
	HoldLimit       = "limit"
)

// Queue is the prompts that are lined up for a session.
type Queue struct {
	Items  []QueueItem `json:"items" nullable:"false" doc:"In the order of sending. One that the agent has taken is no longer listed."`
	Paused bool        `json:"paused" doc:"It was paused by a user, or by a turn that failed or was interrupted"`
	Hold   *QueueHold  `json:"hold,omitempty" doc:"Why nothing will be sent until a user acts. Absent while the queue only waits for the agent."`
}

// QueueItem is one prompt in a [Queue].
type QueueItem struct {
	ID        uuid.UUID `json:"id"`
	Text      string    `json:"text"`
	State     string    `json:"state" enum:"waiting,sending,unconfirmed" doc:"unconfirmed: the agent may or may not have it, so it is not sent again unasked"`
	Problem   string    `json:"problem,omitempty" doc:"What went wrong at the last attempt to send it"`
	CreatedAt time.Time `json:"createdAt"`
}

// QueueHold is why a queue stands still.
type QueueHold struct {
	Reason  string `json:"reason" enum:"paused,failed,interrupted,unconfirmed,ended,no_agent,no_state,limit"`
	Message string `json:"message"`
}

// Queued is a queue that a prompt has just joined.
type Queued struct {
	Queue
	ID uuid.UUID `json:"id" doc:"The new item"`
}

// QueueEdit changes the fields of a [QueueItem] that are set.
type QueueEdit struct {
	Text     *string `json:"text,omitempty"`
	Position *int    `json:"position,omitempty" minimum:"0" doc:"Its new index among the items. Past the end means last."`
	Resend   bool    `json:"resend,omitempty" doc:"Send an unconfirmed item again"`
}

var holdMessages = map[string]string{
	HoldPaused:      "The queue is paused.",
	HoldFailed:      "The last turn failed, so the queue is paused.",
	HoldInterrupted: "The last turn was interrupted, so the queue is paused.",
	HoldUnconfirmed: "The agent may already have the first prompt. " +
		"Look at the session, then remove it or send it again.",
	HoldEnded:   "The session has ended. The queue goes on when it is started again.",
	HoldNoAgent: "No agent runs in this shell. The queue goes on when one does.",
	HoldNoState: "Commander cannot tell when this agent is idle, so it sends nothing by itself.",
	HoldLimit:   "The queue goes on once the session has carried on after its failed turn.",
}

// QueueOf returns a session's queue. paused says whether a user paused it, and beganAtTurn is the session's count of
// turns when it was begun or last resumed.
func QueueOf(s Session, items []QueueItem, paused bool, beganAtTurn int) Queue {
	outcome := Done
	if s.Turns > beganAtTurn && s.LastOutcome != nil {
		outcome = *s.LastOutcome
	}
	q := Queue{Items: items}
	var reason string
	switch {
	case paused:
		reason, q.Paused = HoldPaused, true
	case len(items) == 0:
	case s.CarryOnAt != nil:
		reason = HoldLimit
	case outcome == Failed:
		reason, q.Paused = HoldFailed, true
	case outcome == Interrupted, s.IsInterrupted():
		reason, q.Paused = HoldInterrupted, true
	case s.Process == Exited, s.State == StateTrashed:
		reason = HoldEnded
	case s.Agent == "shell" && s.Activity == nil:
		reason = HoldNoAgent
	case s.IsStateUnknown():
		reason = HoldNoState
	}
	if len(items) > 0 && items[0].State == ItemUnconfirmed {
		reason = HoldUnconfirmed
	}
	if reason != "" {
		q.Hold = &QueueHold{Reason: reason, Message: holdMessages[reason]}
	}
	return q
}
