package local

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/folders"
	"commander/relay/internal/machine/git"
	"commander/shared/model"
)

// Sources implements [machine.Machine].
func (m *Machine) Sources() machine.Sources { return sources{folders.Home(m.Env.Get("HOME"))} }

type sources struct{ home folders.Home }

func (s sources) Expand(_ context.Context, typed string) (string, error) {
	return folders.RealSoFar(s.home.Expand(typed)), nil
}

func (s sources) Read(_ context.Context, dir, typed string) (model.SourceFile, error) {
	return s.home.ReadSource(dir, typed)
}

func (sources) Survey(_ context.Context, dirs []string) ([]machine.Surveyed, error) {
	surveyed := make([]machine.Surveyed, len(dirs))
	for i, dir := range dirs {
		_, err := os.Lstat(dir)
		layout := git.ReadLayout(dir)
		surveyed[i] = machine.Surveyed{
			Gone:      errors.Is(err, fs.ErrNotExist),
			Top:       layout.Top,
			Main:      layout.Main,
			Worktrees: layout.Worktrees,
		}
	}
	return surveyed, nil
}
