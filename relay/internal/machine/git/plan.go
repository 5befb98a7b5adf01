package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/folders"
	"commander/shared/fault"
	"commander/shared/model"
)

// PlanWorktrees makes a branch, and an empty folder under home, for each of the wish's branches or for none.
func (r Repo) PlanWorktrees(ctx context.Context, home string, wish machine.WorktreeWish) ([]machine.Worktree, error) {
	unlock, err := r.lockList(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	planned, err := r.chooseBranches(ctx, wish)
	if err != nil {
		return nil, err
	}
	trees, err := r.Trees(ctx)
	if err != nil {
		return nil, err
	}
	parent, err := worktreesFolder(home, wish.Repository, trees[0])
	if err != nil {
		return nil, err
	}

	// Not cut short, so that it is never in doubt whose branches these are.
	ctx = context.WithoutCancel(ctx)
	err = r.reserveFolders(planned, parent, slices.Concat(trees, wish.Avoid))
	if err == nil {
		err = r.createBranches(ctx, planned)
	}
	if err != nil {
		for _, w := range planned {
			_ = os.Remove(w.Top) // it is empty, or was never made
		}
		return nil, err
	}
	return planned, nil
}

// reserveFolders makes an empty folder in parent for each worktree, and notes it there.
func (r Repo) reserveFolders(planned []machine.Worktree, parent string, avoid []string) error {
	for i, w := range planned {
		top, err := reserve(parent, w.Branch, avoid)
		if err != nil {
			return err
		}
		planned[i].Top = top
		planned[i].Path = filepath.Join(top, r.Prefix)
	}
	return nil
}

// chooseBranches decides on each worktree's branch, commit and base.
func (r Repo) chooseBranches(ctx context.Context, wish machine.WorktreeWish) ([]machine.Worktree, error) {
	branches, err := r.Branches(ctx)
	if err != nil {
		return nil, err
	}
	base, commit, err := r.startingPoint(ctx, strings.TrimSpace(wish.Base), branches)
	if wish.At != "" && err != nil { // work from another machine may name a base that is only there
		base, _, err = r.startingPoint(ctx, "", branches)
	}
	if err != nil {
		return nil, err
	}
	commit = cmp.Or(wish.At, commit)
	var planned []machine.Worktree
	for _, name := range wish.Branches {
		w := machine.Worktree{Branch: strings.TrimSpace(name), Base: base, Commit: commit}
		if err := r.checkBranchName(ctx, w.Branch); err != nil {
			return nil, err
		}
		switch {
		case wish.Existing:
			w, err = r.existingBranch(ctx, w, branches)
		case wish.Numbered:
			w.Branch = freeName(w.Branch, branches)
		case hasLocalBranch(branches, w.Branch):
			err = conflict("branch_exists", "the branch %q already exists; choose another name", w.Branch)
		}
		if err == nil {
			err = r.checkFolderIsIn(ctx, w.Commit)
		}
		if err != nil {
			return nil, err
		}
		planned = append(planned, w)
		branches = slices.Insert(branches, 0, model.Branch{Name: w.Branch, CheckedOut: true})
	}
	return planned, nil
}

// startingPoint returns the commit that wanted stands for. base is the name of its branch, or else that commit again.
func (r Repo) startingPoint(ctx context.Context, wanted string, all []model.Branch) (base, commit string, err error) {
	if wanted == "" {
		head, err := r.Head(ctx)
		if err == nil && head.Commit == "" {
			err = conflict("no_commits",
				"%s has no commits yet, and a worktree starts from one; make a first commit", r.Top)
		}
		return cmp.Or(head.Branch, head.Commit), head.Commit, err
	}
	errUnknown := fault.Invalid("the repository has no branch, tag or commit %q to start from", wanted)
	errUnknown = errUnknown.WithCode("no_base")
	if strings.ContainsRune(wanted, 0) {
		return "", "", errUnknown
	}
	if b, ok := findBranch(all, wanted); ok {
		commit, err = r.resolveCommit(ctx, fullName(b))
		return b.Name, commit, err
	}
	commit, err = r.resolveCommit(ctx, remotes+wanted)
	if err != nil || commit != "" {
		return wanted, commit, err
	}
	commit, _ = r.resolveCommit(ctx, wanted) // git fails on some of what names nothing
	if commit == "" {
		return "", "", errUnknown
	}
	return commit, commit, nil
}

// existingBranch fits w to the branch that it names. One that is only on a remote gets a local branch.
func (r Repo) existingBranch(ctx context.Context, w machine.Worktree, all []model.Branch) (machine.Worktree, error) {
	b, ok := findBranch(all, w.Branch)
	switch {
	case !ok:
		return w, fault.Invalid("the repository has no branch %q", w.Branch)
	case b.CheckedOut:
		return w, conflict("branch_in_use", "the branch %q is checked out already, and can be in only one place; "+
			"use it as the base of a new branch", b.Name)
	case b.Remote:
		w.Branch = withoutRemote(b.Name)
	}
	if w.Base == b.Name {
		w.Base = ""
	}
	var err error
	w.Existing = !b.Remote
	w.Commit, err = r.resolveCommit(ctx, fullName(b))
	return w, err
}

func (r Repo) checkFolderIsIn(ctx context.Context, commit string) error {
	if r.Prefix == "." {
		return nil
	}
	found, err := r.lookup(ctx, "rev-parse", "--quiet", "--verify", commit+":"+r.Prefix)
	if err == nil && found == "" {
		return fault.Conflict("nothing in %s is committed, so a worktree would not have that folder; "+
			"commit it first", r.dir)
	}
	return err
}

// createBranches makes all the new branches, or none.
func (r Repo) createBranches(ctx context.Context, planned []machine.Worktree) error {
	var orders strings.Builder
	for _, w := range planned {
		if !w.Existing {
			fmt.Fprintf(&orders, "create %s\x00%s\x00", heads+w.Branch, w.Commit)
		}
	}
	return r.withInput(orders.String()).run(ctx, "update-ref", "-m", "branch: Created", "-z", "--stdin")
}

// awkward is what is left out of a folder's name, which people type and scripts fail to quote.
var awkward = regexp.MustCompile(`[^\pL\pN._]+`)

func folderName(name string) string {
	const longest = 50
	runes := []rune(strings.Trim(awkward.ReplaceAllString(name, "-"), "-."))
	return cmp.Or(string(runes[:min(len(runes), longest)]), "worktree")
}

// worktreesFolder makes the folder for a repository's worktrees, which is outside its own tree.
func worktreesFolder(home, repository, ownTree string) (string, error) {
	// Projects are known by their real paths.
	data, err := folders.Real(filepath.Dir(home))
	if err != nil {
		return "", err
	}
	parent := filepath.Join(data, filepath.Base(home), folderName(repository))
	if isWithin(parent, ownTree) {
		parent = ownTree + ".worktrees"
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", fault.Conflict("cannot make a folder for the worktree: %v", err)
	}
	return parent, nil
}

// reserve makes an empty folder for a branch, in which none of the paths to avoid lies.
// If the branch's name is taken, it adds -2, -3 and so on.
func reserve(parent, branch string, avoid []string) (string, error) {
	for n := 1; ; n++ {
		dir := filepath.Join(parent, folderName(branch))
		if n > 1 {
			dir = fmt.Sprintf("%s-%d", dir, n)
		}
		if slices.ContainsFunc(avoid, func(path string) bool { return isWithin(path, dir) }) {
			continue
		}
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}
