package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
	"commander/shared/fault"
)

const (
	discardedRefs = "refs/commander/discarded/"
	// shortHash is how much of a commit's hash goes into a name.
	shortHash = 12
)

// KeepWorktree puts all that the worktree at dir holds, apart from ignored files, under a ref. If it has no files,
// being not yet checked out or deleted by hand, it is found from repositoryDir, and its branch is all there is to keep.
func KeepWorktree(ctx context.Context, env agent.Environment, dir, repositoryDir, branch string) (machine.Kept, error) {
	isEmpty := repositoryDir != "" && isKnownEmpty(dir)
	start := dir
	if isEmpty {
		start = repositoryDir
	}
	r, err := Open(ctx, env, start)
	if err != nil {
		return machine.Kept{}, err
	}
	tree, err := r.treeToDiscard(ctx, dir, branch, isEmpty)
	if err != nil {
		return machine.Kept{}, err
	}
	kept, commit, err := r.record(ctx, tree)
	if err != nil {
		return kept, err
	}
	kept.Ref = discardedRefs + folderName(filepath.Base(tree.top)) + "-" + commit[:shortHash]
	return kept, r.run(ctx, "update-ref", kept.Ref, commit)
}

// isKnownEmpty reports whether dir is empty or absent. A folder that cannot be read is neither: it may hold work.
func isKnownEmpty(dir string) bool {
	contents, err := os.ReadDir(dir)
	if err != nil {
		return isAbsent(err)
	}
	return len(contents) == 0
}

// treeToDiscard returns the worktree that dir is in, unless that must stay.
func (r Repo) treeToDiscard(ctx context.Context, dir, branch string, isEmpty bool) (listedTree, error) {
	if !isEmpty && !r.Linked {
		return listedTree{}, conflict("not_worktree",
			"%s is a repository's own folder, not a worktree, and is never discarded", r.Top)
	}
	trees, err := r.listTrees(ctx)
	if err != nil {
		return listedTree{}, err
	}
	tree, isListed := linkedTreeAround(trees, dir)
	if !isListed && !isEmpty {
		return listedTree{}, fault.Conflict("git has lost track of the worktree at %s; "+
			"run `git worktree repair` there first", r.Top)
	}
	if !isListed {
		if tree, err = r.plannedTree(ctx, trees, dir, branch); err != nil {
			return listedTree{}, err
		}
	}
	return tree, checkMayGo(tree, trees)
}

// linkedTreeAround returns the innermost worktree that dir is in.
func linkedTreeAround(trees []listedTree, dir string) (around listedTree, found bool) {
	for _, tree := range trees[1:] {
		if isWithin(dir, tree.top) && len(tree.top) > len(around.top) {
			around, found = tree, true
		}
	}
	return around, found
}

// plannedTree describes a worktree that git does not know. The branch is its own unless another tree has it.
func (r Repo) plannedTree(ctx context.Context, trees []listedTree, dir, branch string) (listedTree, error) {
	isElsewhere := slices.ContainsFunc(trees, func(tree listedTree) bool { return tree.head.Branch == branch })
	if !isElsewhere && r.checkBranchName(ctx, branch) == nil {
		commit, err := r.resolveCommit(ctx, heads+branch)
		if err != nil || commit != "" {
			return listedTree{top: dir, head: Head{Branch: branch, Commit: commit}}, err
		}
	}
	commit, err := r.resolveCommit(ctx, "HEAD")
	return listedTree{top: dir, head: Head{Commit: commit}}, err
}

func checkMayGo(tree listedTree, all []listedTree) error {
	if tree.locked {
		return fault.Conflict("the worktree is locked; if it may go, run `git worktree unlock .` in %s", tree.top)
	}
	if strings.Trim(tree.head.Commit, "0") == "" { // git lists a branch without commits with a hash of zeros
		return conflict("no_commits", "the worktree's branch has no commits yet; commit first")
	}
	for _, other := range all {
		if other.top != tree.top && isWithin(other.top, tree.top) && exists(other.top) {
			return conflict("commits_unsaved", "the worktree holds another, %s; discard or move that first", other.top)
		}
	}
	return nil
}

// record writes a tree's state as one commit, which has the bytes on the disk. Its parents hold all the rest.
func (r Repo) record(ctx context.Context, tree listedTree) (kept machine.Kept, commit string, err error) {
	kept = machine.Kept{GitDir: r.commonDir, Top: tree.top, Branch: tree.head.Branch, Head: tree.head.Commit}
	committed, err := r.treeOf(ctx, kept.Head)
	if err != nil {
		return kept, "", err
	}
	kept.Index, kept.Files, kept.Bytes = committed, committed, committed
	parents := []string{kept.Head}
	if exists(filepath.Join(tree.top, ".git")) {
		if r, err = Open(ctx, r.env, tree.top); err != nil {
			return kept, "", err
		}
		if r.isFilled() {
			if err := r.recordFiles(ctx, &kept); err != nil {
				return kept, "", err
			}
		}
		kept.MergeHead = strings.Join(r.commitsIn("MERGE_HEAD"), "\n")
		parents = slices.Concat(parents, r.commitsIn("MERGE_HEAD"), r.commitsIn("MERGE_AUTOSTASH"))
	}

	r = r.asCommander()
	otherVersions := []struct{ tree, message string }{
		{kept.Index, "What was staged"},
		{kept.Files, "As git stores it"},
	}
	for _, version := range otherVersions {
		if version.tree == committed || version.tree == kept.Bytes {
			continue // another commit holds it already
		}
		parent, err := r.makeCommit(ctx, version.tree, version.message, kept.Head)
		if err != nil {
			return kept, "", err
		}
		parents = append(parents, parent)
	}
	commit, err = r.makeCommit(ctx, kept.Bytes, "The discarded worktree "+tree.top, parents...)
	return kept, commit, err
}

// recordFiles fills in the trees of kept, unless the folder has something that they could not hold.
func (r Repo) recordFiles(ctx context.Context, kept *machine.Kept) (err error) {
	if err := r.checkKeepable(ctx); err != nil {
		return err
	}
	if kept.Index, err = r.stagedTree(ctx); err != nil {
		return err
	}
	scratch, remove, err := r.withScratchIndex()
	if err != nil {
		return err
	}
	defer remove()
	if err := scratch.stopOverlooking(ctx); err != nil {
		return err
	}
	written, err := scratch.output(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules")
	if err != nil {
		return err
	}
	if err := scratch.stageAll(ctx); err != nil {
		return err
	}
	if kept.Files, err = scratch.output(ctx, "write-tree"); err != nil {
		return err
	}
	changed, err := r.differing(ctx, kept.Head, kept.Files, "--diff-filter=d")
	if err != nil {
		return err
	}
	if err := scratch.stageBytes(ctx, append(changed, records(written)...)); err != nil {
		return err
	}
	kept.Bytes, err = scratch.output(ctx, "write-tree")
	return err
}

func (r Repo) checkKeepable(ctx context.Context) error {
	if err := r.checkNothingUnderWay(); err != nil {
		return err
	}
	others, err := r.output(ctx, "ls-files", "-z", "--others") // ignored ones too
	if err != nil {
		return err
	}
	if err := checkNoRepositoryIn(records(others)); err != nil {
		return err
	}
	if err := r.checkLinksAreSubmodules(ctx); err != nil {
		return err
	}
	if err := r.checkSubmodulesCommitted(ctx); err != nil {
		return err
	}
	return r.checkSubmodulesPushed(ctx, "HEAD --branches refs/stash", anyPath)
}

func anyPath(string) bool {
	return true
}

// What `git ls-files -v` puts before a file that has no mark.
const (
	tagTracked  = "H"
	tagUnmerged = "M"
)

// stopOverlooking takes the marks assume-unchanged and skip-worktree off the files that are on the disk.
func (r Repo) stopOverlooking(ctx context.Context) error {
	index, err := r.output(ctx, "ls-files", "-z", "-v")
	if err != nil {
		return err
	}
	var marked []string
	for _, record := range records(index) {
		tag, path, _ := strings.Cut(record, " ")
		isMarked := tag != tagTracked && tag != tagUnmerged
		if isMarked && exists(filepath.Join(r.Top, path)) {
			marked = append(marked, path)
		}
	}
	if len(marked) == 0 {
		return nil
	}
	// git takes off only one kind of mark at a time.
	if err := r.updateIndex(ctx, marked, "--no-assume-unchanged"); err != nil {
		return err
	}
	return r.updateIndex(ctx, marked, "--no-skip-worktree")
}

// stageBytes stages those of the paths that are plain files in the index, without converting or filtering them.
func (r Repo) stageBytes(ctx context.Context, paths []string) error {
	slices.Sort(paths)
	index, err := r.output(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	var names, modes []string
	var questions strings.Builder
	for _, record := range records(index) {
		details, path, _ := strings.Cut(record, "\t")
		mode, _, _ := strings.Cut(details, " ")
		isPlainFile := mode == modeFile || mode == modeExecutable
		_, isWanted := slices.BinarySearch(paths, path)
		if isWanted && isPlainFile && exists(filepath.Join(r.Top, path)) {
			names = append(names, path)
			modes = append(modes, mode)
			questions.WriteString(quote(path) + "\n")
		}
	}
	hashes, err := r.withInput(questions.String()).output(ctx, "hash-object", "-w", "--no-filters", "--stdin-paths")
	if err != nil {
		return err
	}
	var entries strings.Builder
	for i, hash := range strings.Fields(hashes) {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", modes[i], hash, names[i])
	}
	return r.withInput(entries.String()).run(ctx, "update-index", "-z", "--index-info")
}
