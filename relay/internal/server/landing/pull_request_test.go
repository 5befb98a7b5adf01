package landing_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
)

func TestAPullRequestIsOpenedWithGhAndShowsItsStateAndChecks(t *testing.T) {
	w := newWorld(t)
	github := w.Home.GitHub(t)
	task := w.task("", "claude")
	tree := w.worktreeOf(task.Get("attempts.0.project_id").Str)
	route := tree.route + "/pull-request"
	pushed := "git -C " + github.Remote + " log --format=%s $(git branch --show-current)"
	apitest.Expect(t, w.Get(route), "pullRequest", "")
	w.refuses(tree, "pull-request", nil, "nothing_to_merge", "nothing to propose")

	tree.sh("echo a >a")
	const title, text = "--web $(touch pwned)", "-F /dev/null\n\n`id`"
	opened := w.Do("POST "+route, body{"title": title, "body": text, "draft": true})
	apitest.Expect(t, opened, "number", "1", "state", "draft", "base", "main", "title", title, "checksState", "none",
		"url", "http://github.localhost/acme/shop-api/pull/1")
	tree.prints(pushed, title+"\ninit")

	tree.sh("echo b >b")
	apitest.Expect(t, w.Do("POST "+route, nil), "number", "1")
	tree.prints(pushed, "Update b\n"+title+"\ninit")
	if pulls := github.Pulls(); len(pulls) != 1 || pulls[0]["body"] != text {
		t.Fatalf("GitHub has %v", pulls)
	}

	build := body{"__typename": "CheckRun", "name": "build", "status": "COMPLETED", "conclusion": "SUCCESS",
		"detailsUrl": "https://ci.example/1"}
	github.SetChecks(build, body{"__typename": "CheckRun", "name": "test", "status": "IN_PROGRESS"})
	apitest.Expect(t, w.Get(route).Get("pullRequest"),
		"checksState", "pending",
		"checks.#.state", `["passed","pending"]`,
		"checks.0.url", "https://ci.example/1")
	lint := body{"__typename": "StatusContext", "context": "lint", "state": "ERROR", "targetUrl": "javascript:x"}
	github.SetChecks(build, lint)
	github.Set("reviewDecision", "APPROVED")
	apitest.Expect(t, w.Get(route).Get("pullRequest"), "checksState", "failed", "review", "approved",
		"checks.1.name", "lint", "checks.1.url", "")

	// A reviewer has added a commit that the worktree never sees.
	github.Set("headRefOid", strings.Repeat("1", 40))
	github.Merge()
	apitest.Expect(t, w.Get(route), "pullRequest.state", "merged")
	apitest.Expect(t, w.Get("/api/tasks/"+task.Get("id").Str), "attempts.0.state", "merged")

	// A later branch of the same name has nothing to do with it, even though it has its commits.
	github.Set("headRefOid", tree.sh("git rev-parse HEAD"))
	w.main.sh("git merge -q " + tree.sh("git rev-parse HEAD"))
	branch := w.discard(tree).Get("branch").Str
	apitest.Expect(t, w.Get(w.branch(branch, "true").route+"/pull-request"), "pullRequest", "")
}

func TestAPullRequestIsOfTheBranchItselfAndNeedsItsBaseOnGitHub(t *testing.T) {
	w := newWorld(t)
	w.Home.GitHub(t)
	w.main.sh("git branch local")
	first := w.branch("first", "echo a >a")
	refusal := w.Refused("POST "+first.route+"/pull-request", body{"into": "local"}, 409, "GitHub has no branch local")
	apitest.Expect(t, refusal, "code", "no_base")
	apitest.Expect(t, w.Do("POST "+first.route+"/pull-request", nil), "number", "1")

	second := w.branch("second", "git branch -q --set-upstream-to=origin/first; echo b >b")
	apitest.Expect(t, w.Get(second.route+"/pull-request"), "pullRequest", "")
	apitest.Expect(t, w.Do("POST "+second.route+"/pull-request", nil), "number", "2")
}

func TestAPushThatFailsSaysWhyAndNeverForcesUnasked(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work", "echo a >a; git add a; git commit -qm mine")
	w.refuses(tree, "pull-request", nil, "no_remote", "git remote add")
	github := w.Home.GitHub(t)
	remote := folder{t, w.Home, github.Remote}
	remote.sh("git branch -qD work")

	tree.hook("pre-push", "echo tests fail; exit 1")
	w.refuses(tree, "pull-request", nil, "hook_failed", "pre-push hook failed: tests fail")
	tree.hook("pre-push", "")
	remote.sh(`printf '#!/bin/sh\necho protected branch; exit 1' >hooks/pre-receive; chmod +x hooks/pre-receive`)
	w.refuses(tree, "pull-request", nil, "push_rejected", "protected branch")

	theirs := remote.sh("rm hooks/pre-receive; " +
		"git branch work $(git commit-tree -p main -m theirs main^{tree}); git rev-parse work")
	tree.sh("git config remote.origin.push '+refs/heads/*:refs/heads/*'")
	w.refuses(tree, "pull-request", nil, "push_behind", "commits that the worktree lacks")
	w.refuses(tree, "pull-request", body{"force": true}, "push_rejected", "has not seen")
	remote.prints("git rev-parse work", theirs)
	tree.sh("git fetch -q " + github.Remote + " work:refs/remotes/origin/work")
	apitest.Expect(t, w.Do("POST "+tree.route+"/pull-request", body{"force": true}), "title", "mine", "state", "open")
	remote.prints("git log --format=%s work", "mine\ninit")

	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer locked.Close()
	tree.sh(`printf '#!/bin/sh\nsleep 600' >~/ask; chmod +x ~/ask; git config core.askPass ~/ask
		git remote set-url --push origin ` + locked.URL + "/shop-api.git")
	w.refuses(tree, "pull-request", nil, "push_unauthorized", "gh auth setup-git")
}

func TestWithoutAUsableGhNothingIsCommittedOrPushed(t *testing.T) {
	w := newWorld(t)
	github := w.Home.GitHub(t)
	tree := w.branch("work", "echo a >a")
	tree.sh("git remote set-url origin " + github.Remote)
	w.refuses(tree, "pull-request", nil, "no_remote", "being on GitHub")
	tree.sh("rm ~/.config/gh/hosts.yml")
	w.refuses(tree, "pull-request", nil, "gh_signed_out", "gh auth login")

	tree.sh("rm ~/bin/gh")
	w.Config.Env = w.Config.Env.With("PATH", w.Home.Dir+"/bin")
	w.Restart()
	w.refuses(tree, "pull-request", nil, "no_gh", "install it")
	folder{t, w.Home, github.Remote}.prints("git branch --list work", "")
}
