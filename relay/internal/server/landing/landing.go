// Package landing brings a worktree's work to its end: a commit, a merge, a pull request, or a discard that can be
// undone. The machine's git does the work. This package words the messages, ends the sessions, and keeps the record.
//
// A merge and a discard are each noted in the database before git is asked, so that [Lander.Recover] can settle
// those that a crash cut short.
package landing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

// Lander lands the work of one node's projects.
type Lander struct {
	Store    *store.Store
	Git      machine.Git
	Sessions live.Sessions
	Tasks    live.Tasks
	Log      *slog.Logger
	Node     string
	// DiscardElsewhere is Discard for a worktree on another node, as a task's other attempts may be.
	DiscardElsewhere func(context.Context, model.Project) (model.Discard, error)

	discarding singleflight.Group // by project
}

var _ live.Landing = (*Lander)(nil)

// Preview implements [live.Landing].
func (l *Lander) Preview(ctx context.Context, p model.Project, req model.MergeRequest) (model.Landing, error) {
	order, work, err := l.mergeOrder(ctx, p, req)
	if err != nil {
		return model.Landing{}, err
	}
	preview := model.Landing{
		Branch: work.Branch, Base: work.Base, Commits: work.Commits, Uncommitted: len(work.Uncommitted),
		CommitMessage: order.CommitMessage, MergeMessage: order.Message,
	}
	if preview.Totals, err = l.Git.Totals(ctx, p.Path, cmp.Or(req.Into, p.Base)); err != nil {
		return preview, err
	}
	if preview.Obstacle, err = l.Git.TryMerge(ctx, p.Path, order); err != nil {
		return preview, err
	}
	if preview.AgentWorking, err = l.hasAgentInTurn(ctx, p); err != nil {
		return preview, err
	}
	preview.Others, err = l.others(ctx, p)
	return preview, err
}

// Commit implements [live.Landing].
func (l *Lander) Commit(ctx context.Context, p model.Project, req model.CommitRequest) (model.Commit, error) {
	ctx = context.WithoutCancel(ctx)
	if req.Message == nil {
		order, _, err := l.mergeOrder(ctx, p, model.MergeRequest{})
		if err != nil {
			return model.Commit{}, err
		}
		req.Message = &order.CommitMessage
	}
	message, err := cleanMessage(*req.Message)
	if err != nil {
		return model.Commit{}, err
	}
	if message == "" {
		return model.Commit{}, fault.Invalid("the commit message is empty; write one, or take the suggested one")
	}
	return l.Git.Commit(ctx, p.Path, message)
}

// Merge implements [live.Landing].
func (l *Lander) Merge(ctx context.Context, p model.Project, req model.MergeRequest) (model.Merge, error) {
	ctx = context.WithoutCancel(ctx)
	order, _, err := l.mergeOrder(ctx, p, req)
	if err != nil {
		return model.Merge{}, err
	}
	others, err := l.others(ctx, p)
	if err != nil {
		return model.Merge{}, err
	}
	agentWorking, err := l.hasAgentInTurn(ctx, p)
	if err != nil {
		return model.Merge{}, err
	}
	begun, err := l.beginMerge(ctx, p, order.Target)
	if err != nil {
		return model.Merge{}, err
	}

	merge, err := l.Git.Merge(ctx, p.Path, order)
	if errors.Is(err, machine.ErrUnanswered) { // the next link settles it
		return merge, err
	}
	// git's answer stands, whatever becomes of the record: the next start repairs that.
	if failure := l.endMerge(ctx, begun, err == nil); failure != nil {
		l.Log.Error("cannot record a merge", "project", p.ID, "err", failure)
	}
	merge.Others, merge.AgentWorking = others, agentWorking
	return merge, err
}

// beginMerge notes a merge in the database, with what is needed to settle it after a crash.
func (l *Lander) beginMerge(ctx context.Context, p model.Project, into machine.Target) (store.BegunMerge, error) {
	totals, err := l.Git.Totals(ctx, p.Path, p.Base)
	if err != nil {
		return store.BegunMerge{}, err
	}
	target, err := json.Marshal(into)
	if err != nil {
		return store.BegunMerge{}, err
	}
	begun := store.BegunMerge{ProjectID: p.ID, Totals: totals, Target: target}
	return begun, l.Store.BeginMerge(ctx, begun)
}

func (l *Lander) endMerge(ctx context.Context, m store.BegunMerge, landed bool) error {
	if landed {
		if err := l.Store.MarkAttemptMerged(ctx, m.ProjectID, m.Totals); err != nil {
			return err
		}
	}
	return l.Store.EndMerge(ctx, m.ProjectID)
}

// mergeOrder fills in what a request leaves out.
func (l *Lander) mergeOrder(
	ctx context.Context,
	p model.Project,
	req model.MergeRequest,
) (order machine.MergeOrder, work machine.Work, err error) {
	order.Target = machine.Target{Base: p.Base, Into: req.Into}
	order.Strategy = cmp.Or(req.Strategy, model.Squash)
	given, err := cleanMessage(req.Message)
	if err != nil {
		return order, work, err
	}
	if work, err = l.Git.Work(ctx, p.Path, order.Target); err != nil {
		return order, work, err
	}
	purpose, err := l.purpose(ctx, p)
	order.CommitMessage = cmp.Or(given, commitMessage(purpose, work))
	order.Message = cmp.Or(given, mergeMessage(purpose, work, order.Strategy))
	return order, work, err
}

// purpose returns what the work in a project was asked to do, or "".
func (l *Lander) purpose(ctx context.Context, p model.Project) (string, error) {
	task, err := l.Store.TaskOfProject(ctx, p.ID)
	if fault.IsNotFound(err) {
		return l.Store.TitleOfWork(ctx, p.ID)
	}
	return task.Prompt, err
}

// hasAgentInTurn reports whether a project's work may be only half done.
func (l *Lander) hasAgentInTurn(ctx context.Context, p model.Project) (bool, error) {
	sessions, err := l.Store.Sessions(ctx, store.SessionFilter{Project: p.ID})
	return slices.ContainsFunc(sessions, isWorking), err
}

func isWorking(s model.Session) bool { return s.Activity != nil && *s.Activity == model.Working }

// others lists the other attempts at p's task that still have a worktree.
func (l *Lander) others(ctx context.Context, p model.Project) ([]model.Sibling, error) {
	siblings := []model.Sibling{}
	task, err := l.Store.TaskOfProject(ctx, p.ID)
	if fault.IsNotFound(err) {
		return siblings, nil
	}
	if err != nil {
		return nil, err
	}
	for _, a := range task.Attempts {
		if a.ProjectID == p.ID {
			continue
		}
		_, err := l.Store.Project(ctx, a.ProjectID)
		if fault.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		siblings = append(siblings, model.Sibling{ProjectID: a.ProjectID, Branch: a.Branch})
	}
	return siblings, nil
}

// Recover settles the merges and discards that were under way when the node last stopped. It must return before any
// other call is made.
func (l *Lander) Recover(ctx context.Context) {
	if err := errors.Join(l.recoverMerges(ctx), l.settleDiscards(ctx, uuid.Nil)); err != nil {
		l.Log.Error("cannot settle a merge or a discard that was cut short", "err", err)
	}
}

func (l *Lander) recoverMerges(ctx context.Context) error {
	merges, err := l.Store.BegunMerges(ctx, l.Node)
	for _, m := range merges {
		err = errors.Join(err, l.recoverMerge(ctx, m))
	}
	return err
}

func (l *Lander) recoverMerge(ctx context.Context, m store.BegunMerge) error {
	p, err := l.Store.Project(ctx, m.ProjectID)
	if err != nil {
		return err
	}
	var target machine.Target
	if err := json.Unmarshal(m.Target, &target); err != nil {
		return err
	}
	landed, err := l.Git.IsMerged(ctx, p.Path, target)
	if err != nil && fault.From(err).Code == model.CodeNodeDown {
		return err
	}
	return errors.Join(err, l.endMerge(ctx, m, landed))
}
