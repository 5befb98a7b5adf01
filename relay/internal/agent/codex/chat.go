package codex

import (
	"cmp"
	"slices"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/codex/appserver"
	"commander/relay/internal/agent/driver"
)

// Drive implements [agent.Chatter].
func (Agent) Drive(c driver.Chat, l agent.Launch) driver.Driver {
	t := tuningOf(l)
	if l.PermissionMode == "" && bypassFlags.In(l.Args) {
		t.Sandbox = cmp.Or(t.Sandbox, fullAccess)
		t.Approval = cmp.Or(t.Approval, never)
	}
	if t.Profile == "" {
		t.Sandbox = cmp.Or(t.Sandbox, sandboxFlags.Value(l.Args))
	}
	t.Approval = cmp.Or(t.Approval, approvalFlags.Value(l.Args))
	return appserver.New(c, appserver.Config{
		Dir:    l.Dir,
		Kind:   l.Kind,
		From:   l.From,
		Model:  cmp.Or(l.Model, modelFlags.Value(l.Args)),
		Tuning: t,
	})
}

// chatArgv leaves out the terminal's flags that the driver passes on. Codex itself refuses any other that it
// lacks here.
func chatArgv(l agent.Launch) []string {
	extra := l.Args
	for _, flags := range []agent.Flags{modelFlags, bypassFlags, approvalFlags, {Valued: sandboxFlags.Valued}} {
		extra = flags.Strip(extra)
	}
	if l.Placed {
		extra = worktreeFlags.Strip(extra)
	}
	return slices.Concat([]string{"codex", "app-server"}, extra)
}
