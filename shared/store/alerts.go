package store

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"time"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
)

// The kinds of [AlertTarget].
const (
	Webhook = "webhook"
	WebPush = "webpush"
)

const maxAlertTargets = 100

// activeTargets selects from the alert targets, apart from browsers whose token has expired.
const activeTargets = `FROM alert_targets
	WHERE NOT EXISTS (SELECT FROM tokens WHERE id = token_id AND expires_at < now())`

// AlertTarget is a place that alerts are sent to.
type AlertTarget struct {
	ID          uuid.UUID  `json:"id"`
	Kind        string     `json:"kind" enum:"webhook,webpush"`
	Name        string     `json:"name"`
	Host        string     `json:"host" doc:"The rest of its URL is a secret, and is never given out"`
	LastSentAt  *time.Time `json:"lastSentAt"`
	LastError   *string    `json:"lastError" doc:"Why the last attempt failed; null once one succeeds"`
	LastErrorAt *time.Time `json:"lastErrorAt"`
	CreatedAt   time.Time  `json:"createdAt"`

	URL  string    `json:"-"`
	Keys *PushKeys `json:"-"`
	// TokenID is the token of the browser that subscribed. Revoking it removes the target.
	TokenID *uuid.UUID `json:"-"`
}

// PushKeys are what a browser decrypts its pushes with, in unpadded base64url.
type PushKeys struct {
	P256dh string `json:"p256dh" maxLength:"200"`
	Auth   string `json:"auth" maxLength:"200"`
}

// AddAlertTarget makes a target, or updates the one that has its URL.
func (s *Store) AddAlertTarget(ctx context.Context, t AlertTarget) (AlertTarget, error) {
	full := fault.Conflict("there are already %d alert targets, which is the limit; remove one", maxAlertTargets)
	return one[AlertTarget](ctx, s.pool, full, `
		INSERT INTO alert_targets (kind, name, host, url, keys, token_id) SELECT $1, $2, $3, $4, $5, $6
		WHERE (SELECT count(*) FROM alert_targets WHERE url <> $4) < $7
		ON CONFLICT (md5(url)) DO UPDATE SET kind = $1, name = $2, keys = $5, token_id = $6
		RETURNING *`,
		t.Kind, t.Name, t.Host, t.URL, t.Keys, t.TokenID, maxAlertTargets)
}

// AlertTargets lists the targets, oldest first, apart from browsers whose token has expired.
func (s *Store) AlertTargets(ctx context.Context) ([]AlertTarget, error) {
	return list[AlertTarget](ctx, s.pool, `SELECT * `+activeTargets+` ORDER BY created_at`)
}

// AlertTarget returns one target.
func (s *Store) AlertTarget(ctx context.Context, id uuid.UUID) (AlertTarget, error) {
	return one[AlertTarget](ctx, s.pool, errNoAlertTarget(id), `SELECT * FROM alert_targets WHERE id = $1`, id)
}

// RemoveAlertTarget deletes a target.
func (s *Store) RemoveAlertTarget(ctx context.Context, id uuid.UUID) error {
	return change(ctx, s.pool, errNoAlertTarget(id), `DELETE FROM alert_targets WHERE id = $1`, id)
}

// RecordDelivery keeps how an attempt to reach a target went: problem is "" if it succeeded.
func (s *Store) RecordDelivery(ctx context.Context, id uuid.UUID, problem string) error {
	return exec(ctx, s.pool, `
		UPDATE alert_targets SET last_error = nullif($2, ''), last_error_at = CASE WHEN $2 <> '' THEN now() END,
			last_sent_at = CASE WHEN $2 = '' THEN now() ELSE last_sent_at END
		WHERE id = $1`, id, problem)
}

// AlertSubject is all that an alert may say about a session.
type AlertSubject struct {
	Name       string
	Project    string
	Repository string // the project's parent, or ""
	Muted      bool   // by the project or its parent, or because the session is in the trash

	// Of the error, only its kind and its times may be told.
	LastError *model.TurnError
	CarryOnAt *time.Time
}

// AlertSubject returns the names that an alert about a session carries.
func (s *Store) AlertSubject(ctx context.Context, session uuid.UUID) (AlertSubject, error) {
	return one[AlertSubject](ctx, s.pool, errNoSession(session), `
		SELECT s.name, p.name AS project, coalesce(r.name, '') AS repository, s.last_error, s.carry_on_at,
			p.muted OR r.muted IS TRUE OR s.state = 'trashed' AS muted
		FROM sessions s JOIN projects p ON p.id = s.project_id LEFT JOIN projects r ON r.id = p.parent
		WHERE s.id = $1`, session)
}

// PushKey returns the installation's VAPID key, which the first call makes.
func (s *Store) PushKey(ctx context.Context) (*ecdh.PrivateKey, error) {
	kept, err := firstValue[[]byte](ctx, s.pool, `SELECT private_key FROM push_key`)
	if err != nil {
		return nil, err
	}
	if kept != nil {
		return ecdh.P256().NewPrivateKey(*kept)
	}
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	err = exec(ctx, s.pool, `INSERT INTO push_key (private_key) VALUES ($1) ON CONFLICT DO NOTHING`, key.Bytes())
	if err != nil {
		return nil, err
	}
	return s.PushKey(ctx) // another node's may have got there first
}

func errNoAlertTarget(id uuid.UUID) error {
	return fault.NotFound("there is no alert target %s; it may have been removed", id)
}
