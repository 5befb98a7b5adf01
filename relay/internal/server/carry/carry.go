// Package carry takes work from one of a server's machines to another that has the same repository.
//
// The commits that the other lacks pass through the server, so the two need not reach each other, nor any remote.
// The work arrives in a new worktree, and nothing changes in the folder that it came from.
package carry

import (
	"context"
	"path"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/relay/internal/server/workspace"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

// End is a node that work comes from or goes to.
type End struct {
	Workspaces workspace.Keeper
	Sessions   live.Sessions
	History    live.History
}

// Carrier carries work from one node.
type Carrier struct {
	Store *store.Store
	// Reach returns a node in this process, or says why it is not there.
	Reach func(ctx context.Context, node string) (End, error)
}

// Route is the way from a folder to its repository on another node.
type Route struct {
	from, to   End
	dir, start string
	repository model.Project
	shared     []string // the commits that both ends have
}

// Find finds p's repository among the projects of another node, or only in chosen if that is set.
// start is the branch, tag or commit that is to go there, or "" for what is checked out.
func (c Carrier) Find(
	ctx context.Context,
	p model.Project,
	start, node string,
	chosen *uuid.UUID,
) (Route, error) {
	from, err := c.Reach(ctx, p.Node)
	if err != nil {
		return Route{}, err
	}
	to, err := c.Reach(ctx, node)
	if err != nil {
		return Route{}, err
	}
	ancestry, err := from.Workspaces.Git.Ancestry(ctx, p.Path, start)
	if err != nil {
		return Route{}, err
	}
	candidates, err := c.candidates(ctx, p, node, chosen)
	if err != nil {
		return Route{}, err
	}
	for _, repository := range candidates {
		shared, err := to.Workspaces.Git.Shared(ctx, repository.Path, ancestry)
		if len(shared) > 0 {
			return Route{from: from, to: to, dir: p.Path, start: start, repository: repository, shared: shared}, err
		}
		// Other errors are passed over, since any folder may be a project, whatever git makes of it.
		if err != nil && fault.From(err).Code == model.CodeNodeDown {
			return Route{}, err
		}
	}
	return Route{}, fault.Conflict("no project on %q has the repository of %s; "+
		"clone it there, and add that folder as a project", node, p.Path).WithCode("no_repository")
}

// candidates lists a node's projects that are no worktrees. Those whose folder has the name of p's come first.
func (c Carrier) candidates(
	ctx context.Context,
	p model.Project,
	node string,
	chosen *uuid.UUID,
) ([]model.Project, error) {
	all, err := c.Store.Projects(ctx, store.Page{})
	if err != nil {
		return nil, err
	}
	name := path.Base(p.Path)
	isParent := func(other model.Project) bool { return p.Parent != nil && other.ID == *p.Parent }
	if i := slices.IndexFunc(all, isParent); i >= 0 {
		name = path.Base(all[i].Path)
	}

	var likely, unlikely []model.Project
	for _, other := range all {
		isWanted := other.Parent == nil
		if chosen != nil {
			isWanted = other.ID == *chosen
		}
		if other.Node != node || !isWanted {
			continue
		}
		if path.Base(other.Path) == name {
			likely = append(likely, other)
		} else {
			unlikely = append(unlikely, other)
		}
	}
	return append(likely, unlikely...), nil
}

// send gives the other repository the work's objects, and returns the parcel without them.
func (r Route) send(ctx context.Context, withChanges bool) (machine.Parcel, error) {
	order := machine.PackOrder{Start: r.start, WithChanges: withChanges, Shared: r.shared}
	parcel, err := r.from.Workspaces.Git.Pack(ctx, r.dir, order)
	if err == nil {
		err = r.to.Workspaces.Git.Receive(ctx, r.repository.Path, parcel)
	}
	parcel.Objects = nil
	return parcel, err
}

// Plan is [workspace.Keeper.Plan] on another node, from the commit that the wish's base is at in p.
// drop takes the worktrees back.
func (c Carrier) Plan(
	ctx context.Context,
	p model.Project,
	node string,
	wish machine.WorktreeWish,
) (planned []workspace.Planned, drop func() error, err error) {
	r, err := c.Find(ctx, p, wish.Base, node, nil)
	if err != nil {
		return nil, nil, err
	}
	parcel, err := r.send(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	wish.Base, wish.At = parcel.Branch, parcel.Head
	planned, err = r.to.Workspaces.Plan(ctx, r.repository, wish)
	return planned, func() error { return r.to.Workspaces.Drop(ctx, r.repository, planned...) }, err
}
