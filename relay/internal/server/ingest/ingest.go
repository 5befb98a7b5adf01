// Package ingest keeps the index up to date with a machine's transcript files, which it reaches through
// [machine.Files].
//
//	scanner := ingest.New(ingest.Config{Store: db, Blobs: blobs, Files: files, Roots: roots})
//	go scanner.Run(ctx)
//
// A [Scanner] is made of four parts, each with one job:
//
//   - the tracker knows the files under the roots, and which of them have changed;
//   - the stager puts a file's new bytes in the blob store, and commits what they hold together with its cursors;
//   - the restorer puts conversations back under a root, and deletes the purged ones. Nothing else writes there;
//   - the previewer reads conversations that are not staged.
//
// A crash or an outage at any step repeats work and loses nothing. No file stops a scan, and one that has not changed
// is not opened. Every method scans the files that it needs, so it sees the disk as it is whether or not Run is
// running, and does not wait for the rest.
package ingest

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"commander/relay/internal/host/idle"
	"commander/relay/internal/machine"
	"commander/relay/internal/server/metrics"
	"commander/shared/archive"
	"commander/shared/blob"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

const (
	defaultEvery = 10 * time.Second
	// restFactor keeps the timer's scans of a huge or slow root to a small share of the time.
	restFactor = 100
	maxRest    = 5 * time.Minute
	retryAfter = time.Second
)

// Config is what a Scanner runs on.
type Config struct {
	Store *store.Store
	Blobs blob.Store
	Files machine.Files
	Roots []Root // of one node
	Log   *slog.Logger
	// Progress, if set, hears how a scan is getting on, a few times a second, and when it is done. It must not block.
	Progress func(model.Indexing)
	// Every is the least time between the timer's scans. It defaults to 10 s.
	Every time.Duration
	// Listen calls handle with each change, until ctx ends. It defaults to the Store's, which takes a connection.
	Listen func(ctx context.Context, handle func(store.Change))
	// IsFar says that each call to Files takes a round trip, so that new files are best opened ahead of their turn.
	IsFar bool
}

// Root is a root as [store.Store.RegisterNode] returned it.
type Root struct {
	model.Root
	Optional bool // the user did not ask for it, so it is no fault if it never existed
}

// Scanner stages and indexes one node's roots. It is safe for concurrent use.
type Scanner struct {
	*stager
	*restorer
	*previewer
	tracker *tracker

	cfg     Config
	db      *store.Store
	archive *archive.Archive
	node    string

	scanning chan struct{}   // holds a value during a full scan
	reported *model.Indexing // the last progress; only a full scan touches it
}

var _ live.History = (*Scanner)(nil)

// New returns a Scanner that has read nothing yet.
func New(cfg Config) *Scanner {
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	cfg.Every = cmp.Or(cfg.Every, defaultEvery)
	if cfg.Listen == nil {
		cfg.Listen = cfg.Store.Listen
	}
	s := &Scanner{
		tracker:  newTracker(cfg),
		cfg:      cfg,
		db:       cfg.Store,
		archive:  archive.New(cfg.Store, cfg.Blobs),
		scanning: make(chan struct{}, 1),
	}
	s.node = s.tracker.node
	s.stager = newStager(s.tracker, s.db, s.archive, cfg.Log)
	s.opensAhead = cfg.IsFar
	s.restorer = &restorer{tracker: s.tracker, stager: s.stager, db: s.db, archive: s.archive}
	s.previewer = &previewer{tracker: s.tracker, db: s.db}
	return s
}

// Run scans at once, on file events and on a timer, until ctx ends. While Postgres or the blob store is away it
// keeps trying.
func (s *Scanner) Run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	changes := s.tracker.watch(ctx, &wg, s.cfg.Files)
	wg.Go(func() { s.scanChanges(ctx, changes) })
	wg.Go(func() { s.cfg.Listen(ctx, func(c store.Change) { s.tracker.heard(ctx, c) }) })
	wg.Go(func() { s.keepOutlines(ctx) })
	wg.Go(func() { s.upgrade(ctx) })
	s.scanOnTimer(ctx)
}

// scanOnTimer repeats full scans until ctx ends. It logs a failure once, however often that comes again.
func (s *Scanner) scanOnTimer(ctx context.Context) {
	var lastFailure string
	backoff := retryAfter
	for {
		start := time.Now()
		changed, err := s.scanAll(ctx)
		rest := s.cfg.Every
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			metrics.ScanFailures.Inc()
			if err.Error() != lastFailure {
				s.cfg.Log.Error("the scan failed, and will be tried again", "err", err)
			}
			lastFailure = err.Error()
			rest = min(backoff, s.cfg.Every)
			backoff = 2 * rest
		default:
			lastFailure = ""
			backoff = retryAfter
			if !changed {
				rest = max(rest, min(restFactor*time.Since(start), maxRest))
			}
		}
		s.rest(ctx, rest)
		if ctx.Err() != nil {
			return
		}
	}
}

// rest returns early when a scan is wanted.
func (s *Scanner) rest(ctx context.Context, d time.Duration) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	select {
	case <-ctx.Done():
	case <-s.tracker.scanWanted:
	case <-idle.After(ctx, d):
	}
}

// Rescan implements [live.History].
func (s *Scanner) Rescan(ctx context.Context) error {
	_, err := s.scanAll(ctx)
	if err != nil {
		s.tracker.askForScan()
	}
	return err
}
