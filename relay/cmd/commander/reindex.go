package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/ingest"
	"commander/relay/internal/server/node"
)

type reindexCommand struct{ installation }

func (c *reindexCommand) Run(ctx context.Context) (err error) {
	dir, err := c.dir()
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir.Path(datadir.Blobs)); err != nil && c.BlobURL == "" {
		return fmt.Errorf("there are no blobs to reindex from (%w); check --data-dir, or give --blob-url", err)
	}
	data, err := node.OpenData(ctx, dir, c.DatabaseURL, c.BlobURL, slog.Default())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, data.Close()) }()
	done, err := ingest.Reindex(ctx, data.Store, data.Blobs, showIndexing())
	if err != nil {
		return fmt.Errorf("the index may be incomplete until reindex is run again: %w", err)
	}
	fmt.Printf("Reindexed %d files, of which %d were recovered from the blob store.\n", done.Files, done.Recovered)
	if len(done.Damaged) > 0 {
		list := strings.Join(done.Damaged, "\n  ")
		return fmt.Errorf("some blobs are missing or damaged, so these are indexed only in part:\n  %s", list)
	}
	return nil
}
