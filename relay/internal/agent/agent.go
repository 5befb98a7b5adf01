// Package agent is the seam between a session and the CLI that it runs.
//
// All that differs between agents in launching is behind [Agent], with a
// package for each. An Agent keeps no state, only reads under a root, and never
// edits the CLI's settings: what a launch needs goes in flags and environment.
package agent

import (
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

// Agent launches and observes one CLI.
type Agent interface {
	Traits() Traits
	// Command says how to carry out l. It refuses options that the CLI lacks, with a fault.
	Command(l Launch) (Command, error)
	// Observe reads what the CLI's files say about a process that was launched.
	// When unsure, it reports nothing.
	Observe(p Process) surface.Report
	// Holders lists every process that has one of root's conversations open,
	// ours included. With an error, it lists what could still be found.
	Holders(root Root) ([]model.Holder, error)
	// Daemons names the CLI's own background processes, which outlive the session that started them.
	Daemons(root Root) proc.Spared
}

// Root is one account's config directory.
type Root struct {
	model.Root
	// Named says that the user chose it, by a flag or by the agent's RootVariable.
	Named bool
}

// Launch is a decision on how to start.
type Launch struct {
	Kind string    // model.Blank, Resume, Fork or Attach
	ID   uuid.UUID // the conversation that it will be on; uuid.Nil if the CLI chooses
	From uuid.UUID // the source of a fork
	// NativeID is the agent's own id of the conversation that is resumed or forked.
	NativeID string
	// Worker is the short id to attach to.
	Worker string
	// Archived says that the CLI has put the conversation away.
	Archived bool

	model.Options
	// Equipment is that of the session's persona. See [Equipped].
	Equipment model.Equipment
	// ToolsToken is the session's own, if it has Commander's tools. The machine adds their server to the Equipment.
	ToolsToken string
	Tuning     model.Tuning
	Root       Root
	Dir        string
	// OwnDir is Commander's folder for this root, for the files that a [Preparer] writes. The machine fills it in.
	OwnDir string
	// Placed says that Args were given for an earlier start, so that any worktree which they ask for has been made.
	Placed bool
	Prompt string
	Env    Environment

	Session uuid.UUID
	// Again says that the session has had a process before.
	Again bool
	// Definition is that of an agent from agents.toml. It travels with the start, since a host never reads the file.
	Definition *Definition
}

// Command is a program with its arguments.
type Command struct {
	Argv []string
	Env  Environment
	// Before, if set, are the arguments with which the program is first run to its end.
	Before []string
	// Keys, if set, are pressed once the CLI is idle, for a setting that has no flag. The first prompt is then not
	// among the arguments, and is submitted after them.
	Keys string
	// TypesPrompt says that the first prompt is not among the arguments, and is submitted once the CLI is idle.
	TypesPrompt bool
}

// Process is a launched CLI.
type Process struct {
	PID          int
	Launch       Launch
	Started      time.Time
	Title        string    // the terminal's
	Conversation uuid.UUID // as last known
}
