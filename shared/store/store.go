// Package store holds all of Commander's SQL and its migrations.
//
// [Open] a Store, [Store.Migrate] it, and share it: it is safe for concurrent
// use. There is a file per resource.
//
// A missing row is a [fault.NotFound] that names it. Lists are never nil, and
// times are in UTC. Changes to sessions, projects, tokens and conversations
// are announced to every node; see [Store.Listen].
package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectTimeout = 5 * time.Second
	// defaultConns leaves room for requests beside a scan and a sweep.
	defaultConns = 10
)

// Store is a pool of connections to Commander's database.
type Store struct {
	pool *pgxpool.Pool
}

// Open connects to the database at url. The URL's pool_max_conns bounds the pool.
func Open(ctx context.Context, url string) (*Store, error) {
	s, err := New(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := s.Ping(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot reach the database: %w", err)
	}
	return s, nil
}

// New is Open for a caller that must start while the database is away: it connects at the first query.
func New(ctx context.Context, url string) (*Store, error) { return newStore(ctx, url, nil) }

func newStore(ctx context.Context, url string, prepare func(context.Context, *pgx.ConnConfig) error) (*Store, error) {
	cfg, err := pgxpool.ParseConfig(strings.TrimSpace(url))
	if err != nil {
		return nil, fmt.Errorf("the database URL cannot be used: %w", err)
	}
	nameClient(cfg.ConnConfig)
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = defaultConns
	}
	cfg.BeforeConnect = prepare
	cfg.ShouldPing = shouldPing
	cfg.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		return nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &Store{pool: pool}, nil
}

// Close waits for queries in flight and closes the pool.
func (s *Store) Close() { s.pool.Close() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// NewWithPassword is [New] for a database whose password may be changed: it asks for it before each connection.
func NewWithPassword(ctx context.Context, url string, password func(context.Context) string) (*Store, error) {
	return newStore(ctx, url, func(ctx context.Context, cfg *pgx.ConnConfig) error {
		cfg.Password = password(ctx)
		return nil
	})
}
