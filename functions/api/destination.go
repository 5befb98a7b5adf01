package api

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/shared/checkout"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
	"commander/shared/transcript/formats"
)

type destination struct {
	Gone    bool       `json:"gone" doc:"The folder does not exist"`
	Project *uuid.UUID `json:"project,omitempty" doc:"The folder's own. For one that is gone, the project that it moved with, or the repository that it was a worktree of."`
}

func (s *server) findDestination(ctx context.Context, in *struct {
	Path string `query:"path" required:"true" maxLength:"4096" doc:"A conversation's cwd"`
	Node string `query:"node" maxLength:"200" doc:"Defaults to the node that is asked, or the only one"`
}) (*body[destination], error) {
	return reply(onChosenNode(ctx, s, in.Node, func(n *live.Node) (destination, error) {
		projects, err := s.Store.Projects(ctx, store.Page{})
		if err != nil {
			return destination{}, err
		}
		projects = slices.DeleteFunc(projects, func(p model.Project) bool { return p.Node != n.Name })
		if dir, err := n.Folders.Resolve(in.Path); err == nil {
			isOwn := func(p model.Project) bool { return p.Path == dir }
			return destination{Project: onlyProject(projects, isOwn)}, nil
		}
		owner, err := s.ownerOfGoneFolder(ctx, checkout.Place{Node: n.Name, Path: in.Path}, projects)
		return destination{Gone: true, Project: owner}, err
	}))
}

// ownerOfGoneFolder returns the one of a node's projects that takes the place of a folder, or nil.
func (s *server) ownerOfGoneFolder(
	ctx context.Context,
	folder checkout.Place,
	projects []model.Project,
) (*uuid.UUID, error) {
	owner, err := s.Store.FormerOwner(ctx, folder.Node, folder.Path)
	if err != nil || owner != nil {
		return owner, err
	}
	if owner := repositoryOf(folder.Path, projects); owner != nil {
		return owner, nil
	}
	// An agent may have made a worktree anywhere.
	links, err := s.Store.Links(ctx)
	if err != nil {
		return nil, err
	}
	main := links.Main(folder)
	isMain := func(p model.Project) bool { return p.Path == main.Path && p.Path != folder.Path }
	return onlyProject(projects, isMain), nil
}

// repositoryOf tells from its path alone which project a folder that is gone belonged to. It returns nil if it cannot.
func repositoryOf(dir string, projects []model.Project) *uuid.UUID {
	var nearest model.Project
	for _, p := range projects {
		if strings.HasPrefix(dir+"/", p.Path+"/") && len(p.Path) > len(nearest.Path) {
			nearest = p
		}
	}
	if nearest.Path == dir {
		return nearest.Parent // it was deleted by hand
	}
	// Commander and Codex name the repository below a folder of worktrees. Claude keeps them in the repository.
	before, below, isWorktree := strings.Cut(dir, "worktrees/")
	isRepository := func(p model.Project) bool {
		if holder := worktreeHolder(before); holder != "" {
			return holder == p.Path
		}
		isName := func(part string) bool { return bareName(part) == bareName(path.Base(p.Path)) }
		return p.Parent == nil && slices.ContainsFunc(strings.Split(below, "/"), isName)
	}
	if isWorktree {
		if repository := onlyProject(projects, isRepository); repository != nil {
			return repository
		}
	}
	if nearest.Path == "" {
		return nil
	}
	return &nearest.ID
}

var punctuation = regexp.MustCompile(`[^\pL\pN]+`)

// bareName leaves out what a worktree's folder may spell otherwise than its repository's.
func bareName(name string) string { return punctuation.ReplaceAllString(name, "") }

// onlyProject returns the one project that matches, or nil if none or several do.
func onlyProject(projects []model.Project, matches func(model.Project) bool) *uuid.UUID {
	first := slices.IndexFunc(projects, matches)
	if first < 0 || slices.ContainsFunc(projects[first+1:], matches) {
		return nil
	}
	return &projects[first].ID
}

// worktreeHolder returns the repository that holds its own worktrees, given the path up to "worktrees/", or "".
func worktreeHolder(before string) string {
	for _, format := range formats.All() {
		if nested, ok := format.(transcript.NestedWorktrees); ok {
			if repository, isBelow := strings.CutSuffix(before, "/"+nested.WorktreesParent()+"/"); isBelow {
				return repository
			}
		}
	}
	if repository, isBeside := strings.CutSuffix(before, "."); isBeside {
		return repository
	}
	return ""
}
