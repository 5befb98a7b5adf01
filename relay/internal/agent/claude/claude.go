// Package claude launches and observes Claude Code.
//
// Commander chooses the id of every new conversation. From then on the CLI's
// sessions/<pid>.json says which conversation the process is on, and
// daemon/roster.json which ones its background workers hold.
package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/shared/fault"
	"commander/shared/model"
)

// Agent is Claude Code.
type Agent struct{}

var traits = agent.Traits{
	Name:         "claude",
	Title:        "Claude",
	Icon:         "asterisk",
	Program:      "claude",
	Package:      "@anthropic-ai/claude-code",
	Tested:       "2.1.358",
	Surfaces:     []string{model.Terminal, model.Chat},
	Modes:        Modes,
	Models:       []string{"opus", "sonnet", "haiku"},
	Can:          agent.Everything,
	RootVariable: "CLAUDE_CONFIG_DIR",
	HomeFolder:   ".claude",
	TakesID:      true,
	Leaves:       "Claude Code keeps what you typed in its history.jsonl, and may keep file snapshots, plans and logs.",
	SignIn:       []string{"ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*"},
	// By name, because the prefix CLAUDE_CODE_ also covers the user's own settings.
	Markers: []string{
		"CLAUDECODE",
		"CLAUDE_PID",
		"CLAUDE_EFFORT",
		"AI_AGENT",
		"CLAUDE_CODE_CHILD_SESSION",
		"CLAUDE_CODE_SESSION_ID",
		"CLAUDE_CODE_ENTRYPOINT",
		"CLAUDE_CODE_EXECPATH",
		"CLAUDE_CODE_SESSION_ATTENDED",
		"CLAUDE_CODE_MESSAGING_SOCKET",
		"CLAUDE_CODE_MESSAGING_TOKEN",
		"CLAUDE_CODE_CHILD_NOTES_DIR",
		"CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
		"CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
	},
}

// Modes are the permission modes. The CLI reports manual as default.
var Modes = []string{"default", "manual", "acceptEdits", "auto", "plan", "dontAsk", "bypassPermissions"}

var (
	reservedArgs = []string{
		"--session-id", "--resume", "-r", "--continue", "-c", "--fork-session", "--bg",
		"--print", "-p", "--input-format", "--output-format",
	}
	chatArgs = []string{
		"-p",
		"--input-format", "stream-json",
		"--output-format", "stream-json",
		"--verbose",
		"--include-partial-messages",
		"--permission-prompt-tool", "stdio",
	}
)

// Traits implements [agent.Agent].
func (Agent) Traits() agent.Traits { return traits }

// Command implements [agent.Agent].
func (Agent) Command(l agent.Launch) (agent.Command, error) {
	if err := agent.CheckArgs(l.Args, reservedArgs...); err != nil {
		return agent.Command{}, err
	}
	if err := agent.CheckMode(l.PermissionMode, traits, Modes); err != nil {
		return agent.Command{}, err
	}
	cmd := agent.Command{Env: rootEnv(l)}
	var conversation []string
	switch l.Kind {
	case model.Attach:
		if l.Prompt != "" {
			return cmd, fault.Conflict("the conversation is running in the background worker %s, which takes no "+
				"first prompt; attach without one, or fork the conversation", l.Worker)
		}
		cmd.Argv = []string{"claude", "attach", l.Worker}
		return cmd, nil
	case model.Resume:
		conversation = []string{"--resume", l.ID.String()}
	case model.Fork:
		conversation = []string{"--resume", l.From.String(), "--fork-session", "--session-id", l.ID.String()}
	default:
		conversation = []string{"--session-id", l.ID.String()}
	}
	if !strings.Contains(l.Prompt, " ") {
		l.Prompt += " " // which the CLI drops; without it, a word such as "agents" runs a subcommand
	}
	last := agent.Operand(l.Prompt)
	if l.Surface == model.Chat {
		last = chatArgs // the first prompt is its first message
	}
	cmd.Argv = slices.Concat([]string{"claude"}, conversation, settingArgs(l), last)
	return cmd, nil
}

// rootEnv returns the launch's environment, set so that the CLI uses the launch's root.
func rootEnv(l agent.Launch) agent.Environment {
	// On macOS the text itself, down to a final slash, names the keychain item that has the sign-in.
	spelled := l.Env.Get(traits.RootVariable)
	if spelled != "" && filepath.Clean(spelled) == l.Root.Path {
		return l.Env
	}
	if needsVariable(l) {
		return l.Env.With(traits.RootVariable, l.Root.Path)
	}
	return l.Env.Without(traits.RootVariable)
}

// needsVariable says whether to set CLAUDE_CONFIG_DIR. Setting it also moves
// .claude.json into the root, which would sign out a user who names ~/.claude
// as one account among several.
func needsVariable(l agent.Launch) bool {
	home := l.Env.Get("HOME")
	if !l.Root.Named || l.Root.Path != filepath.Join(home, traits.HomeFolder) {
		return l.Root.Named
	}
	isInside := exists(filepath.Join(l.Root.Path, ".claude.json"))
	isBeside := exists(filepath.Join(home, ".claude.json"))
	return isInside || !isBeside
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
