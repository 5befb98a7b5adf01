package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/model"
	"commander/shared/version"
)

// tokenNotice is how long before its expiry a token is worth a warning.
const tokenNotice = 7 * 24 * time.Hour

func (c *checkup) checkServer(ctx context.Context) {
	err := c.api.Do(ctx, "GET /healthz", nil, &struct{}{})
	if c.failed("server", err) {
		return
	}
	c.found("server", passed, "%s answers, and so does its database", c.api.URL)
	c.config, err = readConfig(ctx, c.api)
	if c.failed("token", err) {
		return
	}
	c.checkToken(c.config.Token)
	if c.config.Version == version.Version {
		c.found("version", passed, "%s, here and on the server", version.Version)
	} else {
		c.found("version", warning, "this is %s and the server is %s; restart or upgrade the older",
			version.Version, c.config.Version)
	}
}

func (c *checkup) checkToken(token model.Token) {
	status, expiry := passed, ""
	if token.ExpiresAt != nil {
		expiry = "; it expires " + look.Moment(*token.ExpiresAt)
		if time.Until(*token.ExpiresAt) < tokenNotice {
			status = warning
		}
	}
	features := cmp.Or(strings.Join(token.Features, ", "), "none")
	c.found("token", status, "“%s” has scope %s and features %s%s", token.Name, token.Scope, features, expiry)
}

func (c *checkup) checkNodes(ctx context.Context) {
	nodes, err := listNodes(ctx, c.api)
	if c.failed("node", err) {
		return
	}
	c.nodes = nodes
	if len(nodes) == 0 {
		c.found("node", failure, "no node has joined; run `commander serve` against this database")
	}
	for _, n := range nodes {
		switch {
		case !n.Up:
			const advice = "start `commander serve` there, or forget it in the console's settings"
			c.found("node", warning, "%s is down; %s", n.Name, advice)
			continue
		case n.Indexing.Done < n.Indexing.Total:
			c.found("node", remark, "%s is up, and has indexed %d of %d files",
				n.Name, n.Indexing.Done, n.Indexing.Total)
		default:
			c.found("node", passed, "%s is up", n.Name)
		}
		for _, root := range n.Roots {
			c.checkRoot(root, n.Name)
		}
	}
}

func (c *checkup) checkRoot(root model.Root, node string) {
	where := root.Path + " on " + node
	switch root.Status {
	case model.RootOK:
		c.found("root", passed, "%s is scanned", where)
	case model.RootAbsent:
		c.found("root", remark, "%s does not exist yet; %s makes it when it first runs", where, root.Agent)
	case model.RootUnscanned:
		c.found("root", remark, "%s has not been scanned yet", where)
	default:
		c.found("root", failure, "%s is %s; put that right, or change --%s-root. %s",
			where, root.Status, root.Agent, root.Error)
	}
}

// historyStats is what the server has counted of the transcripts.
type historyStats struct {
	model.Census
	UnknownPct float64
	Alert      bool
}

func readHistoryStats(ctx context.Context, api *client.Client) (historyStats, error) {
	return client.Get[historyStats](ctx, api, "/api/transcripts/stats", nil)
}

func (c *checkup) checkHistory(ctx context.Context) {
	stats, err := readHistoryStats(ctx, c.api)
	if c.failed("history", err) {
		return
	}
	if stats.Alert {
		const advice = "an agent may have changed its format, so look for a newer Commander"
		c.found("history", warning, "%.0f%% of the transcript files are of an unknown kind; %s",
			stats.UnknownPct, advice)
	} else {
		c.found("history", passed, "%d transcripts, and %d of subagents", stats.Kinds.Primary, stats.Kinds.Subagent)
	}

	floods, err := client.Get[struct{ Alerts []model.Flood }](ctx, c.api, "/api/transcripts/flood-status", nil)
	if c.failed("history", err) {
		return
	}
	for _, f := range floods.Alerts {
		if !f.Limited {
			const advice = "if a script did, give it a scan policy in the console's settings"
			c.found("history", warning, "%s wrote %d conversations in %g hours; %s",
				cmp.Or(f.Cwd, f.Dir), f.Recent, f.WindowHours, advice)
		}
	}
}

func (c *checkup) checkSocket(ctx context.Context) {
	address := c.config.WSURL
	if c.api.Node != "" {
		address = model.SocketURL(c.api.URL)
	}
	if address == "" { // every node is down, which has been said
		return
	}
	socket, err := c.api.Dial(ctx, address+"/events", "")
	if c.failed("socket", err) {
		return
	}
	socket.Close()
	c.found("socket", passed, "%s takes WebSockets", address)
}
