package mcp

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/model"
	"commander/shared/transcript"
)

const (
	// usualWait is under the minute after which many clients give a call up.
	usualWait   = 50 * time.Second
	longestWait = agent.LongestToolCall - time.Minute
	// pollPause also outlasts the moment in which an agent is idle between a turn and a prompt that was queued.
	pollPause = 250 * time.Millisecond
	// replyLag is how long after the end of a turn a CLI may take to write its reply.
	replyLag = 3 * time.Second
)

// progress is what the model has done with a session, and been told of it.
type progress struct {
	sentAt      time.Time // of its last prompt
	toldRequest string
}

// note changes what is known of a session, and returns that.
func (t *tools) note(session uuid.UUID, change func(*progress)) progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.sessions[session]
	change(&p)
	t.sessions[session] = p
	return p
}

type waitInput struct {
	Session string `json:"session" jsonschema:"Its id or name"`
	Timeout int    `json:"timeout,omitempty" jsonschema:"Seconds. Default 50, at most 540"`
}

func (t *tools) wait(ctx context.Context, api *client.Client, in waitInput) (string, error) {
	s, err := findSession(ctx, api, in.Session)
	if err != nil {
		return "", err
	}
	known := t.note(s.ID, func(*progress) {})
	seconds := bounded(in.Timeout, int(usualWait.Seconds()), int(longestWait.Seconds()))
	deadline := time.Now().Add(time.Duration(seconds) * time.Second)
	s, isOver, err := t.poll(ctx, s, known.toldRequest, deadline)
	if err != nil {
		return "", err
	}

	var a answer
	a.describeSession(s)
	switch {
	case look.OrEmpty(s.Activity) == model.Waiting:
		t.note(s.ID, func(p *progress) { p.toldRequest = requestOf(s) })
		a.say("It is waiting for the user, who has been told. You cannot answer for them. " +
			"Do other work, or call wait again, which then waits for their answer.")
		return a.String(), nil
	case !isOver && s.IsStateUnknown():
		a.say("Commander cannot tell when this program is idle. Call read_screen.")
		return a.String(), nil
	case !isOver:
		a.say("It has not finished after %d s. Call wait again.", seconds)
		return a.String(), nil
	case s.Process != model.Live:
		a.say("It has no process now.")
	}
	switch look.OrEmpty(s.LastOutcome) {
	case model.Failed:
		a.sayFailure(s)
	case model.Interrupted:
		a.say("Its last turn was cut short.")
	}
	reply, err := t.awaitReply(ctx, s, known.sentAt)
	a.describeReply(reply)
	return a.String(), err
}

// sayFailure gives only Commander's own words for the cause, which need no quoting.
func (a *answer) sayFailure(s model.Session) {
	a.say("Its last turn failed.")
	now := time.Now()
	if s.LastError != nil && s.LastError.Summary(now) != "" {
		a.say("The cause: %s.", s.LastError.Summary(now))
	}
	if s.CarryOnAt != nil {
		a.say("It will carry on by itself at %s; it is %s now.", model.Clock(*s.CarryOnAt, now), model.Clock(now, now))
	}
}

// requestOf tells one thing that a session waits at from the next.
func requestOf(s model.Session) string {
	return cmp.Or(look.OrEmpty(s.RequestID), look.OrEmpty(s.WaitingFor), model.Waiting)
}

// poll returns once the session has ended, has been idle for a moment, or has a request other than told. It outlasts
// a restart of the server.
func (t *tools) poll(
	ctx context.Context,
	s model.Session,
	told string,
	deadline time.Time,
) (_ model.Session, isOver bool, away error) {
	for wasIdle := false; ; {
		activity := look.OrEmpty(s.Activity)
		isIdle := away == nil && activity == model.Idle
		hasNewRequest := activity == model.Waiting && requestOf(s) != told
		switch {
		case s.Process != model.Live, isIdle && wasIdle, hasNewRequest:
			return s, true, nil
		case time.Now().After(deadline):
			return s, isIdle, away
		}
		wasIdle = isIdle
		if err := client.Sleep(ctx, pollPause); err != nil {
			return s, false, err
		}
		now, err := fetch[model.Session](ctx, t, sessionPath(s.ID), nil)
		away = err
		if err == nil {
			s = now
		} else if !client.Passing(err) {
			return s, false, err
		}
	}
}

// fetch is [client.Get] from wherever the server is by now.
func fetch[T any](ctx context.Context, t *tools, path string, q client.Query) (reply T, err error) {
	api, err := t.Connect()
	if err != nil {
		return reply, err
	}
	return client.Get[T](ctx, api, path, q)
}

// lastReply is what an agent has said last, and whether that ended its turn.
type lastReply struct {
	Reply   *transcript.Message
	IsFinal bool
}

// awaitReply returns what the agent has said last since it was sent a prompt, or nil.
func (t *tools) awaitReply(ctx context.Context, s model.Session, sentAt time.Time) (*transcript.Message, error) {
	for deadline := time.Now().Add(replyLag); ; {
		last, err := fetch[lastReply](ctx, t, sessionPath(s.ID)+"/reply", client.Query{"redact": "1"})
		isNew := last.Reply != nil && !last.Reply.Time.Before(sentAt.Truncate(time.Millisecond))
		isAnswer := isNew && last.IsFinal
		if err != nil || isAnswer || time.Now().After(deadline) {
			return last.Reply, err
		}
		if err := client.Sleep(ctx, pollPause); err != nil {
			return nil, err
		}
	}
}

func (a *answer) describeReply(m *transcript.Message) {
	if m == nil {
		a.say("It has said nothing since its last prompt. Call read_screen.")
		return
	}
	a.say("It said last, at %s:", when(m.Time))
	text := plain(textOf(*m))
	end := fitting(text, a.room())
	a.quote(text[:end])
	if end < len(text) {
		a.say("For the rest, call read_conversation with cursor %s", bookmark{plainView, end, m.ID})
	}
}
