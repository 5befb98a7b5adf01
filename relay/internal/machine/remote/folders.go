package remote

import (
	"context"

	"commander/relay/internal/machine"
	"commander/shared/model"
)

// Folders implements [machine.Machine].
func (m *Machine) Folders() machine.Folders { return folders{m} }

type folders struct{ m *Machine }

func (f folders) Resolve(path string) (string, error) {
	resolved, err := askQuickly[string](f.m, "Folders.Resolve", path)
	return resolved, f.m.checkPaths(err, resolved)
}

func (f folders) List(path string) (model.Listing, error) {
	return askQuickly[model.Listing](f.m, "Folders.List", path)
}

func (f folders) Check(path string) error {
	return f.m.tellQuickly("Folders.Check", path)
}

func (f folders) Mark(path string) (model.FolderMark, error) {
	return askQuickly[model.FolderMark](f.m, "Folders.Mark", path)
}

// Sources implements [machine.Machine].
func (m *Machine) Sources() machine.Sources { return sources{m} }

type sources struct{ m *Machine }

func (s sources) Expand(ctx context.Context, typed string) (string, error) {
	return ask[string](ctx, s.m, "Sources.Expand", typed)
}

func (s sources) Read(ctx context.Context, dir, typed string) (model.SourceFile, error) {
	return ask[model.SourceFile](ctx, s.m, "Sources.Read", dir, typed)
}

func (s sources) Survey(ctx context.Context, folders []string) ([]machine.Surveyed, error) {
	if len(folders) == 0 {
		return nil, nil
	}
	const mostWorktrees = 10_000
	surveyed, err := ask[[]machine.Surveyed](ctx, s.m, "Sources.Survey", folders)
	for i := range surveyed {
		surveyed[i].Worktrees = keepFirst(surveyed[i].Worktrees, mostWorktrees, isPath)
	}
	return oneEach(s.m, len(folders), surveyed, err)
}
