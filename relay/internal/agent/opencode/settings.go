package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"commander/relay/internal/agent"
	"commander/shared/fault"
	"commander/shared/model"
)

// The first two modes are OpenCode's own agents, with the permissions that its settings give them. A fresh OpenCode
// runs commands and edits files without asking.
const (
	modeBuild = "build"
	modePlan  = "plan"
	modeAsk   = "ask"  // before every command, edit and fetch
	modeAuto  = "auto" // approves all that is not denied
)

var (
	modes = []string{modeBuild, modePlan, modeAsk, modeAuto}

	modelFlags = agent.Flags{Valued: []string{"--model", "-m"}}
	agentFlags = agent.Flags{Valued: []string{"--agent"}}
	autoFlags  = agent.Flags{Bare: []string{"--auto"}}
)

// checkModel refuses what OpenCode would only warn of, before it went on with another model.
func checkModel(name string) error {
	provider, id, _ := strings.Cut(name, "/")
	if name != "" && (provider == "" || id == "") {
		return fault.Invalid("OpenCode names a model as PROVIDER/MODEL, not as %q; `opencode models` lists them", name)
	}
	return nil
}

func withMode(env agent.Environment, mode string) agent.Environment {
	if mode != modeAsk {
		return env
	}
	return env.With("OPENCODE_PERMISSION", `{"bash":"ask","edit":"ask","webfetch":"ask"}`)
}

// settingArgs returns the extra arguments, with the model and mode in force in place of any that they name.
func settingArgs(l agent.Launch) []string {
	args := l.Args
	if l.Model != "" {
		args = slices.Concat(agent.Flag("--model", l.Model), modelFlags.Strip(args))
	}
	switch l.PermissionMode {
	case modeBuild, modePlan:
		return slices.Concat([]string{"--agent", l.PermissionMode}, agentFlags.Strip(args))
	case modeAuto:
		return slices.Concat(autoFlags.Bare, autoFlags.Strip(args))
	}
	return args
}

// modeAfter returns the mode of a process that had one, and has since sent a prompt to one of OpenCode's agents.
// Asking and approving last as long as the process, whatever the agent.
func modeAfter(had, openCodeAgent string) string {
	isLasting := had == modeAsk || had == modeAuto
	isAMode := openCodeAgent == modeBuild || openCodeAgent == modePlan
	if isLasting || !isAMode {
		return had
	}
	return openCodeAgent
}

// Chooses implements [agent.Adjustable].
func (Agent) Chooses(args []string) (model, mode bool) {
	return modelFlags.In(args), agentFlags.In(args) || autoFlags.In(args)
}

// Consistent implements [agent.Adjustable].
func (Agent) Consistent(o model.Options) error {
	err := modelFlags.Agree(o.Args, o.Model)
	switch {
	case o.PermissionMode == modeAsk && autoFlags.In(o.Args):
		return fault.Invalid("the arguments have --auto, but %s was chosen beside them; give only one", modeAsk)
	case o.PermissionMode == modeBuild, o.PermissionMode == modePlan:
		return cmp.Or(err, agentFlags.Agree(o.Args, o.PermissionMode))
	}
	return err
}

// Unconfined implements [agent.Adjustable].
func (Agent) Unconfined(mode string) bool { return mode == modeAuto }

// Transcript implements [agent.Adjustable]. A live process is followed through its title, since only a server writes
// the journal.
func (Agent) Transcript(agent.Root, uuid.UUID, string) string { return "" }

// Watch implements [agent.Adjustable].
func (Agent) Watch() agent.Watcher { return watcher{} }

type watcher struct{}

// Record reads the model and agent that a prompt was sent to.
func (watcher) Record(s model.Settings, line []byte) model.Settings {
	info := gjson.GetBytes(line, "info")
	if info.Get("role").Str != "user" {
		return s
	}
	name := info.Get("model.providerID").Str + "/" + info.Get("model.modelID").Str
	if checkModel(name) == nil {
		s.Model = name
	}
	s.PermissionMode = modeAfter(s.PermissionMode, info.Get("agent").Str)
	return s
}

func (watcher) Screen(s model.Settings, _ string, _ bool) model.Settings { return s }

func (watcher) Process(s model.Settings, _ agent.Process) model.Settings { return s }
