package session

import (
	"context"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/server/birth"
	"commander/shared/fault"
	"commander/shared/model"
)

// takeover is the [birth.History] of a new session. An archived session on this node does not stand in its way, though
// its process lingers until a sweep parks it.
type takeover struct {
	history
	archived map[uuid.UUID]model.Session // by the conversation that each holds
}

func (h takeover) Conversation(id uuid.UUID) (birth.Conversation, error) {
	c, err := h.history.Conversation(id)
	if err != nil {
		return c, err
	}
	var rivals []model.Holder
	for _, holder := range c.Holders {
		if holder.SessionID != nil && holder.Node == h.m.Node {
			session, err := h.m.Store.Session(h.ctx, *holder.SessionID)
			if err != nil {
				return c, err
			}
			if session.State == model.StateArchived {
				h.archived[id] = session
				continue
			}
		}
		rivals = append(rivals, holder)
	}
	c.Holders = rivals
	return c, nil
}

// isAtWork reports whether ending a session's process would cut short a turn or a command. When unsure, it would.
func (m *Manager) isAtWork(ctx context.Context, id uuid.UUID) bool {
	run, isLive := m.liveRun(id)
	if !isLive {
		return false
	}
	if run.IsBusy() {
		return true
	}
	use, err := m.processes.Use(ctx, protocol.UseQuery{Run: run.ID, WithCommands: true})
	return err != nil || use.RunsCommand
}

// makeWay parks an archived session, so that a new one can have its conversation.
func (m *Manager) makeWay(ctx context.Context, archived model.Session) error {
	return m.operate(archived.ID, func(s *session) error {
		row, err := s.reconcile(ctx)
		if err != nil || !isLiveOn(row, m.Node) || row.State != model.StateArchived {
			return err
		}
		if m.isAtWork(ctx, s.id) {
			return fault.Conflict("the archived session %q (%s) is still at work on that conversation; "+
				"reopen it, with Unarchive or `commander archive --undo`, or else start blank or fork",
				row.Name, row.ID).WithCode("conversation_in_use")
		}
		return s.park(ctx)
	})
}
