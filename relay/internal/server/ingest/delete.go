package ingest

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/shared/store"
	"commander/shared/transcript"
)

// DeletePurged implements [live.History].
func (s *restorer) DeletePurged(ctx context.Context) (failure error) {
	concerned, err := s.db.RootsWithPurged(ctx) // one query for all, since an idle node does this at every scan
	if err != nil {
		return err
	}
	for _, r := range s.tracker.allRoots() {
		if !slices.Contains(concerned, r.ID) {
			continue
		}
		purged, err := s.db.PurgedOnDisk(ctx, r.ID)
		if err != nil {
			return err
		}
		if err := s.stager.stageForks(ctx, purged); err != nil {
			return err
		}
		seen := map[uuid.UUID]bool{}
		for _, f := range purged {
			if !seen[f.Conversation] {
				seen[f.Conversation] = true
				failure = errors.Join(failure, s.deleteFiles(ctx, r, f.Conversation))
			}
		}
	}
	return failure
}

// Bury implements [live.History].
//
// Deprecated: use DeletePurged.
func (s *restorer) Bury(ctx context.Context) error { return s.DeletePurged(ctx) }

// deleteFiles deletes a purged conversation's files under r. Any that has changed is staged again instead, and keeps
// the side files. So are all, if a fork that the purge did not know of starts in them.
func (s *restorer) deleteFiles(ctx context.Context, r *root, id uuid.UUID) error {
	sel := conversation(id.String())
	if _, err := s.stager.scan(ctx, sel); err != nil {
		return err
	}
	files, err := s.db.FilesAbout(ctx, id)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f store.File) bool { return f.RootID != r.ID || !f.OnDisk })
	names := []uuid.UUID{id}
	for _, f := range files {
		names = append(names, idOf(f.Part))
	}
	isAwaited, err := s.db.IsAwaited(ctx, names, r.ID)
	if err != nil {
		return err
	}
	w := &worker{stager: s.stager, pass: &pass{}}
	for _, f := range files {
		if f.PurgedAt == nil || f.Retained || f.Size > f.TrashedSize {
			continue
		}
		isBesideLiveTranscript := slices.ContainsFunc(files, func(o store.File) bool {
			return o.Kind == transcript.KindPrimary && o.PurgedAt == nil && o.Dir == f.Dir
		})
		if isAwaited || isBesideLiveTranscript {
			f.OnDisk, f.Stamp = false, 0 // so the scan takes it for one that was put back
			w.batch.put(f)
		} else {
			err := r.files.Remove(ctx, r.Path, r.removalOf(f))
			if errors.Is(err, machine.ErrFileChanged) {
				continue // the scan deals with it
			}
			if err != nil {
				return err
			}
		}
		if err := s.db.MarkPurgeDone(ctx, f.ID); err != nil {
			return err
		}
	}
	if err := w.commit(ctx); err != nil && !errors.Is(err, store.ErrStale) {
		return err
	}
	r.expectMissing()
	_, err = s.stager.scan(ctx, sel)
	return err
}

// removalOf takes with a file its compressed twin, and the conversation's folders that it leaves empty.
func (r *root) removalOf(f store.File) machine.Removal {
	removal := machine.Removal{Path: f.Path, Stamp: f.Stamp}
	if twin := r.entryAt(f.Path + ".zst"); twin.file.Key == f.Key {
		removal.Twins = []string{twin.path}
	}
	for dir := path.Dir(f.Path); r.placeInside(dir).conversation != ""; dir = path.Dir(dir) {
		removal.Folders = append(removal.Folders, dir)
	}
	return removal
}
