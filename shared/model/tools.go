package model

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"commander/shared/fault"
)

// The values of [Tools.CommanderTools]. NoTools is only ever asked for.
const (
	HistoryTools = "history"
	SessionTools = "sessions"
	NoTools      = "none"
)

// The values of [Tools.HistoryScope].
const (
	OwnRepository = "repository"
	AllHistory    = "all"
)

// Tools say what an agent may ask of Commander itself.
type Tools struct {
	CommanderTools string `json:"commanderTools,omitempty" enum:"history,sessions,none" doc:"Gives the agent Commander's tools. history searches, reads and blames; sessions also starts sessions, and controls those"`
	HistoryScope   string `json:"historyScope,omitempty" enum:"repository,all" doc:"Whose history those tools read. Defaults to the session's own repository"`
}

// HasTools reports whether the agent gets any.
func (t Tools) HasTools() bool { return t.CommanderTools != "" && t.CommanderTools != NoTools }

// Or returns t with what it leaves out taken from other.
func (t Tools) Or(other Tools) Tools {
	return Tools{
		CommanderTools: cmp.Or(t.CommanderTools, other.CommanderTools),
		HistoryScope:   cmp.Or(t.HistoryScope, other.HistoryScope),
	}
}

// The limits of a [Tree].
const (
	// MaxDepth is how many generations there may be below the session that the user started.
	MaxDepth = 2
	// MaxLiveChildren is how many of a tree's sessions, apart from its first, may have a process.
	MaxLiveChildren = 8
)

// Tree is a session that no agent started, and all that descend from it.
type Tree struct {
	Sessions       []TreeSession `json:"sessions" nullable:"false" doc:"Each is followed by its children, oldest first. Trashed ones are included, since they have cost something"`
	CostUSD        *float64      `json:"costUsd" doc:"Of them all, at list prices, of the models that have one; null if none has"`
	UnpricedModels []string      `json:"unpricedModels" nullable:"false" doc:"What costUsd leaves out"`
}

// TreeSession is a session's place in a [Tree].
type TreeSession struct {
	Session Session  `json:"session"`
	Depth   int      `json:"depth" doc:"0 for the first"`
	CostUSD *float64 `json:"costUsd" doc:"Of every conversation that this session has been on"`
}

// Descent returns the session top and its descendants among sessions, each followed by its children.
func Descent(sessions []Session, top uuid.UUID) (descent []TreeSession) {
	var add func(s Session, depth int)
	add = func(s Session, depth int) {
		descent = append(descent, TreeSession{Session: s, Depth: depth})
		for _, child := range sessions {
			if child.IsChildOf(s.ID) {
				add(child, depth+1)
			}
		}
	}
	for _, s := range sessions {
		if s.ID == top {
			add(s, 0)
		}
	}
	return descent
}

// IsChildOf reports whether the agent of the session parent started s.
func (s Session) IsChildOf(parent uuid.UUID) bool { return s.Parent != nil && *s.Parent == parent }

// IsUnattended reports whether an agent or a schedule started s.
func (s Session) IsUnattended() bool { return s.Parent != nil || s.Scheduled }

// CheckAgentPrompt refuses text from one agent that another could take for more than a prompt. A key, a number or a
// letter may answer a request, and a command may change permissions.
func CheckAgentPrompt(text string) error {
	visible := strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	switch {
	case strings.ContainsFunc(text, isUnprintable):
		return fault.Invalid("the prompt holds a control character; send plain text, since only the user presses keys")
	case utf8.RuneCountInString(visible) < 2, !strings.ContainsFunc(visible, unicode.IsLetter):
		return fault.Invalid("the prompt is empty, a number or a single character; say what to do in words, " +
			"since only the user answers a session's requests")
	case strings.HasPrefix(visible, "/"), strings.HasPrefix(visible, "!"):
		return fault.Invalid("the prompt begins like a command, which only the user may give; begin with a word")
	}
	return nil
}
