package session

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
)

func TestAStartWaitsOnlyForATurnThatItMayNeed(t *testing.T) {
	own, other := uuid.New(), uuid.New()
	justNow, longAgo := time.Now().Add(time.Hour), time.Now().Add(-time.Hour) // however slow the test is
	for name, c := range map[string]struct {
		on       uuid.UUID
		workedAt time.Time
		source   *uuid.UUID
		want     bool
	}{
		"of its source":           {own, justNow, &own, true},
		"of a possible source":    {own, justNow, nil, true},
		"of another conversation": {other, justNow, &own, false},
		"of no conversation":      {uuid.Nil, justNow, nil, false},
		"that is long over":       {own, longAgo, &own, false},
	} {
		var run protocol.Run
		run.Conversation, run.WorkedAt = c.on, c.workedAt
		if got := mayOweTurn(run, c.source); got != c.want {
			t.Errorf("a turn %s is waited for: %t", name, got)
		}
	}
}
