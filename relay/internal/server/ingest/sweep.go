package ingest

import (
	"context"
	"errors"
	"time"

	"commander/shared/live"
	"commander/shared/store"
)

const (
	purgeBatch = 100
	// A file's segments are merged after this many appends, and once more when it has been quiet for a while.
	mergeAfter = 8
	quietAfter = 5 * time.Minute
)

// Sweep purges old trash, merges small segments, packs small files and deletes the blobs that are due. It may run
// twice at once.
func (s *Scanner) Sweep(ctx context.Context) (swept live.Swept, err error) {
	var unmerged, unpacked error
	swept.ConversationsPurged, err = s.purgeTrash(ctx)
	quiet := time.Now().Add(-quietAfter)
	swept.SegmentsMerged, unmerged = s.merge(ctx, quiet)
	swept.FilesPacked, unpacked = s.packSmall(ctx, quiet)
	return swept, errors.Join(err, unmerged, unpacked, s.DeletePurged(ctx), s.archive.Collect(ctx))
}

func (s *Scanner) purgeTrash(ctx context.Context) (purged int, err error) {
	for {
		n, err := s.db.PurgeConversations(ctx, purgeBatch)
		purged += n
		if err != nil || n < purgeBatch {
			return purged, err
		}
	}
}

// packSmall does nothing during an upgrade, which would have to read each file again that is packed under it.
func (s *Scanner) packSmall(ctx context.Context, quiet time.Time) (int, error) {
	backlog, err := s.db.Backlog(ctx)
	if err != nil || backlog.Outdated > 0 {
		return 0, err
	}
	return s.archive.PackSmall(ctx, s.node, quiet)
}

func (s *Scanner) merge(ctx context.Context, quiet time.Time) (merged int, failure error) {
	files, err := s.db.Loose(ctx, s.node, mergeAfter, quiet)
	if err != nil {
		return 0, err
	}
	for _, f := range files {
		f.Loose = 1 // so that it is met once more when it is quiet
		if f.WrittenAt.Before(quiet) {
			f.Loose = 0
			if err := s.verify(ctx, f); err != nil {
				return merged, err
			}
		}
		n, err := s.archive.Merge(ctx, f)
		merged += n
		if failure == nil {
			failure = err // one file's lost blob must not keep the others from merging
		}
	}
	return merged, failure
}

// verify hashes all of a large file that has fallen quiet, since its appends were checked only at its edges.
func (s *Scanner) verify(ctx context.Context, f store.File) error {
	r := s.tracker.rootByID(f.RootID)
	isExcluded := s.tracker.excluding().cover(knownOf(f).place)
	if r == nil || !f.OnDisk || f.Edges == 0 || isExcluded {
		return nil
	}
	t := &target{root: r, entry: r.entryAt(f.Path), thorough: true}
	t.file.Key = f.Key
	return s.stageAll(ctx, &pass{}, []*target{t})
}
