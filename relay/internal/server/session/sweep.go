package session

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

// Sweep saves the screens that have changed, and parks the archived sessions
// that have been idle past the grace. It is safe to run twice at once.
func (m *Manager) Sweep(ctx context.Context) (swept live.Swept, err error) {
	archived, err := m.Store.Sessions(ctx, store.SessionFilter{Node: m.Node, States: []string{model.StateArchived}})
	if err != nil {
		return swept, err
	}
	swept.ScreensSaved, err = m.saveChangedScreens(ctx, m.processes.Sessions())
	swept.Parked = m.parkUnneeded(ctx, archived)
	return swept, err
}

// parkUnneeded returns the sessions that it has parked. It ends them all at once, because each may be slow to end.
func (m *Manager) parkUnneeded(ctx context.Context, archived []model.Session) (parked []uuid.UUID) {
	var wg sync.WaitGroup
	isParked := make([]bool, len(archived))
	for i, row := range archived {
		if !m.isLive(row.ID) {
			continue
		}
		wg.Go(func() {
			_ = m.operate(row.ID, func(s *session) error { // the next sweep tries again
				if !s.isUnneeded(ctx) {
					return nil
				}
				err := s.end(ctx, model.Parked)
				isParked[i] = err == nil
				return err
			})
		})
	}
	wg.Wait()
	for i, row := range archived {
		if isParked[i] {
			parked = append(parked, row.ID)
		}
	}
	return parked
}

// SaveScreens saves those of some sessions, if they have changed.
func (m *Manager) SaveScreens(ctx context.Context, sessions []uuid.UUID) {
	_, _ = m.saveChangedScreens(ctx, sessions) // the next sweep tries again
}

func (m *Manager) saveChangedScreens(ctx context.Context, sessions []uuid.UUID) (saved int, err error) {
	save := func(s *session) error {
		isSaved, err := s.saveChangedScreen(ctx)
		if isSaved {
			saved++
		}
		return err
	}
	for _, id := range sessions {
		err = errors.Join(err, m.operate(id, save))
	}
	return saved, err
}

// saveScreenSoon saves a remote screen that has just been read, lest an older one be shown once the link is lost.
func (m *Manager) saveScreenSoon(id uuid.UUID) {
	if m.Lost == nil {
		return
	}
	if _, isUnderWay := m.saving.LoadOrStore(id, true); isUnderWay {
		return
	}
	m.background(func() {
		defer m.saving.Delete(id)
		m.SaveScreens(m.life, []uuid.UUID{id})
	})
}

// saveChangedScreen reports whether there was a change to save. It needs s.op.
func (s *session) saveChangedScreen(ctx context.Context) (bool, error) {
	run, isLive := s.m.liveRun(s.id)
	if !isLive {
		return false, nil
	}
	use, err := s.m.processes.Use(ctx, protocol.UseQuery{Run: run.ID})
	if err != nil || use.LastOutput.Equal(s.savedOutput) {
		return false, err
	}
	// The session may have moved to another node, whose screen this is not.
	row, err := s.read(ctx)
	if err != nil || judge(row, s.m.Node, run) == discard {
		return false, nil //nolint:nilerr // it is saved next time, if there still is a row
	}
	if err := s.saveScreen(ctx, run.ID); err != nil {
		return false, err
	}
	s.savedOutput = use.LastOutput
	return true, nil
}

// isUnneeded reports whether the session is archived, and has been idle past the grace. It needs s.op.
func (s *session) isUnneeded(ctx context.Context) bool {
	m := s.m
	row, err := s.reconcile(ctx)
	run, isLive := m.liveRun(s.id)
	if err != nil || !isLive || row.State != model.StateArchived || run.InTurn() {
		return false
	}
	use, err := m.processes.Use(ctx, protocol.UseQuery{Run: run.ID, WithCommands: true})
	if err != nil || use.Viewers > 0 || use.RunsCommand {
		return false
	}
	return min(use.Unused, time.Since(row.ActiveAt)) >= m.ParkAfter
}
