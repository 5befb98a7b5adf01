package codex

import (
	"cmp"

	"commander/relay/internal/agent"
	"commander/shared/model"
)

// An approval policy alone is no mode for a child, since it leaves the sandbox to the user's settings.
var ranks = []agent.Mode{
	agent.Exactly(readOnly, agent.Reads),
	agent.Exactly(workspaceWrite, agent.Edits),
	agent.Exactly(fullAccess, agent.Unlimited),
}

// Ranks implements [agent.Ranked].
func (Agent) Ranks() []agent.Mode { return ranks }

// Rank implements [agent.Ranked]. Plan mode, and a profile of the user's own, count as read-only.
func (Agent) Rank(s model.Settings) agent.Mode {
	t := tuningOf(agent.Launch{Options: model.Options{PermissionMode: s.PermissionMode}, Tuning: s.Tuning})
	if t.Planning {
		return ranks[0]
	}
	return agent.RankNamed(ranks, t.Sandbox)
}

// ChildTuning implements [agent.Ranked]. It names the reviewer, since the user's settings may name a model.
func (Agent) ChildTuning(mode string, parent model.Settings) model.Tuning {
	return model.Tuning{Sandbox: mode, Approval: cmp.Or(parent.Tuning.Approval, onRequest), Reviewer: "user"}
}
