package node

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"

	"commander/relay/internal/machine/datadir"
	"commander/shared/blob"
	"commander/shared/blob/bloburl"
	"commander/shared/postgres"
	"commander/shared/store"
)

// Data is an installation's database and blobs.
type Data struct {
	Store *store.Store
	Blobs blob.Store

	private *postgres.Server
}

// OpenData opens the database, migrated, and the blobs. For an empty URL it
// uses what is in dir, and starts the private Postgres unless it is running.
func OpenData(ctx context.Context, dir datadir.Dir, databaseURL, blobURL string, log *slog.Logger) (*Data, error) {
	d, err := OpenDataAsIs(ctx, dir, databaseURL, blobURL, log)
	if err != nil {
		return nil, err
	}
	if err := d.Store.Migrate(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// OpenDataAsIs is OpenData without the migration.
func OpenDataAsIs(
	ctx context.Context,
	dir datadir.Dir,
	databaseURL, blobURL string,
	log *slog.Logger,
) (_ *Data, err error) {
	d := &Data{}
	defer func() {
		if err != nil {
			err = errors.Join(err, d.Close())
		}
	}()
	local := url.URL{Scheme: "file", Path: dir.Path(datadir.Blobs)}
	if d.Blobs, err = bloburl.Open(ctx, cmp.Or(blobURL, local.String())); err != nil {
		return nil, err
	}
	if databaseURL == "" {
		cfg := postgres.Config{Dir: dir.Path(datadir.Postgres), Log: log}
		if d.private, err = postgres.Start(ctx, cfg); err != nil {
			return nil, err
		}
		databaseURL = d.private.URL()
	}
	if d.Store, err = store.Open(ctx, databaseURL); err != nil {
		return nil, err
	}
	return d, nil
}

// Close closes the database, and stops the private Postgres unless another process is using it.
func (d *Data) Close() error {
	if d.Store != nil {
		d.Store.Close()
	}
	if d.private == nil {
		return nil
	}
	return d.private.Stop()
}
