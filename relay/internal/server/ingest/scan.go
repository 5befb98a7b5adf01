package ingest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"commander/relay/internal/server/metrics"
	"commander/shared/model"
)

const (
	progressEvery = 250 * time.Millisecond
	// A scan of this many files or bytes is a bulk load.
	bulkFiles = 100
	bulkBytes = 32 << 20
	// pause keeps a busy file to a few segments a second.
	pause = 150 * time.Millisecond
	// More changed files than this at once are left to a full scan.
	maxPrompt = 32
)

// scanChanges stages the files that events name, until there are no more.
func (s *Scanner) scanChanges(ctx context.Context, changes <-chan selection) {
	for sel := range changes {
		if err := s.scanPromptly(ctx, sel); err != nil {
			s.tracker.askForScan() // a full scan reports what is wrong, and keeps trying
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// scanPromptly leaves a load, such as a folder that was moved in, to a full scan, so that it holds up no live
// conversation.
func (s *Scanner) scanPromptly(ctx context.Context, sel selection) error {
	_, targets, err := s.tracker.changes(ctx, sel)
	if err != nil {
		return err
	}
	found := len(targets)
	isLoad := func(t *target) bool { return t.unseen && (found > maxPrompt || t.status.Size > bulkBytes) }
	targets = slices.DeleteFunc(targets, isLoad)
	targets = targets[:min(len(targets), maxPrompt)]
	if len(targets) < found {
		s.tracker.askForScan()
	}
	err = s.stageAll(ctx, &pass{}, targets)
	if err == nil && len(targets) > 0 && targets[0].status.IsRegular {
		metrics.IndexLag.Observe(time.Since(targets[0].status.Changed).Seconds())
	}
	return err
}

// scanAll is a full scan, which also records the roots' status and the progress. One runs at a time.
func (s *Scanner) scanAll(ctx context.Context) (changed bool, err error) {
	select {
	case s.scanning <- struct{}{}:
		defer func() { <-s.scanning }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	if err := s.tracker.refreshExclusions(ctx); err != nil {
		return false, err
	}
	surveys, targets, err := s.tracker.changes(ctx, selection{all: true})
	if err != nil {
		return false, err
	}
	changed = len(targets) > 0
	p := &pass{}
	if err := s.stageWithProgress(ctx, p, surveys, targets); err != nil {
		return true, err
	}
	if p.foundExcluded.Load() { // sort those files out, so that they are published
		if surveys, _, err = s.tracker.changes(ctx, selection{all: true}); err != nil {
			return true, err
		}
	}
	var total int64
	for _, sv := range surveys {
		total += sv.transcripts
		if err := sv.root.publishUnstaged(ctx); err != nil {
			return true, err
		}
		if err := s.recordStatus(ctx, sv, p.problems[sv.root]); err != nil {
			return true, err
		}
	}
	if err := s.progress(ctx, model.Indexing{Done: total, Total: total}); err != nil {
		return true, err
	}
	if err := s.DeletePurged(ctx); err != nil && ctx.Err() == nil {
		s.cfg.Log.Warn("a purged conversation's files could not be deleted", "err", err)
	}
	return changed, ctx.Err()
}

func (s *Scanner) stageWithProgress(ctx context.Context, p *pass, surveys []survey, targets []*target) error {
	var total, left, bytes int64
	for _, sv := range surveys {
		total += sv.transcripts
	}
	for _, t := range targets {
		if t.counts() {
			left++
		}
		bytes += t.status.Size
	}
	areLarge := len(targets) > 1 && bytes >= bulkBytes
	p.bulk = len(targets) >= bulkFiles || areLarge
	if p.bulk || s.reported == nil {
		if err := s.progress(ctx, model.Indexing{Done: total - left, Total: total}); err != nil {
			return err
		}
	}
	finished := make(chan error)
	go func() {
		err := s.stageAll(ctx, p, targets)
		if err == nil {
			err = s.tidy(ctx, p.bulk)
		}
		finished <- err
	}()
	for {
		select {
		case err := <-finished:
			return err
		case <-time.After(progressEvery):
			// Done reaches Total only when the scan is over. If this fails, so will the scan.
			done := total - left + p.done.Load()
			done = max(min(done, total-1), 0)
			_ = s.progress(ctx, model.Indexing{Done: done, Total: total})
		}
	}
}

func (s *Scanner) progress(ctx context.Context, now model.Indexing) error {
	if s.reported != nil && *s.reported == now {
		return nil
	}
	if err := s.db.SetIndexing(ctx, s.node, now); err != nil {
		return err
	}
	metrics.IndexPending.Set(float64(now.Total - now.Done))
	s.reported = &now
	if s.cfg.Progress != nil {
		s.cfg.Progress(now)
	}
	return nil
}

// recordStatus tells the database how a root is. ofFile is the first of its files that could not be staged.
func (s *Scanner) recordStatus(ctx context.Context, sv survey, ofFile error) error {
	r := sv.root
	existed, err := r.hasHadFiles(ctx)
	if err != nil {
		return err
	}
	status, cause := model.RootOK, ""
	switch problem := cmp.Or(sv.problem, ofFile); {
	case sv.isAbsent && r.optional && !existed:
		status = model.RootAbsent
	case sv.isAbsent:
		status, cause = model.RootMissing, "there is no directory "+r.Path
	case problem != nil:
		status, cause = model.RootUnreadable, storable(problem.Error())
	}
	isNews := status != r.status || cause != r.cause
	hasStaged := len(sv.targets) > 0 && cause == ""
	if !isNews && !hasStaged {
		return nil
	}
	if err := s.db.SetRootStatus(ctx, r.ID, status, cause); err != nil {
		return err
	}
	r.status, r.cause = status, cause
	if cause != "" {
		s.cfg.Log.Warn("a root cannot be read in full", "root", r.Path, "status", status, "err", cause)
	}
	return nil
}
