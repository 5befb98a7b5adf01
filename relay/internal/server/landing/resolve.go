package landing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// Resolve implements [live.Landing].
func (l *Lander) Resolve(ctx context.Context, p model.Project, req model.ResolveRequest) (model.Resolution, error) {
	ctx = context.WithoutCancel(ctx)
	session, err := l.resolver(ctx, p, req)
	if err != nil {
		return model.Resolution{}, err
	}
	order, _, err := l.mergeOrder(ctx, p, model.MergeRequest{Strategy: req.Strategy, Into: req.Into})
	if err != nil {
		return model.Resolution{}, err
	}
	conflicts, err := l.Git.ExposeConflicts(ctx, p.Path, order)
	if err != nil {
		return model.Resolution{}, err
	}
	resolution := model.Resolution{SessionID: session.ID, Files: conflicts.Files, Prompt: resolvePrompt(conflicts)}
	if err := l.enqueueOnce(ctx, session, resolution.Prompt); err != nil {
		return resolution, err
	}
	if session.Process == model.Exited { // a queue wakes only a session that is parked
		if err := l.Sessions.Revive(ctx, session.ID); err != nil {
			return resolution, err
		}
	}
	queue, err := l.Store.Queue(ctx, session.ID)
	if queue.Hold != nil {
		resolution.Hold = queue.Hold.Message
	}
	return resolution, err
}

// enqueueOnce adds a prompt to a session's queue, unless it is there already.
func (l *Lander) enqueueOnce(ctx context.Context, session model.Session, prompt string) error {
	queue, err := l.Store.Queue(ctx, session.ID)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(queue.Items, func(item model.QueueItem) bool { return item.Text == prompt }) {
		return nil
	}
	_, err = l.Store.Enqueue(ctx, session.ID, prompt)
	return err
}

// resolver chooses the agent that is to resolve a worktree's conflicts.
func (l *Lander) resolver(ctx context.Context, p model.Project, req model.ResolveRequest) (model.Session, error) {
	sessions, err := l.Store.Sessions(ctx, store.SessionFilter{Project: p.ID})
	if err != nil {
		return model.Session{}, err
	}
	sessions = slices.DeleteFunc(sessions, func(s model.Session) bool {
		isAnotherChosen := req.SessionID != nil && s.ID != *req.SessionID
		return s.IsStateUnknown() || isAnotherChosen
	})
	if len(sessions) == 0 {
		return model.Session{}, fault.Conflict("the worktree has no such agent to ask; start one there, and try again").
			WithCode("no_agent")
	}
	session := slices.MaxFunc(sessions, func(a, b model.Session) int { return a.ActiveAt.Compare(b.ActiveAt) })
	if isWorking(session) {
		return session, fault.Conflict("the agent is in the middle of a turn, and its files would change under it; " +
			"ask again when the turn has ended").WithCode("agent_working")
	}
	return session, nil
}

// resolvePrompt is what the agent is asked.
func resolvePrompt(c machine.Conflicts) string {
	const mostFiles = 100
	var list strings.Builder
	for _, name := range c.Files[:min(len(c.Files), mostFiles)] {
		fmt.Fprintf(&list, "- %q\n", name)
	}
	if len(c.Files) > mostFiles {
		fmt.Fprintf(&list, "- and %d more\n", len(c.Files)-mostFiles)
	}
	if !c.Marked {
		return fmt.Sprintf("This branch conflicts with the branch %q in these files:\n\n%s\n"+
			"Rebase it onto that branch in this worktree. Resolve each conflict so that what both sides meant to do "+
			"is kept, and finish the rebase. Do not push, and do not change any other branch.", c.Base, &list)
	}
	return fmt.Sprintf("The branch %q is being merged into this worktree, and these files conflict:\n\n%s\n"+
		"Edit each so that what both sides meant to do is kept, and no conflict marker is left. If one is right as "+
		"it is, touch it. Then check that the result works. You need not commit. Do not abort the merge, "+
		"and do not push.", c.Base, &list)
}
