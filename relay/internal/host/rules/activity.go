package rules

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

// Reported is news about a run, from the process itself or else from its files.
type Reported struct {
	Run       uuid.UUID
	News      surface.Report
	FromFiles bool
}

func (e Reported) apply(c *change) {
	if !c.isLive(e.Run) {
		return
	}
	news := e.News
	c.choose(news.Model, news.PermissionMode)
	if news.Tuning != nil {
		c.Run.Tuning = *news.Tuning
	}
	c.Run.Allowances = cmp.Or(news.Allowances, c.Run.Allowances)

	// A chat process says which conversation it is on, and its files may lag behind that.
	isTrusted := !e.FromFiles || c.Run.Surface == model.Terminal
	if isTrusted && news.Conversation != uuid.Nil && news.Conversation != c.Run.Conversation {
		c.move(news.Conversation)
	}

	isOverruled := e.FromFiles && c.reports
	if news.Activity == "" || isOverruled {
		return
	}
	c.reports = !e.FromFiles && news.Activity != surface.Unknown
	c.setActivity(c.beforeFirstTurn(news))
}

// choose sets the model and the mode, unless they are empty.
func (c *change) choose(modelName, mode string) {
	c.Run.Model = cmp.Or(modelName, c.Run.Model)
	c.Run.PermissionMode = cmp.Or(mode, c.Run.PermissionMode)
}

// move puts the run on another conversation.
func (c *change) move(to uuid.UUID) {
	if c.Run.Conversation != uuid.Nil { // otherwise it is the id that the CLI chose at the start
		c.Run.Moves++
		c.Run.Failure = nil
	}
	c.Run.Conversation = to
	c.link = to
}

// setActivity takes a change of activity or of request, and counts the turn that it ends and the alert that it is due.
func (c *change) setActivity(news surface.Report) {
	if news.Activity == surface.Unknown {
		news.Activity = ""
	}
	was := c.Run
	if news.Activity == was.Activity && news.WaitingFor == was.WaitingFor && news.Request == was.Request {
		return
	}
	c.Run.Activity, c.Run.WaitingFor = news.Activity, news.WaitingFor
	c.Run.Request, c.Run.RequestID = news.Request, ""
	if news.Request != nil {
		c.Run.RequestID = news.Request.ID
	}

	if was.InTurn() || c.Run.InTurn() {
		c.Run.WorkedAt = c.now
	}
	if was.InTurn() && !c.Run.InTurn() {
		c.Run.Turns++
		c.Run.LastOutcome = cmp.Or(news.Outcome, model.Interrupted)
		if news.WaitingFor == surface.ForPlan { // the offer to carry a plan out follows a turn that went well
			c.Run.LastOutcome = model.Done
		}
	}
	c.noteFailure(was, news)
	switch {
	case news.Activity == model.Waiting:
		if c.isNewWait(was) {
			c.miss(model.Waiting)
		}
	case was.InTurn() && news.Outcome != "": // on attaching, a worker repeats how its last turn ended
		c.miss(news.Outcome)
	}
}

// noteFailure keeps a failure until the agent gets further. A turn that is given up at a limit keeps its cause, and a
// dialog that has only been redrawn is no new failure.
func (c *change) noteFailure(was protocol.Run, news surface.Report) {
	if c.isLeaving && news.Outcome != model.Done { // giving up a wait may look like work
		return
	}
	hasEndedTurn := was.InTurn() && news.Outcome != ""
	wasHeldUp := was.InTurn() && was.Activity == model.Waiting && was.Failure != nil
	isStillHeldUp := wasHeldUp && news.Activity == model.Waiting && news.Failure != nil
	if hasEndedTurn || (c.Run.InTurn() && !isStillHeldUp) {
		c.Run.Failure = news.Failure
	}
}

// attended is how long after its last input a session counts as being answered.
const attended = 5 * time.Second

// isNewWait reports whether the run's wait deserves an alert, given what it did before. The next step of a dialog
// that somebody is answering does not, nor a dialog that has only been redrawn.
func (c *change) isNewWait(was protocol.Run) bool {
	if was.Activity != model.Waiting || was.WaitingFor != c.Run.WaitingFor {
		return true
	}
	before, now := was.Request, c.Run.Request
	if before == nil || now == nil {
		return false
	}
	asksSomethingElse := before.Title+before.Detail != now.Title+now.Detail
	return asksSomethingElse && c.now.Sub(c.UsedAt) > attended
}
