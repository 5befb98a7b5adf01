package api

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript/formats"
)

// completeForCaller is completeSession for the caller of a route. With a session's token, it makes req that of a child.
func (s *server) completeForCaller(
	ctx context.Context,
	req model.NewSession,
	p model.Project,
) (model.NewSession, error) {
	if parent := callOf(ctx).agent; parent != nil {
		return s.asChild(ctx, *parent, req, p.Defaults)
	}
	return s.completeSession(ctx, req, p.Defaults)
}

// asChild refuses whatever would give a child more than its parent has. The node then settles the permission mode,
// since only it knows the agents.
func (s *server) asChild(
	ctx context.Context,
	parent model.Session,
	req model.NewSession,
	d model.Defaults,
) (model.NewSession, error) {
	switch {
	case len(req.Args) > 0 || req.Account != "":
		return req, fault.Forbidden("a session's token cannot choose a child's arguments or account; leave them out")
	case req.From != nil || !slices.Contains([]string{"", model.Auto, model.Blank}, req.Birth):
		return req, fault.Forbidden("a session's token starts only new conversations; put what matters in the prompt")
	}
	if req.Prompt != "" {
		if err := model.CheckAgentPrompt(req.Prompt); err != nil {
			return req, err
		}
	}
	if err := s.checkChildsFolder(ctx, parent, req.ProjectID); err != nil {
		return req, err
	}
	if err := s.checkChildsPersona(ctx, parent, req.Options); err != nil {
		return req, err
	}
	if err := s.Store.CheckRoomForChild(ctx, parent.ID); err != nil {
		return req, err
	}

	var err error
	if req.Options, err = s.withPersona(ctx, req.Options); err != nil {
		return req, err
	}
	if req.HistoryScope == model.AllHistory && parent.HistoryScope != model.AllHistory {
		return req, fault.Forbidden("this session's token reads only its own repository's history, " +
			"so its children cannot read more")
	}
	req.HistoryScope = cmp.Or(req.HistoryScope, parent.HistoryScope)
	req.Agent = cmp.Or(req.Agent, parent.Agent)
	req.Parent, req.Birth = &parent.ID, model.Blank
	return withDefaults(req, childDefaults(parent, req.Agent, d)), nil
}

// childDefaults leaves out a project's persona, arguments and tools, which may hold more than the parent was given.
// A child of the parent's own agent has the parent's arguments, since they may confine it.
func childDefaults(parent model.Session, agent string, project model.Defaults) model.Defaults {
	o := model.Options{Agent: agent}
	if agent == cmp.Or(project.Agent, formats.DefaultAgent) {
		o.Surface, o.Account = project.Surface, project.Account
		o.Model, o.PermissionMode = project.Model, project.PermissionMode
	}
	if agent == parent.Agent {
		o.Surface, o.Account = parent.Surface, parent.Account
		o.Args = parent.Args
		o.PermissionMode = "" // the node derives it from the parent's
	}
	return model.Defaults{Options: o}
}

// checkChildsFolder allows the parent's own project, and the worktrees in which it has started children.
func (s *server) checkChildsFolder(ctx context.Context, parent model.Session, project uuid.UUID) error {
	if project == parent.ProjectID {
		return nil
	}
	there, err := s.Store.Sessions(ctx, store.SessionFilter{Project: project, Parent: parent.ID})
	if err == nil && len(there) == 0 {
		return fault.Forbidden("a session's token starts children only in its own folder, in a new worktree, " +
			"or beside one of its children")
	}
	return err
}

func (s *server) checkChildsPersona(ctx context.Context, parent model.Session, o model.Options) error {
	p, err := s.personaOf(ctx, o)
	if p == nil || p.Name == parent.Persona {
		return err
	}
	isEquipped := len(p.Env) > 0 || len(p.MCPServers) > 0 || len(p.Args) > 0
	if isEquipped || p.Account != "" {
		return fault.Forbidden("the persona %s has variables, servers, arguments or an account, which this "+
			"session's token cannot give a child; leave it out, and put instructions in the prompt", p.Name)
	}
	return nil
}
