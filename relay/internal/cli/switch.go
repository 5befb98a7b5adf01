package cli

import (
	"context"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type switchCommand struct {
	Session string `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	Surface string `arg:"" optional:"" enum:",terminal,chat" default:"" help:"terminal or chat. Defaults to the one that it is not in."`
	remote
}

var otherSurface = map[string]string{model.Terminal: model.Chat, model.Chat: model.Terminal}

func (c *switchCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	surface := c.Surface
	if surface == "" {
		surface = otherSurface[s.Surface]
	}
	done := busy("Moving %s", label(s))
	err = update(ctx, api, &s, "POST", "/surface", map[string]string{"surface": surface})
	done()
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(s)
	}
	tell("%s goes on as a %s.", label(s), s.Surface)
	return nil
}
