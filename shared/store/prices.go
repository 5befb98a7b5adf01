package store

import (
	"context"

	"commander/shared/price"
)

// SetPrices publishes a node's price file, which must be valid, or with nil withdraws it.
func (s *Store) SetPrices(ctx context.Context, node string, content []byte) error {
	if content == nil {
		return exec(ctx, s.pool, `DELETE FROM price_files WHERE node = $1`, node)
	}
	return exec(ctx, s.pool, `INSERT INTO price_files (node, content) VALUES ($1, $2)
		ON CONFLICT (node) DO UPDATE SET content = $2, saved_at = DEFAULT`, node, content)
}

// Prices returns the built-in prices, overridden by the nodes' files in the order they were published.
func (s *Store) Prices(ctx context.Context) (*price.Table, error) {
	files, err := column[[]byte](ctx, s.pool,
		`SELECT content FROM price_files JOIN nodes ON name = node WHERE NOT forgotten ORDER BY saved_at`)
	if err != nil {
		return nil, err
	}
	table := price.Default()
	for _, content := range files {
		if table, err = table.Override(content); err != nil {
			return nil, err
		}
	}
	return table, nil
}
