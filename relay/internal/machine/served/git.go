package served

import (
	"context"
	"sync"

	"commander/relay/internal/machine"
	"commander/shared/model"
)

// git keeps a new link from repeating, or judging, what an old one has begun and is still under way.
type git struct {
	machine.Git
	locks *sync.Map // a mutex for each worktree
}

func (g git) lock(dir string) (unlock func()) {
	stored, _ := g.locks.LoadOrStore(dir, &sync.Mutex{})
	mu := stored.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

func (g git) FillWorktree(ctx context.Context, dir string, w machine.Worktree) error {
	unlock := g.lock(w.Path)
	defer unlock()
	return g.Git.FillWorktree(ctx, dir, w)
}

func (g git) Merge(ctx context.Context, dir string, order machine.MergeOrder) (model.Merge, error) {
	unlock := g.lock(dir)
	defer unlock()
	return g.Git.Merge(ctx, dir, order)
}

func (g git) IsMerged(ctx context.Context, dir string, target machine.Target) (bool, error) {
	unlock := g.lock(dir)
	defer unlock()
	return g.Git.IsMerged(ctx, dir, target)
}
