package landing_test

import (
	"testing"

	"commander/relay/internal/testing/apitest"
)

func TestACommitTakesAllButIgnoredFilesAndKeepsItsMessageAsText(t *testing.T) {
	w := newWorld(t)
	w.main.sh("echo .env >.git/info/exclude; git config status.showUntrackedFiles no")
	tree := w.branch("work", "echo a >>README.md; mkdir d; echo b >d/-new; echo secret >.env")
	apitest.Expect(t, w.Get(tree.route+"/landing"), "branch", "work", "base", "main", "uncommitted", "2",
		"commits", "0", "totals.additions", "2", "commitMessage", "Update README.md and -new", "obstacle", "")

	w.Refused("POST "+tree.route+"/commit", body{"message": " \r\n"}, 422, "empty")
	w.Refused("POST "+tree.route+"/commit", body{"message": "a\x00b"}, 422, "NUL")
	const message = "--amend $(touch pwned) `id`\n\n# not a comment\n'é\""
	const typed = "\ufeff--amend $(touch pwned) `id` \r\n\r\n# not a comment\r\n'é\"\r\n"
	made := w.Do("POST "+tree.route+"/commit", body{"message": typed})
	apitest.Expect(t, made, "commit", tree.sh("git rev-parse HEAD"), "message", message, "files", "2")
	tree.prints("git log -1 --format=%an%n%B", "demo\n"+message+"\n")
	tree.prints("git ls-files; git status --porcelain -uall", "README.md\nd/-new")
	w.refuses(tree, "commit", nil, "nothing_to_commit", "nothing to commit")

	tree.sh("echo staged >f; git add f; echo later >f")
	apitest.Expect(t, w.Do("POST "+tree.route+"/commit", nil), "message", "Update f")
	tree.prints("git show HEAD:f $(git for-each-ref --format='%(refname):f' refs/commander/staged)", "later\nstaged")
}

func TestWhatKeepsWorkFromBeingCommittedIsNamedWithItsWayOut(t *testing.T) {
	w := newWorld(t)
	tree := w.branch("work",
		"echo a >committed; git add .; git commit -qm first; echo b >staged; git add .; echo c >new")
	for _, c := range []struct{ cause, undo, code, says string }{
		{"git config user.useConfigOnly true; mv ~/.gitconfig ~/away", "mv ~/away ~/.gitconfig",
			"no_identity", "git config --global user.email"},
		{"git switch -q --detach", "git switch -q work", "detached_head", "git switch -c"},
		{"GIT_SEQUENCE_EDITOR='echo break >>' git rebase -q -i --autostash HEAD", "git rebase --abort",
			"under_way", "git rebase --abort"},
		{"git init -q inner; touch inner/f", "rm -rf inner", "commits_unsaved", `"inner/" is another git repository`},
		{"git config commit.gpgSign true; git config gpg.program false", "git config commit.gpgSign false",
			"signing_failed", "unlock your signing key"},
		{"touch $(git rev-parse --git-path index.lock)", "rm $(git rev-parse --git-path index.lock)",
			"git_busy", "index.lock"},
	} {
		tree.sh(c.cause)
		w.refuses(tree, "commit", nil, c.code, c.says)
		w.refuses(tree, "merge", nil, c.code, c.says)
		tree.sh(c.undo)
	}

	// It has no terminal to wait at.
	tree.hook("pre-commit", "read answer </dev/tty; echo the linter says no; exit 3")
	w.refuses(tree, "commit", nil, "hook_failed", "the linter says no")
	w.refuses(tree, "merge", nil, "hook_failed", "pre-commit hook failed")

	// It may change the files, and has the user's encoding.
	tree.hook("pre-commit", "locale charmap >new; git add new")
	tree.hook("post-commit", "exit 1")
	w.merge(tree, nil)
	w.main.prints("cat new", "UTF-8")
}

func TestASubmodulesWorkIsNeverLeftBehind(t *testing.T) {
	w := newWorld(t)
	w.main.sh(`git config --global protocol.file.allow always; git clone -q . ../library
		git submodule -q add ../library lib; git commit -qm library`)
	tree := w.branch("work", "git submodule -q update --init; echo a >a; echo b >lib/b")
	for _, action := range []string{"commit", "merge", "discard"} {
		w.refuses(tree, action, nil, "submodule_changed", "lib has uncommitted changes")
	}
	tree.sh("cd lib; git add b; git commit -qm b")
	for _, action := range []string{"merge", "discard"} {
		w.refuses(tree, action, nil, "submodule_changed", "push them from the submodule")
	}
	w.Home.GitHub(t)
	w.Refused("POST "+tree.route+"/pull-request", nil, 409, "push them from the submodule")
	pushed := tree.sh("cd lib; git push -q origin HEAD:refs/heads/b; git rev-parse HEAD")
	w.merge(tree, nil)
	w.main.prints("git rev-parse HEAD:lib", pushed)
	w.discard(tree)
	w.undo(tree)
	tree.prints("git rev-parse HEAD:lib; cat a", pushed+"\na")
}
