package workspace_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
)

func file(changes apitest.JSON, path string) apitest.JSON {
	for _, f := range changes.Get("files").Array() {
		if f.Get("path").Str == path {
			return f
		}
	}
	return apitest.JSON{Raw: "no " + path + " in " + changes.Get("files.#.path").Raw}
}

func TestChangesHaveEveryKindOfFile(t *testing.T) {
	n := nodetest.Start(t)
	changes := n.Start(n.Repo, "shell").Path + "/changes"
	sh(n, n.Home.Repo, `seq 50 >old; echo x >gone; echo y >kind; echo z >mode
		printf 'a\0' >logo.png; printf 'caf\xe9\r\n' >latin; echo same >touched
		printf -- '-- a\ndiff --git a/b b/b\n' >sql; echo '*.log' >.gitignore; git add .; git commit -qm more
		git mv old new; rm gone kind; ln -s README.md kind; chmod +x mode
		printf 'b\0' >logo.png; touch -d 2001-01-01 touched
		printf 'th\xe9\r\n' >>latin; echo '++ b' >sql; echo staged >staged; git add staged
		mkdir dir; printf 'one\ntwo' >dir/fresh; : >empty; printf '\0' >blob; echo x >ignored.log
		echo secret >../outside; ln -s ../outside link; mkfifo pipe; git init -q nested`)
	got := n.Get(changes)
	apitest.Expect(t, got, "branch", "main", "baseBranch", "", "total", "13", "truncated", "false")
	for path, want := range map[string][]string{
		"new":       {"status", "renamed", "oldPath", "old"},
		"gone":      {"status", "deleted", "deletions", "1"},
		"kind":      {"status", "modified", "additions", "1", "deletions", "1"},
		"mode":      {"status", "modified", "additions", "0"},
		"logo.png":  {"status", "modified", "binary", "true", "patch", ""},
		"latin":     {"status", "modified", "additions", "1"},
		"sql":       {"status", "modified", "additions", "1", "deletions", "2"},
		"staged":    {"status", "added"},
		"dir/fresh": {"status", "untracked", "additions", "2"},
		"empty":     {"status", "untracked", "additions", "0"},
		"blob":      {"status", "untracked", "binary", "true"},
		"link":      {"status", "untracked"},
		"nested/":   {"status", "untracked", "patch", ""},
	} {
		apitest.Expect(t, file(got, path), want...)
	}
	if strings.Contains(got.Raw, "secret") {
		t.Fatal("a link was followed")
	}
	apitest.Expect(t, n.Get(changes+"?path=../outside"), "files", "[]")
}

func TestPatchesOfOddlyNamedFilesApply(t *testing.T) {
	n := nodetest.Start(t)
	changes := n.Start(n.Repo, "shell").Path + "/changes"
	names := []string{
		"-rf",
		"a b/c b/d",
		`q"uo'te`,
		"new\nline",
		"tab\there",
		"日本語🎉",
		`back\slash`,
		"*",
		":(top)x",
		"$(id)",
		"caf\xe9",
	}
	write := func(content string) {
		for _, name := range names {
			path := filepath.Join(n.Home.Repo, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, round := range []struct{ status, content string }{{"untracked", "a\r\n\nno end"}, {"modified", "b\n"}} {
		write(round.content)
		var patch string
		for _, name := range names {
			shown := string([]rune(name))
			apitest.Expect(t, file(n.Get(changes), shown), "status", round.status)
			patch += n.Get(changes + "?path=" + url.QueryEscape(shown)).Get("files.0.patch").Str
		}
		if err := os.WriteFile(filepath.Join(n.Home.Dir, "all.patch"), []byte(patch), 0o600); err != nil {
			t.Fatal(err)
		}
		const apply = "git apply --cached ../all.patch 2>/dev/null; git commit -qm round; git status -s"
		if left := sh(n, n.Home.Repo, apply); left != "" {
			t.Fatalf("the patches do not give the files:\n%s", left)
		}
	}
}

func TestChangesAgainstTheBaseBranch(t *testing.T) {
	n := nodetest.Start(t)
	n.Refused("GET "+n.Start(n.Repo, "shell").Path+"/changes?base=branch", nil, 409, "no base branch")
	sh(n, n.Home.Repo, "git switch -qc develop; touch before; git add .; git commit -qm before")
	s, _, dir := branchOff(n, n.Repo, "work")
	sh(n, n.Home.Repo, "touch theirs; git add .; git commit -qm theirs")
	sh(n, dir, "echo a >committed; git add .; git commit -qm ours; echo b >loose")
	apitest.Expect(t, n.Get(s.Path+"/changes"), "baseBranch", "develop", "files.#.path", `["loose"]`)
	apitest.Expect(t, n.Get(s.Path+"/changes?base=branch"), "files.#.path", `["committed","loose"]`)
	sh(n, n.Home.Repo, "git switch -q main; git branch -D develop")
	apitest.Expect(t, n.Get(s.Path+"/changes?base=branch"),
		"baseBranch", "main",
		"files.#.path", `["before","committed","loose"]`)
}

func TestChangesInTheMiddleOfAConflict(t *testing.T) {
	n := nodetest.Start(t)
	sh(n, n.Home.Repo, `git switch -qc side; echo a >README.md; git commit -qam a
		git switch -q main; echo b >README.md; git commit -qam b; ! git merge side`)
	got := n.Get(n.Start(n.Repo, "shell").Path + "/changes")
	apitest.Expect(t, got, "files.#.path", `["README.md"]`, "files.0.additions", "4")
}

func TestChangesWithoutARepositoryOrACommit(t *testing.T) {
	n := nodetest.Start(t)
	sh(n, n.Home.Dir, "mkdir fresh")
	changes := n.Start(n.Project("~/fresh"), "shell").Path + "/changes"
	apitest.Expect(t, n.Refused("GET "+changes, nil, 409, "not a git repository"), "code", "not_repository")
	sh(n, n.Home.Dir+"/fresh", "git init -qb main; echo a >a; echo b >b; git add a")
	apitest.Expect(t, n.Get(changes), "commit", "null", "branch", "main", "files.#.status", `["added","untracked"]`)
	n.Refused("GET "+changes+"?base=branch", nil, 409, "no commits")
	sh(n, n.Home.Dir, "rm -rf fresh")
	n.Refused("GET "+changes, nil, 409, "does not exist")
}

func TestHugeChangesAreCutToFitAReply(t *testing.T) {
	n := nodetest.Start(t)
	changes := n.Start(n.Repo, "shell").Path + "/changes"
	get := func(query string) apitest.JSON {
		t.Helper()
		got := n.Get(changes + query)
		if len(got.Raw) > 2_500_000 {
			t.Fatalf("a reply of %d bytes", len(got.Raw))
		}
		return got
	}
	sh(n, n.Home.Repo, `touch giant long oneline; seq 900000 >same
		git add .; git commit -qm more; touch -d 2001-01-01 same
		seq 900000 >giant; cp giant giant-new; seq 50000 >long; cp long long-new
		head -c 3000000 /dev/zero | tr '\0' x >oneline
		for i in $(seq 30); do yes $'\1\1\1\1\1\1\1<' | head -n 60000 >wide$i; done`)
	got := get("")
	apitest.Expect(t, got, "total", "35", "files.#", "35")
	for _, path := range []string{"giant", "giant-new"} {
		apitest.Expect(t, file(got, path), "tooLarge", "true", "binary", "", "patch", "")
	}
	apitest.Expect(t, file(got, "oneline"), "truncated", "true", "additions", "1")
	for _, path := range []string{"long", "long-new"} {
		apitest.Expect(t, file(got, path), "truncated", "true", "additions", "50000")
		alone := get("?path=" + path).Get("files.0")
		if alone.Get("truncated").Bool() || !strings.HasSuffix(alone.Get("patch").Str, "\n+50000\n") {
			t.Fatalf("%s alone is not whole", path)
		}
	}
	apitest.Expect(t, get("?path=wide1"), "files.0.truncated", "true")

	sh(n, n.Home.Repo, "mkdir many; cd many; touch kept; git add kept; seq 3100 | xargs touch")
	got = get("")
	apitest.Expect(t, got, "total", "3136", "files.#", "3000", "truncated", "true")
	apitest.Expect(t, file(got, "wide9"), "status", "untracked") // the crowded folder is the one that is cut
}

func TestReadingChangesWritesNothingAndRunsNoProgramOfTheRepository(t *testing.T) {
	n := nodetest.Start(t)
	changes := n.Start(n.Repo, "shell").Path + "/changes"
	sh(n, n.Home.Repo, `git clone -q . sub; for f in a b c same; do echo 1 >$f; done
		git add . 2>/dev/null; git commit -qm more
		for f in a b c new; do echo 2 >>$f; done; touch -d 2001-01-01 same sub/README.md
		printf '#!/bin/sh\necho "$@" >>%s/ran\n' "$HOME" >../spy; chmod +x ../spy
		cp ../spy .git/hooks/post-index-change
		printf '* filter=one diff=one\nb filter=t=w.o diff=two\n' | tee .git/info/attributes >sub/.git/info/attributes
		for key in diff.external diff.one.textconv diff.two.command filter.one.clean filter.t=w.o.process \
			core.fsmonitor core.pager; do
			git config $key "$HOME/spy $key"
		done
		git -C sub config core.fsmonitor "$HOME/spy sub"; git -C sub config filter.one.clean "$HOME/spy sub"
		git config filter.one.required true; git config color.ui always
		git config diff.noprefix true; git config diff.submodule diff`)
	const state = "find .git sub/.git -printf '%p %T@ %s\n'; cat ../ran 2>/dev/null || true"
	before := sh(n, n.Home.Repo, state)
	apitest.Expect(t, n.Get(changes), "files.#.path", `["a","b","c","new"]`, "files.#.additions", "[1,1,1,1]")
	if after := sh(n, n.Home.Repo, state); after != before {
		t.Fatalf("before:\n%s\nafter:\n%s", before, after)
	}
	sh(n, n.Home.Repo, "touch .git/index.lock")
	apitest.Expect(t, n.Get(changes), "total", "4")
}
