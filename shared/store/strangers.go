package store

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// A machine says itself which conversations its files belong to, and which they begin in. It is a stranger to one that
// began on another node, and that no user has sent there.

// noteStrangers sets [Family.Strangers].
func (ix *IndexTx) noteStrangers(ctx context.Context, families map[uuid.UUID]*Family) error {
	var mixed []uuid.UUID
	for id, family := range families {
		if family.hasSeveralRoots() {
			mixed = append(mixed, id)
		}
	}
	if len(mixed) == 0 {
		return nil
	}
	type stranger struct {
		Conversation uuid.UUID
		RootID       int64
		Node         string
	}
	strangers, err := list[stranger](ctx, ix.tx, `SELECT conversation, root_id, node FROM (
			SELECT conversation, root_id FROM files WHERE conversation = ANY($1)
			UNION SELECT conversation, root_id FROM names WHERE conversation = ANY($1)
		) seen JOIN roots r ON r.id = root_id WHERE is_stranger(node, conversation)`, mixed)
	for _, s := range strangers {
		family := families[s.Conversation]
		if family.Strangers == nil {
			family.Strangers = map[int64]string{}
		}
		family.Strangers[s.RootID] = s.Node
	}
	return err
}

func (f *Family) hasSeveralRoots() bool {
	if len(f.Files) == 0 {
		return false
	}
	first := f.Files[0].RootID
	return slices.ContainsFunc(f.Files, func(o File) bool { return o.RootID != first }) ||
		slices.ContainsFunc(f.Names, func(n Name) bool { return n.RootID != first })
}

// BasesFor is [IndexTx.Bases] for a transcript of node's. It leaves out what is withheld from that node, and what
// strangers offer.
func (ix *IndexTx) BasesFor(ctx context.Context, id uuid.UUID, node string) ([]File, error) {
	return listFiles(ctx, ix.tx,
		basesQuery+` AND (r.node = $3 OR NOT is_withheld($3, conversation) AND NOT is_stranger(r.node, $1))`,
		id, id.String(), node)
}

// Withheld returns those of the conversations of which [Store.IsWithheld] is true.
func (s *Store) Withheld(ctx context.Context, node string, conversations []uuid.UUID) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, s.pool,
		`SELECT id FROM (SELECT DISTINCT unnest($2::uuid[]) AS id) asked WHERE is_withheld($1, id)`,
		node, conversations)
}

// Entrust lets a machine be sent conversations that other nodes have.
func (s *Store) Entrust(ctx context.Context, node string, conversations []uuid.UUID) error {
	return exec(ctx, s.pool, `INSERT INTO entrusted SELECT $1, unnest($2::uuid[]) ON CONFLICT DO NOTHING`,
		node, conversations)
}

// EntrustIfOwn is [Store.Entrust] for a conversation that only this machine has had.
func (s *Store) EntrustIfOwn(ctx context.Context, node string, conversation uuid.UUID) error {
	return exec(ctx, s.pool, `INSERT INTO entrusted SELECT $1, $2 FROM files f JOIN roots r ON r.id = f.root_id
		WHERE conversation = $2 HAVING bool_and(node = $1) ON CONFLICT DO NOTHING`, node, conversation)
}

// entrustMoved lets the sessions of a project that has moved to a machine go on there.
func entrustMoved(ctx context.Context, tx pgx.Tx, old, moved Project) error {
	return exec(ctx, tx, `INSERT INTO entrusted SELECT m.name, claude_session_id FROM sessions, machines m
		WHERE project_id = $1 AND claude_session_id IS NOT NULL AND m.name = $3 AND m.name <> $2
			AND NOT is_stranger($2, claude_session_id)
		ON CONFLICT DO NOTHING`, moved.ID, old.Node, moved.Node)
}

// NotEntrusted returns those of the conversations that a machine may not be sent.
func (s *Store) NotEntrusted(ctx context.Context, node string, conversations []uuid.UUID) ([]uuid.UUID, error) {
	return column[uuid.UUID](ctx, s.pool,
		`SELECT unnest($2::uuid[]) EXCEPT SELECT conversation FROM entrusted WHERE node = $1`, node, conversations)
}

// IsWithheld reports whether node is a machine, and the conversation another node's that has not been entrusted to it.
func (s *Store) IsWithheld(ctx context.Context, node string, conversation uuid.UUID) (isWithheld bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT is_withheld($1, $2)`, node, conversation).Scan(&isWithheld)
	return isWithheld, err
}
