package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Migrate brings the schema up to date. It holds a database lock meanwhile, so
// any number of nodes may start at once. It refuses a schema from a newer
// Commander.
func (s *Store) Migrate(ctx context.Context) error { return s.migrateTo(ctx, SchemaVersion()) }

// SchemaVersion is the newest schema that this Commander knows.
func SchemaVersion() int64 {
	files, _ := migrations.ReadDir("migrations") // they are embedded, and tests run them
	version, _ := goose.NumericComponent(files[len(files)-1].Name())
	return version
}

func (s *Store) migrateTo(ctx context.Context, version int64) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	const secondsBetweenTries, tries = 1, 600 // another node may be in a long migration
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(secondsBetweenTries, tries))
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(s.pool)
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithSessionLocker(locker))
	if err != nil {
		return err
	}
	defer func() { _ = provider.Close() }()

	// Unlike Up, this makes goose's own table under the lock too.
	if _, err := provider.Status(ctx); err != nil {
		return fmt.Errorf("reading the schema version: %w", err)
	}
	current, err := provider.GetDBVersion(ctx)
	if err != nil {
		return fmt.Errorf("reading the schema version: %w", err)
	}
	if known := SchemaVersion(); current > known {
		return fmt.Errorf("the database has schema version %d, from a newer Commander; this one knows up to %d: "+
			"upgrade Commander, or restore a backup made by this version", current, known)
	}
	if _, err := provider.UpTo(ctx, version); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	return nil
}
