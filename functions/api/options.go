package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/transcript/formats"
)

const (
	// A prompt is one argument, and Linux refuses an argument of 128 KiB.
	maxPromptBytes = 100_000
	maxArgsBytes   = 32 << 10
)

// completeSession fills in what req leaves out: from its persona, then from the project's defaults, then from the
// project's persona, unless req has chosen another.
func (s *server) completeSession(
	ctx context.Context,
	req model.NewSession,
	defaults model.Defaults,
) (model.NewSession, error) {
	usual, usualErr := s.withPersona(ctx, defaults.Options)
	defaults.Agent = usual.Agent
	hasUsualAgent := req.Agent == "" || req.Agent == cmp.Or(usual.Agent, formats.DefaultAgent)
	hasUsualPersona := req.Persona == "" || req.Persona == defaults.Persona
	if hasUsualAgent && hasUsualPersona {
		if usualErr != nil {
			return req, usualErr
		}
		defaults.Options = usual
	}
	// A project's persona that is gone or does not fit is no obstacle to a request that does not use it.
	if usualErr != nil && fault.From(usualErr).Status >= http.StatusInternalServerError {
		return req, usualErr
	}
	var err error
	req.Options, err = s.withPersona(ctx, req.Options)
	return withDefaults(req, defaults), err
}

// completeUnattended returns the request for a session that a task or a schedule starts, blank and with a prompt.
func (s *server) completeUnattended(
	ctx context.Context,
	options model.Options,
	prompt string,
	defaults model.Defaults,
) (model.NewSession, error) {
	req, err := s.completeSession(ctx, model.NewSession{Options: options, Birth: model.Blank, Prompt: prompt}, defaults)
	if req.Persona == model.NoPersona { // it has kept the project's out, and a blank start inherits no other
		req.Persona = ""
	}
	return req, err
}

// checkStoredPrompt refuses a prompt with which no session could start. owner is "task" or "schedule".
func checkStoredPrompt(owner, prompt string) error {
	if strings.TrimSpace(prompt) == "" {
		return fault.Invalid("a %s needs a prompt; say what the agent is to do", owner)
	}
	if len(prompt) > maxPromptBytes {
		const message = "a %s's prompt may have %d bytes, and this one has %d; put the details in a file"
		return fault.Invalid(message, owner, maxPromptBytes, len(prompt))
	}
	return nil
}

// withPersona fills in what o leaves out from the persona that it names, if any.
func (s *server) withPersona(ctx context.Context, o model.Options) (model.Options, error) {
	p, err := s.personaOf(ctx, o)
	if p == nil {
		return o, err
	}
	o = p.Fill(o)
	if p.Agent != "" && p.Agent != o.Agent {
		return o, fault.Invalid("the persona %s is for %s, so it cannot go with %.100s; choose only one of them",
			p.Name, p.Agent, o.Agent)
	}
	return o, nil
}

// personaOf returns nil if o names none.
func (s *server) personaOf(ctx context.Context, o model.Options) (*model.Persona, error) {
	if o.Persona == "" || o.Persona == model.NoPersona {
		return nil, nil
	}
	p, err := s.Store.Persona(ctx, o.Persona)
	if fault.IsNotFound(err) { // the route is there, and it is the request that is wrong
		return nil, fault.Invalid("%v", err).WithCode(fault.From(err).Code)
	}
	if err != nil {
		return nil, err
	}
	return &p, nil
}

// withDefaults fills in what req leaves out. Options such as the model belong
// to one agent, so the project's are used only for the project's own agent.
func withDefaults(req model.NewSession, d model.Defaults) model.NewSession {
	usual := cmp.Or(d.Agent, formats.DefaultAgent)
	req.Agent = cmp.Or(req.Agent, usual)
	if req.Agent == usual {
		req.Surface = cmp.Or(req.Surface, d.Surface)
		if strings.TrimSpace(req.Model) == "" {
			req.Model, req.Defaulted.Model = d.Model, d.Model
		}
		if req.PermissionMode == "" {
			req.PermissionMode, req.Defaulted.PermissionMode = d.PermissionMode, d.PermissionMode
		}
		if req.Args == nil {
			req.Args, req.Defaulted.Args = d.Args, d.Args
		}
		if req.Persona == "" {
			req.Persona, req.Defaulted.Persona = d.Persona, d.Persona
		}
		if req.Account == "" {
			req.Account, req.Defaulted.Account = d.Account, d.Account
		}
		if req.CommanderTools == "" {
			req.CommanderTools, req.Defaulted.CommanderTools = d.CommanderTools, d.CommanderTools
		}
		if req.HistoryScope == "" {
			req.HistoryScope, req.Defaulted.HistoryScope = d.HistoryScope, d.HistoryScope
		}
	}
	req.Surface = cmp.Or(req.Surface, model.Terminal)
	if req.From == nil {
		req.Birth = cmp.Or(req.Birth, d.Birth)
	}
	req.Birth = cmp.Or(req.Birth, model.Auto)
	req.Name = strings.TrimSpace(req.Name)
	return req
}

// checkNewSession refuses a request that no node could start.
func checkNewSession(req model.NewSession) error {
	hasSource := req.Birth == model.Resume || req.Birth == model.Fork
	forksCurrent := req.Birth == model.Fork && req.Worktree != "" // a worktree may fork the project's conversation
	switch {
	case hasSource && req.From == nil && !forksCurrent:
		return fault.Invalid("birth %q needs from, the id of a conversation", req.Birth)
	case !hasSource && req.From != nil:
		return fault.Invalid(`from needs birth "resume" or "fork"`)
	case req.Copy != 0 && req.From == nil:
		return fault.Invalid("copy needs from, the id of the conversation that it is a copy of")
	case len(req.Prompt) > maxPromptBytes:
		const message = "a first prompt may have %d bytes, and this one has %d; send it as input once the session runs"
		return fault.Invalid(message, maxPromptBytes, len(req.Prompt))
	case strings.ContainsRune(req.Prompt, 0):
		return fault.Invalid("the prompt holds a NUL character")
	}
	return checkOptions(req.Options)
}

// checkDefaults refuses defaults with which every start on the node would fail.
func (s *server) checkDefaults(ctx context.Context, n *live.Node, d *model.Defaults) error {
	if d == nil {
		return nil
	}
	req, err := s.completeSession(ctx, model.NewSession{}, *d)
	if err != nil {
		return err
	}
	return cmp.Or(checkOptions(d.Options), s.checkOnNode(ctx, n, req.Options))
}

// checkOnNode refuses complete options that the node could not start, with their persona.
func (s *server) checkOnNode(ctx context.Context, n *live.Node, o model.Options) error {
	p, err := s.personaOf(ctx, o)
	if err != nil {
		return err
	}
	if p == nil {
		return n.Sessions.Check(o)
	}
	return n.CheckPersona(*p, o)
}

func checkOptions(o model.Options) error {
	if size := len(strings.Join(o.Args, "")); size > maxArgsBytes {
		return fault.Invalid("args may have %d bytes in all, and these have %d", maxArgsBytes, size)
	}
	return nil
}
