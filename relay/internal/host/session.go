package host

import (
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/fanout"
	"commander/relay/internal/host/frame"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/rules"
	"commander/shared/model"
)

// session is one goroutine, which does the effects of [rules.Step]. It lasts while it has a run or a viewer.
// Keys and output do not pass through it.
type session struct {
	host  *Host
	id    uuid.UUID
	hub   *fanout.Hub
	jobs  chan func()
	done  chan struct{}
	holds int // guarded by Host.mu

	// run is nil while there is none. Only the goroutine sets it.
	run atomic.Pointer[run]

	// hearEveryKey is set while any key is news: it marks an unread turn as read, or may answer a dialog.
	hearEveryKey atomic.Bool

	// These belong to the goroutine.
	state   rules.State
	label   protocol.Label
	viewers map[rules.ViewerID]*viewer
}

// hold returns a session, which is kept until each hold is released.
func (h *Host) hold(id uuid.UUID) *session {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.sessions[id]
	if s == nil {
		s = &session{
			host:    h,
			id:      id,
			hub:     fanout.NewHub(),
			jobs:    make(chan func()),
			done:    make(chan struct{}),
			viewers: map[rules.ViewerID]*viewer{},
		}
		h.sessions[id] = s
		go s.loop()
	}
	s.holds++
	return s
}

func (s *session) release() {
	s.host.mu.Lock()
	defer s.host.mu.Unlock()
	s.holds--
	if s.holds == 0 {
		delete(s.host.sessions, s.id)
		close(s.done)
	}
}

func (s *session) loop() {
	for {
		select {
		case job := <-s.jobs:
			job()
		case <-s.done:
			return
		}
	}
}

// do runs job in the session's goroutine, and waits for it. It does nothing once the session is gone.
func (s *session) do(job func()) {
	finished := make(chan struct{})
	guarded := func() {
		defer close(finished)
		defer func() { s.survive(recover()) }()
		job()
	}
	select {
	case s.jobs <- guarded:
		<-finished
	case <-s.done:
	}
}

// survive ends the session's run, and nothing else, after a panic.
func (s *session) survive(panicked any) {
	if panicked == nil {
		return
	}
	s.host.logPanic(s.id, panicked)
	if r := s.run.Load(); r != nil {
		r.abandon()
	}
}

// send has an event happen, from any goroutine but the session's own.
func (s *session) send(event rules.Event) { s.do(func() { s.step(event) }) }

// read returns the state, to any goroutine but the session's own.
func (s *session) read() (state rules.State) {
	s.do(func() { state = s.state })
	return state
}

// step applies an event and does its effects. It runs in the session's goroutine, as does carryOut.
func (s *session) step(event rules.Event) {
	var effects []rules.Effect
	s.state, effects = rules.Step(s.state, event, time.Now())
	for _, effect := range effects {
		s.carryOut(effect)
	}
}

func (s *session) carryOut(effect rules.Effect) {
	switch e := effect.(type) {
	case rules.SendStatus:
		s.hub.Send(e.Status.Encode())
	case rules.SendEnding:
		if v := s.viewers[e.Viewer]; v != nil {
			v.sendEnding(e.Ending)
		} else {
			s.hub.Send(frame.Dead(e.Ending))
		}
	case rules.Resize:
		r := s.run.Load()
		r.guard(func() { r.process.Resize(e.Cols, e.Rows) })
	case rules.Remind:
		time.AfterFunc(e.After, func() { s.send(e.Event) })
	case rules.Publish:
		s.hearEveryKey.Store(e.Run.Unread != "" || e.Run.Activity == model.Waiting)
		s.host.publish(e.Run)
	}
}

// describe takes the session's row.
func (h *Host) describe(label protocol.Label) {
	s := h.hold(label.Session.ID)
	defer s.release()
	s.do(func() {
		s.label = label
		s.step(rules.Described{Label: label})
	})
}

// list returns the runs with their labels.
func (h *Host) list() []protocol.Listed {
	var all []protocol.Listed
	for _, r := range h.allRuns() {
		s := r.session
		s.do(func() { all = append(all, protocol.Listed{Label: s.label, Run: s.state.Run}) })
	}
	return all
}
