package model

import "time"

// The kinds of [TurnError].
const (
	UsageLimit   = "usage_limit"
	Overloaded   = "overloaded"
	SignedOut    = "sign_in"
	ContextFull  = "context_full"
	OtherFailure = "other"
)

// TurnError is why a turn failed, or why it cannot go on.
type TurnError struct {
	Kind     string    `json:"kind" enum:"usage_limit,overloaded,sign_in,context_full,other"`
	Message  string    `json:"message" doc:"The agent's own words, on one line"`
	Status   int       `json:"status,omitempty" doc:"The HTTP status of the model's API, if the agent tells it"`
	ResetsAt time.Time `json:"resetsAt,omitzero" required:"false" doc:"When a usage limit ends, if the agent tells it"`
	At       time.Time `json:"at"`
}

var failureNames = map[string]string{
	UsageLimit:  "usage limit",
	Overloaded:  "overloaded",
	SignedOut:   "sign-in needed",
	ContextFull: "context full",
}

// Summary names the cause in a few fixed words, with times in the zone of now. It is empty if the kind is not known.
func (e TurnError) Summary(now time.Time) string {
	if e.ResetsAt.After(now) {
		return failureNames[e.Kind] + ", resets " + Clock(e.ResetsAt, now)
	}
	return failureNames[e.Kind]
}

// Clock writes a coming time in the zone of now, with its day unless it is near.
func Clock(t, now time.Time) string {
	const near = 20 * time.Hour // well short of a day, so that the time cannot be taken for today's
	if t.Sub(now) < near {
		return t.In(now.Location()).Format("15:04")
	}
	return t.In(now.Location()).Format("Jan 2 15:04")
}

// Passes reports whether waiting is enough to mend it.
func (e TurnError) Passes() bool { return e.Kind == UsageLimit || e.Kind == Overloaded }

// MaxAutoCarryOn is the highest bound on a session's automatic tries.
const MaxAutoCarryOn = 10

// RetryAt returns when to carry on after it, given how many tries in a row have failed already.
func (e TurnError) RetryAt(tries int) time.Time {
	const (
		clockSkew    = 2 * time.Second
		firstPause   = 2 * time.Minute
		longestPause = time.Hour
	)
	switch {
	case !e.ResetsAt.After(e.At): // with no reset to wait for, each pause is twice the one before
		pause := firstPause << min(tries, MaxAutoCarryOn)
		return e.At.Add(min(pause, longestPause))
	case e.ResetsAt.Second() == 0: // the agent may have left the seconds out
		return e.ResetsAt.Add(time.Minute)
	}
	return e.ResetsAt.Add(clockSkew)
}

// Allowance is how much of one of an account's limits is used.
type Allowance struct {
	Minutes     int       `json:"minutes" doc:"The length of the limit's period"`
	UsedPercent float64   `json:"usedPercent" doc:"0 once the period is over"`
	ResetsAt    time.Time `json:"resetsAt"`
	SeenAt      time.Time `json:"seenAt" doc:"When one of the account's sessions last learnt it"`
}

// Allowances are an account's limits, as an agent told them at one moment.
type Allowances struct {
	Limits []Allowance `json:"limits"`
}

// Account is one of an agent's roots on a node.
type Account struct {
	Node       string      `json:"node"`
	Agent      string      `json:"agent"`
	Name       string      `json:"name"`
	Allowances []Allowance `json:"allowances" nullable:"false" doc:"The shortest period first. Empty if its agent has told none."`
}
