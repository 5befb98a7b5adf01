package rules

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

// FirstPrompt is the prompt that a run was started with, until its turn begins.
type FirstPrompt struct {
	// SaidIdle says that the agent's last word was that it is idle.
	SaidIdle bool

	limit   time.Duration // how long its turn may take to begin
	isTimed bool          // a reminder of that limit is on its way
}

// turnLimit bounds the wait for input to start a turn. A prompt is bound to, though hooks or a busy
// machine may delay it. A key, a slash command or a shell command may start none.
func turnLimit(text string) time.Duration {
	const forPrompt, forOthers = 15 * time.Second, 2 * time.Second
	text = strings.TrimSpace(text)
	if len(text) < 2 || strings.ContainsAny(text[:1], "/!\x1b") {
		return forOthers
	}
	return forPrompt
}

// beforeFirstTurn returns news as the session is to take it. An agent says that it is idle just
// before it takes its first prompt up, and nobody must take that for the end of the turn.
func (c *change) beforeFirstTurn(news surface.Report) surface.Report {
	if !c.Run.HasFirstPrompt {
		return news
	}
	if news.Activity == model.Working || news.Outcome != "" || c.Run.InTurn() {
		c.Run.HasFirstPrompt = false
		return news
	}
	c.First.SaidIdle = news.Activity == model.Idle
	if !c.First.SaidIdle {
		return news
	}
	if !c.First.isTimed {
		c.First.isTimed = true
		c.do(Remind{After: c.First.limit, Event: firstTurnOverdue{c.Run.ID}})
	}
	return surface.Report{Activity: surface.Unknown}
}

// firstTurnOverdue gives up on a first prompt that has started no turn.
type firstTurnOverdue struct{ run uuid.UUID }

func (e firstTurnOverdue) apply(c *change) {
	if !c.isLive(e.run) {
		return
	}
	c.First.isTimed = false
	if c.Run.HasFirstPrompt && c.First.SaidIdle {
		c.Run.HasFirstPrompt = false
		c.setActivity(surface.Report{Activity: model.Idle})
	}
}
