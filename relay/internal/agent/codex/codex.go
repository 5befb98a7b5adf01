// Package codex launches and observes the Codex CLI.
//
// Codex chooses its own ids. It is asked to show the start of the id in its
// title, which follows /clear, /resume and /fork, and the rest comes from the
// name of the thread's lock file. Its shared daemon is not used: that would
// keep a turn running after the session has ended, in another's environment.
package codex

import (
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/shared/model"
)

// Agent is the Codex CLI.
type Agent struct{}

var traits = agent.Traits{
	Name:         "codex",
	Title:        "Codex",
	Icon:         "hexagon",
	Program:      "codex",
	Package:      "@openai/codex",
	Tested:       "0.177.3",
	Surfaces:     []string{model.Terminal, model.Chat},
	Modes:        modes,
	Can:          agent.Everything,
	RootVariable: "CODEX_HOME",
	HomeFolder:   ".codex",
	Leaves: "Codex keeps text from it in its history.jsonl, session_index.jsonl and SQLite files, " +
		"and keeps the whole transcript while a fork starts in it.",
	SignIn:            []string{"OPENAI_*"},
	OfflineMarker:     "CODEX_SANDBOX_NETWORK_DISABLED",
	KeepsInstructions: true,
	Markers: []string{
		"CODEX_THREAD_ID",
		"CODEX_SANDBOX*",
		"CODEX_CI",
		"CODEX_MANAGED_*",
		"CODEX_INTERNAL_ORIGINATOR_OVERRIDE",
	},
}

// shiftTab turns Plan mode on.
const shiftTab = "\x1b[Z"

// Traits implements [agent.Agent].
func (Agent) Traits() agent.Traits { return traits }

// Command implements [agent.Agent].
func (Agent) Command(l agent.Launch) (agent.Command, error) {
	if err := agent.CheckArgs(l.Args, "--last", "--cd", "-C", "--remote"); err != nil {
		return agent.Command{}, err
	}
	if err := agent.CheckMode(l.PermissionMode, traits, modes); err != nil {
		return agent.Command{}, err
	}
	cmd := agent.Command{Env: l.Env.Without(traits.RootVariable)}
	if l.Root.Named {
		cmd.Env = cmd.Env.With(traits.RootVariable, l.Root.Path)
	}

	// --cd answers the question of which directory to continue in.
	var conversation []string
	switch l.Kind {
	case model.Attach:
		return cmd, agent.NotOurWorker(traits, l)
	case model.Resume:
		conversation = []string{"resume", l.ID.String(), "--cd", l.Dir}
	case model.Fork:
		conversation = []string{"fork", l.From.String(), "--cd", l.Dir}
	}
	if l.Archived {
		cmd.Before = []string{"unarchive", conversation[1]}
	}
	if l.Surface == model.Chat {
		cmd.Argv = chatArgv(l)
		return cmd, nil
	}
	if l.Tuning.Planning && l.Kind != model.Resume { // only a resume keeps Plan mode by itself
		cmd.Keys, l.Prompt = shiftTab, ""
	}
	if strings.HasPrefix(l.Prompt, "!") {
		l.Prompt = " " + l.Prompt // or it would run as a shell command
	}
	cmd.Argv = slices.Concat(
		[]string{"codex"},
		conversation,
		[]string{"--no-daemon", "-c", `tui.terminal_title=["thread-id"]`},
		settingArgs(l),
		agent.Operand(l.Prompt),
	)
	return cmd, nil
}
