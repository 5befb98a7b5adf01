package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// advance moves the target's branch to result, and with it the files of the tree where it is checked out.
func (r Repo) advance(ctx context.Context, t target, result, reason string) error {
	checkout, err := r.readyCheckout(ctx, t, result)
	if err != nil {
		return err
	}
	if checkout == nil {
		err = r.lasting().run(ctx, "update-ref", "-m", reason, heads+t.branch, result, t.tip)
	} else {
		err = checkout.fastForward(ctx, t, result, reason)
	}

	// A post-merge hook may fail or hang after the branch has moved, so the branch has the last word.
	ctx = context.WithoutCancel(ctx)
	now, readErr := r.resolveCommit(ctx, heads+t.branch)
	switch {
	case readErr != nil:
		return readErr
	case r.isAncestor(ctx, result, now):
		return nil
	case now != t.tip || err == nil:
		return errMoved(t)
	}
	return err
}

func errMoved(t target) error {
	return conflict("base_moved", "%s changed during the merge, so nothing was merged; try again", t.branch)
}

func (r Repo) fastForward(ctx context.Context, t target, result, reason string) error {
	head, err := r.Head(ctx)
	if err != nil {
		return err
	}
	if head != (Head{Branch: t.branch, Commit: t.tip}) {
		return errMoved(t)
	}
	r = r.lasting().withEnv("GIT_REFLOG_ACTION", reason)
	stderr, err := r.execute(ctx, nil, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash",
		"--no-overwrite-ignore", "--no-verify-signatures", result)
	// git knows of files in the way that readyCheckout does not, such as those marked assume-unchanged.
	inTheWay := filesListedIn(stderr)
	if err != nil && len(inTheWay) > 0 {
		return r.errInTheWay(inTheWay)
	}
	return r.failure(ctx, "merge", stderr, err)
}

// filesListedIn returns the files that a message of git's names, each on a line that begins with a tab.
func filesListedIn(message string) (names files) {
	for line := range strings.SplitSeq(message, "\n") {
		if name, ok := strings.CutPrefix(line, "\t"); ok {
			names = append(names, name)
		}
	}
	return names
}

// readyCheckout returns the tree in which the target is checked out, or nil. It refuses if the target cannot be moved
// to the tree or commit next without harm to what the user is doing.
func (r Repo) readyCheckout(ctx context.Context, t target, next string) (*Repo, error) {
	if err := r.checkNotRebasing(t.branch); err != nil {
		return nil, err
	}
	trees, err := r.listTrees(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(trees, func(tree listedTree) bool { return tree.head.Branch == t.branch })
	if i < 0 || !exists(trees[i].top) {
		return nil, nil
	}
	checkout, err := Open(ctx, r.env, trees[i].top)
	if err != nil {
		return nil, err
	}
	if err := checkout.checkAtRest(); err != nil {
		return nil, err
	}
	inTheWay, err := checkout.inTheWay(ctx, t.tip, next)
	if err == nil && len(inTheWay) > 0 {
		err = checkout.errInTheWay(inTheWay)
	}
	return &checkout, err
}

// checkNotRebasing refuses a branch that is being rebased. Its tree is detached meanwhile, and the end of the rebase,
// or giving it up, would undo the merge.
func (r Repo) checkNotRebasing(branch string) error {
	gitDirs := []string{r.commonDir}
	linked, _ := os.ReadDir(filepath.Join(r.commonDir, "worktrees")) // there may be none
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(r.commonDir, "worktrees", entry.Name()))
	}
	for _, gitDir := range gitDirs {
		for _, state := range rebaseFolders {
			name, _ := os.ReadFile(filepath.Join(gitDir, state, "head-name")) // most of the time there is none
			if strings.TrimSpace(string(name)) == heads+branch {
				return errUnderWay("rebase", "the folder where "+branch+" is checked out")
			}
		}
	}
	return nil
}

// inTheWay lists the user's uncommitted files, ignored ones too, that going from one commit to the next would touch.
func (r Repo) inTheWay(ctx context.Context, from, next string) (files, error) {
	changed, err := r.differing(ctx, from, next)
	if err != nil {
		return nil, err
	}
	created, err := r.differing(ctx, from, next, "--diff-filter=A")
	if err != nil {
		return nil, err
	}
	entries, err := r.status(ctx, "no")
	if err != nil {
		return nil, err
	}
	isChanged := map[string]bool{}
	for _, name := range changed {
		isChanged[name] = true
	}
	found := pathsOf(entries, func(e statusEntry) bool { return isChanged[e.path] || e.isUnmerged() })
	for _, name := range created {
		// A new file needs its own place, and that of each folder above it.
		for place := name; place != "."; place = path.Dir(place) {
			info, err := os.Lstat(filepath.Join(r.Top, place))
			isFile := err == nil && !info.IsDir()
			makesWay := place != name && isChanged[place] // the merge itself replaces it with a folder
			if isFile && !makesWay {
				found = append(found, place)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

func (r Repo) errInTheWay(names files) error {
	return conflict("base_changed", "the merge would touch your uncommitted files in %s: %s. Nothing was merged; "+
		"commit them or move them away, and merge again", r.Top, names.String()).WithCause(names)
}
