package model

import (
	"github.com/google/uuid"

	"commander/shared/fault"
)

// ErrNotLive refuses what needs a running process.
var ErrNotLive error = fault.Conflict("the session has no live process; " +
	"open it or revive it first").WithCode("not_live")

// NewSession is a request for a session.
type NewSession struct {
	ProjectID uuid.UUID `json:"project_id"`
	Options
	Birth  string     `json:"birth,omitempty" enum:"auto,blank,resume,fork"`
	From   *uuid.UUID `json:"from,omitempty" doc:"The conversation to resume or fork, by its id or nativeId"`
	Copy   FileID     `json:"copy,omitempty" doc:"Which entry of from, if copies of it diverged. Defaults to the one on the node's disk."`
	Name   string     `json:"name,omitempty" maxLength:"200"`
	Prompt string     `json:"prompt,omitempty" doc:"A first prompt, of at most 100,000 bytes"`
	Cols   int        `json:"cols,omitempty" doc:"Clamped to 20–500"`
	Rows   int        `json:"rows,omitempty" doc:"Clamped to 5–200"`

	Worktree string `json:"worktree,omitempty" maxLength:"200" doc:"A new branch: the session starts in a worktree for it, which becomes its project. There auto means blank, and fork without from takes the project's current conversation."`

	// Defaulted are those of the Options that the caller left to the project.
	// A source conversation's own win over them.
	Defaulted Options `json:"-"`
	// ID, if set, is the id that the session gets.
	ID uuid.UUID `json:"-"`
	// Role and Env are those of the [Session].
	Role string   `json:"-"`
	Env  []string `json:"-"`
	// Parent is the session whose agent asks for this one, if any does.
	Parent *uuid.UUID `json:"-"`
	// Key, if set, is recorded with the session.
	Key *StartKey `json:"-"`
}
