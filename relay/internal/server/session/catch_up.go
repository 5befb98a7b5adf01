package session

import (
	"context"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/model"
)

// A CLI writes a turn to its transcript a moment after it has reported it.
const (
	usualLag   = 300 * time.Millisecond
	longestLag = 3 * time.Second
)

// catchUp returns the session's row with all that its process's files and screen say at this moment. It needs s.op.
func (s *session) catchUp(ctx context.Context) (model.Session, error) {
	if run, isLive := s.m.liveRun(s.id); isLive {
		_, _ = s.m.processes.Refresh(ctx, run.ID) // otherwise it is as last heard
	}
	return s.reconcile(ctx)
}

// currentRow is catchUp for a caller that does not hold the session.
func (m *Manager) currentRow(ctx context.Context, id uuid.UUID) (row model.Session, err error) {
	err = m.operate(id, func(s *session) (err error) {
		row, err = s.catchUp(ctx)
		return err
	})
	return row, err
}

// catchUpAll brings the links of live sessions, in the list and in the database, up to date with their processes: a
// /clear may have happened a moment ago. source is the conversation that is to be continued, or nil if any may be.
func (m *Manager) catchUpAll(ctx context.Context, rows []model.Session, source *uuid.UUID) {
	for i, row := range rows {
		if !m.isLive(row.ID) {
			continue
		}
		_ = m.operate(row.ID, func(s *session) error { // if the database is away, the next step says so
			fresh, err := s.catchUpWithTranscript(ctx, source)
			if err == nil {
				rows[i] = fresh
			}
			return err
		})
	}
}

// catchUpWithTranscript is catchUp that also waits for a last turn which the new session may need. It needs s.op.
func (s *session) catchUpWithTranscript(ctx context.Context, source *uuid.UUID) (model.Session, error) {
	row, err := s.catchUp(ctx)
	if err != nil {
		return row, err
	}
	run, isLive := s.m.liveRun(s.id)
	if !isLive || !mayOweTurn(run, source) {
		return row, nil
	}
	s.awaitTranscript(ctx, run)
	return s.reconcile(ctx)
}

// mayOweTurn reports whether a run may have yet to write a turn to source, or to any conversation if that is nil.
func mayOweTurn(run protocol.Run, source *uuid.UUID) bool {
	isOnSource := source == nil || *source == run.Conversation
	return isOnSource && run.Conversation != uuid.Nil && time.Since(run.WorkedAt) < longestLag
}

// awaitTranscript gives a CLI time to write a turn that has only just begun or ended. A fork would otherwise lack
// that turn, or be taken from another conversation.
func (s *session) awaitTranscript(ctx context.Context, run protocol.Run) {
	const poll = 50 * time.Millisecond
	for ctx.Err() == nil && mayOweTurn(run, nil) {
		if s.confirmWritten(ctx, run.Conversation) && time.Since(run.WorkedAt) > usualLag {
			return
		}
		time.Sleep(poll)
	}
}
