// Package handoff keeps briefs as files that a fresh agent can be told to read.
package handoff

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/google/uuid"

	"commander/shared/model"
)

// briefLife is how long a brief outlives its last writing.
const briefLife = 7 * 24 * time.Hour

// Dir is a directory of briefs, one for each conversation. It is made when first needed.
type Dir string

// Save replaces a conversation's brief in one step, and returns its path.
func (d Dir) Save(conversation uuid.UUID, markdown string) (string, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return "", err
	}
	path := d.pathOf(conversation)
	return path, renameio.WriteFile(path, []byte(markdown), 0o600, renameio.WithTempDir(string(d)))
}

// Sweep deletes the briefs that were last written over a week before now.
func (d Dir) Sweep(now time.Time) error {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		info, statErr := entry.Info()
		if statErr == nil && now.Sub(info.ModTime()) > briefLife {
			err = errors.Join(err, os.RemoveAll(filepath.Join(string(d), entry.Name())))
		}
	}
	return err
}

// Purge deletes the briefs that were made from what has been purged.
func (d Dir) Purge(purgesOf func(conversations []uuid.UUID) ([]model.Purge, error)) error {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	var conversations []uuid.UUID
	for _, entry := range entries {
		if id, err := uuid.Parse(strings.TrimSuffix(entry.Name(), ".md")); err == nil {
			conversations = append(conversations, id)
		}
	}
	purges, lookupErr := purgesOf(conversations)
	for _, purge := range purges {
		path := d.pathOf(purge.Conversation)
		info, statErr := os.Stat(path)
		if statErr != nil {
			continue
		}
		// A brief that was written after the purge is of a copy that was kept.
		if purge.Whole || info.ModTime().Before(purge.At) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return errors.Join(err, lookupErr)
}

func (d Dir) pathOf(conversation uuid.UUID) string {
	return filepath.Join(string(d), conversation.String()+".md")
}
