// Package birth decides which conversation a process starts on, and how.
//
// [Auto] picks for a new session, [New] checks an explicit choice, and [Again]
// picks for a session that has had a process before. They are pure functions of
// the sessions and of what is known about conversations.
//
// A resume or fork that cannot work is an error, never a blank start.
package birth

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
)

// Conversation is what is known about one conversation.
type Conversation struct {
	Exists    bool // on the node's disk, or staged by any node
	Resumable bool // more than metadata
	Empty     bool // without a prompt
	Trashed   bool
	Agent     string
	Account   string   // that has the newest copy
	Accounts  []string // those on the node that have had a copy
	Diverged  bool     // it has several entries
	LastAt    time.Time
	Holders   []model.Holder
}

func (c Conversation) isUnder(account string) bool {
	return c.Account == account || slices.Contains(c.Accounts, account)
}

// History answers questions about conversations, as they are asked.
type History interface {
	Conversation(id uuid.UUID) (Conversation, error)
	// Newest lists the interactive conversations in the project's directory, newest first.
	Newest() ([]uuid.UUID, error)
}

// Start is a decision.
type Start struct {
	Kind string
	// ID is the conversation that the process will be on, or uuid.Nil for one with a new id.
	ID uuid.UUID
	// From is the conversation that is resumed, forked or attached to.
	From uuid.UUID
	// Copy is the entry of From that was chosen among several, or 0.
	Copy model.FileID
	// Account is the one to run under.
	Account string
	// LastAt is the time of From's last record.
	LastAt time.Time
	// Worker holds the conversation that is attached to.
	Worker model.Holder
}

// Birth returns s as a session records it.
func (s Start) Birth() model.Birth {
	if s.Kind == model.Blank {
		return model.Birth{Kind: s.Kind}
	}
	return model.Birth{Kind: s.Kind, From: &s.From}
}

var blank = Start{Kind: model.Blank}

// Auto decides for a new session, given all the sessions of its project that
// run an agent with conversations, in any state.
func Auto(session model.Session, hasPrompt bool, others []model.Session, h History) (Start, error) {
	sameAgent := slices.DeleteFunc(slices.Clone(others), func(s model.Session) bool { return s.Agent != session.Agent })
	switch {
	case slices.ContainsFunc(sameAgent, isOpen):
		return forkActive(session, sameAgent, h)
	case hasPrompt || slices.ContainsFunc(others, isOpen):
		return blank, nil
	}
	return resumeLast(session, sameAgent, h)
}

func isOpen(s model.Session) bool { return s.State == model.StateOpen }

// forkActive forks the conversation of the open session that was used last.
func forkActive(session model.Session, others []model.Session, h History) (Start, error) {
	// What an agent or a schedule started is not the user's line of work, and may have wider permissions.
	open := slices.DeleteFunc(others, func(s model.Session) bool { return !isOpen(s) || s.IsUnattended() })
	slices.SortStableFunc(open, func(a, b model.Session) int {
		return cmp.Or(b.UsedAt().Compare(a.UsedAt()), b.CreatedAt.Compare(a.CreatedAt))
	})
	return first(session, model.Fork, links(open), h, func(Conversation, Start) bool { return true })
}

// resumeLast resumes the conversation that a session had last, or else the newest in the project's folder.
func resumeLast(session model.Session, others []model.Session, h History) (Start, error) {
	slices.SortStableFunc(others, func(a, b model.Session) int { return b.LinkedAt.Compare(a.LinkedAt) })
	hasPrompt := func(c Conversation, _ Start) bool { return !c.Empty }
	start, err := first(session, model.Resume, links(others), h, hasPrompt)
	if err != nil || start.Kind != model.Blank {
		return start, err
	}

	newest, err := h.Newest()
	if err != nil {
		return Start{}, err
	}
	// A worker that no session here ever had is somebody's job, running elsewhere.
	isFree := func(c Conversation, s Start) bool { return !c.Empty && s.Kind != model.Attach }
	return first(session, model.Resume, newest, h, isFree)
}

func links(sessions []model.Session) []uuid.UUID {
	var ids []uuid.UUID
	for _, s := range sessions {
		if s.Link != nil {
			ids = append(ids, *s.Link)
		}
	}
	return ids
}

// first starts from the first of the conversations that will do, or else blank.
func first(
	session model.Session,
	kind string,
	ids []uuid.UUID,
	h History,
	suits func(Conversation, Start) bool,
) (Start, error) {
	for _, id := range ids {
		c, err := h.Conversation(id)
		if err != nil {
			return Start{}, err
		}
		start, refusal := from(session, kind, id, c)
		if refusal == nil && !c.Trashed && suits(c, start) {
			return start, nil
		}
	}
	return blank, nil
}

// New decides for a session that asks to resume or fork a conversation, or the entry of it that copyID names.
func New(session model.Session, kind string, id uuid.UUID, copyID model.FileID, h History) (Start, error) {
	c, err := h.Conversation(id)
	if err != nil {
		return Start{}, err
	}
	start, err := from(session, kind, id, c)
	if c.Diverged {
		start.Copy = copyID
	}
	return start, err
}

// Again decides for a session that has had a process before.
func Again(session model.Session, h History) (Start, error) {
	var reuse uuid.UUID
	if session.Link != nil {
		id := *session.Link
		c, err := h.Conversation(id)
		switch {
		case err != nil:
			return Start{}, err
		case c.Resumable || len(rivals(session, c)) > 0:
			start, err := from(session, model.Resume, id, c)
			if c.isUnder(session.Account) {
				start.Account = session.Account
			}
			return start, err
		case !c.Exists && session.LinkOrigin == model.Transcript:
			return Start{}, fault.Conflict("the session's conversation %s is neither on disk nor kept by Commander; "+
				"start a new session", id).WithCode("transcript_not_found")
		case !c.Exists: // the CLI refuses the id of a file that holds only metadata
			reuse = id
		}
	}
	// Nothing was ever said, so it begins as it did the first time.
	if session.LinkOrigin == model.Fork && session.Birth.From != nil {
		start, err := New(session, model.Fork, *session.Birth.From, 0, h)
		start.ID, start.Account = reuse, session.Account
		return start, err
	}
	return Start{Kind: model.Blank, ID: reuse}, nil
}

// from returns the resume or fork of one conversation, or says why that cannot work.
func from(session model.Session, kind string, id uuid.UUID, c Conversation) (Start, error) {
	start := Start{Kind: kind, From: id, Account: c.Account, LastAt: c.LastAt}
	if c.Exists && c.Agent != session.Agent {
		return Start{}, fault.Invalid("conversation %s belongs to %s, so %s cannot continue it; "+
			"start from its brief instead", id, c.Agent, session.Agent)
	}
	if kind == model.Resume {
		start.ID = id
		for _, holder := range rivals(session, c) {
			isLocalWorker := holder.Kind == model.HeldByDaemon && holder.Node == session.Node
			if !isLocalWorker || session.Surface != model.Terminal {
				return Start{}, holder.InUse()
			}
			start.Kind, start.Worker = model.Attach, holder
		}
	}
	switch {
	case start.Kind == model.Attach: // a worker may have written nothing yet
	case !c.Exists:
		return Start{}, fault.NotFound("conversation %s is neither on disk nor kept by Commander; "+
			"the history lists those that are", id).WithCode("transcript_not_found")
	case !c.Resumable:
		return Start{}, fault.Conflict("conversation %s has no messages to %s; start a blank session", id, kind).
			WithCode("transcript_empty")
	}
	return start, nil
}

// rivals are the conversation's holders other than the session itself.
func rivals(session model.Session, c Conversation) []model.Holder {
	isItself := func(h model.Holder) bool { return h.SessionID != nil && *h.SessionID == session.ID }
	return slices.DeleteFunc(slices.Clone(c.Holders), isItself)
}
