package carry

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"commander/relay/internal/host/surface"
	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// Session implements [live.Node.Carry].
func (c Carrier) Session(ctx context.Context, id uuid.UUID, req model.CarryRequest) (model.Session, error) {
	ctx = context.WithoutCancel(ctx) // a caller that hangs up must not leave half of it
	source, err := c.Store.Session(ctx, id)
	if err != nil {
		return model.Session{}, err
	}
	p, err := c.Store.Project(ctx, source.ProjectID)
	if err != nil {
		return model.Session{}, err
	}
	if err := checkSource(source, req); err != nil {
		return model.Session{}, err
	}
	p.Path = source.WorkDir()
	r, err := c.Find(ctx, p, "", req.Node, req.ProjectID)
	if err != nil {
		return model.Session{}, err
	}
	if err := r.to.Sessions.Check(model.Options{Agent: source.Agent, Surface: source.Surface}); err != nil {
		return model.Session{}, err
	}

	// A conversation has one process at a time. It stops first, since it may still write as it does.
	isStopped := false
	if source.Link != nil && !req.Fork {
		err := r.from.Sessions.Stop(ctx, id)
		if err != nil && !errors.Is(err, model.ErrNotLive) {
			return model.Session{}, err
		}
		isStopped = err == nil
	}
	arrived, err := c.carry(ctx, r, p, id, req.Fork)
	if err != nil && isStopped {
		_ = r.from.Sessions.Revive(ctx, id) // otherwise the user can, once they have read the error
	}
	return arrived, err
}

func checkSource(s model.Session, req model.CarryRequest) error {
	isInTurn := s.Activity != nil && surface.InTurn(*s.Activity, *cmp.Or(s.WaitingFor, new("")))
	switch {
	case s.State == model.StateTrashed:
		return store.ErrTrashed
	case s.Node == req.Node:
		return fault.Invalid("the session is on %q already; choose another machine", s.Node)
	case s.Role != "":
		return fault.Invalid("that session only runs a script; take an agent's session along")
	case isInTurn && !req.Fork:
		return fault.Conflict("the session is in the middle of a turn, which this would cut short; " +
			"wait for it, or take a fork along").WithCode("busy")
	}
	return nil
}

// carry makes a worktree at the route's end, with p's work in it, and starts the session's successor there.
func (c Carrier) carry(
	ctx context.Context,
	r Route,
	p model.Project,
	id uuid.UUID,
	isFork bool,
) (model.Session, error) {
	next, err := c.successor(ctx, r.from, id, isFork)
	if err != nil {
		return model.Session{}, err
	}
	parcel, err := r.send(ctx, true)
	if err != nil {
		return model.Session{}, err
	}
	wish := machine.WorktreeWish{Branches: []string{parcel.Branch}, Base: p.Base, At: parcel.Head, Numbered: true}
	if parcel.Branch == parcel.Head { // it is on no branch
		wish.Branches[0] = "carried"
	}
	var arrived model.Session
	var made model.Project
	there := r.to.Workspaces
	err = there.Make(ctx, r.repository, wish, func(worktree model.Project) (err error) {
		made = worktree
		if err := there.Git.Unpack(ctx, worktree.Path, parcel); err != nil {
			return err
		}
		if err := there.Tasks.CopyIncluded(ctx, worktree); err != nil {
			return err
		}
		arrived, err = r.to.Sessions.Create(ctx, worktree, next)
		return err
	})
	if err == nil {
		there.Tasks.StartSetup(ctx, made)
	}
	return arrived, err
}

// successor returns the request for the session that goes on with one's conversation, which it stages in full.
// That session inherits the conversation's settings, as any does.
func (c Carrier) successor(ctx context.Context, from End, id uuid.UUID, isFork bool) (model.NewSession, error) {
	s, err := c.Store.Session(ctx, id) // its link may have moved as it stopped
	next := model.NewSession{Name: s.Name, Birth: model.Blank, Cols: s.Cols, Rows: s.Rows}
	next.Options = model.Options{
		Agent: s.Agent, Surface: s.Surface, Model: s.Model, PermissionMode: s.PermissionMode, Args: s.Args,
		Persona: s.Persona,
	}
	if err != nil || s.Link == nil {
		return next, err
	}
	if err := from.History.Keep(ctx, *s.Link); err != nil {
		return next, err
	}
	entry, err := c.Store.Conversation(ctx, *s.Link, 0)
	switch {
	case err != nil && !fault.IsNotFound(err):
		return next, err
	case entry.Resumable || s.LinkOrigin == model.Transcript: // if that is lost, the start says so
		next.Birth, next.From = model.Resume, s.Link
		if isFork {
			next.Birth = model.Fork
		}
	case s.LinkOrigin == model.Fork && s.Birth.From != nil: // nothing has been said since it was forked
		next.Birth, next.From = model.Fork, s.Birth.From
	default:
		return next, nil
	}
	next.Options = model.Options{Agent: s.Agent, Surface: s.Surface}
	return next, nil
}
