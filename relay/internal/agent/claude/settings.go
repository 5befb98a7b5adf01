package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/shared/model"
	"commander/shared/transcript"
)

const (
	bypassMode = "bypassPermissions"
	bypassFlag = "--dangerously-skip-permissions"
)

var (
	modelFlags    = agent.Flags{Valued: []string{"--model"}}
	modeFlags     = agent.Flags{Valued: []string{"--permission-mode"}, Bare: []string{bypassFlag}}
	worktreeFlags = agent.Flags{Valued: []string{"--worktree", "-w"}}
)

// settingArgs returns the arguments for a launch's settings, then those of its extra ones that do not undo them.
func settingArgs(l agent.Launch) []string {
	extra := l.Args
	if l.Model != "" {
		extra = modelFlags.Strip(extra)
	}
	if l.PermissionMode != "" {
		extra = modeFlags.Strip(extra)
		if slices.Contains(l.Args, bypassFlag) {
			extra = append(extra, "--allow-dangerously-skip-permissions") // the user can still switch to it
		}
	}
	if l.Placed {
		extra = worktreeFlags.Strip(extra)
	}
	return slices.Concat(agent.Flag("--model", l.Model), agent.Flag("--permission-mode", l.PermissionMode), extra)
}

// Chooses implements [agent.Adjustable].
func (Agent) Chooses(args []string) (model, mode bool) {
	return modelFlags.In(args), modeFlags.In(args)
}

// Consistent implements [agent.Adjustable].
func (Agent) Consistent(o model.Options) error {
	return cmp.Or(modelFlags.Agree(o.Args, o.Model), modeFlags.Agree(o.Args, o.PermissionMode))
}

// Unconfined implements [agent.Adjustable].
func (Agent) Unconfined(mode string) bool { return mode == bypassMode }

// Transcript implements [agent.Adjustable]. A resumed conversation stays filed under the folder that it began in.
func (Agent) Transcript(root agent.Root, conversation uuid.UUID, dir string) string {
	projects := filepath.Join(root.Path, "projects")
	fileIn := func(population string) string {
		file := filepath.Join(projects, population, conversation.String()+".jsonl")
		if !exists(file) {
			return ""
		}
		return file
	}
	if file := fileIn(transcript.Population(dir)); file != "" {
		return file
	}
	populations, _ := os.ReadDir(projects) // there is none before the first prompt
	for _, population := range populations {
		if file := fileIn(population.Name()); file != "" {
			return file
		}
	}
	return ""
}
