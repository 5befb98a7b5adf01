package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type resumeAllCommand struct {
	Sessions []string `arg:"" optional:"" name:"session" complete:"sessions" help:"Only these sessions."`
	Dismiss  bool     `help:"Only clear their marks, and start nothing."`
	remote
}

type resumeRequest struct {
	Continue bool        `json:"continue"`
	Sessions []uuid.UUID `json:"sessions"`
}

type resumeReport struct {
	Resumed  []uuid.UUID `json:"resumed"`
	Failures []struct {
		SessionID uuid.UUID `json:"sessionId"`
		Name      string    `json:"name"`
		Detail    string    `json:"detail"`
	} `json:"failures"`
}

func (c *resumeAllCommand) Run(ctx context.Context, api *client.Client) error {
	r, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return err
	}
	ids, err := c.chosen(r)
	if err != nil {
		return err
	}
	if len(ids) == 0 && !c.JSON {
		tell("No session was interrupted.")
		return nil
	}
	if c.Dismiss {
		return r.each(uuid.UUIDs(ids).Strings(), c.JSON, "Dismissed", func(s *model.Session) error {
			return update(ctx, api, s, "PATCH", "", map[string]bool{"dismiss": true})
		})
	}

	var report resumeReport
	done := busy("Resuming")
	err = api.Do(ctx, "POST /api/sessions/resume-interrupted", resumeRequest{Continue: true, Sessions: ids}, &report)
	done()
	if err != nil {
		return err
	}
	var failures []error
	for _, f := range report.Failures {
		failures = append(failures, fmt.Errorf("%q did not resume: %s", f.Name, f.Detail))
	}
	if c.JSON {
		return errors.Join(append(failures, printJSON(report))...)
	}
	for _, s := range r.sessions {
		if slices.Contains(report.Resumed, s.ID) {
			tell("Resumed %s.", label(s))
		}
	}
	return errors.Join(failures...)
}

// chosen returns the sessions that were named, or else all that are interrupted.
func (c *resumeAllCommand) chosen(r roster) ([]uuid.UUID, error) {
	ids := []uuid.UUID{}
	if len(c.Sessions) == 0 {
		for _, s := range r.sessions {
			if s.IsInterrupted() {
				ids = append(ids, s.ID)
			}
		}
		return ids, nil
	}
	for _, name := range c.Sessions {
		s, err := r.find(name)
		if err != nil {
			return nil, err
		}
		if !s.IsInterrupted() {
			return nil, fmt.Errorf("%s was not interrupted", label(s))
		}
		ids = append(ids, s.ID)
	}
	return ids, nil
}
