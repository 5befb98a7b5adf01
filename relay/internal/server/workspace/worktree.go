package workspace

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
)

// Planned is a worktree that has its branch, an empty folder and a project. [machine.Worktrees.FillWorktree] checks
// it out.
type Planned struct {
	Project  model.Project
	Worktree machine.Worktree
}

// Plan makes the worktrees of p that wish asks for, all or none, without checking them out. It fills in the wish's
// Repository and Avoid.
func (k Keeper) Plan(ctx context.Context, p model.Project, wish machine.WorktreeWish) (_ []Planned, err error) {
	repository := p
	if p.Parent != nil {
		if repository, err = k.Store.Project(ctx, *p.Parent); err != nil {
			return nil, err
		}
	}
	wish.Repository = path.Base(repository.Path)
	if wish.Avoid, err = k.Store.ProjectPaths(ctx, p.Node); err != nil {
		return nil, err
	}
	worktrees, err := k.Git.PlanWorktrees(ctx, p.Path, wish)
	if err != nil {
		return nil, err
	}

	ctx = context.WithoutCancel(ctx) // a caller that hangs up must not leave half of it
	planned := make([]Planned, len(worktrees))
	for i, w := range worktrees {
		planned[i].Worktree = w
	}
	for i, w := range worktrees {
		planned[i].Project, err = k.Store.AddProject(ctx, model.Project{
			Name: w.Branch, Node: p.Node, Path: w.Path,
			Parent: &repository.ID, Defaults: repository.Defaults, Base: w.Base,
		})
		if err != nil {
			return nil, errors.Join(err, k.Drop(ctx, p, planned...))
		}
	}
	return planned, nil
}

// Drop takes back what Plan made of p. A worktree in which a session has started meanwhile stays whole.
func (k Keeper) Drop(ctx context.Context, p model.Project, planned ...Planned) (err error) {
	ctx = context.WithoutCancel(ctx)
	for _, one := range planned {
		failure := k.Store.RemoveProjectsWithin(ctx, p.Node, one.Worktree.Top, keepFolder)
		if failure == nil {
			failure = k.Git.DropWorktree(ctx, p.Path, one.Worktree)
		}
		err = errors.Join(err, failure)
	}
	return err
}

func keepFolder() error { return nil }

// Branch implements [live.Workspaces].
func (k Keeper) Branch(ctx context.Context, p model.Project, branch string, start func(model.Project) error) error {
	return k.Make(ctx, p, machine.WorktreeWish{Branches: []string{branch}}, start)
}

// Make is Branch for any wish for one worktree.
func (k Keeper) Make(
	ctx context.Context,
	p model.Project,
	wish machine.WorktreeWish,
	start func(model.Project) error,
) error {
	planned, err := k.Plan(ctx, p, wish)
	if err != nil {
		return err
	}
	if err = k.Git.FillWorktree(ctx, p.Path, planned[0].Worktree); err == nil {
		err = start(planned[0].Project)
	}
	if err != nil {
		return errors.Join(err, k.Drop(ctx, p, planned...))
	}
	return nil
}

// Remove implements [live.Workspaces].
func (k Keeper) Remove(ctx context.Context, p model.Project) error {
	gone, err := k.Git.IsGone(ctx, p.Path)
	if err != nil {
		return err
	}
	if gone && p.Parent != nil { // it was deleted by hand
		return k.Store.RemoveProjectsWithin(ctx, p.Node, p.Path, keepFolder)
	}
	checkout, err := k.Git.Locate(ctx, p.Path)
	if err != nil {
		return err
	}
	if !checkout.Linked {
		return errNotWorktree(checkout)
	}
	if err := k.Store.CheckNoAgentWithin(ctx, p.Node, checkout.Top); err != nil {
		return err
	}
	if err := k.Git.CheckRemovable(ctx, p.Path); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := k.Tasks.TearDown(ctx, p); err != nil {
		k.Log.Warn("a worktree's teardown failed", "project", p.ID, "err", err)
	}
	return k.Store.RemoveProjectsWithin(ctx, p.Node, checkout.Top, func() error {
		return k.Git.RemoveWorktree(ctx, p.Path)
	})
}

func errNotWorktree(checkout machine.Checkout) error {
	return fault.Conflict("%s is a repository's own folder, not a worktree; remove only the project", checkout.Top).
		WithCode("not_worktree")
}

// Relate implements [live.Workspaces].
func (k Keeper) Relate(ctx context.Context, p model.Project) (model.Project, error) {
	checkout, err := k.Git.Locate(ctx, p.Path)
	trees := checkout.Trees
	if err != nil || !checkout.Linked { // any folder may be a project, whatever git makes of it
		err = k.Store.SetParent(ctx, p.ID, nil)
	}
	if err == nil && len(trees) > 1 {
		err = k.gather(ctx, p.Node, trees)
	}
	if err != nil {
		return p, err
	}
	return k.Store.Project(ctx, p.ID)
}

// gather puts each project in a linked tree under the repository's project for the same folder, or else the nearest
// above that. The first of the trees is the repository's own.
func (k Keeper) gather(ctx context.Context, node string, trees []string) error {
	parents, err := k.Store.ProjectsWithin(ctx, node, trees[0])
	if err != nil {
		return err
	}
	for _, tree := range trees[1:] {
		children, err := k.Store.ProjectsWithin(ctx, node, tree)
		if err != nil {
			return err
		}
		for _, child := range children {
			counterpart := trees[0] + strings.TrimPrefix(child.Path, tree)
			if err := k.putUnderNearest(ctx, child, counterpart, parents); err != nil {
				return err
			}
		}
	}
	return nil
}

// putUnderNearest gives child the last of the parents that has the folder in it, if any does.
func (k Keeper) putUnderNearest(
	ctx context.Context,
	child model.Project,
	folder string,
	parents []model.Project,
) error {
	for _, parent := range slices.Backward(parents) {
		if parent.ID != child.ID && strings.HasPrefix(folder+"/", parent.Path+"/") {
			return k.Store.SetParent(ctx, child.ID, &parent.ID)
		}
	}
	return nil
}
