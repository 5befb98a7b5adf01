package cli

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"strings"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/service"
	"commander/relay/internal/machine/programs"
	"commander/shared/fault"
	"commander/shared/model"
)

// askNode has a node try the programs itself: a service's PATH is seldom that of the shell in which doctor runs.
func (c *checkup) askNode(ctx context.Context, node string) {
	report, err := client.Get[model.Checkup](ctx, c.api, "/api/nodes/"+url.PathEscape(node)+"/checkup", nil)
	if err != nil {
		status := failure
		if refused := fault.From(err).Status; refused == http.StatusForbidden || refused == http.StatusNotFound {
			status = remark // the token may not ask, or the server is older
		}
		c.found("agents", status, "those on %s were not checked: %v", node, err)
		return
	}
	for _, p := range report.Programs {
		own, installed := agent.Environment(os.Environ()).LookPath(p.Name)
		if p.Path == "" && installed && node == c.api.Node {
			const advice = "run `commander service install`, or `commander serve`, again from this shell"
			c.found(p.Name, failure, "this shell has %s, but the PATH of the node %s is %s; %s",
				tilde(own), node, report.SearchPath, advice)
			continue
		}
		c.checkProgram(p, "on "+node)
	}
	for _, problem := range report.AgentProblems {
		c.found("agents.toml", failure, "on %s: %s", node, problem)
	}
	c.checkHosts(ctx, node, report.Hosts)
	if len(report.Guarded) > 0 {
		c.found("privacy", warning, "%s on %s: %s", strings.Join(report.Guarded, ", "), node, service.PrivacyAdvice)
	}
}

// checkShell is for when no node can be asked. It shows what one would find if it were started from here.
func (c *checkup) checkShell(ctx context.Context) {
	for _, p := range programs.Check(ctx, os.Environ(), registry.All()) {
		c.checkProgram(p, "in this shell")
	}
}

func (c *checkup) checkProgram(p model.Program, where string) {
	switch {
	case p.Untested:
		const advice = "if its state or requests are misread, update Commander, or go back to that version"
		c.found(p.Name, warning, "%s at %s, %s, is newer than %s, the last that Commander was tested with; %s",
			p.Version, tilde(p.Path), where, p.TestedVersion, advice)
	case p.Problem == "":
		c.found(p.Name, passed, "%s at %s, %s", cmp.Or(p.Version, "found"), tilde(p.Path), where)
	case p.Path == "", p.Slow: // not everyone uses every agent, and a busy machine is not a broken one
		c.found(p.Name, warning, "%s: %s", where, p.Problem)
	default:
		c.found(p.Name, failure, "%s: %s", where, p.Problem)
	}
}
