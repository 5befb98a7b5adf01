package cli

import (
	"context"

	"commander/relay/internal/cli/client"
)

type screenCommand struct {
	Session string `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	remoteOrHosts
}

type screen struct {
	Text string `json:"text"`
}

func (c *screenCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	shown, err := client.Get[screen](ctx, api, sessionPath(s)+"/screen", nil)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(shown)
	}
	stdout.line("%s", inert(shown.Text))
	if s.Ending != nil && stdout.terminal() {
		s.Ending.Message = "" // it has just been shown
		note("%s", errEnded(s))
	}
	return nil
}
