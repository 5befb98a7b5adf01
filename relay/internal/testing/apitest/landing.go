package apitest

import (
	"os"
	"path/filepath"
	"testing"
)

func landing(t *testing.T, c Client, p project) {
	p.makeRepository(t)
	session := c.Start(p.id, "shell", Body{"worktree": "fix/login"})
	id := session.Get("project_id").Str
	worktree := "/api/projects/" + id
	dir := c.Get("/api/projects").Get(`projects.#(id=="` + id + `").path`).Str

	WriteFile(t, filepath.Join(dir, "a"), "one\n")
	Expect(t, c.Get(worktree+"/landing?strategy=merge"), "base", "main", "commitMessage", "Update a")
	Expect(t, c.Do("POST "+worktree+"/commit", nil), "message", "Update a", "files", "1")
	WriteFile(t, filepath.Join(dir, "b"), "two\n")
	Expect(t, c.Get(worktree+"/changes?base=branch"), "files.#.path", `["a","b"]`)
	Expect(t, c.Refused("POST "+worktree+"/pull-request", nil, 409, "git remote add"), "code", "no_remote")
	Expect(t, c.Refused("GET "+worktree+"/pull-request", nil, 409, "git remote add"), "code", "no_remote")
	Expect(t, c.Refused("POST "+worktree+"/resolve", nil, 409, "start one there"), "code", "no_agent")

	WriteFile(t, filepath.Join(p.dir, "b"), "mine\n")
	Expect(t, c.Refused("POST "+worktree+"/merge", nil, 409, ": b. Nothing was merged"), "code", "base_changed")
	if err := os.Remove(filepath.Join(p.dir, "b")); err != nil {
		t.Fatal(err)
	}
	Expect(t, c.Do("POST "+worktree+"/merge", Body{"strategy": "rebase"}), "strategy", "rebase", "totals.files", "2")
	Expect(t, c.Do("POST "+worktree+"/discard-others", nil), "discards", "[]", "kept", "[]")

	WriteFile(t, filepath.Join(dir, "c"), "three\n")
	ref := c.Do("DELETE "+worktree+"/worktree?discard=1", nil).Get("ref").Str
	Expect(t, c.Get("/api/discards?project="+p.id), "discards.#.ref", `["`+ref+`"]`)
	Expect(t, c.Do("POST /api/discards/"+id+"/undo", nil), "branch", "fix/login", "sessions.0", session.ID)
	Expect(t, c.Get(worktree+"/changes?base=branch"), "files.#.path", `["c"]`)
	c.Do("DELETE "+worktree+"/worktree?discard=1", nil)
}
