package socket

import (
	"context"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model/wire"
	"commander/shared/store"
)

// Events serves /ws/events.
func (s *Server) Events(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), admitTimeout)
	token, err := s.admit(ctx, r, auth.AnyToken)
	cancel()
	if err != nil {
		s.refuse(w, err)
		return
	}
	c := &conn{token: token, eventsAt: s.BaseURL(r)}
	s.serve(w, r, c, c.sendOnly)
}

// Notice passes a change on to the sockets. It waits for the database, and never for a socket.
func (s *Server) Notice(ctx context.Context, change store.Change) {
	if change.Kind == store.TokenChanged || change.Kind == store.AnythingChanged {
		s.Recheck()
	}
	listeners := slices.DeleteFunc(s.all(), func(c *conn) bool { return c.eventsAt == "" })
	if len(listeners) == 0 {
		return
	}
	encode := s.event(ctx, change)
	if encode == nil {
		return
	}
	frames := map[string][]byte{}
	for _, c := range listeners {
		if frames[c.eventsAt] == nil {
			frames[c.eventsAt] = encode(c.eventsAt)
		}
		c.Queue.Send(frames[c.eventsAt])
	}
}

// event returns a change's frame for a client that reaches this node at base, or nil if it has none.
func (s *Server) event(ctx context.Context, change store.Change) func(base string) []byte {
	switch change.Kind {
	case store.SessionChanged:
		return s.sessionEvent(ctx, change.ID)
	case store.ProjectChanged:
		return sameForAll(wire.ProjectChanged{ID: change.ID})
	case store.TaskChanged:
		return sameForAll(wire.TaskChanged{ID: change.ID})
	case store.ScheduleChanged:
		return sameForAll(wire.ScheduleChanged{ID: change.ID})
	case store.ConversationChanged:
		return sameForAll(wire.ConversationChanged{ID: change.ID})
	case store.AnythingChanged:
		return sameForAll(wire.Resync{})
	}
	return nil
}

// sessionEvent carries the session's row. If that cannot be read, clients are told to read everything again.
func (s *Server) sessionEvent(ctx context.Context, id uuid.UUID) func(base string) []byte {
	ctx, cancel := context.WithTimeout(ctx, admitTimeout)
	defer cancel()
	row, err := s.Store.Session(ctx, id)
	switch {
	case fault.IsNotFound(err):
		return sameForAll(wire.SessionRemoved{ID: id})
	case err != nil:
		return sameForAll(wire.Resync{})
	}
	return func(base string) []byte { return wire.Encode(wire.SessionChanged{Session: row.Via(s.Node, base)}) }
}

func sameForAll(f wire.Frame) func(base string) []byte {
	return func(string) []byte { return wire.Encode(f) }
}
