package store

import (
	"context"
	"net/http"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

// LastSessionOn returns the session that is live on a conversation, else the one that was on it last, else nil.
// One that a machine only claims to have had there does not count, since its settings would be inherited.
func (s *Store) LastSessionOn(ctx context.Context, conversation uuid.UUID) (*Session, error) {
	found, err := list[Session](ctx, s.pool, sessionQuery+`
		WHERE s.claude_session_id = $1 AND NOT is_stranger(p.node, $1)
		ORDER BY s.process <> 'live', s.settings_at DESC, s.linked_at DESC LIMIT 1`,
		conversation)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

var errKeyReused = errKeyStarted("session")

// errKeyStarted refuses an Idempotency-Key that has started a session or a task for another request.
func errKeyStarted(what string) error {
	const message = "this Idempotency-Key has started a %s for another request; give each request a key of its own"
	return fault.New(http.StatusUnprocessableEntity, message, what).WithCode("key_reused")
}

// StartedWith returns the session that a key started, as it was then, or nil if there is none.
func (s *Store) StartedWith(ctx context.Context, key StartKey) (*Session, error) {
	type start struct {
		Digest  string
		Answer  Session
		NodeURL string
	}
	found, err := list[start](ctx, s.pool, `
		SELECT digest, answer, coalesce((SELECT url FROM nodes WHERE name = answer ->> 'node'), '') AS node_url
		FROM start_keys WHERE key = $1`, key.Key)
	if len(found) == 0 {
		return nil, err
	}
	first := found[0]
	if first.Digest != key.Digest {
		return nil, errKeyReused
	}
	first.Answer.NodeURL = first.NodeURL
	return &first.Answer, nil
}

// useKey waits for any other start with the key, and refuses if that one succeeded.
func useKey(ctx context.Context, tx pgx.Tx, key StartKey, started Session) error {
	return change(ctx, tx, errKeyReused, `
		INSERT INTO start_keys (key, digest, session_id, answer) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		key.Key, key.Digest, started.ID, started)
}
