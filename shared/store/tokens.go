package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
)

const (
	tokenColumns = "id, name, scope, features, expires_at, parent, session, created_at, last_used_at"
	unexpired    = "(expires_at IS NULL OR expires_at > now())"
)

// CreateToken makes a token with the given grant.
func (s *Store) CreateToken(ctx context.Context, name string, g auth.Grant) (NewToken, error) {
	secret := auth.NewToken()
	t, err := one[Token](ctx, s.pool, nil, `
		INSERT INTO tokens (hash, name, scope, features, expires_at) VALUES ($1, $2, $3, coalesce($4::text[], '{}'), $5)
		RETURNING `+tokenColumns, auth.Hash(secret), name, g.Scope, g.Features, g.ExpiresAt)
	return NewToken{Token: t, Secret: secret}, err
}

// Authenticate returns the token with this secret, or a [fault.Unauthorized].
func (s *Store) Authenticate(ctx context.Context, secret string) (Token, error) {
	if secret == "" {
		return Token{}, fault.Unauthorized(
			"this needs a token: send the header Authorization: Bearer <token>, or open a sign-in link",
		)
	}
	refusal := fault.Unauthorized("the token is unknown, revoked or expired; sign in again with `commander open`")
	t, err := one[Token](ctx, s.pool, refusal,
		`SELECT `+tokenColumns+` FROM tokens WHERE hash = $1 AND `+unexpired, auth.Hash(secret))
	if err != nil {
		return t, err
	}
	if t.LastUsedAt == nil || time.Since(*t.LastUsedAt) > requestUseEvery {
		s.recordUse(ctx, []uuid.UUID{t.ID}, requestUseEvery)
	}
	return t, nil
}

// A token's use is written down this often, so that reading does not turn into writing.
const (
	requestUseEvery = 5 * time.Second
	socketUseEvery  = 50 * time.Second
)

// recordUse never holds a caller up, or turns one away: a full disk must still let its owner in.
func (s *Store) recordUse(ctx context.Context, ids []uuid.UUID, every time.Duration) {
	_ = exec(ctx, s.pool, `UPDATE tokens SET last_used_at = now() WHERE id IN (
		SELECT id FROM tokens WHERE id = ANY($1) AND (last_used_at > now() - $2::interval) IS NOT TRUE
		FOR NO KEY UPDATE SKIP LOCKED)`, ids, every)
}

// Tokens lists the tokens that still work, oldest first.
func (s *Store) Tokens(ctx context.Context, page Page) ([]Token, error) {
	return list[Token](ctx, s.pool, `SELECT `+tokenColumns+` FROM tokens WHERE `+unexpired+`
		AND (created_at, id) > ($1, $2) ORDER BY created_at, id LIMIT $3`, page.After.Time, page.After.ID, page.limit())
}

// ValidTokens returns those of ids that still work. It is asked of open sockets, so it counts as a use.
func (s *Store) ValidTokens(ctx context.Context, ids []uuid.UUID) ([]uuid.UUID, error) {
	s.recordUse(ctx, ids, socketUseEvery)
	return column[uuid.UUID](ctx, s.pool, `SELECT id FROM tokens WHERE id = ANY($1) AND `+unexpired, ids)
}

// RevokeToken deletes a token, its sign-in codes, and the tokens made from them.
func (s *Store) RevokeToken(ctx context.Context, id uuid.UUID) error {
	return change(ctx, s.pool, fault.NotFound("there is no token %s", id), `DELETE FROM tokens WHERE id = $1`, id)
}

// PurgeCredentials deletes the tokens, sign-in codes and invitations that have expired.
func (s *Store) PurgeCredentials(ctx context.Context) error {
	return exec(ctx, s.pool, `
		DELETE FROM sign_in_codes WHERE expires_at < now();
		DELETE FROM node_invites WHERE expires_at < now();
		DELETE FROM tokens WHERE expires_at < now()`)
}
