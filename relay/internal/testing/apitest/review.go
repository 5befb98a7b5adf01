package apitest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func reviewing(t *testing.T, c Client, p project) {
	write := func(content string) { WriteFile(t, filepath.Join(p.dir, "a b.txt"), content) }
	git := exec.CommandContext(t.Context(), "git", "init", "-q", p.dir)
	git.Env = []string{"HOME=" + t.TempDir()}
	must(t, git.CombinedOutput)
	write("one\ntwo\nthree\n")
	s := c.Start(p.id, "shell")
	defer s.Post("stop")
	review := s.Path + "/review"

	draft := c.Do("POST "+review+"/drafts", Body{"path": "a b.txt", "line": 2, "endLine": 3, "text": "first try"})
	id := draft.Get("id").Str
	c.Do("PATCH "+review+"/drafts/"+id, Body{"text": "Shorten these"})
	file := c.Get(s.Path + "/changes").Get("files.0")
	c.Do("PUT "+review+"/viewed", Body{"path": "a b.txt", "fingerprint": file.Get("fingerprint").Str})
	Expect(t, c.Get(review), "drafts.0.quote", "two\nthree", "viewed.0.fingerprint", file.Get("fingerprint").Str)
	c.Refused("GET "+s.Path+"/changes?base=review", nil, 409, "no earlier review")

	request := Body{"drafts": []string{id}, "comments": []Body{{"path": "a b.txt", "line": 1, "text": "Keep this"}}}
	Expect(t, c.Do("POST "+review, request), "items.0.text", "I have reviewed the changes.\n\n"+
		"Please address each of these comments.\n\n"+
		"1. a b.txt:2-3\n> two\n> three\n\nShorten these\n\n"+
		"2. a b.txt:1\n> one\n\nKeep this")
	c.Refused("POST "+review, request, 409, "have been sent")
	Expect(t, c.Get(review), "drafts", "[]")
	Expect(t, s.Now(), "queued", "1")

	write("one\n2\n")
	Expect(t, c.Get(s.Path+"/changes?base=review"), "files.0.additions", "1", "files.0.deletions", "2")
	Expect(t, c.Get("/api/inbox?sessions="+s.ID), "rows.0.session.id", s.ID, "rows.0.diff.additions", "2")
	reverted := c.Do("POST "+s.Path+"/reverts", Body{"path": "a b.txt", "base": "review"})
	Expect(t, c.Get(s.Path+"/changes?base=review"), "total", "0")
	Expect(t, c.Get(s.Path+"/reverts"), "reverts.0.id", reverted.Get("id").Str, "reverts.0.path", "a b.txt")
	s.Post("reverts/" + reverted.Get("id").Str + "/undo")
	Expect(t, c.Get(s.Path+"/changes?base=review"), "files.0.deletions", "2")
	s.Post("review/done")
	Expect(t, c.Get(s.Path+"/changes?base=review"), "total", "0")

	write("a\nb\nc\nd\ne\n")
	s.Post("review/done")
	write("a\nb\nc\nd\nE\n")
	for query, hunk := range map[string]string{"": "@@ -2,4", "&context=1": "@@ -4,2", "&context=1000000": "@@ -1,5"} {
		patch := c.Get(s.Path + "/changes?base=review" + query).Get("files.0.patch").Str
		if !strings.Contains(patch, hunk) {
			t.Errorf("with %q, the patch lacks %q:\n%s", query, hunk, patch)
		}
	}
}
