// Package drivertest plays scripts to a driver, with no process and no viewers.
//
// A script has a step on each line:
//
//	{...}       the agent prints this; $ID stands for the request_id that the driver last wrote
//	> text      the user sends a prompt
//	? 2 text    the user answers the oldest request with its second option, or with a text if the number is none
//	= plan      the user sets a mode
//	!           the user interrupts
package drivertest

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

// Fuzz checks that whatever an agent prints, its driver skips only with a known error, writes and shows only what can
// be encoded, and leaves no request open that the user cannot refuse.
func Fuzz(f *testing.F, drive func(driver.Chat) driver.Driver, scripts ...string) {
	for _, script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		c := &chat{t: t}
		c.driver = drive(c)
		c.driver.Start()
		for line := range strings.Lines(script) {
			c.play(strings.TrimSpace(line))
			if activity := c.driver.Activity(); !slices.Contains([]string{"", model.Working, model.Idle}, activity) {
				t.Errorf("the activity is %q", activity)
			}
		}
		for len(c.requests) > 0 {
			c.refuseOldest()
		}
	})
}

// chat is a [driver.Chat] that keeps only what a driver can ask it for, and the open requests.
type chat struct {
	t         *testing.T
	driver    driver.Driver
	requests  []driver.Request
	settings  driver.Settings
	prompts   int
	requestID string
}

// play does one step. The driver may refuse any of the user's.
func (c *chat) play(step string) {
	mark, rest, _ := strings.Cut(step, " ")
	switch mark {
	case ">":
		_ = c.Say(rest)
	case "?":
		c.answerOldest(rest)
	case "=":
		_ = c.driver.Set(driver.Settings{Mode: rest})
	case "!":
		_ = c.driver.Interrupt()
	default:
		err := c.driver.Hear([]byte(strings.ReplaceAll(step, "$ID", c.requestID)))
		_, isUnknown := errors.AsType[driver.UnknownError](err)
		if err != nil && !isUnknown && !errors.Is(err, driver.ErrBroken) {
			c.t.Errorf("%s is skipped with the error %v", step, err)
		}
	}
}

func (c *chat) answerOldest(words string) {
	if len(c.requests) == 0 {
		return
	}
	step := c.requests[0].Dialog.Step()
	number, text, _ := strings.Cut(words, " ")
	answer := model.Answer{Text: text}
	if n, _ := strconv.Atoi(number); 1 <= n && n <= len(step.Options) {
		answer.OptionID = step.Options[n-1].ID
	}
	if option, err := step.Choose(answer); err == nil {
		c.take(option, text)
	}
}

func (c *chat) refuseOldest() {
	step := c.requests[0].Dialog.Step()
	i := slices.IndexFunc(step.Options, func(o model.Option) bool { return o.Kind == model.Deny })
	if i < 0 || !c.take(step.Options[i], "") {
		c.t.Fatalf("%+v cannot be refused", step)
	}
}

// take answers a step of the oldest request, and reports whether that has ended the request.
func (c *chat) take(option model.Option, text string) bool {
	r := c.requests[0]
	verdict, err := r.Dialog.Take(option, text)
	if err != nil || verdict == nil {
		return false
	}
	c.requests = c.requests[1:]
	if err := r.Reply(*verdict); err != nil {
		c.t.Errorf("%+v cannot be passed on: %v", *verdict, err)
	}
	return true
}

func (c *chat) mustEncode(value any) {
	if _, err := json.Marshal(value); err != nil {
		c.t.Errorf("%+v cannot be encoded: %v", value, err)
	}
}

func (c *chat) Write(message any) error {
	c.mustEncode(message)
	if id, ok := message.(driver.Object)["request_id"].(string); ok {
		c.requestID = id
	}
	return nil
}

// Say gives the prompts the ids p1, p2 and so on.
func (c *chat) Say(text string) error {
	c.prompts++
	_, err := c.driver.Send(driver.Prompt{ID: "p" + strconv.Itoa(c.prompts), Text: text})
	return err
}

func (c *chat) EndTurn(outcome string) {
	if outcome != model.Done && outcome != model.Failed {
		c.t.Errorf("a turn ends as %q", outcome)
	}
}

func (c *chat) Ask(r driver.Request) {
	c.mustEncode(r.Call)
	c.requests = append(c.requests, r)
}

func (c *chat) Withdraw(match func(key string) bool) (keys []string) {
	var kept []driver.Request
	for _, r := range c.requests {
		if match(r.Key) {
			keys = append(keys, r.Key)
		} else {
			kept = append(kept, r)
		}
	}
	c.requests = kept
	return keys
}

func (c *chat) Show(m transcript.Message)      { c.mustEncode(m) }
func (c *chat) Allow(limits []model.Allowance) { c.mustEncode(limits) }
func (c *chat) Settings() driver.Settings      { return c.settings }
func (c *chat) ShowSettings(s driver.Settings) { c.settings = s }

func (*chat) Title() string                     { return "Agent" }
func (*chat) Ready()                            {}
func (*chat) Abort(string)                      {}
func (*chat) Complain(string)                   {}
func (*chat) Move(uuid.UUID, func(string) bool) {}
func (*chat) Stream(_, _ string)                {}
func (*chat) Retract()                          {}
func (*chat) Confirm(string)                    {}
func (*chat) Recorded(_, _ string)              {}
func (*chat) Explain(string, int)               {}
func (*chat) Offer(_, _ []wire.ModelChoice)     {}
func (*chat) Keep(driver.Settings)              {}
func (*chat) Tune(model.Tuning)                 {}
func (*chat) Refuse(string)                     {}
