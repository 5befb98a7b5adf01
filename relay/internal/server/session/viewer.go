package session

import (
	"context"
	"net"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/machine"
	"commander/relay/internal/server/metrics"
	"commander/shared/model"
	"commander/shared/store"
)

// Rights say what a viewer may do beyond watching.
type Rights struct {
	Control bool // type, resize and revive
	Resume  bool // start a parked session by joining it
}

// Admit refuses a socket that the machine cannot serve.
func (m *Manager) Admit(row model.Session) error {
	if row.Process == model.Live {
		return nil
	}
	return m.processes.CheckSurface(row.Surface)
}

// Viewer is a socket that the machine serves.
type Viewer struct {
	machine machine.Viewer
	session *session
}

// Join hands the machine a WebSocket whose handshake is done, as a viewer of the session whose row has just been read.
// Its first frames say how the session is, and why it could not be resumed if that was tried. A hidden viewer is not
// watching until it says so. If Join fails, the socket is still the caller's. Otherwise the caller must Serve.
func (m *Manager) Join(
	ctx context.Context,
	row model.Session,
	socket net.Conn,
	rights Rights,
	hidden bool,
) (*Viewer, error) {
	s := m.hold(row.ID)
	s.op.Lock()
	defer s.op.Unlock()
	view := protocol.View{Label: protocol.Label{Session: row}, Control: rights.Control, Hidden: hidden}
	var err error
	if !m.isLive(row.ID) {
		err = s.resumeOrRecall(ctx, rights, &view)
	}
	v := &Viewer{session: s}
	if err == nil {
		v.machine, err = m.processes.View(ctx, view, socket)
	}
	if err != nil {
		s.release()
		return nil, err
	}
	return v, nil
}

// resumeOrRecall starts a session that has no process, if a viewer with these rights does so.
// Otherwise it puts in view what the session last showed.
func (s *session) resumeOrRecall(ctx context.Context, rights Rights, view *protocol.View) error {
	row, err := s.reconcile(ctx)
	if err != nil {
		return err
	}
	view.Label.Session = row
	if row.Process != model.Exited && rights.Control && rights.Resume {
		refusal := s.startAs(ctx, again{})
		if refusal == nil {
			return nil
		}
		view.Refusal = protocol.ProblemOf(store.Explain(refusal))
	}
	view.Past, err = s.m.lastShown(ctx, row)
	return err
}

// lastShown returns what a session without a process shows.
func (m *Manager) lastShown(ctx context.Context, row model.Session) (past surface.Past, err error) {
	if row.Surface == model.Terminal {
		past.Screen, err = m.Store.Screen(ctx, row.ID)
		return past, err
	}
	if row.Link != nil {
		past = m.ChatPast(ctx, *row.Link)
	}
	// A fork has no transcript of its own until its first prompt.
	if len(past.Messages) == 0 && row.LinkOrigin == model.Fork && row.Birth.From != nil {
		past = m.ChatPast(ctx, *row.Birth.From)
	}
	return past, nil
}

// Serve returns once the socket has ended, with why it was closed from this side, or "". The process carries on.
func (v *Viewer) Serve(ctx context.Context) (dropped string) {
	defer v.session.release()
	metrics.Viewers.Inc()
	defer metrics.Viewers.Dec()
	return v.machine.Serve(func() error {
		if err := v.session.m.Revive(ctx, v.session.id); err != nil {
			return store.Explain(err)
		}
		return nil
	})
}

// Drop closes the socket.
func (v *Viewer) Drop(why string) { v.machine.Drop(why) }
