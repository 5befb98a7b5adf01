package store

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Change announces that a row was added, changed or removed, by any node.
type Change struct {
	Kind string
	ID   uuid.UUID
}

// The kinds of [Change].
const (
	SessionChanged      = "session"
	ProjectChanged      = "project"
	TokenChanged        = "token"
	ConversationChanged = "conversation"
	// ScanWanted follows a purge, a reindex or a change of policy, which the nodes must act on. It has no id.
	ScanWanted = "scan"
	// AnythingChanged follows each connection: changes before it may have been missed.
	AnythingChanged = "anything"
)

const (
	relistenAfter = time.Second
	listenerPing  = 30 * time.Second
)

// Listen calls handle with every change, in commit order, until ctx ends. It
// reconnects by itself. It blocks, and a slow handle delays later changes.
func (s *Store) Listen(ctx context.Context, handle func(Change)) {
	for {
		_ = s.listen(ctx, handle) // the heartbeat reports a database that is away
		select {
		case <-ctx.Done():
			return
		case <-time.After(relistenAfter):
		}
	}
}

func (s *Store) listen(ctx context.Context, handle func(Change)) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, "LISTEN commander"); err != nil {
		return err
	}
	handle(Change{Kind: AnythingChanged})
	for {
		note, err := nextNotification(ctx, conn)
		if err != nil {
			return err
		}
		kind, text, _ := strings.Cut(note.Payload, ":")
		if id, err := uuid.Parse(text); err == nil {
			handle(Change{Kind: kind, ID: id})
		}
	}
}

// nextNotification waits for as long as the connection answers. Silence is normal, unless it is half open.
func nextNotification(ctx context.Context, conn *pgx.Conn) (*pgconn.Notification, error) {
	for {
		wait, cancel := untilPing(ctx, conn)
		note, err := conn.WaitForNotification(wait)
		cancel()
		if err == nil {
			return note, nil
		}
		ping, cancel := context.WithTimeout(ctx, connectTimeout)
		err = conn.Ping(ping)
		cancel()
		if err != nil {
			return nil, err
		}
	}
}

// untilPing limits a wait for changes. A Unix socket is never half open, and so needs no ping.
func untilPing(ctx context.Context, conn *pgx.Conn) (context.Context, context.CancelFunc) {
	if conn.PgConn().Conn().LocalAddr().Network() == "unix" {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, listenerPing)
}

// announceChanges takes a kind of [Change] and a list of ids.
const announceChanges = `SELECT pg_notify('commander', $1 || ':' || id) FROM unnest($2::uuid[]) id`
