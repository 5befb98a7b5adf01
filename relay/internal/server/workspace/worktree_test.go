package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestASessionStartsOnANewBranchInItsOwnWorktree(t *testing.T) {
	n := nodetest.Start(t)
	n.Do("PATCH /api/projects/"+n.Repo, body{"defaults": body{"model": "opus"}})
	s, id, dir := branchOff(n, n.Repo, " fix/login\n")
	apitest.Expect(t, project(n, id), "name", "fix/login", "parent", n.Repo, "base", "main", "defaults.model", "opus")
	if !strings.HasSuffix(dir, "/data/worktrees/shop-api/fix-login") {
		t.Fatalf("the worktree is at %s", dir)
	}
	s.Send("git status -sb")
	s.Shows("## fix/login")
	if status := sh(n, n.Home.Repo, "git status -sb"); status != "## main\n" {
		t.Fatalf("the repository changed: %s", status)
	}

	_, second, secondDir := branchOff(n, id, "fix-login")
	apitest.Expect(t, project(n, second), "parent", n.Repo, "base", "fix/login", "path", dir+"-2")
	sh(n, secondDir, "test -f README.md")
}

func TestAWorktreeIsOutsideARepositoryThatHoldsTheDataDirectory(t *testing.T) {
	n := nodetest.Start(t, func(cfg *node.Config, home *testkit.Home) {
		cfg.DataDir = filepath.Join(home.Repo, "data")
	})
	if _, _, dir := branchOff(n, n.Repo, "a"); dir != n.Home.Repo+".worktrees/a" {
		t.Fatalf("the worktree is at %s", dir)
	}
}

func TestAProjectInASubfolderKeepsItsPlaceInTheWorktree(t *testing.T) {
	n := nodetest.Start(t)
	sh(n, n.Home.Repo, "mkdir web draft; echo a >web/a; git add web; git commit -qm web")
	s, id, dir := branchOff(n, n.Project(n.Home.Repo+"/web"), "style")
	sh(n, dir, "echo b >>a; touch b ../outside")
	apitest.Expect(t, n.Get(s.Path+"/changes"), "files.#.path", `["a","b"]`)
	s.Post("stop")
	n.Refused("DELETE /api/projects/"+id+"/worktree", nil, 409, "uncommitted changes")
	draft := n.Project(n.Home.Repo + "/draft")
	n.Refused("POST /api/sessions", body{"project_id": draft, "worktree": "b"}, 409, "commit it first")
}

func TestABranchNameStaysText(t *testing.T) {
	n := nodetest.Start(t)
	for _, name := range []string{"$(touch${IFS}pwned)", "`touch${IFS}pwned`", `it's"quoted";x`, "日本語/é", "%s&$"} {
		s, _, _ := branchOff(n, n.Repo, name)
		apitest.Expect(t, n.Get(s.Path+"/changes"), "branch", name)
	}
	for _, name := range []string{
		"-f", "--force", "a b", "a..b", "../up", "@{-1}", "@", "HEAD", "x.lock", "\x1b[201~", "a\x00b", " ",
	} {
		request := body{"project_id": n.Repo, "agent": "shell", "worktree": name}
		n.Refused("POST /api/sessions", request, 422, "not a name that git allows")
	}
	if made := sh(n, n.Home.Dir, "find . "+n.Config.DataDir+" -name pwned"); made != "" {
		t.Fatalf("a name ran as a command: %s", made)
	}
}

func TestAFailedStartLeavesNoWorktreeBranchOrProject(t *testing.T) {
	n := nodetest.Start(t)
	sh(n, n.Home.Dir, "mkdir plain; git init -q empty; git -C shop-api branch taken")
	plain, empty := n.Project("~/plain"), n.Project("~/empty")
	state := func() string {
		return n.Get("/api/projects").Raw + n.Get("/api/sessions").Raw +
			sh(n, n.Home.Repo, "git for-each-ref; git worktree list; find "+n.Config.DataDir+" -path '*/worktrees/*/*'")
	}
	before := state()
	refused := func(req body, status int, cause string) {
		t.Helper()
		n.Refused("POST /api/sessions", req, status, cause)
		if after := state(); after != before {
			t.Fatalf("%v left\n%s\nin place of\n%s", req, after, before)
		}
	}
	refused(body{"project_id": plain, "worktree": "a"}, 409, "not a git repository")
	refused(body{"project_id": empty, "worktree": "a"}, 409, "no commits")
	refused(body{"project_id": n.Repo, "worktree": "taken"}, 409, "already exists")
	refused(body{"project_id": n.Repo, "worktree": "taken/below"}, 409, "'refs/heads/taken' exists")
	refused(body{"project_id": n.Repo, "worktree": "a", "permissionMode": "whatever"}, 422, "no permission mode")
	refused(body{"project_id": n.Repo, "worktree": "a", "birth": "fork", "from": uuid.New()}, 404, "neither on disk")
	refused(body{"project_id": n.Repo, "worktree": "a", "birth": "fork"}, 409, "no current claude conversation")
	sh(n, n.Home.Repo, `printf '#!/bin/sh\ntouch junk; echo no licence >&2; exit 3' >.git/hooks/post-checkout
		chmod +x .git/hooks/post-checkout`)
	refused(body{"project_id": n.Repo, "worktree": "a"}, 409, "no licence")
}

func TestAnExistingWorktreeIsShownUnderItsRepository(t *testing.T) {
	n := nodetest.Start(t)
	n.Do("PATCH /api/projects/"+n.Repo, body{"defaults": body{"agent": "codex"}})
	sh(n, n.Home.Dir, `git -C shop-api worktree add -q ../side
		git clone -q shop-api copy; git -C copy worktree add -q inner; mkdir plain`)
	side := n.Project("~/side")
	apitest.Expect(t, project(n, side), "parent", n.Repo, "defaults.agent", "codex")
	apitest.Expect(t, project(n, n.Repo), "parent", "")

	inner := n.Project("~/copy/inner")
	apitest.Expect(t, project(n, inner), "parent", "")
	later := n.Project("~/copy")
	apitest.Expect(t, project(n, inner), "parent", later)
	apitest.Expect(t, n.Do("PATCH /api/projects/"+side, body{"path": "~/plain"}), "parent", "")
}

func TestRemovingAWorktreeLosesNoWork(t *testing.T) {
	n := nodetest.Start(t)
	sh(n, n.Home.Repo, "git config status.showUntrackedFiles no; echo build >.git/info/exclude")
	s, id, dir := branchOff(n, n.Repo, "work")
	remove := "DELETE /api/projects/" + id + "/worktree"
	n.Refused("DELETE /api/projects/"+n.Repo+"/worktree", nil, 409, "not a worktree")
	n.Refused(remove, nil, 409, `"Shell" is live`)
	s.Post("stop")
	for _, step := range []struct{ script, cause string }{
		{"echo a >new.txt", `"new.txt"`},
		{"git add .", "uncommitted changes"},
		{"git commit -qm kept; echo b >>new.txt", "uncommitted changes"},
		{"git update-index --assume-unchanged new.txt", `"new.txt", which git was told to overlook`},
		{
			"git update-index --no-assume-unchanged new.txt; git update-index --skip-worktree new.txt",
			`"new.txt", which git was told to overlook`,
		},
		{
			"git update-index --no-skip-worktree new.txt; " +
				"GIT_SEQUENCE_EDITOR='echo break >>' git rebase -i --autostash HEAD",
			"rebase",
		},
		{"git rebase --abort; git switch -q --detach; git commit -qam stray", "on no branch"},
		{"git switch -qC work; git init -q build/vendored", "another repository"},
		{"rm -rf build/vendored; touch build/out; git worktree lock .", "locked"},
	} {
		sh(n, dir, step.script)
		n.Refused(remove, nil, 409, step.cause)
		apitest.Expect(t, s.Now(), "state", "open")
	}
	sh(n, dir, "git worktree unlock .")
	n.Do(remove, nil)
	if _, err := os.Stat(dir); !os.IsNotExist(err) || project(n, id).Exists() {
		t.Fatalf("the folder or the project is still there: %v", err)
	}
	if log := sh(n, n.Home.Repo, "git log --format=%s work"); log != "stray\nkept\ninit\n" {
		t.Fatalf("the branch has %q", log)
	}

	sh(n, n.Home.Repo, "mkdir a b; touch a/f b/f; git add a b; git commit -qm folders")
	s, id, dir = branchOff(n, n.Repo, "sparse")
	s.Post("stop")
	sh(n, dir, "git sparse-checkout set a; git update-index --assume-unchanged a/f")
	n.Do("DELETE /api/projects/"+id+"/worktree", nil)

	s, id, dir = branchOff(n, n.Repo, "deleted-by-hand")
	n.Do("DELETE "+s.Path, nil)
	sh(n, n.Home.Repo, "rm -r "+dir)
	n.Do("DELETE /api/projects/"+id+"/worktree", nil)
	apitest.Expect(t, n.Get("/api/projects"), "projects.#", "1")
}

func TestTheCurrentConversationForksIntoAWorktree(t *testing.T) {
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			n := nodetest.Start(t)
			model := map[string]*testkit.API{"claude": n.Home.Claude, "codex": n.Home.Codex}[agent]
			source := n.Start(n.Repo, agent, body{"prompt": "the plan"})
			source.Becomes("unread", "done")
			from := source.Link("")

			request := body{"worktree": "try", "birth": "fork", "prompt": "RUN: git branch --show-current"}
			fork := n.Start(n.Repo, agent, request)
			apitest.Expect(t, fork.JSON, "birth.kind", "fork", "birth.from", from)
			got := model.WaitFor(t, func(r testkit.Request) bool { return r.AfterTool })
			if got.History[0] != "the plan" || got.Conversation == from || !strings.Contains(got.ToolResult, "try") {
				t.Fatalf("the fork sent %+v", got)
			}
			apitest.Expect(t, n.Start(n.Repo, agent, body{"worktree": "fresh"}).JSON, "birth.kind", "blank")
		})
	}
}
