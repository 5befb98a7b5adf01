package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/machine/folders"
	"commander/shared/fault"
	"commander/shared/model"
)

// place is where --project points: a directory, and its project if it has one.
type place struct {
	project uuid.UUID
	dir     string
}

// param returns the place as the conversation routes take it.
func (p place) param() string {
	if p.project != uuid.Nil {
		return p.project.String()
	}
	return p.dir
}

// findPlace takes a project's name or id, or a directory. Without either it is the zero place.
func findPlace(ctx context.Context, api *client.Client, typed, node string) (place, error) {
	if strings.TrimSpace(typed) == "" {
		return place{}, nil
	}
	projects, err := listProjects(ctx, api)
	if err != nil {
		return place{}, err
	}
	projects = slices.DeleteFunc(projects, func(p model.Project) bool { return node != "" && p.Node != node })
	candidates := projectCandidates(projects)
	dir, exists := expandDir(typed)
	isName := slices.ContainsFunc(candidates, func(c candidate) bool { return sameName(c, typed) })
	// A path need not exist: its folder may be gone and have left conversations, or be on another machine.
	isPath := strings.ContainsAny(typed, "/~") || exists
	if isPath && !isName {
		isOnThisNode := slices.ContainsFunc(projects, func(p model.Project) bool {
			return p.Path == dir && p.Node == api.Node
		})
		for i, p := range projects {
			if p.Path == dir && (p.Node == api.Node || !isOnThisNode) {
				candidates[i].names = append(candidates[i].names, dir)
			}
		}
		typed = dir
	}
	i, err := pick("project", typed, candidates)
	switch {
	case i >= 0:
		return place{projects[i].ID, projects[i].Path}, nil
	case err == nil && !isPath:
		err = fault.NotFound("there is no project or directory %.200q; give a project's name, or a path", typed)
	}
	return place{dir: dir}, err
}

func projectCandidates(projects []model.Project) (candidates []candidate) {
	for _, p := range projects {
		candidates = append(candidates, candidate{p.ID, []string{p.Name}, p.Path + " on " + p.Node})
	}
	return candidates
}

// expandDir returns the real path of a directory as it was typed, and whether it exists here.
func expandDir(typed string) (dir string, exists bool) {
	dir, _ = filepath.Abs(expand(typed)) // empty once the current directory has been removed
	if resolved, err := folders.Real(dir); err == nil && dir != "" {
		return resolved, true
	}
	return dir, false
}

func expand(path string) string { return folders.Home(os.Getenv("HOME")).Expand(path) }

// absoluteFile returns a typed path from dir or, for "", from the current directory.
func absoluteFile(dir, typed string) string {
	path := expand(typed)
	if filepath.IsAbs(path) {
		return path
	}
	if dir == "" {
		dir, _ = expandDir(".")
	}
	return filepath.Join(dir, path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// projectAt returns the project that typed names, and adds a directory that is not yet one.
func projectAt(ctx context.Context, api *client.Client, typed, node string) (uuid.UUID, error) {
	if typed == "." {
		node = cmp.Or(node, api.Node) // another node may have a directory of the same path
	}
	isElsewhere := func() bool { return node != "" && node != api.Node }
	isMachine := false
	if isElsewhere() {
		if found, err := findNode(ctx, api, node); err == nil { // otherwise the server says what is wrong
			node, isMachine = found.Name, found.Machine != nil
		}
	}
	if isElsewhere() && strings.HasPrefix(typed, "~") { // that is its home, and not this one
		return addProject(ctx, api, typed, node)
	}
	at, err := findPlace(ctx, api, typed, node)
	if err != nil || at.project != uuid.Nil {
		return at.project, err
	}
	id, err := addProject(ctx, api, at.dir, node)
	// The shell may have put this home in the place of ~, and a machine has its own.
	if inHome := tilde(at.dir); err != nil && isMachine && inHome != at.dir {
		if id, err := addProject(ctx, api, inHome, node); err == nil {
			return id, nil
		}
	}
	return id, err
}

func addProject(ctx context.Context, api *client.Client, dir, node string) (uuid.UUID, error) {
	var added model.Project
	if err := api.Do(ctx, "POST /api/projects", map[string]string{"path": dir, "node": node}, &added); err != nil {
		return uuid.Nil, fmt.Errorf("cannot add %s as a project (--project names another): %w", dir, err)
	}
	return added.ID, nil
}

func projectWithID(projects []model.Project, id *uuid.UUID) *model.Project {
	for _, p := range projects {
		if id != nil && p.ID == *id {
			return &p
		}
	}
	return nil
}

func listProjects(ctx context.Context, api *client.Client) ([]model.Project, error) {
	return client.List[model.Project](ctx, api, "/api/projects", nil, "projects", 0)
}

// tilde shortens a path in the home directory.
func tilde(path string) string {
	home := os.Getenv("HOME")
	rest, isInHome := strings.CutPrefix(path+"/", home+"/")
	if home == "" || !isInHome {
		return path
	}
	return strings.TrimSuffix("~/"+rest, "/")
}
