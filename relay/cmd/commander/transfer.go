package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/folders"
	"commander/relay/internal/server/transfer"
)

type backupCommand struct {
	installation
	File string `arg:"" help:"The zip file to write."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	if err := c.exists(); err != nil {
		return err
	}
	path := typedPath(c.File)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists; name a new file", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return c.open(ctx, func(dir datadir.Dir, from transfer.Installation) error {
		source, err := transfer.Read(ctx, from)
		if err != nil {
			return err
		}
		defer source.Close()
		identity, err := dir.Identity()
		if err != nil {
			return err
		}
		source.Node = identity.Name
		return copyData(source, "Backed up", func() (transfer.Report, error) { return source.WriteBackup(ctx, path) })
	})
}

type restoreCommand struct {
	installation
	File    string `arg:"" help:"A file that backup wrote."`
	Replace bool   `help:"Discard what the database holds."`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	source, err := transfer.OpenBackup(ctx, typedPath(c.File))
	if err != nil {
		return err
	}
	defer source.Close()
	unlock, err := c.lock()
	if err != nil {
		return err
	}
	defer unlock()
	return c.open(ctx, func(dir datadir.Dir, to transfer.Installation) error {
		identity, err := dir.Identity()
		if err != nil {
			return err
		}
		restore := func() (transfer.Report, error) { return source.CopyTo(ctx, to, c.Replace) }
		if err := copyData(source, "Restored", restore); err != nil {
			return err
		}
		// Projects belong to a node by name. One that shares its database with others keeps its own.
		if c.DatabaseURL == "" || identity.Name == "" {
			identity.Name = cmp.Or(source.Node, identity.Name)
		}
		return dir.Remember(identity)
	})
}

type migrateCommand struct {
	DataDir     string `placeholder:"DIR" help:"The installation to move. Defaults to commander in your XDG data directory."`
	DatabaseURL string `name:"database-url" required:"" placeholder:"URL" help:"The Postgres to move to."`
	BlobURL     string `name:"blob-url" required:"" placeholder:"URL" help:"The s3:// or file:// store to move to."`
	Replace     bool   `help:"Discard what that Postgres holds."`
}

func (c *migrateCommand) Run(ctx context.Context) error {
	local, remote := installation{DataDir: c.DataDir}, installation{c.DataDir, c.DatabaseURL, c.BlobURL}
	if strings.TrimSpace(c.DatabaseURL) == "" || strings.TrimSpace(c.BlobURL) == "" {
		return errors.New("--database-url and --blob-url cannot be empty")
	}
	if err := local.exists(); err != nil {
		return err
	}
	unlock, err := local.lock() // what a running server wrote from here on would be left behind
	if err != nil {
		return err
	}
	defer unlock()
	err = remote.open(ctx, func(_ datadir.Dir, to transfer.Installation) error {
		return local.open(ctx, func(_ datadir.Dir, from transfer.Installation) error {
			source, err := transfer.Read(ctx, from)
			if err != nil {
				return err
			}
			defer source.Close()
			migrate := func() (transfer.Report, error) { return source.CopyTo(ctx, to, c.Replace) }
			return copyData(source, "Copied", migrate)
		})
	})
	if err == nil {
		fmt.Println("From now on, give `commander serve` the same --database-url and --blob-url. " +
			"The data directory is as it was.")
	}
	return err
}

func typedPath(typed string) string { return folders.Home(os.Getenv("HOME")).Expand(typed) }
