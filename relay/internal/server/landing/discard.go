package landing

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// Discard implements [live.Landing]. Two requests at once get the same answer.
func (l *Lander) Discard(ctx context.Context, p model.Project) (model.Discard, error) {
	if p.Node != l.Node {
		return l.DiscardElsewhere(ctx, p)
	}
	result, err, _ := l.discarding.Do(p.ID.String(), func() (any, error) {
		return l.discard(context.WithoutCancel(ctx), p)
	})
	return result.(model.Discard), err
}

func (l *Lander) discard(ctx context.Context, p model.Project) (model.Discard, error) {
	// An earlier try may have failed after the folder had gone, and then its ref is the one with the work.
	if err := l.settleDiscards(ctx, p.ID); err != nil {
		return model.Discard{}, err
	}
	if done, err := l.Store.Discard(ctx, p.ID); !fault.IsNotFound(err) {
		return done.Discard, err
	}

	d, kept, err := l.keep(ctx, p)
	if err != nil {
		return model.Discard{}, err
	}
	var warning string
	if err := l.Tasks.TearDown(ctx, p); err != nil {
		warning = store.Explain(err).Message
	}
	if err := l.Store.BeginDiscard(ctx, d); err != nil {
		return model.Discard{}, err
	}
	if err := l.erase(ctx, d, kept); err != nil {
		return model.Discard{}, err
	}
	d, err = l.Store.Discard(ctx, p.ID)
	d.Warning = warning
	return d.Discard, err
}

// keep ends a worktree's sessions and puts its work under a ref. If the work cannot be kept, it ends nothing.
func (l *Lander) keep(ctx context.Context, p model.Project) (d store.Discard, kept machine.Kept, err error) {
	var repository model.Project
	if p.Parent != nil {
		if repository, err = l.Store.Project(ctx, *p.Parent); err != nil {
			return d, kept, err
		}
	}
	if kept, err = l.Git.KeepWorktree(ctx, p.Path, repository.Path, p.Name); err != nil {
		return d, kept, err
	}
	stopped, err := l.stopSessions(ctx, kept.Top)
	if err == nil && stopped > 0 { // they may have written since
		kept, err = l.Git.KeepWorktree(ctx, p.Path, repository.Path, p.Name)
	}
	if err != nil {
		return d, kept, err
	}
	d.Discard = model.Discard{
		ProjectID: p.ID, Parent: p.Parent, Node: p.Node, Name: p.Name, Path: p.Path, Branch: kept.Branch, Ref: kept.Ref,
	}
	d.Kept, err = json.Marshal(kept)
	return d, kept, err
}

// stopSessions ends the processes of the projects at or below top, and returns how many there were.
func (l *Lander) stopSessions(ctx context.Context, top string) (int, error) {
	sessions, err := l.Store.LiveSessionsWithin(ctx, l.Node, top)
	if err != nil {
		return 0, err
	}
	failures := make([]error, len(sessions))
	var wg sync.WaitGroup
	for i, id := range sessions {
		wg.Go(func() {
			if err := l.Sessions.Stop(ctx, id); !errors.Is(err, model.ErrNotLive) {
				failures[i] = err
			}
		})
	}
	wg.Wait()
	return len(sessions), errors.Join(failures...)
}

// erase removes a kept worktree together with its projects.
func (l *Lander) erase(ctx context.Context, d store.Discard, kept machine.Kept) error {
	if _, err := l.stopSessions(ctx, kept.Top); err != nil { // one may have started meanwhile
		return err
	}
	return l.Store.FinishDiscard(ctx, d, kept.Top, func() error { return l.Git.EraseWorktree(ctx, kept) })
}

// settleDiscards finishes the begun discards whose folder has gone, and forgets the others, which were never
// confirmed and whose worktree may be in use again. Unless only is [uuid.Nil], it settles just that project's.
func (l *Lander) settleDiscards(ctx context.Context, only uuid.UUID) error {
	begun, err := l.Store.BegunDiscards(ctx, l.Node)
	for _, d := range begun {
		if only == uuid.Nil || d.ProjectID == only {
			err = errors.Join(err, l.settleDiscard(ctx, d))
		}
	}
	return err
}

func (l *Lander) settleDiscard(ctx context.Context, d store.Discard) error {
	var kept machine.Kept
	if err := json.Unmarshal(d.Kept, &kept); err != nil {
		return err
	}
	gone, err := l.Git.IsGone(ctx, kept.Top)
	if err != nil {
		return err
	}
	if gone {
		return l.erase(ctx, d, kept)
	}
	return l.Store.CancelDiscard(ctx, d.ProjectID)
}

// DiscardOthers implements [live.Landing].
func (l *Lander) DiscardOthers(ctx context.Context, p model.Project) (model.Cleared, error) {
	ctx = context.WithoutCancel(ctx)
	others, err := l.others(ctx, p)
	if err != nil {
		return model.Cleared{}, err
	}
	discards := make([]model.Discard, len(others))
	failures := make([]error, len(others))
	var wg sync.WaitGroup
	for i, other := range others {
		wg.Go(func() { discards[i], failures[i] = l.discardByID(ctx, other.ProjectID) })
	}
	wg.Wait()

	cleared := model.Cleared{Discards: []model.Discard{}, Kept: []model.Kept{}}
	for i, other := range others {
		if failures[i] == nil {
			cleared.Discards = append(cleared.Discards, discards[i])
		} else {
			cleared.Kept = append(cleared.Kept, model.Kept{Sibling: other, Detail: store.Explain(failures[i]).Message})
		}
	}
	return cleared, nil
}

func (l *Lander) discardByID(ctx context.Context, project uuid.UUID) (model.Discard, error) {
	worktree, err := l.Store.Project(ctx, project)
	if err != nil {
		return model.Discard{}, err
	}
	return l.Discard(ctx, worktree)
}

// Undo implements [live.Landing].
func (l *Lander) Undo(ctx context.Context, project uuid.UUID) (restored model.Restored, err error) {
	ctx = context.WithoutCancel(ctx)
	d, err := l.Store.Discard(ctx, project)
	if err != nil {
		return restored, err
	}
	var kept machine.Kept
	if err := json.Unmarshal(d.Kept, &kept); err != nil {
		return restored, err
	}
	if restored.Branch, err = l.Git.RestoreWorktree(ctx, kept); err != nil {
		return restored, err
	}
	if restored.Sessions, err = l.Store.UndoDiscard(ctx, project); err != nil {
		return restored, err
	}
	if restored.Project, err = l.Store.Project(ctx, project); err != nil {
		return restored, err
	}
	if err := l.Tasks.Furnish(ctx, restored.Project); err != nil {
		restored.Warning = store.Explain(err).Message
	}
	return restored, nil
}
