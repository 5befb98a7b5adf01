// Package opencode launches and observes OpenCode.
//
// OpenCode tells a terminal neither its conversation nor its state, so each launch loads a small plugin into its
// interface, plugin.js. That puts the conversation in the title, and describes the prompt and any request in status
// reports. Conversations are in a database, from which package journal makes transcripts.
package opencode

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/opencode/journal"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
	"commander/shared/transcript"
)

// Agent is OpenCode.
type Agent struct{}

const (
	passwordVariable = "OPENCODE_SERVER_PASSWORD"
	configVariable   = "OPENCODE_TUI_CONFIG"
	// launchVariable tells the plugin how the process was started.
	launchVariable = "OPENCODE_COMMANDER_LAUNCH"
)

var traits = agent.Traits{
	Name:          "opencode",
	Title:         "OpenCode",
	Icon:          "braces",
	Program:       "opencode",
	Package:       "opencode-ai",
	Tested:        "1.19.5",
	Surfaces:      []string{model.Terminal, model.Chat},
	Modes:         modes,
	Can:           agent.Everything,
	HomeFolder:    ".local/share/opencode",
	RootVariable:  "XDG_DATA_HOME",
	BelowVariable: "opencode",
	Leaves: "OpenCode keeps its prompts in its prompt history, and its snapshots and long tool outputs " +
		"in its data folder.",
	Markers: []string{"OPENCODE", "OPENCODE_PID", "AGENT", launchVariable},
	SignIn:  []string{"OPENCODE_API_KEY"},
}

// Traits implements [agent.Agent].
func (Agent) Traits() agent.Traits { return traits }

// Command implements [agent.Agent].
func (a Agent) Command(l agent.Launch) (agent.Command, error) {
	// The last two would start it without the plugin.
	err := agent.CheckArgs(l.Args, "--session", "-s", "--continue", "-c", "--fork", "--prompt", "--pure", "--mini")
	if err := cmp.Or(err, agent.CheckMode(l.PermissionMode, traits, modes), checkModel(l.Model)); err != nil {
		return agent.Command{}, err
	}
	env := withMode(a.RootEnv(l.Env, l.Root), l.PermissionMode)
	// Its settings or arguments may open a port, on which anybody could otherwise run commands.
	if env.Get(passwordVariable) == "" {
		env = env.With(passwordVariable, rand.Text())
	}

	if l.Kind == model.Attach {
		return agent.Command{}, agent.NotOurWorker(traits, l)
	}
	if l.Surface == model.Chat {
		return chatCommand(l, env)
	}

	var conversation []string
	switch l.Kind {
	case model.Resume:
		conversation = []string{"--session", l.NativeID}
	case model.Fork:
		conversation = []string{"--session", l.NativeID, "--fork"}
	}
	// Its own flag for a first prompt works only in a new conversation.
	launch, _ := json.Marshal(map[string]string{"kind": l.Kind, "prompt": l.Prompt}) // only strings
	env = env.With(launchVariable, string(launch))
	env = env.With(configVariable, filepath.Join(l.OwnDir, configFile))
	env = env.With("OPENCODE_DISABLE_TERMINAL_TITLE", "1")
	return agent.Command{Argv: slices.Concat([]string{"opencode"}, conversation, settingArgs(l)), Env: env}, nil
}

// RootEnv implements [agent.Journaled]. OpenCode has no variable for its folder alone. One that is not named as it
// would name it gets only the database, and shares the sign-in.
func (Agent) RootEnv(env agent.Environment, root agent.Root) agent.Environment {
	if root.Named && filepath.Base(root.Path) == traits.BelowVariable {
		env = env.With(traits.RootVariable, filepath.Dir(root.Path))
	}
	return env.With("OPENCODE_DB", filepath.Join(root.Path, journal.DatabaseName))
}

// Journal implements [agent.Journaled].
func (Agent) Journal(root agent.Root, dir string) agent.Journal { return journal.New(root.Path, dir) }

//go:embed plugin.js
var plugin []byte

const (
	pluginFile = "plugin.js"
	configFile = "tui.json"
)

// Prepare implements [agent.Preparer]. It writes the plugin, and puts back what the database lacks of a conversation.
func (Agent) Prepare(ctx context.Context, l agent.Launch, run agent.Runner) (fork string, err error) {
	address := url.URL{Scheme: "file", Path: filepath.Join(l.OwnDir, pluginFile)}
	config, _ := json.Marshal(map[string][]string{"plugin": {address.String()}}) // only strings
	err = errors.Join(
		os.MkdirAll(l.Root.Path, 0o700),
		agent.Provide(address.Path, plugin),
		agent.Provide(filepath.Join(l.OwnDir, configFile), config),
		provideInstructions(l),
	)
	if err != nil {
		return "", err
	}
	if err := provideDatabase(ctx, l, run); err != nil {
		return "", err
	}
	importer := journal.Importer{Root: l.Root.Path, Dir: l.OwnDir, WorkDir: l.Dir, Run: run}
	switch l.Kind {
	case model.Resume:
		return "", importer.PutBack(ctx, l.NativeID)
	case model.Fork:
		return importer.Fork(ctx, l.NativeID)
	}
	return "", nil
}

// creatingDatabase is held while a launch makes sure that there is one.
var creatingDatabase sync.Mutex

// provideDatabase has OpenCode create its database if there is none yet. Of two that start together without one, as
// a task's attempts do, the slower exits because the tables are there already.
func provideDatabase(ctx context.Context, l agent.Launch, run agent.Runner) error {
	creatingDatabase.Lock()
	defer creatingDatabase.Unlock()
	if _, err := os.Stat(filepath.Join(l.Root.Path, journal.DatabaseName)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return run(ctx, l.Dir, "db", "select 1")
}

// Observe implements [agent.Agent]. The plugin's title is "opencode ID [AGENT MODEL]". Between a /new and its first
// prompt, the id is one that names no conversation.
func (Agent) Observe(p agent.Process) (report surface.Report) {
	words := strings.Fields(p.Title)
	if len(words) < 2 || words[0] != traits.Name || !strings.HasPrefix(words[1], "ses_") {
		return report
	}
	report.Conversation = transcript.ConversationKey(words[1])
	if len(words) == 4 {
		report.PermissionMode = modeAfter(p.Launch.PermissionMode, words[2])
		report.Model = words[3]
	}
	return report
}

// Holders implements [agent.Agent]. OpenCode takes no lock, and leaves no sign of which conversation a process is on.
func (Agent) Holders(agent.Root) ([]model.Holder, error) { return nil, nil }

// Daemons implements [agent.Agent].
func (Agent) Daemons(agent.Root) proc.Spared { return proc.Spared{} }
