package review_test

import (
	"os"
	"strings"
	"testing"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

type body = apitest.Body

var expect = apitest.Expect

// folder is a node's repository, with a shell in it.
type folder struct {
	*nodetest.Node
	session apitest.Session
}

func newFolder(t *testing.T, script string) folder {
	t.Parallel()
	n := nodetest.Start(t)
	f := folder{n, n.Start(n.Repo, "shell")}
	f.sh(script)
	return f
}

func (f folder) sh(script string) string {
	f.T.Helper()
	cmd := f.Home.Command(f.T.Context(), "/bin/bash", "-ec", script)
	cmd.Dir = f.Home.Repo
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.T.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (f folder) changes(base string) apitest.JSON {
	f.T.Helper()
	return f.Get(f.session.Path + "/changes?base=" + base)
}

func TestAReviewQuotesEachLineAsPeopleSaveIt(t *testing.T) {
	f := newFolder(t, `printf 'kept\nremoved\n' >gone; git add .; git commit -qm more; rm gone
		printf '\xef\xbb\xbfone\r\n\r\n\x1b[201~caf\xe9\r\n' >dos; seq 1000 >long
		echo secret >../outside; ln -s ../outside link`)
	prompt := f.Do("POST "+f.session.Path+"/review", body{"text": "/clear", "comments": []body{
		{"path": "./dos", "line": 3, "endLine": 1, "text": " a\r\nb "},
		{"path": f.Home.Repo + "/gone", "line": 2, "text": "c"},
		{"path": "gone", "line": 1, "side": "old", "text": "d"},
		{"path": "link", "line": 1, "text": "e"},
		{"path": "dos", "text": "f"},
		{"path": "long", "line": 1, "endLine": 1000, "text": "g"},
	}}).Get("prompt").Str
	for _, want := range []string{
		"I have reviewed the changes.\n\n/clear\n\n",
		"1. dos:1-3\n> one\n>\n> [201~caf\ufffd\n\na\nb\n\n",
		"2. gone:2\n> removed\n\nc\n\n",
		"3. gone:1 (before the changes)\n> kept\n\nd\n\n",
		"4. link:1\n> ../outside\n\ne\n\n",
		"5. dos\nf\n\n",
		"> 20\n> … 960 more lines …\n> 981\n",
	} {
		if !strings.Contains(prompt, want) {
			t.Errorf("no %q in:\n%s", want, prompt)
		}
	}
}

func TestABadCommentSendsNothing(t *testing.T) {
	f := newFolder(t, `echo one >a; printf '\0' >blob; mkfifo pipe; echo secret >../outside; ln -s .. up`)
	review := "POST " + f.session.Path + "/review"
	for cause, comment := range map[string]body{
		"its last is 1":        {"path": "a", "line": 2, "text": "x"},
		"is empty":             {"path": "a", "line": 1, "text": " "},
		"there is no file":     {"path": "b", "line": 1, "text": "x"},
		`"blob" has no lines`:  {"path": "blob", "line": 1, "text": "x"},
		`"pipe" has no lines`:  {"path": "pipe", "line": 1, "text": "x"},
		"is not a file in the": {"path": "../outside", "line": 1, "text": "x"},
		"cannot be read":       {"path": "up/outside", "line": 1, "text": "x"},
	} {
		f.Refused(review, body{"comments": []body{{"path": "a", "line": 1, "text": "good"}, comment}}, 422, cause)
	}
	f.Refused(review, body{"comments": []body{}}, 422, "no comment")
	expect(t, f.Get(f.session.Path+"/queue"), "items", "[]")
}

func TestChangesSinceAReviewIgnoreCommitsAndTouchNothing(t *testing.T) {
	f := newFolder(t, `for n in edited same gone kind; do seq 3 >$n; done; git add .; git commit -qm more
		echo 4 >>edited; echo 4 >>same; git add same; rm gone kind; mkdir kind; echo x >kind/file; echo new >fresh
		git config user.useConfigOnly true; git config commit.gpgSign true
		for hook in post-index-change reference-transaction; do
			printf '#!/bin/sh\ntouch ../hooked; exit 1' >.git/hooks/$hook; chmod +x .git/hooks/$hook
		done`)
	const state = `cksum .git/index; git rev-parse HEAD; ls ..`
	before := f.sh(state)
	viewed := f.changes("head").Get(`files.#(path=="fresh").fingerprint`).Str
	f.session.Post("review/done")
	expect(t, f.changes("review"), "total", "0")
	if after := f.sh(state); after != before {
		t.Errorf("a review changed\n%s\nto\n%s", before, after)
	}

	f.sh(`rm .git/hooks/*; git checkout -qb work; echo 5 >>edited; echo later >later; git add .
		git commit -qm work --no-gpg-sign; rm kind/file; git gc -q --prune=now`)
	expect(t, f.changes("review"), "files.#.path", `["edited","kind/file","later"]`,
		"files.#.status", `["modified","deleted","added"]`, "files.0.additions", "1")
	expect(t, f.changes("branch"), `files.#(path=="fresh").fingerprint`, viewed)
	if f.sh(`echo NEW >fresh`); f.changes("branch").Get(`files.#(path=="fresh").fingerprint`).Str == viewed {
		t.Error("a file changed, and its fingerprint did not")
	}
}

// everything describes each file's bytes, kind and permissions, and the index.
const everything = `find . -name .git -prune -o ! -type d -printf '%p %y %m %l\n' | sort
	find . -name .git -prune -o -type f -exec cksum {} + | sort; git ls-files --stage`

func TestEveryKindOfChangeIsRevertedAndBroughtBack(t *testing.T) {
	f := newFolder(t, `git config core.autocrlf input
		git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z'
		echo '*.up filter=up' >.gitattributes; mkdir dir
		for n in edited both dir/gone old kind mode a.up '*' ' -x'; do echo "was $n" >"$n"; done
		git add .; git commit -qm more
		printf 'dos\r\n' >edited; chmod 600 edited; echo staged >both; git add both; echo working >both
		rm -r dir kind; ln -s edited kind; git mv old new; chmod +x mode
		echo MiXed >a.up; echo star >'*'; echo dash >' -x'
		echo added >added; git add added; printf 'a\0' >untracked; head -c 5000000 /dev/zero >large`)
	before := f.sh(everything)
	var ids []string
	for _, file := range f.changes("head").Get("files").Array() {
		request := body{"path": file.Get("path").Str, "fingerprint": file.Get("fingerprint").Str}
		ids = append(ids, f.Do("POST "+f.session.Path+"/reverts", request).Get("id").Str)
	}
	if status := f.sh(`git status --porcelain; cat a.up; git gc -q --prune=now`); status != "was a.up\n" {
		t.Fatalf("after every revert, there is:\n%s", status)
	}

	for _, id := range ids {
		f.session.Post("reverts/" + id + "/undo")
	}
	if after := f.sh(everything); after != before {
		t.Errorf("the folder was\n%s\nand is\n%s", before, after)
	}
	expect(t, f.Get(f.session.Path+"/reverts"), "reverts", "[]")
}

func TestARevertNeverReplacesWhatWasNotSeen(t *testing.T) {
	f := newFolder(t, `mkdir dir; echo x >dir/file; echo x >file; echo x >edited; git add .; git commit -qm more
		rm -r dir file; echo mine >dir; mkdir file; echo mine >file/inner; echo first >edited; git init -q nested`)
	reverts := "POST " + f.session.Path + "/reverts"
	before := f.sh(everything)
	f.Refused(reverts, body{"path": "dir/file"}, 409, "stands where the folder")
	f.Refused(reverts, body{"path": "file"}, 409, "is a folder")
	f.Refused(reverts, body{"path": "nested/"}, 409, "is a folder")
	f.Refused(reverts, body{"path": "README.md"}, 409, "not among the changes")
	f.Refused(reverts, body{"path": "../x"}, 422, "not a file in the session's folder")
	f.Refused(reverts, body{"path": "edited", "fingerprint": "0123"}, 409, "has just been changed")
	if after := f.sh(everything); after != before {
		t.Errorf("the folder was\n%s\nand is\n%s", before, after)
	}

	reverted := f.Do(reverts, body{"path": "edited"})
	f.sh(`echo second >edited`)
	f.Refused(reverts+"/"+reverted.Get("id").Str+"/undo", nil, 409, "changed since it was reverted")
	if got := f.sh(`cat edited; git show ` + reverted.Get("ref").Str + `:edited`); got != "second\nfirst\n" {
		t.Errorf("the two versions are %q", got)
	}
}

func TestCommittedWorkInASubfolderIsRevertedToItsBase(t *testing.T) {
	f := newFolder(t, `mkdir app; echo base >app/file; git add .; git commit -qm more
		git checkout -qb work; echo work >app/file; echo new >app/new; git add .; git commit -qm work`)
	s := f.Start(f.Project(f.Home.Repo+"/app"), "shell")
	s.Post("review/done")
	for _, path := range []string{"file", "new"} {
		expect(t, f.Do("POST "+s.Path+"/reverts", body{"path": path, "base": "branch"}), "path", path)
	}
	expect(t, f.Get(s.Path+"/changes?base=branch"), "total", "0")
	expect(t, f.Get(s.Path+"/changes?base=review"), "files.#.path", `["file","new"]`)
	if got := f.sh(`git show HEAD:app/file`); got != "work\n" {
		t.Errorf("the commit has %q", got)
	}
}
