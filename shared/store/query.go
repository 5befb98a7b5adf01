package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

// list runs a query and fills a T from each row, by column name.
func list[T any](ctx context.Context, q querier, sql string, args ...any) ([]T, error) {
	rows, _ := q.Query(ctx, sql, args...) // CollectRows returns the error
	return pgx.CollectRows(rows, pgx.RowToStructByNameLax[T])
}

// column runs a query of one column.
func column[T any](ctx context.Context, q querier, sql string, args ...any) ([]T, error) {
	rows, _ := q.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowTo[T])
}

// one is list for a single row. Without a row it returns missing.
func one[T any](ctx context.Context, q querier, missing error, sql string, args ...any) (T, error) {
	rows, _ := q.Query(ctx, sql, args...)
	v, err := pgx.CollectOneRow(rows, pgx.RowToStructByNameLax[T])
	if errors.Is(err, pgx.ErrNoRows) {
		err = missing
	}
	return v, err
}

// firstValue returns the first value of a query of one column, or nil if it has no row.
func firstValue[T any](ctx context.Context, q querier, sql string, args ...any) (*T, error) {
	values, err := column[T](ctx, q, sql, args...)
	if err != nil || len(values) == 0 {
		return nil, err
	}
	return &values[0], nil
}

// change runs a statement. If it touches no row, it returns missing.
func change(ctx context.Context, q querier, missing error, sql string, args ...any) error {
	tag, err := q.Exec(ctx, sql, args...)
	if err == nil && tag.RowsAffected() == 0 {
		return missing
	}
	return err
}

// exec runs a statement that may touch no row.
func exec(ctx context.Context, q querier, sql string, args ...any) error {
	return change(ctx, q, nil, sql, args...)
}

func (s *Store) inTx(ctx context.Context, fn func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.pool, fn)
}
