package api

import (
	"context"
	"net"
	"net/url"
	"strconv"

	"commander/shared/auth"
	"commander/shared/live"
	"commander/shared/model"
)

// scriptRoutes run a project's scripts. The scripts are set, and so accepted, by editing the project.
func (s *server) scriptRoutes() {
	route(s, op{Route: "GET /api/projects/{id}/scripts", ID: "describeScripts", Need: auth.Watch,
		Summary: "Get a project's scripts, those that its repository proposes, and the last runs"}, s.describeScripts)
	route(s, op{Route: "POST /api/projects/{id}/scripts/{script}/start", ID: "startScript", Need: auth.Control,
		Summary: "Run a script in the project's folder, in place of its last run"}, s.startScript)
	route(s, op{Route: "POST /api/projects/{id}/scripts/{script}/stop", ID: "stopScript", Need: auth.Control,
		Summary: "End a script, if it is running"}, s.stopScript)
	route(s, op{Route: "GET /api/projects/{id}/scripts/{script}/output", ID: "readScriptOutput", Need: auth.Watch,
		Summary: "Get a script's last run, and what it has printed"}, s.readScriptOutput)
	route(s, op{Route: "POST /api/projects/{id}/scripts/check/send", ID: "sendCheck", Need: auth.Control,
		Summary: "Queue the output of a failed check for the project's agent"}, s.sendCheck)
}

// ByScript is the input of a route that names one script of a project.
type ByScript struct {
	ByID
	Script string `path:"script" enum:"setup,run,check,teardown"`
}

// withScripts runs the rest of a route on a project's node.
func withScripts[T any](
	ctx context.Context,
	s *server,
	in ByID,
	run func(live.Scripts, model.Project) (T, error),
) (T, error) {
	return onProjectNode(ctx, s, in.ID, func(n *live.Node, p model.Project) (T, error) { return run(n.Scripts, p) })
}

func (s *server) describeScripts(ctx context.Context, in *ByID) (*body[model.ProjectScripts], error) {
	return reply(withScripts(ctx, s, *in, func(scripts live.Scripts, p model.Project) (model.ProjectScripts, error) {
		described, err := scripts.Describe(ctx, p)
		for i := range described.Runs {
			s.linkRun(ctx, p.Node, &described.Runs[i])
		}
		return described, err
	}))
}

func (s *server) startScript(ctx context.Context, in *ByScript) (*body[model.ScriptRun], error) {
	return reply(withScripts(ctx, s, in.ByID, func(scripts live.Scripts, p model.Project) (model.ScriptRun, error) {
		run, err := scripts.Start(ctx, p, in.Script)
		s.linkRun(ctx, p.Node, &run)
		return run, err
	}))
}

func (s *server) stopScript(ctx context.Context, in *ByScript) (*empty, error) {
	return withScripts(ctx, s, in.ByID, func(scripts live.Scripts, p model.Project) (*empty, error) {
		return nil, scripts.Stop(ctx, p, in.Script)
	})
}

func (s *server) readScriptOutput(ctx context.Context, in *ByScript) (*body[model.ScriptOutput], error) {
	return reply(withScripts(ctx, s, in.ByID, func(scripts live.Scripts, p model.Project) (model.ScriptOutput, error) {
		run, output, err := scripts.Output(ctx, p, in.Script)
		s.linkRun(ctx, p.Node, &run)
		return model.ScriptOutput{ScriptRun: run, Output: output}, err
	}))
}

func (s *server) sendCheck(ctx context.Context, in *ByID) (*body[model.CheckSent], error) {
	return reply(withScripts(ctx, s, *in, func(scripts live.Scripts, p model.Project) (model.CheckSent, error) {
		prompt, err := scripts.FailureReport(ctx, p)
		if err != nil {
			return model.CheckSent{}, err
		}
		session, err := s.Store.AgentIn(ctx, p.ID)
		if err != nil {
			return model.CheckSent{}, err
		}
		queued, err := s.Store.Enqueue(ctx, session, prompt)
		return model.CheckSent{SessionID: session, Queued: queued}, err
	}))
}

// linkRun gives a dev server its address, under the name by which the caller reaches its node.
func (s *server) linkRun(ctx context.Context, node string, run *model.ScriptRun) {
	if run.Script != model.RunScript || run.State != model.Running {
		return
	}
	base := run.NodeURL
	if s.isLocal(node) {
		base = s.baseURL(ctx)
	}
	address, err := url.Parse(base)
	if err != nil || base == "" { // a machine has no address, and is reached by forwarding a port
		return
	}
	host := address.Hostname()
	if net.ParseIP(host).IsLoopback() { // many dev servers listen on only one of IPv4 and IPv6
		host = "localhost"
	}
	run.URL = "http://" + net.JoinHostPort(host, strconv.Itoa(run.Port)) + "/"
}
