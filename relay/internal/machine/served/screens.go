package served

import (
	"context"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
)

// restlessAfter is how many statuses may find a screen changing, before it is reported all the same.
const restlessAfter = 3

// screenState is what the last status found of a run's screen.
type screenState struct {
	lastOutput time.Time
	unreported int // how many statuses have found it changed since it was last reported
}

// next returns the state after another status, and whether that reports the screen.
func (was screenState) next(lastOutput time.Time) (now screenState, isDue bool) {
	now = screenState{lastOutput: lastOutput}
	switch {
	case lastOutput.Equal(was.lastOutput): // it is at rest
		return now, was.unreported > 0
	case was.unreported+1 >= restlessAfter:
		return now, true
	}
	now.unreported = was.unreported + 1
	return now, false
}

// redrawn returns the sessions whose screens have come to rest, or have been changing for a while, as in a long turn.
// The server keeps those, for when the link is lost.
func (m *Machine) redrawn(ctx context.Context) (sessions []uuid.UUID) {
	m.mu.Lock()
	before := m.screens
	m.mu.Unlock()
	now := map[uuid.UUID]screenState{}
	processes := m.local.Processes()
	for _, session := range processes.Sessions() {
		for _, run := range processes.Runs(session) {
			use, err := processes.Use(ctx, protocol.UseQuery{Run: run.ID})
			if err != nil {
				continue
			}
			state, isDue := before[run.ID].next(use.LastOutput)
			now[run.ID] = state
			if isDue {
				sessions = append(sessions, session)
			}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.screens = now
	return sessions
}
