// Package local is the [machine.Machine] that this process runs on.
package local

import (
	"context"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/files"
	"commander/relay/internal/machine/folders"
	"commander/relay/internal/machine/handoff"
	"commander/relay/internal/machine/hosts"
	"commander/relay/internal/machine/journals"
	"commander/relay/internal/machine/programs"
	"commander/relay/internal/machine/upload"
	"commander/shared/model"
)

// Machine is this computer.
type Machine struct {
	Dir datadir.Dir
	// Env is the environment of sessions, and of git with its hooks.
	Env agent.Environment
	// Hosts hold its processes.
	Hosts *hosts.Hosts
	// Registry has its agents.
	Registry *registry.Registry
	// Roots and Chosen are those of its [machine.Layout].
	Roots  []agent.Root
	Chosen []string

	disk     files.Disk
	journals *journals.Files // nil until KeepJournals
	versions programs.Versions
}

var _ machine.Machine = (*Machine)(nil)

// Processes implements [machine.Machine].
func (m *Machine) Processes() machine.Processes { return m.Hosts }

// Uploads implements [machine.Machine].
func (m *Machine) Uploads() machine.Uploads { return upload.Dir(m.Dir.Path(datadir.Uploads)) }

// Briefs implements [machine.Machine].
func (m *Machine) Briefs() machine.Briefs { return handoff.Dir(m.Dir.Path(datadir.Briefs)) }

// Catalog implements [machine.Machine].
func (m *Machine) Catalog() machine.Catalog { return m.Registry }

// CheckUp implements [machine.Machine].
func (m *Machine) CheckUp(ctx context.Context) (model.Checkup, error) {
	agents, problems := m.Registry.All()
	return model.Checkup{
		Programs:      programs.Check(ctx, m.Env, agents),
		SearchPath:    m.Env.Get("PATH"),
		Hosts:         m.Hosts.List(),
		AgentProblems: problems,
	}, nil
}

// Agents implements [machine.Machine].
func (m *Machine) Agents(ctx context.Context, withVersions bool) model.Agents {
	agents, problems := m.Registry.All()
	if withVersions {
		m.versions.Learn(ctx, m.Env, agents)
	}
	return model.Agents{Agents: m.versions.Describe(m.Env, agents), Problems: append([]string{}, problems...)}
}

// Folders implements [machine.Machine].
func (m *Machine) Folders() machine.Folders { return directories{folders.Home(m.Env.Get("HOME"))} }

type directories struct{ folders.Home }

func (directories) Check(path string) error { return folders.Check(path) }

func (directories) Mark(path string) (model.FolderMark, error) { return folders.Mark(path) }
