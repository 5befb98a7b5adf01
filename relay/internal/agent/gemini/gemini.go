// Package gemini launches and observes Gemini CLI.
//
// Gemini tells a terminal neither its conversation nor how a turn ended, and may delete the file of one that is still
// running. So Node loads a small script into each launch, preload.cjs, which reports the first two and undoes the
// third. Package journal keeps the conversations, and hands them back for a resume or a fork.
package gemini

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/gemini/journal"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/transcript"
)

// Agent is Gemini CLI.
type Agent struct{}

const (
	// launchVariable tells the script how the process was started.
	launchVariable = "GEMINI_COMMANDER_LAUNCH"
	preloadFile    = "preload.cjs"
)

var traits = agent.Traits{
	Name:          "gemini",
	Title:         "Gemini CLI",
	Icon:          "sparkle",
	Program:       "gemini",
	Package:       "@google/gemini-cli",
	Tested:        "0.72.0",
	Surfaces:      []string{model.Terminal, model.Chat},
	Modes:         modes,
	Models:        []string{"auto", "pro", "flash", "flash-lite"},
	Can:           agent.Everything,
	HomeFolder:    ".gemini",
	RootVariable:  "GEMINI_CLI_HOME",
	BelowVariable: ".gemini",
	Leaves: "Gemini CLI keeps its prompts in the project's logs.json, and its long tool outputs, plans and " +
		"checkpoints beside that.",
	Markers: []string{"GEMINI_CLI", "GEMINI_CLI_IN_SHELL", "GEMINI_CLI_NO_RELAUNCH", launchVariable},
	SignIn: []string{
		"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_GENAI_USE_*", "GOOGLE_CLOUD_*",
		"GOOGLE_APPLICATION_CREDENTIALS",
	},
	DropsFailedPrompt: true,
}

// Traits implements [agent.Agent].
func (Agent) Traits() agent.Traits { return traits }

// Command implements [agent.Agent].
func (a Agent) Command(l agent.Launch) (agent.Command, error) {
	if err := check(l); err != nil {
		return agent.Command{}, err
	}
	env := withPreload(a.RootEnv(l.Env, l.Root), l)
	if l.Surface == model.Chat {
		return agent.Command{Argv: slices.Concat([]string{"gemini", "--acp"}, settingArgs(l)), Env: env}, nil
	}
	argv := []string{"gemini"}
	if l.Kind == model.Resume { // as a fork is, once Prepare has made it
		argv = append(argv, "--resume", l.NativeID)
	}
	// Gemini's own flag sends a first prompt before the folder is trusted, and again afterwards. In a resume it sends
	// it without the history, and the next launch then deletes the conversation.
	return agent.Command{Argv: append(argv, settingArgs(l)...), Env: env, TypesPrompt: true}, nil
}

func check(l agent.Launch) error {
	switch {
	case l.Kind == model.Attach:
		return agent.NotOurWorker(traits, l)
	case l.Root.Named && filepath.Base(l.Root.Path) != traits.BelowVariable:
		return fault.Invalid("Gemini CLI can only use a folder that is named %s, and not %s",
			traits.BelowVariable, l.Root.Path)
	}
	err := agent.CheckArgs(l.Args, "--resume", "-r", "--session-id", "--session-file",
		"--prompt", "-p", "--prompt-interactive", "-i", "--acp", "--experimental-acp")
	return cmp.Or(err, agent.CheckMode(l.PermissionMode, traits, modes))
}

// withPreload puts the script first among Node's options, from where it takes itself out again.
func withPreload(env agent.Environment, l agent.Launch) agent.Environment {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(l.OwnDir, preloadFile))
	options := `--require="` + quoted + `" ` + env.Get("NODE_OPTIONS")
	return env.With("NODE_OPTIONS", options).With(launchVariable, l.Surface+" "+l.Kind)
}

// RootEnv implements [agent.Journaled].
func (Agent) RootEnv(env agent.Environment, root agent.Root) agent.Environment {
	if !root.Named {
		return env
	}
	return env.With(traits.RootVariable, filepath.Dir(root.Path))
}

// Journal implements [agent.Journaled].
func (Agent) Journal(root agent.Root, dir string) agent.Journal { return journal.New(root.Path, dir) }

//go:embed preload.cjs
var preload []byte

// Prepare implements [agent.Preparer]. It writes the script, and puts a conversation where Gemini will look for it.
func (Agent) Prepare(_ context.Context, l agent.Launch, _ agent.Runner) (fork string, err error) {
	importer := journal.Importer{Root: l.Root.Path, Dir: l.OwnDir, WorkDir: l.Dir}
	err = errors.Join(
		agent.Provide(filepath.Join(l.OwnDir, preloadFile), preload),
		agent.Provide(filepath.Join(l.OwnDir, personaFile), personaScript),
	)
	switch {
	case err != nil:
		return "", err
	case l.Kind == model.Resume:
		return "", importer.PutBack(l.NativeID)
	case l.Kind == model.Fork:
		return importer.Fork(l.NativeID)
	}
	return "", nil
}

// Observe implements [agent.Agent]. The script's title is "gemini ID".
func (Agent) Observe(p agent.Process) (report surface.Report) {
	if id, isOurs := strings.CutPrefix(p.Title, traits.Name+" "); isOurs {
		report.Conversation = transcript.ConversationKey(id)
	}
	return report
}

// Holders implements [agent.Agent]. Gemini takes no lock, and does not keep its transcript open.
func (Agent) Holders(agent.Root) ([]model.Holder, error) { return nil, nil }

// Daemons implements [agent.Agent].
func (Agent) Daemons(agent.Root) proc.Spared { return proc.Spared{} }
