package session

import (
	"context"
	"io"
	"sync"

	"github.com/google/uuid"

	"commander/relay/internal/server/birth"
	"commander/shared/archive"
	"commander/shared/model"
)

// Transcripts knows the conversations. Its answers are up to date with the disk.
type Transcripts interface {
	// Find describes a conversation, apart from its holders, and stages its newest bytes. A miss is no error.
	Find(ctx context.Context, id uuid.UUID) (birth.Conversation, error)
	// Newest lists a directory's newest interactive conversations.
	Newest(ctx context.Context, agent, dir string) ([]uuid.UUID, error)
	// Read returns a conversation that has been found: its newest entry, or the one that copyID names.
	Read(ctx context.Context, id uuid.UUID, copyID model.FileID) (archive.Conversation, error)
	// Entrust notes that a user has asked for a conversation on this node. A machine is sent no other that it lacks.
	Entrust(ctx context.Context, id uuid.UUID, copyID model.FileID) error
	// RestoreCopy makes a conversation's files under root whole and current, for use in dir: those of the entry that
	// copyID names, if it is not 0. It is idempotent. It reports whether the CLI has archived them.
	RestoreCopy(ctx context.Context, id uuid.UUID, copyID model.FileID, root model.Root, dir string) (bool, error)
	// Duplicate writes a new conversation under root, which rewrite makes of a transcript as far as a fork point.
	Duplicate(
		ctx context.Context,
		point model.ForkPoint,
		id uuid.UUID,
		root model.Root,
		dir string,
		rewrite func(io.Writer, io.Reader) error,
	) error
}

// history is the [birth.History] of one decision.
type history struct {
	m       *Manager
	ctx     context.Context
	session model.Session
	// publish tells the database which conversations are open here. It does so once for the whole decision.
	publish func() error
}

func (m *Manager) history(ctx context.Context, session model.Session) history {
	publish := func() error {
		// A laptop that has just woken counts as down, and what it holds would be disregarded.
		if err := m.Store.Heartbeat(ctx, m.Node); err != nil {
			return err
		}
		return m.PublishHolders(ctx)
	}
	return history{m: m, ctx: ctx, session: session, publish: sync.OnceValue(publish)}
}

func (h history) Conversation(id uuid.UUID) (birth.Conversation, error) {
	c, err := h.m.Transcripts.Find(h.ctx, id)
	if err != nil {
		return c, err
	}
	if err := h.publish(); err != nil {
		return c, err
	}
	c.Holders, err = h.m.Store.Holders(h.ctx, id)
	return c, err
}

func (h history) Newest() ([]uuid.UUID, error) {
	return h.m.Transcripts.Newest(h.ctx, h.session.Agent, h.session.Dir)
}
