package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type carryOnCommand struct {
	Session string `arg:"" optional:"" complete:"sessions" help:"Its name, or the start of its id."`

	Now     bool   `xor:"how" help:"Do not wait for the reset."`
	Account string `xor:"how" placeholder:"NAME" help:"Go on now under another account; 'commander accounts' lists them."`
	Agent   string `xor:"how" short:"a" placeholder:"AGENT" complete:"agents" help:"Hand the work and the queue to a new session of this agent, with a brief."`
	Cancel  bool   `xor:"how" help:"Drop the plan to carry on."`
	Auto    *int   `xor:"how" placeholder:"TRIES" help:"From now on carry on unasked, up to this many times in a row. 0 turns it off."`
	Project string `short:"p" placeholder:"NAME|DIR" complete:"projects" help:"With --auto, set it for a project in place of a session."`
	remote
}

func (*carryOnCommand) Help() string {
	return "Without a flag, the session carries on when its limit resets, or now if the agent gave no time. " +
		"Its queue goes on afterwards."
}

func (c *carryOnCommand) Run(ctx context.Context, api *client.Client) error {
	switch {
	case c.Auto != nil && (*c.Auto < 0 || *c.Auto > model.MaxAutoCarryOn):
		return fault.Invalid("--auto takes a number of tries from 0 to %d", model.MaxAutoCarryOn)
	case c.Project != "" && (c.Auto == nil || c.Session != ""):
		return fault.Invalid("--project goes with --auto, and in place of a session")
	case c.Project != "":
		return c.setForProject(ctx, api)
	case c.Session == "":
		return fault.Invalid("name the session that is to carry on; `commander ls` shows which have failed")
	}
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	done, err := c.act(ctx, api, &s)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(s)
	case s.CarryOnAt != nil:
		done = strings.TrimSpace(done + " " + planOf(s))
	}
	tell("%s", done)
	return nil
}

// act replaces s with the session that has the work now, and says what it has done.
func (c *carryOnCommand) act(ctx context.Context, api *client.Client, s *model.Session) (done string, err error) {
	was := label(*s)
	isResetAhead := s.LastError != nil && s.LastError.ResetsAt.After(time.Now())
	switch {
	case c.Auto != nil:
		err = update(ctx, api, s, "PATCH", "", map[string]int{"autoCarryOn": *c.Auto})
		return describeAuto(was, *c.Auto), err
	case c.Cancel:
		err = update(ctx, api, s, "DELETE", "/carry-on", nil)
		return was + " has no plan to carry on now.", err
	case c.Account != "":
		defer busy("Changing the account")()
		err = update(ctx, api, s, "POST", "/restart-cc", map[string]string{"account": c.Account})
		return fmt.Sprintf("%s goes on under the account %s.", was, inline(s.Account)), err
	case c.Agent != "":
		defer busy("Handing over")()
		err = update(ctx, api, s, "POST", "/hand-over", model.Options{Agent: agentName(c.Agent)})
		return fmt.Sprintf("%s has taken over from %s, which is stopped.", label(*s), was), err
	case isResetAhead && !c.Now:
		return "", update(ctx, api, s, "POST", "/carry-on", map[string]string{"when": "reset"})
	}
	err = update(ctx, api, s, "POST", "/carry-on", map[string]string{"when": "now"})
	return was + " carries on now.", err
}

func (c *carryOnCommand) setForProject(ctx context.Context, api *client.Client) error {
	id, err := projectAt(ctx, api, c.Project, "")
	if err != nil {
		return err
	}
	var p model.Project
	if err := api.Do(ctx, "PATCH "+projectPath(id), map[string]int{"autoCarryOn": *c.Auto}, &p); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(p)
	}
	tell("%s", describeAuto("A session in "+inline(p.Name), p.AutoCarryOn))
	return nil
}

func describeAuto(who string, tries int) string {
	if tries == 0 {
		return who + " carries on only when you ask."
	}
	return fmt.Sprintf("%s carries on by itself after a limit or an overload. Tries in a row: %d.", who, tries)
}

func planOf(s model.Session) string {
	return fmt.Sprintf("%s will carry on at %s.", label(s), model.Clock(*s.CarryOnAt, time.Now()))
}

// causeOf gives a session's last error in Commander's words and the agent's.
func causeOf(s model.Session) string {
	words := inline(s.LastError.Message)
	if summary := s.LastError.Summary(time.Now()); summary != "" {
		return summary + " (" + words + ")"
	}
	return words
}

// errTurnFailed says why a session's turn failed, and the way on.
func errTurnFailed(s model.Session) error {
	way := fmt.Sprintf("`commander carry-on %s` goes on", shortID(s.ID))
	switch s.LastError.Kind {
	case model.SignedOut:
		way = "Sign the agent in again; then " + way
	case model.ContextFull:
		way = fmt.Sprintf("Compact it, or go on from a brief with `commander carry-on %s --agent %s`",
			shortID(s.ID), s.Agent)
	}
	if s.Queued > 0 {
		way += fmt.Sprintf(", with the %d queued", s.Queued)
	}
	return exit(exitTurnFailed, "the turn of %s failed: %s\n%s.", label(s), causeOf(s), way)
}
