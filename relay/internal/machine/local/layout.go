package local

import (
	"context"
	"os"
	"path/filepath"

	"commander/relay/internal/agent/registry"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/folders"
)

// Layout implements [machine.Machine].
func (m *Machine) Layout() machine.Layout {
	worktrees := folders.RealSoFar(m.Dir.Path(datadir.Worktrees))
	layout := machine.Layout{Roots: m.Roots, Chosen: m.Chosen, Worktrees: worktrees}
	for _, root := range m.Roots {
		layout.AgentWorktrees = append(layout.AgentWorktrees, folders.RealSoFar(filepath.Join(root.Path, "worktrees")))
	}
	entries, _ := os.ReadDir(m.Dir.Path(datadir.Journals)) // most machines have none
	for _, entry := range entries {
		if entry.IsDir() && registry.Named(entry.Name()) == nil {
			layout.Journaled = append(layout.Journaled, entry.Name())
		}
	}
	return layout
}

// JournalRoot implements [machine.Machine].
func (m *Machine) JournalRoot(_ context.Context, agentName string) (string, error) {
	path := filepath.Join(m.Dir.Path(datadir.Journals), agentName)
	return path, os.MkdirAll(path, 0o700)
}
