package ingest

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"commander/shared/archive"
	"commander/shared/store"
)

// workers is enough to keep two cores busy while one waits for the blob store or the database. Each adds to
// the memory of a first index.
const workers = 3

// filesPerWorker is how many files are worth one more worker, and so one more transaction.
const filesPerWorker = 8

// stager puts the new bytes of files in the blob store, and what they hold in the index.
type stager struct {
	indexer
	tracker    *tracker
	log        *slog.Logger
	claims     claims
	unoutlined *outlineQueue
	opensAhead bool
}

func newStager(t *tracker, db *store.Store, a *archive.Archive, log *slog.Logger) *stager {
	return &stager{
		indexer:    indexer{db: db, archive: a},
		tracker:    t,
		log:        log,
		claims:     claims{held: map[claim]chan struct{}{}},
		unoutlined: newOutlineQueue(),
	}
}

// pass is the staging of a list of files.
type pass struct {
	bulk          bool
	done          atomic.Int64 // transcripts
	foundExcluded atomic.Bool  // a file turned out to be in an excluded population

	mu       sync.Mutex
	problems map[*root]error // the first file of each that could not be read
}

func (p *pass) report(r *root, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.problems == nil {
		p.problems = map[*root]error{}
	}
	p.problems[r] = cmp.Or(p.problems[r], err)
}

// scan stages the selected files that have changed. problem is the first thing on the disk that could not be read.
func (s *stager) scan(ctx context.Context, sel selection) (problem, err error) {
	surveys, targets, err := s.tracker.changes(ctx, sel)
	if err != nil {
		return nil, err
	}
	var p pass
	err = s.stageAll(ctx, &p, targets)
	for _, sv := range surveys {
		problem = cmp.Or(problem, sv.problem, p.problems[sv.root])
	}
	return problem, err
}

// stageAll stages the targets, in about their order. An error is the database's or the blob store's; what is wrong
// with a file goes to the pass.
func (s *stager) stageAll(ctx context.Context, p *pass, targets []*target) error {
	var taken atomic.Int64
	var ahead *opener
	if s.opensAhead && p.bulk {
		ahead = newOpener(ctx, targets)
		defer ahead.close()
	}
	take := func() *target {
		if n := int(taken.Add(1)); n <= len(targets) {
			ahead.advance(n)
			return targets[n-1]
		}
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	needed := (len(targets) + filesPerWorker - 1) / filesPerWorker
	for range min(needed, workers) {
		group.Go(func() error {
			w := &worker{stager: s, pass: p, ahead: ahead}
			defer w.release()
			for t := take(); t != nil; t = take() {
				if err := w.add(ctx, t); err != nil {
					return err
				}
			}
			return w.finish(ctx)
		})
	}
	return group.Wait()
}

// claim names a file that one worker at a time may stage.
type claim struct {
	root *root
	key  string
}

// claims is the files that are being staged.
type claims struct {
	mu   sync.Mutex
	held map[claim]chan struct{} // closed on release
}

// take claims a file, or returns a channel that is closed when its holder lets go.
func (c *claims) take(t *target) (busy <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := claim{t.root, t.file.Key}
	if released := c.held[name]; released != nil {
		return released
	}
	c.held[name] = make(chan struct{})
	return nil
}

func (c *claims) release(t *target) {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := claim{t.root, t.file.Key}
	close(c.held[name])
	delete(c.held, name)
}
