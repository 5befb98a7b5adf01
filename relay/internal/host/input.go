package host

import (
	"context"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/host/frame"
	"commander/relay/internal/host/rules"
	"commander/shared/fault"
	"commander/shared/model"
)

const (
	startPoll = 20 * time.Millisecond
	// startLimit bounds the wait for an agent that has just started.
	startLimit = 15 * time.Second
	// keyDelay is how long an agent must have been idle, rather than about to show a dialog, to be given a key.
	keyDelay = 500 * time.Millisecond
	// keyRetry is how long a key is given to have its effect. An agent that has just started may drop it.
	keyRetry = 5 * time.Second
)

// input gives the process a script's text. After a prompt it returns once the agent has it,
// so that a script can go on to wait for the end of its turn.
func (r *run) input(ctx context.Context, text string, submit bool) error {
	if isClosed(r.exited) {
		return model.ErrNotLive
	}
	ctx, cancel := context.WithTimeout(ctx, model.InputLimit)
	defer cancel()
	if err := r.awaitFirstTurn(ctx); err != nil {
		return err
	}
	return r.give(func() error { return r.process.Input(ctx, text, submit) })
}

func (r *run) answer(ctx context.Context, answer model.Answer) error {
	if isClosed(r.exited) {
		return model.ErrAlreadyAnswered // a request ends with its process
	}
	return r.give(func() error { return r.process.Answer(ctx, answer) })
}

// give runs deliver, and tells the session when input begins and when the agent has taken it.
func (r *run) give(deliver func() error) error {
	began := time.Now()
	r.session.host.lastTypist.Store(nil)
	r.session.send(rules.InputBegan{Run: r.id})
	err := model.ErrNotLive // if it panics
	r.guard(func() { err = deliver() })
	if err == nil {
		r.session.send(rules.InputTaken{Run: r.id, Began: began})
	}
	return err
}

// awaitFirstTurn keeps input from overtaking the prompt that a run was started with.
// At a dialog before that prompt, the input is the process's to take or refuse.
func (r *run) awaitFirstTurn(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	mayGoOn := func() bool {
		state := r.session.read()
		// A CLI that reports nothing never says that its turn has begun.
		isMute := !state.First.SaidIdle && time.Since(r.started) > startLimit
		return !state.Run.HasFirstPrompt || state.Run.Activity == model.Waiting || isMute
	}
	switch {
	case r.waitFor(ctx, mayGoOn):
		return nil
	case isClosed(r.exited):
		return model.ErrNotLive
	}
	return fault.Conflict("the agent has not yet taken up its first prompt, so nothing was sent; try again").
		WithCode("not_ready")
}

// waitFor reports whether done came true before the process exited or ctx ended.
func (r *run) waitFor(ctx context.Context, done func() bool) bool {
	for !done() {
		select {
		case <-r.exited:
			return false
		case <-ctx.Done():
			return done()
		case <-time.After(startPoll):
		}
	}
	return true
}

// nothingSent are the codes of the refusals after which a prompt can be sent again. After any other, the agent may
// have it.
var nothingSent = []string{"not_ready", "waiting", "draft"}

// typeFirstPrompt submits the prompt that a run was started with. It waits out any dialog or draft that is in its way.
func (r *run) typeFirstPrompt() {
	isReady := func() bool {
		state := r.session.read()
		isMute := state.Run.Activity == "" && time.Since(r.started) > startLimit
		return state.First.SaidIdle || state.Run.Activity == model.Idle || isMute
	}
	prompt := strings.TrimSpace(r.launch.Prompt)
	for r.waitFor(context.Background(), isReady) && !isClosed(r.exited) {
		ctx, cancel := context.WithTimeout(context.Background(), model.InputLimit)
		err := r.give(func() error { return r.process.Input(ctx, prompt, true) })
		cancel()
		if err == nil {
			return
		}
		if !slices.Contains(nothingSent, fault.From(err).Code) {
			r.session.host.log.Warn("cannot give a session its first prompt", "session", r.session.id, "err", err)
			return
		}
		time.Sleep(keyDelay)
	}
}

// setUp gives a process the settings that only keys can set, and then the first prompt, which had to wait for them.
// If the keys have no effect, the prompt is only put in the agent's composer.
func (r *run) setUp() {
	defer r.session.send(rules.SetUp{Run: r.id})
	lastBusy := time.Now()
	isIdle := func() bool {
		if r.state().Activity != model.Idle {
			lastBusy = time.Now()
		}
		return time.Since(lastBusy) > keyDelay
	}
	if !r.waitFor(context.Background(), isIdle) {
		return
	}

	isSet := r.pressKeys(isIdle)
	if strings.TrimSpace(r.launch.Prompt) == "" {
		return
	}
	prompt := strings.TrimRight(r.launch.Prompt, "\r\n")
	if err := r.input(context.Background(), prompt, isSet); err != nil {
		r.session.host.log.Warn("cannot give a session its first prompt", "session", r.session.id, "err", err)
	}
}

// pressKeys presses the run's keys until the screen shows their effect, and reports whether it did in time.
func (r *run) pressKeys(isIdle func() bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), startLimit)
	defer cancel()
	isSet := func() bool {
		shown := r.settings.agent.Watch().Screen(model.Settings{}, r.process.Text(), false)
		return shown.Tuning.Planning == r.launch.Tuning.Planning
	}
	for ctx.Err() == nil {
		if err := r.process.Handle(frame.Client{Type: frame.Input, Data: r.keys}); err != nil {
			break
		}
		attempt, cancel := context.WithTimeout(ctx, keyRetry)
		worked := r.waitFor(attempt, isSet)
		cancel()
		if worked {
			return true
		}
		if !r.waitFor(ctx, isIdle) {
			break
		}
	}
	return false
}
