package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"commander/relay/internal/cli/attach"
	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
)

type detachFlag struct {
	DetachKey string `default:"ctrl-]" placeholder:"KEY" help:"The key that detaches: ctrl-] unless you choose another."`
}

type attachCommand struct {
	Session  string `arg:"" optional:"" complete:"sessions" help:"Its name, or the start of its id. Defaults to the one used last, in this directory if any is."`
	ReadOnly bool   `short:"r" help:"Only watch, as a viewer token always does."`
	detachFlag
	remoteOrHosts
}

var errNoTerminal = fault.Invalid("attaching needs a terminal; a script can use `commander send`, `wait` and `screen`")

func (c *attachCommand) Run(ctx context.Context, api *client.Client) error {
	key, err := attach.DetachKey(c.DetachKey)
	if err != nil {
		return err
	}
	s, err := c.find(ctx, api)
	switch {
	case err != nil:
		return err
	case s.Process == model.Exited:
		return errEnded(s)
	case s.Surface != model.Terminal:
		return fault.Invalid("%s is a chat, which has no terminal; use `commander open %s`, or `send` and `screen`",
			label(s), shortID(s.ID))
	case !atTerminal():
		return errNoTerminal
	}
	return attachTo(ctx, api, s, key, c.ReadOnly)
}

func (c *attachCommand) find(ctx context.Context, api *client.Client) (model.Session, error) {
	r, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return model.Session{}, err
	}
	if c.Session == "" {
		return r.lastUsed()
	}
	return r.find(c.Session)
}

// lastUsed returns the open terminal that was last viewed or typed in. Those of the current directory come first.
func (r roster) lastUsed() (model.Session, error) {
	dir, _ := expandDir(".") // without one, no session is in it
	var all, here []model.Session
	for _, s := range r.sessions {
		isOpenTerminal := s.State == model.StateOpen && s.Surface == model.Terminal
		if !isOpenTerminal || s.Process == model.Exited || isOwn(s) {
			continue
		}
		all = append(all, s)
		if r.projects[s.ProjectID].Path == dir {
			here = append(here, s)
		}
	}
	byLastUse := func(a, b model.Session) int { return a.ActiveAt.Compare(b.ActiveAt) }
	switch {
	case len(here) > 0:
		return slices.MaxFunc(here, byLastUse), nil
	case len(all) > 0:
		return slices.MaxFunc(all, byLastUse), nil
	}
	return model.Session{}, fault.NotFound("there is no session to attach to; `commander new` starts one")
}

// isOwn reports whether this command runs inside s, by the mark that a node gives its processes.
func isOwn(s model.Session) bool { return strings.Contains(os.Getenv("COMMANDER_RUN"), s.ID.String()) }

// attachment is how showing a session came to an end.
type attachment struct {
	ending   *model.Ending // nil if the user detached
	readOnly bool
}

// showSession gives the terminal to a session.
func showSession(
	ctx context.Context,
	api *client.Client,
	s model.Session,
	key attach.Key,
	readOnly bool,
) (attachment, error) {
	if isOwn(s) {
		return attachment{}, fault.Invalid("this command runs inside %s, which cannot show itself", label(s))
	}
	config, err := readConfig(ctx, api)
	if err != nil {
		return attachment{}, err
	}
	readOnly = readOnly || !config.Token.Allows(auth.Control)
	if !readOnly {
		_ = api.Do(ctx, "POST "+sessionPath(s)+"/viewed", nil, nil) // at worst it stays unread
	}
	ending, err := attach.Run(ctx, attach.Config{
		Client: api, Session: s, In: os.Stdin, Out: os.Stdout, Detach: key, ReadOnly: readOnly,
	})
	return attachment{ending, readOnly}, err
}

// attachTo is showSession, and then says how it ended.
func attachTo(ctx context.Context, api *client.Client, s model.Session, key attach.Key, readOnly bool) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGQUIT) // or it would leave the terminal raw
	defer stop()
	shown, err := showSession(ctx, api, s, key, readOnly)
	s.Ending = shown.ending
	switch {
	case ctx.Err() != nil:
		return exit(exitInterrupted, "detached from %s: %v", label(s), context.Cause(ctx))
	case err != nil:
		return err
	case s.Ending == nil:
		note("Detached from %s. `commander attach %s` returns to it.", label(s), shortID(s.ID))
	case hasSucceeded(s):
		note("%s", errEnded(s))
	default:
		if !shown.readOnly {
			s.Ending.Message = "" // it is on the screen
		}
		return errEnded(s)
	}
	return nil
}

// hasSucceeded reports whether a session's process has exited by itself with 0.
func hasSucceeded(s model.Session) bool {
	code, hasExited := look.ExitCode(s.Ending)
	return hasExited && code == 0
}

// errEnded says why s has no process, and how to give it one.
func errEnded(s model.Session) error {
	ending := cmp.Or(s.Ending, &model.Ending{Reason: s.Process})
	what, again := "has exited", "restart"
	wasJustTrashed := ending.Reason == model.Trashed && s.Process != model.Exited // s is older than its ending
	switch {
	case s.State == model.StateTrashed || wasJustTrashed:
		what, again = "is in the trash", "rm --undo"
	case ending.Reason == model.Stopped || ending.Reason == model.Trashed:
		what = "was stopped"
	case ending.Reason == model.Parked:
		what = "is parked"
	case ending.ExitCode != nil && *ending.ExitCode != 0:
		what = fmt.Sprintf("has exited with code %d", *ending.ExitCode)
	}
	message := fmt.Sprintf("%s %s. `commander %s %s` brings it back.", label(s), what, again, shortID(s.ID))
	if ending.Message != "" {
		message += " Its last words:\n" + ending.Message
	}
	return exit(exitEnded, "%s", message)
}
