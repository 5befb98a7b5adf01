package landing_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"commander/relay/internal/server/node"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

// task starts a task, and returns it once its attempts are ready.
func (w world) task(base string, agents ...string) (task apitest.JSON) {
	w.T.Helper()
	var attempts []body
	for _, agent := range agents {
		attempts = append(attempts, body{"agent": agent})
	}
	req := body{"project_id": w.Repo, "prompt": "fix the login", "base": base, "attempts": attempts}
	path := "/api/tasks/" + w.Do("POST /api/tasks", req).Get("id").Str
	apitest.Eventually(w.T, func() string {
		if task = w.Get(path); task.Get(`attempts.#(state!="ready")`).Exists() {
			return task.Raw
		}
		return ""
	})
	return task
}

func (w world) isGone(tree worktree) {
	w.T.Helper()
	if _, err := os.Lstat(tree.dir); !os.IsNotExist(err) || w.project(tree.id).Exists() {
		w.T.Fatalf("the folder or the project is still there: %v", err)
	}
	if list := w.main.sh("git worktree list"); strings.Contains(list, tree.dir+" ") {
		w.T.Fatalf("git still has %s", list)
	}
}

func TestADiscardKeepsEveryByteAndAnUndoPutsItBack(t *testing.T) {
	w := newWorld(t)
	w.main.sh(`echo '*.txt text' >.gitattributes; echo build >.gitignore; echo a | tee hidden ends.txt doomed
		git add .; git commit -qm more`)
	tree := w.branch("fix/login", `echo c >committed; git add .; git commit -qm mine
		echo staged >f; git add f; echo unstaged >f; rm doomed; printf 'a\r\n' >ends.txt; printf 'b\r\n' >new.txt
		git update-index --assume-unchanged hidden; echo mine >hidden
		printf '\0\377' >$'odd\n"name'; ln -s nowhere link; echo x >run; chmod +x run`)
	const contents = "git rev-parse HEAD; git branch --show-current; git ls-files --stage; cksum f hidden *.txt odd*; ls -F"
	before := tree.sh(contents)
	tree.sh("mkdir -p build/cache; touch build/cache/out; chmod a-w build/cache; mv ~/.gitconfig ~/away")

	ref := w.discard(tree).Get("ref").Str
	w.isGone(tree)
	w.Refused("GET "+tree.session.Path, nil, 404, "no session")
	w.main.prints("git branch --format='%(refname:short)'; ls -A "+w.Config.DataDir+"/worktrees/shop-api", "main")
	w.main.prints("git gc -q --prune=now; git show "+ref+":{f,hidden,committed,new.txt}", "unstaged\nmine\nc\nb\r")
	apitest.Expect(t, w.Get("/api/discards?project="+w.Repo), "discards.0.ref", ref, "discards.0.branch", "fix/login")

	w.Restart()
	restored := w.undo(tree)
	apitest.Expect(t, restored, "project.id", tree.id, "project.base", "main", "sessions.0", tree.session.ID)
	tree.prints(contents, before)
	tree.session.Post("revive")
	tree.session.Send("cat committed f | tr -d '\\n'")
	tree.session.Shows("cunstaged")
	w.Refused("POST /api/discards/"+tree.id+"/undo", nil, 404, "back already")
}

func TestADiscardEndsASessionThatOutlivedTheServer(t *testing.T) {
	w := newWorld(t, func(cfg *node.Config, _ *testkit.Home) { cfg.KeepAgents = time.Hour })
	tree := w.branch("work", "true")
	tree.session.Send(`sh -c 'trap "echo last words >f; exit" HUP TERM; echo $((6*7)); while :; do sleep 0.1; done'`)
	tree.session.Shows("42")
	w.Restart()
	apitest.Expect(t, tree.session.Now(), "process", "live")
	w.main.prints("git show "+w.discard(tree).Get("ref").Str+":f", "last words")
	w.isGone(tree)
}

func TestAnUndoOverwritesNothingThatCameSince(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work", "echo old >f; git add f; git commit -qm old")
	w.discard(tree)
	newer := w.branch("work", "echo new >f")
	w.main.sh("mkdir " + tree.dir + "; touch " + tree.dir + "/mine")
	w.Refused("POST /api/discards/"+tree.id+"/undo", nil, 409, "move it away")
	w.main.sh("rm -r " + tree.dir)
	apitest.Expect(t, w.undo(tree), "branch", "work-2")
	tree.prints("cat f; git status -sb", "old\n## work-2")
	newer.prints("cat f; git branch --show-current", "new\nwork")
}

func TestWhatARefCannotHoldIsNotDiscarded(t *testing.T) {
	w := newWorld(t)
	w.main.sh("echo build >.git/info/exclude")
	tree := w.branch("work", "echo a >a")
	w.refuses(w.worktreeOf(w.Repo), "discard", nil, "not_worktree", "never discarded")
	for _, c := range []struct{ cause, undo, code, says string }{
		{"git init -q build/inner", "rm -rf build", "commits_unsaved", "another git repository"},
		{"git clone -q . inner; git add inner", "git rm -qf --cached inner; rm -rf inner", "commits_unsaved", "another git"},
		{"git worktree add -q build/w", "git worktree remove build/w", "commits_unsaved", "holds another"},
		{"git worktree lock .", "git worktree unlock .", "", "git worktree unlock"},
		{"GIT_SEQUENCE_EDITOR='echo break >>' git rebase -q -i HEAD", "git rebase --abort", "under_way", "--abort"},
	} {
		tree.sh(c.cause)
		w.refuses(tree, "discard", nil, c.code, c.says)
		apitest.Expect(t, tree.session.Now(), "process", "live")
		tree.sh(c.undo)
	}

	stray := tree.sh("git switch -q --detach; git add a; git commit -qm stray; git rev-parse HEAD")
	w.discard(tree)
	w.undo(tree)
	tree.prints("git rev-parse HEAD; git branch --show-current", stray)

	tree = w.branch("deleted-by-hand", "echo b >b; git add b; git commit -qm b")
	w.main.sh("rm -r " + tree.dir)
	w.main.prints("git branch --list deleted-by-hand; git show "+w.discard(tree).Get("ref").Str+":b", "b")
	w.isGone(tree)
}

func TestATeardownRunsAfterTheWorkIsKept(t *testing.T) {
	w := newWorld(t)
	const teardown = "git clean -fq; echo done | tee log ~/torn; exit 4"
	w.Do("PATCH /api/projects/"+w.Repo, body{"scripts": body{"teardown": teardown}})
	tree := w.branch("work", "echo a >a")
	discarded := w.discard(tree)
	ref := discarded.Get("ref").Str
	w.main.prints("git show "+ref+":a "+ref+"-later:log; cat ~/torn", "a\ndone\ndone")
	if !strings.Contains(discarded.Get("warning").Str, "teardown") {
		t.Fatalf("no warning in %s", discarded.Raw)
	}

	w.Do("PATCH /api/projects/"+w.Repo, body{"scripts": body{"teardown": "echo removed >~/torn"}})
	tree = w.branch("plain", "echo a >a")
	tree.session.Post("stop")
	w.Refused("DELETE "+tree.route+"/worktree", nil, 409, "uncommitted")
	tree.prints("rm a; cat ~/torn", "done")
	w.Do("DELETE "+tree.route+"/worktree", nil)
	w.main.prints("cat ~/torn", "removed")
}

func TestAfterAMergeTheOtherAttemptsAreClearedAndTheirConversationsStay(t *testing.T) {
	w := newWorld(t)
	task := w.task("", "claude", "codex", "claude")
	path := "/api/tasks/" + task.Get("id").Str
	var trees []worktree
	var conversations []string
	for _, attempt := range task.Get("attempts").Array() {
		tree := w.worktreeOf(attempt.Get("project_id").Str)
		id := attempt.Get("session_id").Str
		tree.session = apitest.Session{ID: id, Path: "/api/sessions/" + id, Client: w.Client}
		tree.session.Becomes("turns", "1")
		tree.sh("pwd >fix")
		trees, conversations = append(trees, tree), append(conversations, tree.session.Link(""))
	}
	trees[2].sh("git worktree lock .")

	apitest.Expect(t, w.merge(trees[0], nil), "others.#.project_id", `["`+trees[1].id+`","`+trees[2].id+`"]`)
	cleared := w.Do("POST "+trees[0].route+"/discard-others", nil)
	apitest.Expect(t, cleared, "discards.#.project_id", `["`+trees[1].id+`"]`, "kept.0.project_id", trees[2].id)
	w.discard(trees[0])
	apitest.Expect(t, w.Get(path), "attempts.#.state", `["merged","discarded","ready"]`, "attempts.0.additions", "1")
	w.Do("POST /api/admin/rescan", nil)
	listed := w.Get("/api/claude-sessions?worktrees=1&project=" + w.Repo).Get("sessions.#.id").Raw
	if !strings.Contains(listed, conversations[0]) || !strings.Contains(listed, conversations[1]) {
		t.Fatalf("the repository has only %s", listed)
	}

	w.undo(trees[1])
	apitest.Expect(t, w.Get(path), "attempts.1.state", "ready")
	trees[1].session.Post("revive")
	trees[1].session.Send("go on")
	if history := w.Home.Codex.Wait(t, "go on").History; history[0] != "fix the login" {
		t.Fatalf("the conversation went on from %q", history)
	}

	// A discard's names come from the prompt.
	w.Do("DELETE /api/claude-sessions/"+conversations[0]+"?purge=1", nil)
	apitest.Expect(t, w.Get("/api/discards"), "discards.#", "0")
}
