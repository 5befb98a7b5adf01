package cli

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// checkHosts says which version of Commander holds each of a node's sessions.
func (c *checkup) checkHosts(ctx context.Context, node string, hosts []model.Host) {
	for _, host := range hosts {
		held := c.sessionNames(ctx, host.Sessions)
		if host.Draining {
			c.found("host", remark, "on %s, version %s still holds %s (pid %d); `commander restart` moves a session "+
				"to the current version, and this host exits with its last", node, host.Version, held, host.PID)
		} else {
			c.found("host", passed, "on %s, version %s holds %s (pid %d)", node, host.Version, held, host.PID)
		}
	}
}

func (c *checkup) sessionNames(ctx context.Context, ids []uuid.UUID) string {
	if len(ids) == 0 {
		return "no session"
	}
	var names []string
	for _, id := range ids {
		// One that has been deleted since is left out.
		if s, err := client.Get[model.Session](ctx, c.api, sessionPathOf(id), nil); err == nil {
			names = append(names, s.Name)
		}
	}
	return strings.Join(names, ", ")
}
