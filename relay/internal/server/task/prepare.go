package task

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

var errPromptDeleted error = fault.Conflict("the task's prompt was deleted with one of its conversations; " +
	"start a new task")

// prepare takes an attempt's steps until it is ready, has failed, or has to wait for its setup.
func (m *Manager) prepare(ctx context.Context, id uuid.UUID) {
	for {
		attempt, err := m.Store.Attempt(ctx, id)
		if err != nil || attempt.State != model.Preparing {
			return
		}
		next, err := m.takeStep(ctx, attempt)
		isLinkLost := err != nil && fault.From(err).Code == model.CodeNodeDown
		if ctx.Err() != nil || isLinkLost { // the next server or link goes on with it
			return
		}
		if err != nil {
			reason := store.Explain(err)
			if reason.Status == http.StatusInternalServerError {
				m.Log.Error("cannot prepare an attempt", "session", id, "step", attempt.Step, "err", err)
			}
			next = &store.AttemptMove{State: model.Failed, Step: attempt.Step, Error: reason.Message}
		}
		if next == nil {
			return
		}
		if _, err := m.Store.MoveAttempt(ctx, attempt, *next); err != nil {
			return // the step is taken again once the database is back
		}
	}
}

// takeStep returns where the attempt goes next, or nil if it has to wait.
func (m *Manager) takeStep(ctx context.Context, attempt model.Attempt) (*store.AttemptMove, error) {
	task, err := m.Store.Task(ctx, attempt.TaskID)
	if err != nil {
		return nil, err
	}
	if task.Prompt == "" {
		return nil, errPromptDeleted
	}
	worktree, err := m.Store.Project(ctx, attempt.ProjectID)
	if err != nil {
		return nil, err
	}
	switch attempt.Step {
	case model.StepCheckout:
		return m.checkOut(ctx, attempt, worktree)
	case model.StepSetup:
		return m.setUp(ctx, worktree)
	default:
		return m.startAgent(ctx, attempt, worktree, task.Prompt)
	}
}

func (m *Manager) checkOut(
	ctx context.Context,
	attempt model.Attempt,
	worktree model.Project,
) (*store.AttemptMove, error) {
	var plan machine.Worktree
	if err := json.Unmarshal(attempt.Plan, &plan); err != nil {
		return nil, err
	}
	repository, err := m.Scripts.Repository(ctx, worktree)
	if err != nil {
		return nil, err
	}
	if err := m.Git.FillWorktree(ctx, repository.Path, plan); err != nil {
		return nil, err
	}
	leftOut, err := m.Git.CopyIncluded(ctx, repository.Path, worktree.Path)
	if err != nil {
		return nil, err
	}
	scripts, err := m.Scripts.Describe(ctx, worktree)
	if err != nil {
		return nil, err
	}
	warnings := append(scripts.Problems, leftOut...)
	if proposesNewSetup(scripts) {
		warnings = append(warnings, "the setup in .commander.toml did not run, because it has not been accepted")
	}
	return &store.AttemptMove{State: model.Preparing, Step: model.StepSetup, Warnings: warnings}, nil
}

// proposesNewSetup reports whether the repository has a setup script that the user has yet to accept.
func proposesNewSetup(scripts model.ProjectScripts) bool {
	if scripts.Proposal == nil || !scripts.Proposal.Pending {
		return false
	}
	proposed := scripts.Proposal.Scripts.Setup
	return proposed != "" && proposed != scripts.Scripts.Setup
}

func (m *Manager) setUp(ctx context.Context, worktree model.Project) (*store.AttemptMove, error) {
	done := &store.AttemptMove{State: model.Preparing, Step: model.StepAgent}
	run, err := m.Scripts.Last(ctx, worktree, model.SetupScript)
	switch {
	case err != nil:
		return nil, err
	case run == nil, run.Parked: // a setup that was cut short by a shutdown starts over
		hasSetup, err := m.Scripts.Has(ctx, worktree, model.SetupScript)
		if err != nil || !hasSetup {
			return done, err
		}
		_, err = m.Scripts.Start(ctx, worktree, model.SetupScript)
		return nil, err
	case run.State == model.Running:
		return nil, nil
	case run.State == model.Passed:
		return done, nil
	}
	return nil, fault.Conflict("setup %s", run.Outcome())
}

func (m *Manager) startAgent(
	ctx context.Context,
	attempt model.Attempt,
	worktree model.Project,
	prompt string,
) (*store.AttemptMove, error) {
	_, err := m.Store.Session(ctx, attempt.SessionID) // it is there if the server ended just after starting it
	if fault.IsNotFound(err) {
		req := model.NewSession{ID: attempt.SessionID, Options: attempt.Options, Birth: model.Blank, Prompt: prompt}
		_, err = m.Sessions.Create(ctx, worktree, req)
	}
	return &store.AttemptMove{State: model.Ready}, err
}

// Retry implements [live.Tasks].
func (m *Manager) Retry(ctx context.Context, id uuid.UUID) error {
	attempt, err := m.Store.Attempt(ctx, id)
	if err != nil {
		return err
	}
	if attempt.State != model.Failed {
		return fault.Conflict("only an attempt that has failed can be retried, and this one is %s", attempt.State).
			WithCode("not_failed")
	}
	step := attempt.Step
	if step == model.StepSetup {
		step = model.StepCheckout // the cure may be a file that .worktreeinclude has gained
		if err := m.Store.ForgetScriptRuns(ctx, attempt.ProjectID, model.SetupScript); err != nil {
			return err
		}
	}
	return m.move(ctx, attempt, store.AttemptMove{State: model.Preparing, Step: step})
}

// SkipSetup implements [live.Tasks].
func (m *Manager) SkipSetup(ctx context.Context, id uuid.UUID) error {
	attempt, err := m.Store.Attempt(ctx, id)
	if err != nil {
		return err
	}
	if attempt.Step != model.StepSetup || attempt.State == model.Discarded {
		return fault.Conflict("the attempt is not held up by its setup, so there is nothing to skip").
			WithCode("not_at_setup")
	}
	worktree, err := m.Store.Project(ctx, attempt.ProjectID)
	if err != nil {
		return err
	}
	if err := m.move(ctx, attempt, store.AttemptMove{State: model.Preparing, Step: model.StepAgent}); err != nil {
		return err
	}
	return m.Scripts.Stop(ctx, worktree, model.SetupScript)
}

// move makes a move that the user has asked for.
func (m *Manager) move(ctx context.Context, attempt model.Attempt, to store.AttemptMove) error {
	moved, err := m.Store.MoveAttempt(ctx, attempt, to)
	if err == nil && !moved {
		err = fault.Conflict("the attempt has just changed; look at it again")
	}
	return err
}
