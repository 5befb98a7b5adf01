package host

import (
	"errors"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"commander/relay/internal/host/frame"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/rules"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/host/terminal"
	"commander/relay/internal/host/websock"
	"commander/shared/fault"
	"commander/shared/model"
)

// typingEvery spaces out the news that a session is being typed in. The keys between bypass its goroutine.
const typingEvery = 5 * time.Second

var errReadOnly = fault.Forbidden("this token may only watch; " +
	"typing needs scope full and the feature session-manager").WithCode("read_only")

// viewer is one socket's place at a session.
type viewer struct {
	protocol.View
	session *session
	id      rules.ViewerID
	conn    *websock.Conn
	// server is nil for the owner, who has come straight to the host.
	server *signalLine

	typedAt time.Time // when the session last heard that it typed
}

// newViewer counts a viewer, which must then serve or leave.
func (h *Host) newViewer(view protocol.View, server *signalLine) (*viewer, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing {
		return nil, errClosing
	}
	v := &viewer{
		View:   view,
		id:     rules.ViewerID(h.viewerIDs.Add(1)),
		conn:   websock.New(h.hello.PingEvery),
		server: server,
	}
	h.viewers[v] = true
	h.serving.Add(1)
	return v, nil
}

func (h *Host) removeViewer(v *viewer) {
	h.lastTypist.CompareAndSwap(v, nil)
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.viewers, v)
	h.serving.Done()
}

// serve shows a session on a socket, until that ends. It calls entered once the viewer has been greeted.
func (h *Host) serve(v *viewer, ws *websocket.Conn, entered func()) {
	s := h.hold(v.Label.Session.ID)
	defer s.release()
	v.session = s
	s.do(v.enter)
	defer s.do(v.leave)
	entered()

	logMalformed := sync.OnceFunc(func() { h.log.Warn("dropping malformed frames", "session", s.id) })
	v.conn.Serve(ws, func(message []byte) {
		f, err := frame.Decode(message)
		if err == nil {
			err = v.handle(f)
		}
		if errors.Is(err, frame.ErrMalformed) {
			logMalformed()
		} else if err != nil {
			v.conn.Queue.Send(frame.Error(err, "refused"))
		}
	})
}

// enter greets the viewer, and tells everyone of it. It runs in the session's goroutine, as does leave.
func (v *viewer) enter() {
	s, queue, row := v.session, v.conn.Queue, v.Label.Session
	isGreeted := false
	if r := s.run.Load(); r != nil {
		r.guard(func() {
			r.process.Join(queue)
			isGreeted = true
		})
	}
	if !isGreeted {
		queue.Greet(s.host.surfaces[row.Surface].Still(row, v.Past))
		s.hub.Join(queue)
	}
	v.Past = surface.Past{} // it can be megabytes
	s.viewers[v.id] = v
	s.step(rules.Joined{Viewer: v.id, IsWatching: v.Control && !v.Hidden, Row: row})
}

func (v *viewer) leave() {
	s := v.session
	s.hub.Leave(v.conn.Queue)
	delete(s.viewers, v.id)
	s.step(rules.Left{Viewer: v.id})
}

// sendEnding tells a new viewer that there is no process, and why it could not be given one.
func (v *viewer) sendEnding(ending model.Ending) {
	if v.Refusal != nil {
		v.conn.Queue.Send(frame.Error(v.Refusal.Err(), protocol.SpawnFailed))
	}
	v.conn.Queue.Send(frame.Dead(ending))
}

// handle acts on a client's frame. An error is for that client alone.
func (v *viewer) handle(f frame.Client) error {
	if f.Type == frame.Input {
		v.conn.ExpectEcho()
	}
	s := v.session
	switch {
	case f.Type == frame.Focus:
		s.send(rules.Focused{Viewer: v.id, IsWatching: f.Visible && v.Control})
	case !f.Controls():
		return frame.ErrMalformed
	case !v.Control:
		return errReadOnly
	case f.Type == frame.Resize:
		if f.Take {
			s.host.lastTypist.Store(nil)
		}
		s.send(rules.Wished{Viewer: v.id, Cols: f.Cols, Rows: f.Rows, Take: f.Take})
	case f.Type == frame.Revive:
		if err := v.server.revive(); err != nil {
			v.conn.Queue.Send(frame.Error(err, protocol.SpawnFailed))
		}
	default:
		return v.pass(f)
	}
	return nil
}

// pass gives the process a frame.
func (v *viewer) pass(f frame.Client) error {
	err := model.ErrNotLive
	r := v.session.run.Load()
	if r == nil || r.hasEnded() {
		return err
	}
	isKeys := f.Type == frame.Input && r.launch.Surface == model.Terminal
	if isKeys && terminal.IsTyping(f.Data) {
		v.noteTyping() // first, so that the key arrives at this viewer's size
	}
	r.guard(func() { err = r.process.Handle(f) })
	if !isKeys && !errors.Is(err, frame.ErrMalformed) {
		v.noteTyping()
	}
	return err
}

// noteTyping tells the session that the viewer has typed, unless that is no news.
func (v *viewer) noteTyping() {
	wasLast := v.session.host.lastTypist.Swap(v) == v
	isKnown := wasLast && time.Since(v.typedAt) < typingEvery
	if isKnown && !v.session.hearEveryKey.Load() {
		return
	}
	v.typedAt = time.Now()
	v.session.send(rules.Typed{Viewer: v.id})
}
