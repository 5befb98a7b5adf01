package landing_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"commander/functions/api"
	"commander/relay/internal/testing/apitest"
)

func TestEachStrategyLandsInABaseThatIsCheckedOutOrNot(t *testing.T) {
	w := newWorld(t)
	histories := map[string]string{
		"squash": "demo Land it\ndemo meanwhile",
		"merge":  "demo Land it\ndemo meanwhile",
		"rebase": "demo Land it\nAda first\ndemo meanwhile",
	}
	for strategy, history := range histories {
		for _, checkedOut := range []string{"main", "--detach"} {
			name := strategy + checkedOut
			w.main.sh("git switch -q main")
			start := w.main.sh("git rev-parse HEAD")
			tree := w.branch(name, fmt.Sprintf(`echo 1 >%[1]s.a; git add .; git commit -qm first --author='Ada <a@b.c>'
				echo 2 >%[1]s.b`, name))
			first := tree.sh("git rev-parse HEAD")
			w.main.sh("touch " + name + ".c; git add *.c; git commit -qm meanwhile; git switch -q " + checkedOut +
				"; echo mine >>README.md; echo mine >untracked")
			mine := w.main.sh("git status --porcelain; cat README.md")

			merge := w.merge(tree, body{"strategy": strategy, "message": "Land it"})
			apitest.Expect(t, merge, "commit", w.main.sh("git rev-parse main"), "base", "main", "totals.files", "2")
			w.main.prints("git log --first-parent --format='%an %s' "+start+"..main", history)
			w.main.prints("git show main:"+name+".{a,b,c}", "1\n2")
			w.main.prints("git status --porcelain; cat README.md", mine)
			merges := map[bool]string{true: "1", false: "0"}[strategy == "merge"]
			w.main.prints("git rev-list --count --merges "+start+"..main", merges)
			files := map[string]string{"main": "3", "--detach": "1"}[checkedOut]
			w.main.prints("ls "+name+".? | wc -l | tr -d ' '", files)
			tree.prints("git rev-parse HEAD~; git status --porcelain", first)
			w.refuses(tree, "merge", body{"strategy": strategy}, "nothing_to_merge", "nothing to merge")
		}
	}
}

func TestABranchThatGoesOnAfterASquashMergesOnlyWhatIsNew(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work", "echo one >f")
	w.merge(tree, nil)
	apitest.Expect(t, w.Get(tree.route+"/changes?base=branch"), "total", "0")
	for _, strategy := range []string{"rebase", "squash"} {
		tree.sh("echo " + strategy + " >f")
		apitest.Expect(t, w.Get(tree.route+"/landing"), "commits", "0", "totals.deletions", "1", "obstacle", "")
		w.merge(tree, body{"strategy": strategy})
		w.main.prints("cat f", strategy)
	}
	w.main.sh("git reset -q --hard HEAD~3")
	w.merge(tree, nil)
	w.main.prints("cat f; git rev-list --count HEAD", "squash\n2")
}

func TestAMergeThatWouldTouchTheUsersOwnFilesIsRefusedAndNamesThem(t *testing.T) {
	w := newWorld(t)
	w.main.sh("echo a >gone; git add .; git commit -qm gone; git config merge.autoStash true")
	tree := w.branch("work", "echo theirs >>README.md; rm gone; mkdir dir; echo theirs | tee new dir/f local.env")
	tree.sh("git add .; git commit -qm work")
	for _, c := range []struct{ edit, file string }{
		{"echo mine >>README.md", "README.md"},
		{"echo mine >>README.md; git add README.md", "README.md"},
		{"rm README.md", "README.md"},
		{"echo mine >gone", "gone"},
		{"echo mine >new", "new"},
		{"echo mine >dir", "dir"},
		{"mkdir new; echo mine >new/f", "new"},
		{"echo local.env >.git/info/exclude; echo mine >local.env", "local.env"},
		{"git update-index --assume-unchanged README.md; echo mine >>README.md", "README.md"},
	} {
		w.main.sh(c.edit)
		w.refuses(tree, "merge", nil, "base_changed", ": "+c.file)
		w.main.sh("git update-index --no-assume-unchanged README.md; git reset -q --hard; git clean -qfdx")
	}

	w.main.sh("GIT_SEQUENCE_EDITOR='echo break >>' git rebase -q -i HEAD")
	w.refuses(tree, "merge", nil, "under_way", "where main is checked out")
	w.main.sh("git rebase --abort")
	w.merge(tree, nil)
}

func TestAConflictNamesItsFilesAndChangesNothing(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work", "echo theirs >README.md; echo theirs >'a b é'; echo fine >fine")
	w.main.sh("echo mine | tee README.md 'a b é'; git add .; git commit -qm mine")
	for _, strategy := range []string{"squash", "merge", "rebase"} {
		w.refuses(tree, "merge", body{"strategy": strategy}, "conflict", "README.md, a b é")
	}
	apitest.Expect(t, w.Get(tree.route+"/landing"),
		"obstacle.code", "conflict",
		"obstacle.files", `["README.md","a b é"]`)
	w.refuses(tree, "resolve", nil, "no_agent", "start one there")
}

func TestTheAgentResolvesAConflictInItsWorktree(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work", `echo theirs >README.md; printf 'a\0' >image`)
	agent := w.Start(tree.id, "claude", body{"prompt": "reword the readme"})
	agent.Becomes("turns", "1")
	w.refuses(tree, "resolve", nil, "no_conflict", "can be merged as it is")
	w.main.sh(`echo mine >README.md; printf 'b\0' >image; git add .; git commit -qm mine`)

	asked := w.Do("POST "+tree.route+"/resolve", nil)
	apitest.Expect(t, asked, "session_id", agent.ID, "files", `["README.md","image"]`, "hold", "")
	w.Home.Claude.Wait(t, "these files conflict")
	agent.Becomes("turns", "2")
	w.refuses(tree, "merge", nil, "conflict", "still unresolved in README.md, image")
	tree.sh("git add README.md; touch image")
	w.refuses(tree, "commit", nil, "conflict", "still unresolved in README.md;")

	tree.sh("echo both >README.md")
	w.refuses(tree, "merge", body{"strategy": "rebase"}, "not_linear", "choose a squash")
	w.merge(tree, body{"message": "Reword the readme"})
	w.main.prints("cat README.md; git log --format=%s", "both\nReword the readme\nmine\ninit")
}

func TestAMergeInTheMiddleOfATurnSaysSo(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work", "echo a >a")
	apitest.Expect(t, w.Get(tree.route+"/landing"), "agentWorking", "")
	w.Start(tree.id, "claude", body{"prompt": "RUN: sleep 100"}).Becomes("activity", "working")
	apitest.Expect(t, w.Get(tree.route+"/landing"), "agentWorking", "true")
	w.Refused("POST "+tree.route+"/resolve", nil, 409, "middle of a turn")
	apitest.Expect(t, w.merge(tree, nil), "agentWorking", "true")
}

func TestAMergeThatOutlastsTheWaitOfAGatewayStillLands(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work", "echo a >a")
	tree.hook("pre-commit", "while test -d ~ && ! test -e ~/go; do sleep 0.05; done")
	gateway := httptest.NewServer(api.New(api.Config{
		Store:  w.Node.Node.Store,
		Client: &http.Client{Transport: &http.Transport{ResponseHeaderTimeout: time.Second}},
	}))
	defer gateway.Close()
	caller := apitest.Client{T: t, URL: gateway.URL, Token: w.Token}
	apitest.Eventually(t, func() string { // until the node has got as far as the hook
		caller.Refused("POST "+tree.route+"/merge", nil, 503, "may still carry it out")
		return tree.sh("git diff --cached --quiet && echo nothing is staged yet || true")
	})

	tree.sh("touch ~/go")
	apitest.Eventually(t, func() string { return w.main.sh("test -e a || echo it has not landed") })
}

func TestMergesAtOnceAllLandOrAreRefusedCleanly(t *testing.T) {
	w := newWorld(t)
	var trees []worktree
	for i, script := range []string{"echo a >a", "echo b >b", "echo c >c", "echo 1 >same", "echo 2 >same"} {
		trees = append(trees, w.branch(fmt.Sprint("work", i), script))
	}
	trees = append(trees, trees[0])
	codes := make([]string, len(trees))
	var wg sync.WaitGroup
	for i, tree := range trees {
		wg.Go(func() {
			_, reply := w.Try("POST "+tree.route+"/merge", nil)
			codes[i] = reply.Get("code").Str
		})
	}
	wg.Wait()
	if codes[0]+codes[5] != "nothing_to_merge" || codes[1]+codes[2] != "" || codes[3]+codes[4] != "conflict" {
		t.Fatalf("the merges ended with %q", codes)
	}
	w.main.prints("ls; git status --porcelain; git rev-list --count HEAD", "README.md\na\nb\nc\nsame\n5")
}

func TestABaseThatMovesDuringAMergeLosesNothing(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work", "echo a >a; git add .; git commit -qm work")
	for _, checkedOut := range []string{"main", "--detach"} {
		w.main.sh("git switch -q " + checkedOut)
		tree.hook("commit-msg", "git update-ref refs/heads/main $(git commit-tree -p main -m theirs main^{tree})")
		apitest.Expect(t, w.Refused("POST "+tree.route+"/merge", nil, 409, "try again"), "code", "base_moved")
	}
	tree.hook("commit-msg", "echo Bad subject; exit 1")
	w.refuses(tree, "merge", nil, "hook_failed", "Bad subject")
	tree.hook("commit-msg", `echo 'Vetted: yes' >>"$1"`)
	w.merge(tree, body{"message": "Mine"})
	w.main.prints("git log --format=%s main", "Mine Vetted: yes\ntheirs\ntheirs\ninit")
}

func TestWorkWithoutABaseBranchIsMergedWhereTheUserSays(t *testing.T) {
	w := newWorld(t)
	w.main.sh("git switch -q --detach")
	tree := w.branch("work", "echo a >a")
	w.refuses(tree, "merge", nil, "no_base", "choose a branch")
	w.refuses(tree, "merge", body{"into": "work"}, "no_base", "itself")
	w.refuses(tree, "merge", body{"into": "missing"}, "no_base", "not a branch")
	w.Refused("POST "+tree.route+"/merge", body{"into": "--all"}, 422, "not a name")
	w.refuses(w.worktreeOf(w.Repo), "merge", nil, "not_worktree", "own folder")
	apitest.Expect(t, w.merge(tree, body{"into": " main "}), "base", "main")
	w.main.prints("git show main:a", "a")
}

func TestWorkFromARemotesBranchLandsInTheLocalOne(t *testing.T) {
	w := newWorld(t)
	w.main.sh(`git clone -q . ../upstream; git remote add origin ../upstream
		(cd ../upstream; git commit -q --allow-empty -m newer; git branch release); git fetch -q`)
	for _, base := range []string{"main", "release"} {
		task := w.task("origin/"+base, "claude")
		tree := w.worktreeOf(task.Get("attempts.0.project_id").Str)
		tree.sh("echo a >a")
		apitest.Expect(t, w.merge(tree, nil), "base", base)
		w.main.prints("git log --format=%s refs/heads/"+base, "Fix the login\nnewer\ninit")
	}
}
