package appserver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/model/wire"
)

// planMode is offered beside the sandboxes. It leaves the sandbox as it is.
const planMode = "plan"

var modeChoices = []wire.ModelChoice{
	{Value: "read-only", DisplayName: "Read only"},
	{Value: "workspace-write", DisplayName: "Edit the workspace"},
	{Value: planMode, DisplayName: "Plan"},
	{Value: "danger-full-access", DisplayName: "Full access"},
}

// modeChanges has what each mode changes. A sandbox is named by its built-in profile, which heeds the user's settings.
var modeChanges = map[string]object{
	"read-only":          {"permissions": ":read-only"},
	"workspace-write":    {"permissions": ":workspace"},
	"danger-full-access": {"permissions": ":danger-full-access"},
	"on-request":         {"approvalPolicy": "on-request"},
	"never":              {"approvalPolicy": "never"},
	planMode:             {},
}

var sandboxNames = map[string]string{
	"readOnly": "read-only", "workspaceWrite": "workspace-write", "dangerFullAccess": "danger-full-access",
}

// settings are a thread's. Some have one name when it is opened, and another when they change.
type settings struct {
	Model                   string
	ApprovalPolicy          string
	ApprovalsReviewer       string
	Sandbox, SandboxPolicy  struct{ Type string }
	ActivePermissionProfile struct{ ID string }
	Effort, ReasoningEffort string
	CollaborationMode       struct{ Mode string }
}

// catalogued is a model that Codex offers.
type catalogued struct{ Model, DisplayName, Description string }

// threadParams has the settings that were chosen. A thread that is opened again would otherwise keep its own.
func (c Config) threadParams() object {
	params := object{
		"cwd":               c.Dir,
		"model":             c.Model,
		"sandbox":           c.Tuning.Sandbox,
		"permissions":       c.Tuning.Profile,
		"approvalPolicy":    c.Tuning.Approval,
		"approvalsReviewer": c.Tuning.Reviewer,
	}
	maps.DeleteFunc(params, func(_ string, value any) bool { return value == "" })
	if c.Tuning.Effort != "" {
		params["config"] = object{"model_reasoning_effort": c.Tuning.Effort}
	}
	return params
}

// setUp turns Plan mode on or off, which opening a thread cannot, before any prompt is sent.
func (s *session) setUp() {
	ready := func(_ struct{}, failure *driver.RPCError) {
		if failure != nil {
			s.abort("could not set its mode", failure)
			return
		}
		s.isReady = true
		s.chat.Ready()
		s.next()
	}
	wantsPlan := s.config.Tuning.Planning
	if wantsPlan == s.tuning.Planning {
		ready(struct{}{}, nil)
		return
	}
	params := object{"threadId": s.thread, "collaborationMode": s.collaboration(wantsPlan, s.model)}
	driver.Invoke(s.rpc, "thread/settings/update", params, ready)
}

func (s *session) listModels() {
	driver.Invoke(s.rpc, "model/list", object{}, func(list struct{ Data []catalogued }, _ *driver.RPCError) {
		var models []wire.ModelChoice // without a list, a model can still be named
		for _, m := range list.Data {
			choice := wire.ModelChoice{Value: m.Model, DisplayName: m.DisplayName, Description: m.Description}
			models = append(models, choice)
		}
		s.chat.Offer(models, modeChoices)
	})
}

func (s *session) settingsUpdated(n notice) error {
	if n.ThreadSettings.Model == "" {
		return driver.ErrBroken
	}
	s.takeSettings(n.ThreadSettings)
	return nil
}

func (s *session) takeSettings(now settings) {
	t := model.Tuning{
		Sandbox:  sandboxNames[cmp.Or(now.Sandbox.Type, now.SandboxPolicy.Type)],
		Approval: now.ApprovalPolicy,
		Reviewer: now.ApprovalsReviewer,
		Planning: now.CollaborationMode.Mode == planMode,
		Effort:   cmp.Or(now.Effort, now.ReasoningEffort),
	}
	if profile := now.ActivePermissionProfile.ID; profile != "" && !strings.HasPrefix(profile, ":") {
		t.Sandbox, t.Profile = "", profile
	}
	s.model, s.tuning = now.Model, t
	s.chat.Tune(t)

	mode := cmp.Or(t.Sandbox, "default")
	shown := s.chat.Settings().Mode
	if t.Planning {
		mode = planMode
	} else if shown != "" && shown == t.Approval { // it is still true
		mode = shown
	}
	s.chat.ShowSettings(driver.Settings{Model: now.Model, Mode: mode})
}

// collaboration returns the parameter that turns Plan mode on or off, and leaves the effort as it is.
func (s *session) collaboration(isPlanning bool, modelName string) object {
	settings := object{"model": modelName}
	if s.tuning.Effort != "" {
		settings["reasoning_effort"] = s.tuning.Effort
	}
	if isPlanning {
		return object{"mode": planMode, "settings": settings}
	}
	return object{"mode": "default", "settings": settings}
}

func (s *session) Set(want driver.Settings) error {
	if !s.isReady {
		return driver.BadSetting("%s is still starting; try again", s.chat.Title())
	}
	params := object{}
	if want.Model != "" {
		params["model"] = want.Model
	}
	if want.Mode != "" {
		changes, isKnown := modeChanges[want.Mode]
		if !isKnown {
			return driver.NoSuchMode(s.chat, want.Mode, slices.Sorted(maps.Keys(modeChanges)))
		}
		maps.Copy(params, changes)
		params["collaborationMode"] = s.collaboration(want.Mode == planMode, cmp.Or(want.Model, s.model))
	}
	s.change(params, want)
	return nil
}

// change asks for new settings, and once Codex agrees keeps those in want for the next start.
func (s *session) change(params object, want driver.Settings) {
	params["threadId"] = s.thread
	driver.Invoke(s.rpc, "thread/settings/update", params, func(_ struct{}, failure *driver.RPCError) {
		if failure != nil {
			s.chat.Refuse(failure.Message)
			return
		}
		if want.Mode == planMode { // the tuning has it
			want.Mode = ""
		}
		s.chat.Keep(want)
		if want.Mode == "on-request" || want.Mode == "never" {
			s.chat.ShowSettings(driver.Settings{Mode: want.Mode})
		}
	})
}
