package apitest

import (
	"net/http"
	"sync"
	"testing"
)

// taskLife lets setup fail, so that it needs no agent.
func taskLife(t *testing.T, c Client, p project) {
	p.makeRepository(t)
	c.Do("PATCH /api/projects/"+p.id, Body{"scripts": Body{"setup": "echo no network; exit 4", "check": "true"}})
	Expect(t, c.Get("/api/projects/"+p.id+"/branches"), "branches.#.name", `["main"]`)

	events := c.Events()
	keyed := c
	keyed.Header = http.Header{"Idempotency-Key": {"key for " + p.id}}
	request := Body{"project_id": p.id, "prompt": "Fix the login"}
	var wg sync.WaitGroup
	var statuses [4]int
	var answers [4]JSON
	for i := range answers {
		wg.Go(func() { statuses[i], answers[i] = keyed.Try("POST /api/tasks", request) })
	}
	wg.Wait()
	first := answers[0]
	for i, answer := range answers {
		if statuses[i] != http.StatusCreated || answer.Raw != first.Raw {
			t.Fatalf("repeat %d: %d %s, want %s", i, statuses[i], answer.Raw, first.Raw)
		}
	}
	Expect(t, first, "name", "Fix the login", "attempts.0.branch", "fix-the-login", "attempts.0.state", "preparing")
	keyed.Refused("POST /api/tasks", Body{"project_id": p.id, "prompt": "Other"}, 422, "another request")
	events.Await("task", "id", first.Get("id").Str)

	task, worktree := "/api/tasks/"+first.Get("id").Str, "/api/projects/"+first.Get("attempts.0.project_id").Str
	attempt := func() JSON { return c.Get(task).Get("attempts.0") }
	failed := Becomes(t, attempt, "state", "failed", "setup.exitCode", "4")
	Expect(t, keyed.Do("POST /api/tasks", request), "@this", first.Get("@this").Raw)
	Expect(t, c.Get(worktree+"/scripts/setup/output"), "output", "no network")
	c.Do("POST /api/attempts/"+failed.Get("session_id").Str+"/retry", nil)
	if again := Becomes(t, attempt, "state", "failed"); again.Get("setup").Raw == failed.Get("setup").Raw {
		t.Errorf("setup did not run again: %s", again.Raw)
	}
	c.Do("POST "+worktree+"/scripts/check/start", nil)
	Becomes(t, attempt, "check.state", "passed")

	c.Do("PATCH "+task, Body{"name": " Login "})
	Expect(t, c.Get("/api/tasks?open=1&project="+p.id), "tasks.#.name", `["Login"]`)
	c.Refused("DELETE "+task, nil, 409, "still has worktrees")
	c.Do("DELETE "+worktree+"/worktree", nil)
	Expect(t, attempt(), "state", "discarded")
	Expect(t, c.Get("/api/tasks?open=1&project="+p.id), "tasks", "[]")
	c.Do("DELETE "+task, nil)
	c.Refused("GET "+task, nil, 404, "no task")
}
