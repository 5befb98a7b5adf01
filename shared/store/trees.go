package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
)

// treeOf defines above, which is the session $1 and its ancestors, and tree, which is all that descend from the first.
const treeOf = `WITH RECURSIVE
	above AS (SELECT id, parent FROM sessions WHERE id = $1
		UNION SELECT s.id, s.parent FROM sessions s JOIN above ON s.id = above.parent),
	tree AS (SELECT id FROM above WHERE parent IS NULL
		UNION SELECT s.id FROM sessions s JOIN tree ON s.parent = tree.id) `

// Tree returns the whole tree that a session is in, each session followed by its children, and without costs.
func (s *Store) Tree(ctx context.Context, id uuid.UUID) ([]model.TreeSession, error) {
	sessions, err := list[Session](ctx, s.pool, treeOf+sessionQuery+`
		WHERE s.id IN (SELECT id FROM tree) ORDER BY s.parent IS NOT NULL, s.created_at, s.id`, id)
	if err != nil {
		return nil, err
	}
	if len(sessions) == 0 {
		return nil, errNoSession(id)
	}
	return model.Descent(sessions, sessions[0].ID), nil
}

// TreeConversations returns each conversation that a session's tree has been on, with the session that was first.
func (s *Store) TreeConversations(ctx context.Context, id uuid.UUID) (map[uuid.UUID]uuid.UUID, error) {
	visits, err := list[struct{ Conversation, SessionID uuid.UUID }](ctx, s.pool, treeOf+`
		SELECT DISTINCT ON (conversation) conversation, session_id FROM visits
		WHERE session_id IN (SELECT id FROM tree) ORDER BY conversation, began_at`, id)
	sessions := map[uuid.UUID]uuid.UUID{}
	for _, v := range visits {
		sessions[v.Conversation] = v.SessionID
	}
	return sessions, err
}

// CheckRoomForChild refuses if the session may not have one more live child.
func (s *Store) CheckRoomForChild(ctx context.Context, parent uuid.UUID) error {
	return checkRoomForChild(ctx, s.pool, parent)
}

func checkRoomForChild(ctx context.Context, q querier, parent uuid.UUID) error {
	size, err := one[struct{ Depth, Live int }](ctx, q, nil, treeOf+`
		SELECT (SELECT count(*) FROM above) AS depth, count(*) AS live FROM sessions
		WHERE id IN (SELECT id FROM tree) AND parent IS NOT NULL AND process = 'live'`, parent)
	switch {
	case err != nil:
		return err
	case size.Depth > model.MaxDepth:
		return fault.Conflict("sessions may be nested only %d deep, so this one cannot start another; "+
			"do the work in this session", model.MaxDepth).WithCode("too_deep")
	case size.Live >= model.MaxLiveChildren:
		return fault.Conflict("the tree already has %d live children, which is its limit; "+
			"stop one that has finished, or give the work to one of them", size.Live).WithCode("too_many_children")
	}
	return nil
}

// admitChild lets one new child at a time into a tree. It holds the parent's row, so that whoever stops the parent
// and then looks for its children finds this one.
func admitChild(ctx context.Context, tx pgx.Tx, row Session) error {
	if row.Parent == nil || !row.CreatedAt.IsZero() { // the user may always start an old one again
		return nil
	}
	err := exec(ctx, tx, treeOf+`
		SELECT pg_advisory_xact_lock(hashtextextended(id::text, 0)) FROM above WHERE parent IS NULL`, row.Parent)
	if err != nil {
		return err
	}
	ended := fault.Conflict("the session that was starting this one has ended")
	err = change(ctx, tx, ended, `SELECT FROM sessions WHERE id = $1 AND process = 'live' FOR SHARE`, row.Parent)
	if err != nil {
		return err
	}
	return checkRoomForChild(ctx, tx, *row.Parent)
}

// grantTools records the token of a run that has just been claimed, if it has one. A trigger ends it.
func grantTools(ctx context.Context, tx pgx.Tx, row Session) error {
	if row.ToolsToken == "" {
		return nil
	}
	return exec(ctx, tx, `INSERT INTO tokens (hash, name, scope, features, session) VALUES ($1, $2, $3, '{}', $4)`,
		auth.Hash(row.ToolsToken), "Tools of "+row.Name, auth.Session, row.ID)
}

// IsWithin reports whether w selects a conversation that is neither trashed nor excluded. One that is not yet in the
// index counts if it is the reader's own, or one of its children's. On a machine it does not, since it would be read
// from another node's disk on that machine's word.
func (s *Store) IsWithin(ctx context.Context, conversation uuid.UUID, w Where, reader uuid.UUID) (bool, error) {
	var isWithin bool
	err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM shelved c
			WHERE c.id = $6 AND trashed_at IS NULL AND shelf <> 'excluded' AND `+whereClause+`)
		OR NOT EXISTS (SELECT FROM conversations WHERE id = $6)
			AND EXISTS (SELECT FROM sessions WHERE claude_session_id = $6 AND $7 IN (id, parent))
			AND NOT EXISTS (SELECT FROM machines WHERE name = $2::jsonb ->> 'reader')`,
		w.with(conversation, reader)...).Scan(&isWithin)
	return isWithin, err
}
