package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"commander/relay/internal/cli/attach"
	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/dashboard"
	"commander/shared/fault"
	"commander/shared/model"
)

type topCommand struct {
	detachFlag
	remote
}

func (*topCommand) Help() string {
	return "It is also what `commander` alone does at a terminal. Press ? in it for the keys."
}

func (c *topCommand) Run(ctx context.Context) error {
	key, err := attach.DetachKey(c.DetachKey)
	if err != nil {
		return err
	}
	if !atTerminal() || c.JSON {
		return fault.Invalid("the dashboard needs a terminal, and writes no JSON; a script can use `commander ls`")
	}
	api, err := c.connect()
	if err != nil {
		return err
	}
	cfg := dashboard.Config{
		Connect: c.connect,
		Attach: func(ctx context.Context, api *client.Client, s model.Session) error {
			_, err := showSession(ctx, api, s, key, false) // the list says how it ended
			return err
		},
		DetachKey: key.String(),
		Agents:    taskAgents(ctx, api),
		In:        os.Stdin,
		Out:       os.Stdout,
		IsOwn:     isOwn,
	}
	if client.IsLoopback(api.URL) || api.Node != "" {
		cfg.Dir, _ = expandDir(".")
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGQUIT) // or it would leave the terminal raw
	defer stop()
	return dashboard.Run(ctx, cfg)
}
