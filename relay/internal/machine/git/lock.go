package git

import (
	"context"
	"sync"

	"commander/shared/fault"
)

// locks has a channel for each lock, which holds a value while the lock is taken.
var locks sync.Map

// lock waits for this process's other changes to the repository's branches and worktrees.
// git's own locks keep other programs out, but fail where these wait.
func (r Repo) lock(ctx context.Context) (unlock func(), err error) {
	return lockNamed(ctx, r.commonDir)
}

// lockList is held for the moment that it takes to add to the list of worktrees: git fails on an entry that is half
// written. It is not [Repo.lock], so that a slow hook in a merge does not hold up a new worktree.
func (r Repo) lockList(ctx context.Context) (unlock func(), err error) {
	return lockNamed(ctx, r.commonDir+"/worktrees")
}

func lockNamed(ctx context.Context, name string) (unlock func(), err error) {
	stored, _ := locks.LoadOrStore(name, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, fault.Unavailable("another change to the repository is taking long; try again when it has ended")
	}
}
