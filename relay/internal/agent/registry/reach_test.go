package registry_test

import (
	"testing"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/custom"
	"commander/relay/internal/agent/registry"
	"commander/shared/model"
)

func kin(name, mode string, tuning model.Tuning) agent.Kin {
	a := registry.Named(name)
	if a == nil {
		a = custom.Undefined(name)
	}
	return agent.Kin{Agent: a, Settings: model.Settings{PermissionMode: mode, Tuning: tuning}}
}

func TestAChildsModeIsNeverWiderThanItsParents(t *testing.T) {
	const refused = "refused"
	edits, plans := model.Tuning{Sandbox: "workspace-write"}, model.Tuning{Planning: true}
	for _, c := range []struct {
		parent, parentMode string
		tuning             model.Tuning
		child, asked, want string
	}{
		{parent: "claude", child: "claude", want: "default"},
		{parent: "claude", parentMode: "dontAsk", child: "claude", want: "dontAsk"},
		{parent: "claude", parentMode: "plan", child: "claude", asked: "default", want: refused},
		{parent: "claude", parentMode: "default", child: "codex", want: "read-only"},
		{parent: "claude", parentMode: "default", child: "codex", asked: "workspace-write", want: refused},
		{parent: "claude", parentMode: "auto", child: "gemini", want: "auto_edit"},
		{parent: "claude", parentMode: "acceptEdits", child: "opencode", want: "ask"},
		{parent: "claude", parentMode: "plan", child: "opencode", want: refused},
		{parent: "claude", parentMode: "bypassPermissions", child: "opencode", want: "build"},
		{parent: "claude", parentMode: "bypassPermissions", child: "codex", asked: "read-only", want: "read-only"},
		{parent: "claude", parentMode: "bypassPermissions", child: "mine", want: refused},
		{parent: "codex", child: "claude", want: "plan"},
		{parent: "codex", parentMode: "never", tuning: edits, child: "claude", want: "acceptEdits"},
		{parent: "codex", parentMode: "workspace-write", tuning: plans, child: "codex", want: "read-only"},
		{parent: "opencode", parentMode: "plan", child: "opencode", want: "plan"},
		{parent: "opencode", parentMode: "plan", child: "opencode", asked: "build", want: refused},
		{parent: "opencode", parentMode: "build", child: "claude", want: "default"},
		{parent: "mine", parentMode: "yolo", child: "gemini", want: "plan"},
	} {
		child, parent := kin(c.child, c.asked, model.Tuning{}), kin(c.parent, c.parentMode, c.tuning)
		settings, err := agent.Confine(child, parent, c.asked != "")
		got := settings.PermissionMode
		if err != nil {
			got = refused
		}
		if got != c.want {
			t.Errorf("%+v: got %s (%v)", c, got, err)
		}
	}
}

func TestAChildsRequestsGoToTheUserThoughItsParentsGoToAModel(t *testing.T) {
	parent := kin("codex", "workspace-write", model.Tuning{Approval: "on-request", Reviewer: "auto_review"})
	settings, err := agent.Confine(kin("codex", "", model.Tuning{}), parent, false)
	want := model.Tuning{Sandbox: "workspace-write", Approval: "on-request", Reviewer: "user"}
	if err != nil || settings.Tuning != want {
		t.Errorf("got %+v, %v", settings, err)
	}
}
