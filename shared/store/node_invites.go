package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
)

// inviteLife leaves time to install Commander on the machine.
const inviteLife = time.Hour

// InviteNode returns a code with which one machine may join, under name if that is not empty. It ends with token.
func (s *Store) InviteNode(ctx context.Context, token uuid.UUID, name string) (invite model.NodeInvite, err error) {
	invite.Code = auth.NewCode()
	err = s.pool.QueryRow(ctx, `
		INSERT INTO node_invites (hash, token_id, name, expires_at)
		SELECT $1, id, $3, least(now() + $4, expires_at) FROM tokens WHERE id = $2
		RETURNING expires_at`, auth.Hash(invite.Code), token, name, inviteLife).Scan(&invite.ExpiresAt)
	return invite, err
}

// JoinNode spends an invitation on a machine, and returns its name. If the name is refused, the code still works.
func (s *Store) JoinNode(ctx context.Context, j model.Joining) (name string, err error) {
	type invitation struct{ Name string }
	const message = "this invitation is unknown, expired or already used; get a new one with `commander node invite`"
	refusal := fault.Unauthorized(message).WithCode("bad_invitation")
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		spent, err := one[invitation](ctx, tx, refusal,
			`DELETE FROM node_invites WHERE hash = $1 AND expires_at > now() RETURNING name`, auth.Hash(j.Code))
		if err != nil {
			return err
		}
		if name, err = model.MachineName(cmp.Or(spent.Name, j.Name)); err != nil {
			return err
		}
		mayInherit := spent.Name != "" // only whoever invites can give away a removed node's name
		return addMachine(ctx, tx, Machine{Name: name, Instance: j.Instance}, auth.Hash(j.Credential), mayInherit)
	})
	if errors.Is(err, refusal) { // the same machine may be asking again
		if m, err := s.AuthenticateMachine(ctx, j.Credential); err == nil {
			return m.Name, nil
		}
	}
	return name, err
}

// AuthenticateMachine returns the machine with this credential, or [ErrRemoved].
func (s *Store) AuthenticateMachine(ctx context.Context, credential string) (Machine, error) {
	return one[Machine](ctx, s.pool, ErrRemoved, machineQuery+` WHERE credential = $1`, auth.Hash(credential))
}
