package git

import (
	"context"
	"slices"
	"strings"
)

// listedTree is one of a repository's working trees.
type listedTree struct {
	top    string
	head   Head
	locked bool
}

// listTrees lists the repository's working trees. Its own comes first.
func (r Repo) listTrees(ctx context.Context) ([]listedTree, error) {
	out, err := r.output(ctx, "worktree", "list", "--porcelain")
	return parseTrees(out), err
}

// parseTrees reads `git worktree list --porcelain`, in which each tree has a first line and then its details.
func parseTrees(out string) (trees []listedTree) {
	for line := range strings.SplitSeq(out, "\n") {
		key, value, _ := strings.Cut(line, " ")
		if key == "worktree" {
			trees = append(trees, listedTree{top: value})
		}
		if len(trees) == 0 {
			continue
		}
		tree := &trees[len(trees)-1]
		switch key {
		case "HEAD":
			tree.head.Commit = value
		case "branch":
			tree.head.Branch = strings.TrimPrefix(value, heads)
		case "locked":
			tree.locked = true
		}
	}
	return trees
}

// Trees lists the roots of the repository's working trees. Its own comes first.
func (r Repo) Trees(ctx context.Context) (tops []string, err error) {
	trees, err := r.listTrees(ctx)
	for _, tree := range trees {
		tops = append(tops, tree.top)
	}
	return tops, err
}

// changeList runs a `git worktree` command that adds to the list of trees, or takes from it.
func (r Repo) changeList(ctx context.Context, args ...string) error {
	unlock, err := r.lockList(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return r.lasting().run(ctx, append([]string{"worktree"}, args...)...)
}

func treeAt(trees []listedTree, top string) (listedTree, bool) {
	i := slices.IndexFunc(trees, func(tree listedTree) bool { return tree.top == top })
	if i < 0 {
		return listedTree{}, false
	}
	return trees[i], true
}

// unlist removes a worktree from git's list, with whatever is left of its folder.
func (r Repo) unlist(ctx context.Context, top string) error {
	return r.changeList(ctx, "remove", "--force", "--force", "--", top)
}
