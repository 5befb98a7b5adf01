package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

// waitFlags let a command that begins a turn also wait for it.
type waitFlags struct {
	Wait    bool     `help:"Then wait for the turn to end, with the exit codes of wait."`
	Timeout duration `placeholder:"TIME" help:"With --wait, the longest to wait, such as 90s or 5m."`
}

func (f waitFlags) waitIfAsked(ctx context.Context, api *client.Client, s model.Session, asJSON bool) error {
	if !f.Wait {
		return nil
	}
	return (&waitCommand{Timeout: f.Timeout, remote: remote{JSON: asJSON}}).await(ctx, api, s)
}

// finish ends a command that has given a session input.
func (f waitFlags) finish(ctx context.Context, api *client.Client, s model.Session, asJSON bool) error {
	if f.Wait || !asJSON {
		return f.waitIfAsked(ctx, api, s, asJSON)
	}
	if err := update(ctx, api, &s, "GET", "", nil); err != nil {
		return err
	}
	return printJSON(s)
}

type waitCommand struct {
	Session string   `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	Timeout duration `short:"t" placeholder:"TIME" help:"The longest to wait, such as 90s or 5m. There is no limit without it."`
	For     string   `aliases:"until" placeholder:"STATE" enum:",idle,waiting,exit" default:"" help:"Wait only for idle, waiting or exit."`
	Text    string   `placeholder:"TEXT" help:"Wait until this is on the screen instead."`
	remote

	quiet bool // the caller reports the good outcome itself
}

func (*waitCommand) Help() string {
	return "A shell is idle or waiting only while an agent runs in it. " +
		"Otherwise this waits for its exit, or for --text.\n\n" +
		"    0    idle, or what --for or --text asked\n" +
		"    3    waiting for you\n" +
		"    4    the process has ended\n" +
		"    5    the turn failed, or was cut short\n" +
		"    124  the time ran out"
}

const (
	untilExit = "exit"
	// Polling works through restarts, and on hosts without sockets.
	firstPause, longestPause = 50 * time.Millisecond, 500 * time.Millisecond
	// settleTime outlasts the moment that an agent is idle between a turn and a prompt that was queued behind it.
	settleTime = 250 * time.Millisecond
	// outageLimit is how long the server may be away.
	outageLimit = time.Minute
)

var errTimeout = errors.New("the time ran out")

// withTimeout ends a context with errTimeout after a limit, unless that is 0.
func withTimeout(ctx context.Context, limit duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Duration(limit), errTimeout)
}

// isBriefOutage reports whether err is that of a server that is away, and that answered not long ago.
func isBriefOutage(err error, answered time.Time) bool {
	return client.Passing(err) && time.Since(answered) <= outageLimit
}

// isPlain reports whether the wait is for whatever comes first, and not for one state or text.
func (c *waitCommand) isPlain() bool { return c.For == "" && c.Text == "" }

func (c *waitCommand) Run(ctx context.Context, api *client.Client) error {
	if c.For != "" && c.Text != "" {
		return fault.Invalid("choose one of --for and --text")
	}
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	return c.await(ctx, api, s)
}

// await waits for a session, prints it, and returns an error unless it reached what was asked for.
func (c *waitCommand) await(ctx context.Context, api *client.Client, s model.Session) error {
	ctx, cancel := withTimeout(ctx, c.Timeout)
	defer cancel()
	if c.isPlain() {
		noteIfNeverIdle(s)
	}
	_ = stdout.Flush() // Main reports it

	s, outcome, err := c.watch(ctx, api, s)
	isTimeout := errors.Is(err, errTimeout)
	if err != nil && !isTimeout {
		return err
	}
	now := status(s)
	if c.JSON {
		if err := printJSON(s); err != nil {
			return err
		}
	} else if stdout.terminal() && outcome == reached && !c.quiet {
		stdout.line("%s: %s", label(s), stdout.paint(now.style, inline(now.short)))
	}
	switch {
	case isTimeout:
		return exit(exitTimeout, "timed out after %s; %s is %s", time.Duration(c.Timeout), label(s), now.short)
	case outcome == reached:
		return nil
	}
	return errMissed(s)
}

func noteIfNeverIdle(s model.Session) {
	const wayOut = "--text waits for its output."
	switch {
	case s.Agent == "shell" && s.Activity == nil:
		note("A shell does not say when it is idle, so this waits for it to exit, or for an agent in it. %s", wayOut)
	case s.IsStateUnknown():
		note("Commander cannot tell when %s is idle, so this waits for it to exit. %s", label(s), wayOut)
	}
}

// errMissed says what a session has come to, in place of what was waited for.
func errMissed(s model.Session) error {
	id := shortID(s.ID)
	switch {
	case hasEnded(s):
		return errEnded(s)
	case s.LastError != nil && orEmpty(s.WaitingFor) == "question":
		return exit(exitWaiting, "%s is held up: %s\n`commander carry-on %[3]s` goes on, and `commander answer %[3]s` "+
			"shows its own choices.", label(s), causeOf(s), id)
	case orEmpty(s.Activity) == model.Waiting:
		what := cmp.Or(orEmpty(s.WaitingFor), "input")
		return exit(exitWaiting, "%s is waiting for you (%s); `commander answer %s` shows why", label(s), what, id)
	case orEmpty(s.Unread) == model.Interrupted:
		return exit(exitTurnFailed, "the turn of %s was interrupted; `commander resume-all` carries it on", label(s))
	case s.LastError != nil:
		return errTurnFailed(s)
	}
	return exit(exitTurnFailed, "the turn of %s failed; `commander screen %s` shows why", label(s), id)
}
