package cli

import (
	"cmp"
	"context"
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" optional:"" enum:",bash,zsh,fish" default:"" help:"bash, zsh or fish. Defaults to your SHELL."`
}

func (*completionCommand) Help() string {
	return "    bash, in ~/.bashrc:                    eval \"$(commander completion bash)\"\n" +
		"    zsh, in ~/.zshrc after compinit:       eval \"$(commander completion zsh)\"\n" +
		"    fish, in ~/.config/fish/config.fish:   commander completion fish | source"
}

func (c *completionCommand) Run() error {
	if c.Shell == "" {
		c.Shell = filepath.Base(os.Getenv("SHELL"))
	}
	script, err := completionScripts.ReadFile("completion/commander." + c.Shell)
	if err != nil {
		return fault.Invalid("name the shell: bash, zsh or fish")
	}
	_, err = stdout.Write(script)
	return err
}

// completeWord is the command that the scripts run, with the words up to and including the one at the cursor.
const completeWord = "__complete"

// completeLimit is how long a Tab may wait for the server.
const completeLimit = 2 * time.Second

// suggestion is a word, and what to show beside it.
type suggestion struct{ word, about string }

// complete prints a line for each word that could be at the cursor. With none, the shell offers files.
func complete(ctx context.Context, root *kong.Node, words []string) {
	const aboutWidth = 70
	ctx, cancel := context.WithTimeout(ctx, completeLimit)
	defer cancel()
	for _, s := range completions(ctx, root, words) {
		stdout.line("%s\t%s", s.word, cut(inline(s.about), aboutWidth))
	}
}

// completions returns the whole words that the last of words could become.
func completions(ctx context.Context, root *kong.Node, words []string) (fitting []suggestion) {
	if len(words) == 0 {
		return nil
	}
	before, typed := words[:len(words)-1], words[len(words)-1]
	lead := "" // the flag, if its value is in the same word
	if name, value, hasValue := strings.Cut(typed, "="); hasValue && strings.HasPrefix(name, "--") {
		before = append(slices.Clip(before), name)
		lead, typed = name+"=", value
	}
	line := sortWords(root, before)
	if lead != "" && line.open == nil { // there is no such flag, or it takes no value
		return nil
	}
	for _, s := range line.suggest(ctx, typed) {
		isPrintable := s.word != "" && s.word == inline(s.word)
		if isPrintable && strings.HasPrefix(strings.ToLower(s.word), strings.ToLower(typed)) {
			fitting = append(fitting, suggestion{lead + s.word, s.about})
		}
	}
	return fitting
}

// suggest returns what may come next in the line, whether or not it begins with typed.
func (l *commandLine) suggest(ctx context.Context, typed string) []suggestion {
	command := l.command
	isDefault := command.Parent != nil && command.Parent.DefaultCmd == command
	switch {
	case l.open != nil:
		return l.values(ctx, l.open.Value, typed)
	case strings.HasPrefix(typed, "-"):
		return suggestFlags(command)
	case isDefault && len(l.operands) == 0: // the word may be its operand, or name another command
		return append(l.suggestOperand(ctx, typed), suggestCommands(command.Parent)...)
	}
	return append(l.suggestOperand(ctx, typed), suggestCommands(command)...)
}

func (l *commandLine) suggestOperand(ctx context.Context, typed string) []suggestion {
	operands := l.command.Positional
	if len(operands) == 0 {
		return nil
	}
	if len(l.operands) < len(operands) {
		return l.values(ctx, operands[len(l.operands)], typed)
	}
	if last := operands[len(operands)-1]; last.IsSlice() && !last.Tag.Has("text") {
		return l.values(ctx, last, typed)
	}
	return nil
}

func suggestFlags(command *kong.Node) (all []suggestion) {
	for _, f := range shownFlagsOf(command) {
		all = append(all, suggestion{"--" + f.Name, f.Help})
		if f.Tag.Negatable != "" {
			all = append(all, suggestion{word: "--no-" + f.Name})
		}
	}
	return all
}

func suggestCommands(parent *kong.Node) (all []suggestion) {
	for _, child := range parent.Children {
		if !child.Hidden {
			all = append(all, suggestion{child.Name, child.Help})
		}
	}
	return all
}

// setting returns the value of a common flag, from the line or else the environment.
func (l *commandLine) setting(name, variable string) string {
	for _, flag := range l.flags {
		if value, ok := strings.CutPrefix(flag, name+"="); ok {
			return value
		}
	}
	return os.Getenv(variable)
}

// values suggests what an enum allows, or what the tag `complete` names. A server that is away has no suggestions.
func (l *commandLine) values(ctx context.Context, v *kong.Value, typed string) (all []suggestion) {
	kind := v.Tag.Get("complete")
	if kind == "" {
		for _, word := range v.EnumSlice() {
			all = append(all, suggestion{word: word})
		}
		return all
	}
	server := remote{
		Server:  l.setting("--server", "COMMANDER_SERVER"),
		Token:   l.setting("--token", "COMMANDER_TOKEN"),
		DataDir: l.setting("--data-dir", "COMMANDER_DATA_DIR"),
	}
	if kind == "agents" {
		return suggestAgents(ctx, server, l.setting("--node", "COMMANDER_NODE"))
	}
	api, err := server.connect()
	if err != nil {
		return nil
	}
	return l.askServer(ctx, api, kind, typed)
}

// askServer suggests the things of a kind that the server has.
func (l *commandLine) askServer(ctx context.Context, api *client.Client, kind, typed string) []suggestion {
	switch kind {
	case "queued":
		return suggestQueued(ctx, api, l.operands[0])
	case "changed":
		return suggestChanged(ctx, api, l.operands[0])
	case "drafts":
		return suggestDrafts(ctx, api, l.operands[0])
	case "branches":
		project := cmp.Or(l.setting("--project", "COMMANDER_PROJECT"), ".")
		return suggestBranches(ctx, api, project)
	case "personas":
		return suggestPersonas(ctx, api)
	case "nodes":
		return suggestNodes(ctx, api)
	case "conversations":
		sessions := unambiguous(l.candidates(ctx, api, "sessions"), typed)
		return append(suggestConversations(ctx, api, typed), sessions...)
	}
	return unambiguous(l.candidates(ctx, api, kind), typed)
}

// candidates lists the things of a kind that have both names and an id. After a failure there are none.
func (l *commandLine) candidates(ctx context.Context, api *client.Client, kind string) []candidate {
	isUndo := slices.Contains(l.flags, "--undo")
	switch kind {
	case "projects":
		projects, _ := listProjects(ctx, api)
		return projectCandidates(projects)
	case "worktrees":
		return worktreeCandidates(ctx, api, isUndo)
	case "shares":
		shares, _ := listShares(ctx, api)
		return shareCandidates(shares)
	case "tasks":
		tasks, _ := listAllTasks(ctx, api)
		return taskCandidates(tasks)
	case "schedules":
		schedules, _ := listSchedules(ctx, api, nil)
		return scheduleCandidates(schedules)
	case "attempts":
		attempts, _ := listAttempts(ctx, api)
		return attemptCandidates(attempts)
	case "tokens":
		tokens, _ := listTokens(ctx, api)
		return tokenCandidates(tokens)
	}
	states := untrashed
	if l.command.Name == "rm" && isUndo {
		states = model.StateTrashed
	}
	r, _ := loadRoster(ctx, api, states)
	return r.candidates()
}

func suggestConversations(ctx context.Context, api *client.Client, typed string) (all []suggestion) {
	const most = 50
	entries, _ := listConversations(ctx, api, client.Query{"match": typed}, most) // a failure suggests nothing
	for _, c := range entries {
		all = append(all, suggestion{shortID(c.ID), c.Title})
	}
	return all
}

// unambiguous suggests each candidate's first name that fits it alone, and otherwise its id.
func unambiguous(candidates []candidate, typed string) (all []suggestion) {
	uses := map[string]int{}
	for _, c := range candidates {
		for _, name := range c.names {
			uses[name]++
		}
	}
	for _, c := range candidates {
		i := slices.IndexFunc(c.names, func(name string) bool { return uses[name] == 1 && name == inline(name) })
		if i >= 0 {
			all = append(all, suggestion{c.names[i], c.detail})
		}
		if i < 0 || typed != "" {
			all = append(all, suggestion{shortID(c.id), c.names[0]})
		}
	}
	return all
}
