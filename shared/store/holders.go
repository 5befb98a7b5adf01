package store

import (
	"context"

	"github.com/google/uuid"
)

// Holders returns what holds any of the conversations, on the nodes that are up.
func (s *Store) Holders(ctx context.Context, conversations ...uuid.UUID) ([]Holder, error) {
	return holdersOf(ctx, s.pool, conversations...)
}

func holdersOf(ctx context.Context, q querier, conversations ...uuid.UUID) ([]Holder, error) {
	return column[Holder](ctx, q, `
		SELECT holder || jsonb_build_object('conversation', conversation, 'node', node)
		FROM holders WHERE conversation = ANY($1)`, conversations)
}

// PublishHolders replaces the list of what holds conversations on node outside
// Commander. It writes only the differences.
func (s *Store) PublishHolders(ctx context.Context, node string, holders []Holder) error {
	return exec(ctx, s.pool, `
		WITH present AS (
			SELECT DISTINCT ON (1) (h->>'conversation')::uuid AS conversation, h AS holder
			FROM jsonb_array_elements($2) h ORDER BY 1, h->>'kind', h->>'pid'
		), gone AS (
			DELETE FROM outside_holders WHERE node = $1 AND conversation NOT IN (SELECT conversation FROM present)
		)
		INSERT INTO outside_holders (node, conversation, holder) SELECT $1, conversation, holder FROM present
		ON CONFLICT (node, conversation) DO UPDATE SET holder = excluded.holder
		WHERE outside_holders.holder <> excluded.holder`,
		node, append([]Holder{}, holders...))
}
