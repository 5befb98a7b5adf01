package codex

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/shared/model"
)

// Watch implements [agent.Adjustable].
func (Agent) Watch() agent.Watcher { return watcher{} }

// watcher reads the rollout, which has each change at once. Before the first prompt there is only the screen.
type watcher struct{}

// threadSettings are in each turn_context and thread_settings_applied.
type threadSettings struct {
	Model    string
	Cwd      string
	Approval string                `json:"approval_policy"`
	Reviewer string                `json:"approvals_reviewer"`
	Policy   struct{ Type string } `json:"sandbox_policy"`
	Active   struct{ ID string }   `json:"active_permission_profile"`
	Profile  struct {
		Type       string
		FileSystem struct{ Entries []access } `json:"file_system"`
	} `json:"permission_profile"`
	Collaboration struct {
		Mode     string
		Settings struct {
			Effort string `json:"reasoning_effort"`
		}
	} `json:"collaboration_mode"`
}

type access struct{ Access string }

// confinement returns the built-in sandbox or else the user's own profile. It returns neither for what it cannot name.
func (t threadSettings) confinement() (sandbox, profile string) {
	entries := t.Profile.FileSystem.Entries
	switch {
	case t.Active.ID != "" && !strings.HasPrefix(t.Active.ID, ":"):
		return "", t.Active.ID
	case slices.Contains(sandboxes, t.Policy.Type):
		return t.Policy.Type, ""
	case t.Profile.Type == "disabled":
		return fullAccess, ""
	case slices.Contains(entries, access{"write"}):
		return workspaceWrite, ""
	case len(entries) > 0:
		return readOnly, ""
	}
	return "", ""
}

func (watcher) Record(s model.Settings, line []byte) model.Settings {
	var r struct {
		Type    string
		Payload struct {
			threadSettings
			Applied *threadSettings `json:"thread_settings"`
		}
	}
	_ = json.Unmarshal(line, &r) // a field of another type stays empty
	now := r.Payload.Applied
	if r.Type == "turn_context" {
		now = &r.Payload.threadSettings
	}
	if now == nil {
		return s
	}
	s.Model = cmp.Or(now.Model, s.Model)
	s.Cwd = cmp.Or(now.Cwd, s.Cwd)
	if mode := now.Collaboration.Mode; mode != "" || r.Type == "turn_context" {
		s.Tuning.Planning = mode == "plan"
	}
	if now.Collaboration.Mode == "default" { // Plan mode has an effort of its own
		s.Tuning.Effort = now.Collaboration.Settings.Effort
	}
	sandbox, profile := now.confinement()
	return confine(s, model.Tuning{Sandbox: sandbox, Profile: profile, Approval: now.Approval, Reviewer: now.Reviewer})
}

// confine returns s with the permissions of t. Its mode stays for as long as it is true.
func confine(s model.Settings, t model.Tuning) model.Settings {
	t.Planning, t.Effort = s.Tuning.Planning, s.Tuning.Effort
	s.Tuning = t
	if s.PermissionMode == "" || s.PermissionMode != t.Approval {
		s.PermissionMode = cmp.Or(t.Sandbox, "default")
	}
	return s
}

// presets are the choices of /permissions.
var presets = map[string]model.Tuning{
	"Read Only":        {Sandbox: readOnly, Approval: onRequest, Reviewer: "user"},
	"Ask for approval": {Sandbox: workspaceWrite, Approval: onRequest, Reviewer: "user"},
	"Approve for me":   {Sandbox: workspaceWrite, Approval: onRequest, Reviewer: "auto_review"},
	"Full Access":      {Sandbox: fullAccess, Approval: never, Reviewer: "user"},
}

var modelNotice = regexp.MustCompile(`^• Model changed to (\S+)(?: (minimal|low|medium|high|xhigh))?$`)

func (watcher) Screen(s model.Settings, screen string, written bool) model.Settings {
	if written { // and a model's reply could pass for a notice
		return s
	}
	for line := range strings.Lines(screen) {
		line = strings.TrimRight(line, " \n")
		choice, chosen := strings.CutPrefix(line, "• Permission selection requested: ")
		if preset, known := presets[choice]; chosen && known {
			s = confine(s, preset)
		}
		if found := modelNotice.FindStringSubmatch(line); found != nil {
			s.Model, s.Tuning.Effort = found[1], found[2]
		}
		if dir, moved := strings.CutPrefix(line, "• Working directory changed to: "); moved {
			s.Cwd = dir
		}
	}
	// A dialog hides the footer, which then says nothing either way.
	screen = strings.TrimSpace(screen)
	footer := screen[strings.LastIndex(screen, "\n")+1:]
	if strings.Contains(footer, "Plan mode") || strings.Contains(footer, "? for shortcuts") {
		s.Tuning.Planning = strings.Contains(footer, "Plan mode")
	}
	return s
}

func (watcher) Process(s model.Settings, _ agent.Process) model.Settings { return s }
