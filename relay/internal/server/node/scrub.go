package node

import (
	"context"
	"errors"
	"sync"

	"github.com/google/uuid"

	"commander/shared/archive"
	"commander/shared/model"
	"commander/shared/store"
)

// A compaction holds up search and indexing while it lasts. Past these sizes it waits for the sweep, and then for
// `commander compact`.
const (
	compactAtOnce  = 16 << 20
	compactInSweep = 128 << 20
)

// scrubber deletes what a purge, on any node or on Lambda, leaves to this node.
type scrubber struct {
	*Node
	wanted  chan struct{}
	running sync.Mutex
}

func newScrubber(n *Node) *scrubber { return &scrubber{Node: n, wanted: make(chan struct{}, 1)} }

// notice asks for a scrub if the change may be a purge. It does not block.
func (s *scrubber) notice(change store.Change) {
	if change.Kind != store.ScanWanted && change.Kind != store.AnythingChanged {
		return
	}
	select {
	case s.wanted <- struct{}{}:
	default:
	}
}

func (s *scrubber) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wanted:
		}
		if err := s.afterPurge(ctx); err != nil && ctx.Err() == nil {
			s.cfg.Log.Warn("some of a purged conversation's text is left for the next sweep", "err", err)
		}
	}
}

func (s *scrubber) afterPurge(ctx context.Context) error { return s.scrub(ctx, compactAtOnce) }

// scrub runs every step, whichever of them fail.
func (s *scrubber) scrub(ctx context.Context, compactUpTo int64) error {
	s.running.Lock()
	defer s.running.Unlock()
	purges := func(ids []uuid.UUID) ([]model.Purge, error) { return s.Store.PurgesOf(ctx, ids) }
	purgedVisits := func(ids []uuid.UUID) ([]model.Visit, error) { return s.Store.PurgedVisits(ctx, ids) }
	missingSessions := func(ids []uuid.UUID) ([]uuid.UUID, error) { return s.Store.MissingSessions(ctx, ids) }
	return errors.Join(
		s.machine.Briefs().Purge(purges),
		s.machine.Uploads().Purge(purgedVisits),
		s.machine.Uploads().Sweep(missingSessions),
		s.Store.ForgetEmptiedScreens(ctx),
		archive.New(s.Store, s.Blobs).Scrub(ctx, s.Name),
		s.compact(ctx, compactUpTo),
	)
}

// compact is only for the private database. Any other has its own owner, and backups that Commander cannot reach.
func (s *scrubber) compact(ctx context.Context, upTo int64) error {
	if s.private == nil || s.link != nil {
		return nil
	}
	due, size, err := s.Store.CompactionDue(ctx)
	if err != nil || !due || size > upTo {
		return err
	}
	if err := s.Store.Compact(ctx); !errors.Is(err, store.ErrBusy) { // it stays due
		return err
	}
	return nil
}
