package hosts

import (
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/agent/registry"
	"commander/relay/internal/host/proc"
	"commander/shared/model"
)

// Holders implements [machine.Processes].
func (h *Hosts) Holders() ([]model.Holder, map[string]error) {
	var holders []model.Holder
	troubles := map[string]error{}
	for _, root := range h.Roots {
		a := registry.Named(root.Agent)
		if a == nil { // only a session can hold a conversation of an agent from agents.toml
			continue
		}
		found, err := a.Holders(root)
		if err != nil {
			troubles[root.Path] = err
		}
		holders = append(holders, found...)
	}

	byLeader := map[int]ownRun{}
	h.mu.Lock()
	for _, r := range h.runs {
		if r.Converses && r.Ending == nil {
			byLeader[r.PID] = ownRun{session: r.Session, conversation: r.Conversation}
		}
	}
	h.mu.Unlock()
	return attributeTo(byLeader, holders, proc.Lineage), troubles
}

// ownRun is a process that one of our sessions started.
type ownRun struct {
	session      uuid.UUID
	conversation uuid.UUID
}

// attributeTo marks the holders that descend from the runs with these leaders. A session's row already says which
// conversation it is on, so that entry is dropped. Codex also holds the threads that it was on before, and those are
// the session's too.
func attributeTo(byLeader map[int]ownRun, holders []model.Holder, lineage func(int) []proc.Process) []model.Holder {
	others := []model.Holder{}
	for _, h := range holders {
		if h.Kind != model.HeldByTerminal {
			others = append(others, h)
			continue
		}
		line := lineage(h.PID)
		if isOwnHold(byLeader, h, line) {
			continue
		}
		if len(line) > 0 {
			if own, ok := byLeader[line[0].Session]; ok {
				h = model.Holder{Conversation: h.Conversation, Kind: model.HeldBySession, SessionID: &own.session}
			}
		}
		others = append(others, h)
	}
	return others
}

// isOwnHold reports whether h is a run's hold on the conversation that it is on.
func isOwnHold(byLeader map[int]ownRun, h model.Holder, line []proc.Process) bool {
	for leader, own := range byLeader {
		// By descent, because a wrapper may give the CLI a terminal session of its own.
		descends := slices.ContainsFunc(line, func(p proc.Process) bool { return p.Session == leader })
		// A lock has one holder, so where the system gives no pid, it is that of the run on the conversation.
		if own.conversation == h.Conversation && (descends || h.PID == 0) {
			return true
		}
	}
	return false
}
