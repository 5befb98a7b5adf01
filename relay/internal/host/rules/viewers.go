package rules

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"commander/shared/model"
)

// ViewerID tells a session's viewers apart. It is never 0.
type ViewerID int64

type viewer struct {
	id ViewerID
	// isWatching is true while somebody who may act has the session in sight. That holds back its alerts.
	isWatching bool
	cols, rows int // its wish; 0 without one
	typed      int // State.handovers when it last typed; 0 if it never has
}

// Joined is a new viewer, which has been greeted. Row says how the session is, if it has no run here.
type Joined struct {
	Viewer     ViewerID
	IsWatching bool
	Row        model.Session
}

func (e Joined) apply(c *change) {
	c.viewers = append(slices.Clone(c.viewers), viewer{id: e.Viewer, isWatching: e.IsWatching})
	if c.Run.ID == uuid.Nil {
		c.link = linkOf(e.Row)
		c.ending = cmp.Or(e.Row.Ending, &model.Ending{Reason: model.Parked})
		c.process = c.ending.Process()
	}
	if c.ending != nil {
		c.do(SendEnding{Viewer: e.Viewer, Ending: *c.ending})
	}
}

// Left is a viewer whose socket has ended.
type Left struct{ Viewer ViewerID }

func (e Left) apply(c *change) {
	c.viewers = slices.DeleteFunc(slices.Clone(c.viewers), func(v viewer) bool { return v.id == e.Viewer })
	c.UsedAt = c.now
}

// Focused says whether a viewer is in sight.
type Focused struct {
	Viewer     ViewerID
	IsWatching bool
}

func (e Focused) apply(c *change) {
	c.edit(e.Viewer, func(v *viewer) { v.isWatching = e.IsWatching })
}

// Wished is the size that a viewer would like. With Take, it counts as the one that typed last.
type Wished struct {
	Viewer     ViewerID
	Cols, Rows int
	Take       bool
}

func (e Wished) apply(c *change) {
	c.edit(e.Viewer, func(v *viewer) { v.cols, v.rows = model.ClampSize(e.Cols, e.Rows) })
	if e.Take {
		c.handOver(e.Viewer)
	}
}

// Typed is a viewer's input. It makes the session the active one, and read.
type Typed struct{ Viewer ViewerID }

func (e Typed) apply(c *change) {
	c.handOver(e.Viewer)
	if c.IsLive() {
		c.use()
		c.Run.Mark("")
	}
}

// use counts input.
func (c *change) use() {
	c.UsedAt = c.now
	c.Run.Uses++
}

func (c *change) edit(id ViewerID, edit func(*viewer)) {
	c.viewers = slices.Clone(c.viewers)
	for i := range c.viewers {
		if c.viewers[i].id == id {
			edit(&c.viewers[i])
		}
	}
}

// handOver makes a viewer the one that typed last.
func (c *change) handOver(to ViewerID) {
	c.handovers++
	c.edit(to, func(v *viewer) { v.typed = c.handovers })
}

// Wish returns the size that the session is to have: that of the viewer that typed last, or else of the oldest that
// has a wish. It is 0 by 0 if that viewer has none.
func (s State) Wish() (cols, rows int) {
	var owner viewer
	for _, v := range s.viewers {
		isFirstWithAWish := owner.id == 0 && v.cols > 0
		if isFirstWithAWish || v.typed > owner.typed {
			owner = v
		}
	}
	return owner.cols, owner.rows
}

// fit gives the process the size that is wished for.
func (c *change) fit() {
	cols, rows := c.Wish()
	fits := cols == c.Run.Cols && rows == c.Run.Rows
	if c.IsLive() && cols > 0 && !fits {
		c.Run.Cols, c.Run.Rows = cols, rows
		c.do(Resize{cols, rows})
	}
}

// miss counts an event for an alert, and marks the end of a turn unread, unless somebody is watching.
func (c *change) miss(event string) {
	if slices.ContainsFunc(c.viewers, func(v viewer) bool { return v.isWatching }) {
		return
	}
	c.Run.Miss(event)
	if event != model.Waiting {
		c.Run.Mark(event)
		c.unreadAt = c.now
	}
}
