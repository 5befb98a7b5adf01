package session

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/model"
)

// Input implements [live.Sessions]. After a prompt it returns once the agent has it,
// so that a script can go on to wait for the end of its turn.
func (m *Manager) Input(ctx context.Context, id uuid.UUID, text string, submit bool) error {
	s := m.hold(id)
	defer s.release()
	s.op.Lock() // a process that is being replaced or ended would swallow the text
	run, isLive := m.liveRun(id)
	s.op.Unlock()
	if !isLive {
		return model.ErrNotLive
	}
	defer s.flush(ctx)
	return m.processes.Input(ctx, protocol.Input{Run: run.ID, Text: text, Submit: submit})
}

// Answer implements [live.Requests].
func (m *Manager) Answer(ctx context.Context, id uuid.UUID, answer model.Answer) error {
	s := m.hold(id)
	defer s.release()
	defer s.flush(ctx)
	run, _ := m.liveRun(id)
	err := m.processes.Answer(ctx, protocol.Answer{Run: run.ID, Answer: answer})
	if errors.Is(err, model.ErrNotLive) {
		return model.ErrAlreadyAnswered // a request ends with its process
	}
	return err
}

// flush writes what is known of the session's run, so that the caller reads the new state. A failure is retried.
func (s *session) flush(ctx context.Context) {
	s.op.Lock()
	defer s.op.Unlock()
	run, isLive := s.m.liveRun(s.id)
	if !isLive {
		return
	}
	if err := s.record(context.WithoutCancel(ctx), run, nil); err != nil {
		s.m.reconcileSoon(s.id)
	}
}

// Request implements [live.Requests].
func (m *Manager) Request(id uuid.UUID) *model.Request {
	run, _ := m.liveRun(id)
	return run.Request
}

// OpenRequests implements [live.Requests].
func (m *Manager) OpenRequests() []model.OpenRequest {
	var open []model.OpenRequest
	for _, id := range m.processes.Sessions() {
		if request := m.Request(id); request != nil {
			open = append(open, model.OpenRequest{SessionID: id, Request: *request})
		}
	}
	return open
}

// Screen implements [live.Sessions].
func (m *Manager) Screen(ctx context.Context, id uuid.UUID) (string, error) {
	// A run that has ended is forgotten only once its screen has been saved.
	for _, run := range m.processes.Runs(id) {
		if text, err := m.processes.Text(ctx, run.ID); !errors.Is(err, model.ErrNotLive) {
			m.saveScreenSoon(id)
			return text, err
		}
	}
	saved, err := m.Store.Screen(ctx, id)
	return saved.Text, err
}
