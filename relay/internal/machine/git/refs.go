package git

import (
	"context"
	"strings"
)

// Where git keeps the local branches, and what it knows of the remotes' branches.
const (
	heads   = "refs/heads/"
	remotes = "refs/remotes/"
)

// usualMainBranches are tried in this order where no remote says which branch is the main one.
var usualMainBranches = []string{"main", "master", "trunk"}

// Head is what is checked out.
type Head struct {
	Branch string // "" while it is detached
	Commit string // "" before the first
}

// Head returns what is checked out.
func (r Repo) Head(ctx context.Context) (Head, error) {
	ref, err := r.lookup(ctx, "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		return Head{}, err
	}
	commit, err := r.resolveCommit(ctx, "HEAD")
	return Head{Branch: strings.TrimPrefix(ref, heads), Commit: commit}, err
}

// resolveCommit returns the commit that name stands for, or "".
func (r Repo) resolveCommit(ctx context.Context, name string) (string, error) {
	return r.offline().lookup(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
}

// Base finds what the work on head is to be compared with. That is madeFrom, a branch or commit, for as long as it
// exists, and otherwise the repository's main branch. It returns that name and the commit at which the two parted.
// Without a base, both are "".
func (r Repo) Base(ctx context.Context, head Head, madeFrom string) (name, forkPoint string, err error) {
	if head.Commit == "" {
		return "", "", nil
	}
	candidates, err := r.baseCandidates(ctx, madeFrom)
	if err != nil {
		return "", "", err
	}
	for _, ref := range candidates {
		if ref == heads+head.Branch { // it is the main branch, whatever others there are
			break
		}
		forkPoint, err = r.findForkPoint(ctx, head.Commit, ref)
		if err != nil {
			return "", "", err
		}
		if forkPoint != "" {
			return strings.TrimPrefix(strings.TrimPrefix(ref, heads), remotes), forkPoint, nil
		}
	}
	return "", "", nil
}

// baseCandidates lists the refs that could be a base, the likeliest first.
func (r Repo) baseCandidates(ctx context.Context, madeFrom string) (refs []string, err error) {
	if madeFrom != "" {
		refs = append(refs, heads+madeFrom, madeFrom)
	}
	remoteMain, err := r.lookup(ctx, "symbolic-ref", "--quiet", remotes+"origin/HEAD")
	if remoteMain != "" {
		refs = append(refs, remoteMain)
	}
	for _, name := range usualMainBranches {
		refs = append(refs, heads+name)
	}
	return refs, err
}

// findForkPoint returns the last commit of head whose work ref has, even if only as a squash or a copy.
// It returns "" if there is no such ref, or if the two have nothing in common.
func (r Repo) findForkPoint(ctx context.Context, head, ref string) (string, error) {
	base, err := r.resolveCommit(ctx, ref)
	if err != nil || base == "" {
		return "", err
	}
	landed, err := r.landed(ctx, head, base)
	if err != nil {
		return "", err
	}
	args := append([]string{"merge-base", head, base}, landed...)
	return r.offline().lookup(ctx, args...)
}
