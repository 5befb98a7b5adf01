package task

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"commander/relay/internal/server/script"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

const (
	// measureLimit keeps a slow disk from holding up a list. The last figures are given instead.
	measureLimit   = 5 * time.Second
	measuredAtOnce = 4
	teardownLimit  = time.Minute
)

// Measure implements [live.Tasks].
func (m *Manager) Measure(ctx context.Context, attempts []model.Attempt) {
	ctx, cancel := context.WithTimeout(ctx, measureLimit)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(measuredAtOnce)
	for _, a := range attempts {
		group.Go(func() error {
			m.measure(ctx, a)
			return nil
		})
	}
	_ = group.Wait()
}

func (m *Manager) measure(ctx context.Context, attempt model.Attempt) {
	if attempt.State != model.Ready {
		return
	}
	size, err := m.sizeOf(ctx, attempt)
	if err != nil {
		return // the user learns the cause on reading its changes
	}
	_ = m.Store.SetAttemptSize(ctx, attempt.SessionID, size) // otherwise the last figures stay
}

// afterTurn measures an attempt. One that was merged is ready again, if its agent has made something new to merge.
func (m *Manager) afterTurn(ctx context.Context, id uuid.UUID) {
	attempt, err := m.Store.Attempt(ctx, id)
	if err != nil {
		return
	}
	if attempt.State == model.Merged && m.hasChanges(ctx, attempt) {
		if moved, _ := m.Store.MoveAttempt(ctx, attempt, store.AttemptMove{State: model.Ready}); moved {
			attempt.State = model.Ready
		}
	}
	m.measure(ctx, attempt)
}

func (m *Manager) hasChanges(ctx context.Context, attempt model.Attempt) bool {
	size, err := m.sizeOf(ctx, attempt)
	return err == nil && size.Files > 0
}

func (m *Manager) sizeOf(ctx context.Context, attempt model.Attempt) (model.DiffTotals, error) {
	worktree, err := m.Store.Project(ctx, attempt.ProjectID)
	if err != nil {
		return model.DiffTotals{}, err
	}
	return m.Workspaces.Totals(ctx, worktree)
}

// CopyIncluded implements [live.Tasks].
func (m *Manager) CopyIncluded(ctx context.Context, worktree model.Project) error {
	repository, err := m.Scripts.Repository(ctx, worktree)
	if err != nil {
		return err
	}
	leftOut, err := m.Git.CopyIncluded(ctx, repository.Path, worktree.Path)
	if len(leftOut) > 0 {
		m.Log.Warn("not all of .worktreeinclude was copied", "project", worktree.ID, "first", leftOut[0])
	}
	return err
}

// StartSetup implements [live.Tasks].
func (m *Manager) StartSetup(ctx context.Context, worktree model.Project) {
	has, err := m.Scripts.Has(ctx, worktree, model.SetupScript)
	if has {
		_, err = m.Scripts.Start(ctx, worktree, model.SetupScript)
	}
	if err != nil {
		m.Log.Warn("cannot start a worktree's setup", "project", worktree.ID, "err", err)
	}
}

// Furnish implements [live.Tasks].
func (m *Manager) Furnish(ctx context.Context, worktree model.Project) error {
	err := m.CopyIncluded(ctx, worktree)
	m.StartSetup(ctx, worktree)
	return err
}

// TearDown implements [live.Tasks].
func (m *Manager) TearDown(ctx context.Context, worktree model.Project) error {
	err := m.halt(ctx, worktree)
	m.cancel(jobKey{worktree.ID, check})
	for _, name := range model.ScriptNames {
		err = errors.Join(err, m.Scripts.Stop(ctx, worktree, name))
	}
	has, lookupErr := m.Scripts.Has(ctx, worktree, model.TeardownScript)
	if !has {
		return errors.Join(err, lookupErr)
	}
	return errors.Join(err, m.runTeardown(ctx, worktree))
}

// halt ends the preparation of the attempt in a worktree, or takes its last measure.
func (m *Manager) halt(ctx context.Context, worktree model.Project) error {
	for {
		task, err := m.Store.TaskOfProject(ctx, worktree.ID)
		if fault.IsNotFound(err) {
			return nil
		}
		if err != nil {
			return err
		}
		i := slices.IndexFunc(task.Attempts, func(a model.Attempt) bool { return a.ProjectID == worktree.ID })
		attempt := task.Attempts[i]
		if attempt.State != model.Preparing {
			m.cancel(jobKey{worktree.ID, preparation})
			m.measure(ctx, attempt)
			return nil
		}
		halted := store.AttemptMove{
			State: model.Failed,
			Step:  attempt.Step,
			Error: "its preparation was cancelled",
		}
		// If it has gone on to its next step meanwhile, the next round halts that.
		if _, err := m.Store.MoveAttempt(ctx, attempt, halted); err != nil {
			return err
		}
	}
}

func (m *Manager) runTeardown(ctx context.Context, worktree model.Project) error {
	if m.Scripts.Machine.Folders().Check(worktree.Path) != nil {
		return fault.Conflict("teardown did not run, because the worktree's folder was gone")
	}
	if _, err := m.Scripts.Start(ctx, worktree, model.TeardownScript); err != nil {
		return err
	}
	limit := time.After(teardownLimit)
	for {
		changed := m.nextChange()
		run, output, err := m.Scripts.Output(ctx, worktree, model.TeardownScript)
		switch {
		case err != nil || run.State == model.Passed:
			return err
		case run.State != model.Running:
			return fault.Conflict("teardown %s%s", run.Outcome(), script.LastWords(output))
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-limit:
			err := fault.Conflict("teardown was stopped after a minute%s", script.LastWords(output))
			return errors.Join(err, m.Scripts.Stop(ctx, worktree, model.TeardownScript))
		}
	}
}
