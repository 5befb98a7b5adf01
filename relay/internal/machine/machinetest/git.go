package machinetest

import (
	"errors"
	"net/http"
	"path/filepath"
	"testing"

	"commander/relay/internal/machine"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/model"
)

// shell runs a script in a folder, and returns what it printed.
func shell(t *testing.T, s Subject, dir, script string) string {
	t.Helper()
	cmd := s.Home.Command(t.Context(), "/bin/sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func clone(t *testing.T, s Subject) string {
	dir := must.Get(filepath.EvalSymlinks(t.TempDir()))
	shell(t, s, dir, "git clone -q "+s.Home.Repo+" .")
	return dir
}

func worktrees(t *testing.T, s Subject) {
	ctx, git, repo := t.Context(), s.Git(), clone(t, s)
	_, err := git.Locate(ctx, s.Home.Dir)
	refused(t, err, http.StatusConflict, "not_repository")
	wish := machine.WorktreeWish{Branches: []string{"fix"}, Repository: "shop"}
	w := must.Get(git.PlanWorktrees(ctx, repo, wish))[0]
	must.Succeed(t, git.FillWorktree(ctx, repo, w))
	same(t, must.Get(git.Locate(ctx, w.Path)).Trees, []string{repo, w.Top})

	apitest.WriteFile(t, filepath.Join(w.Path, "README.md"), "# shop-api\nmore\n")
	same(t, must.Get(git.Changes(ctx, w.Path, w.Base, model.ChangesQuery{})).Files[0].Path, "README.md")
	same(t, must.Get(git.Totals(ctx, w.Path, w.Base)), model.DiffTotals{Files: 1, Additions: 1})
	refused(t, git.CheckRemovable(ctx, w.Path), http.StatusConflict, "worktree_changed")

	kept := must.Get(git.KeepWorktree(ctx, w.Path, repo, w.Branch))
	must.Succeed(t, git.EraseWorktree(ctx, kept))
	same(t, must.Get(git.IsGone(ctx, w.Top)), true)
	same(t, must.Get(git.RestoreWorktree(ctx, kept)), "fix")

	order := machine.MergeOrder{Strategy: model.Squash, Message: "Add more", CommitMessage: "More"}
	same(t, must.Get(git.TryMerge(ctx, w.Path, order)), nil)
	must.Get(git.Merge(ctx, w.Path, order))
	same(t, must.Get(git.IsMerged(ctx, w.Path, order.Target)), true)
	same(t, apitest.ReadFile(t, filepath.Join(repo, "README.md")), "# shop-api\nmore\n")
}

func carrying(t *testing.T, s Subject) {
	ctx, git, from, to := t.Context(), s.Git(), clone(t, s), clone(t, s)
	shell(t, s, from, `git switch -qc fix; echo 1 >committed; echo 1 >deleted; echo secret >.gitignore
		git add .; git commit -qm work
		echo 2 >>committed; git add committed; echo 3 >>committed; rm deleted
		echo new >staged; git add staged; printf '\0\377' >untracked; chmod +x untracked
		ln -s staged link; echo s >secret`)
	const everything = "git log --format=%H; git status --porcelain; git diff; git diff --cached; " +
		"cksum untracked link; find untracked -perm -u+x"
	before := shell(t, s, from, everything)

	ancestry := must.Get(git.Ancestry(ctx, from, ""))
	shared := must.Get(git.Shared(ctx, to, ancestry))
	same(t, shared[0]+"\n", shell(t, s, to, "git rev-parse HEAD"))
	parcel := must.Get(git.Pack(ctx, from, machine.PackOrder{WithChanges: true, Shared: shared}))
	must.Succeed(t, git.Receive(ctx, to, parcel))
	wish := machine.WorktreeWish{Branches: []string{parcel.Branch}, Base: "only-there", At: parcel.Head}
	w := must.Get(git.PlanWorktrees(ctx, to, wish))[0]
	must.Succeed(t, errors.Join(git.FillWorktree(ctx, to, w), git.Unpack(ctx, w.Path, parcel)))

	same(t, []string{w.Branch, w.Base}, []string{"fix", "main"})
	same(t, shell(t, s, w.Path, everything), before)
	same(t, shell(t, s, from, everything), before)
	same(t, exists(filepath.Join(w.Path, "secret")), false)
}
