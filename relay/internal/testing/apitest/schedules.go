package apitest

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// YearlyCron fires at the start of a day that is half a year away, so that no test meets its time by chance.
func YearlyCron() string {
	return fmt.Sprintf("0 0 1 %d *", time.Now().AddDate(0, 6, 0).Month())
}

// MakeDue has a schedule's next time be at, which saves a test the wait for a whole minute.
func MakeDue(t testing.TB, databaseURL, schedule string, at time.Time) {
	t.Helper()
	ctx := context.Background()
	db := must(t, func() (*pgx.Conn, error) { return pgx.Connect(ctx, databaseURL) })
	defer func() { _ = db.Close(ctx) }()
	const update = `UPDATE schedules SET next_at = $2 WHERE id = $1 AND next_at IS NOT NULL`
	changed, err := db.Exec(ctx, update, schedule, at)
	if err != nil || changed.RowsAffected() != 1 {
		t.Fatalf("the schedule is gone or paused: %v", err)
	}
}

// scheduleLife lets a run fail in its setup, so that it needs no agent.
func scheduleLife(t *testing.T, c Client, p project) {
	refuse := func(fields Body, cause string) {
		t.Helper()
		request := Body{"project_id": p.id, "cron": "@daily", "prompt": "Tidy up"}
		maps.Copy(request, fields)
		c.Refused("POST /api/schedules", request, 422, cause)
	}
	refuse(Body{"cron": "0 25 * * *"}, "above maximum")
	refuse(Body{"cron": "0 0 31 2 *"}, "never fires")
	refuse(Body{"tz": "Paris"}, "not a time zone")
	refuse(Body{"prompt": " "}, "needs a prompt")
	refuse(Body{"agent": "shell"}, "takes no first prompt")
	refuse(Body{"persona": "nobody"}, "no persona")
	c.Refused("POST /api/schedules", Body{"project_id": p.id, "cron": "@daily", "prompt": "Tidy up", "worktree": true},
		409, "not a git repository")

	p.makeRepository(t)
	c.Do("PATCH /api/projects/"+p.id, Body{"scripts": Body{"setup": "exit 4"}})
	events := c.Events()
	cron := YearlyCron()
	made := c.Do("POST /api/schedules", Body{
		"project_id": p.id,
		"name":       " Tidy ",
		"cron":       " " + cron,
		"tz":         "Asia/Tokyo",
		"prompt":     "Tidy up",
		"worktree":   true,
	})
	path := "/api/schedules/" + made.Get("id").Str
	events.Await("schedule", "id", made.Get("id").Str)
	Expect(t, made, "name", "Tidy", "cron", cron, "paused", "false", "runs", "[]")
	times := c.Get("/api/schedule-times?tz=Asia/Tokyo&cron=" + url.QueryEscape(cron)).Get("times").Array()
	if len(times) != 3 || !times[0].Time().Equal(made.Get("nextAt").Time()) {
		t.Errorf("the next times are %v, and the schedule is %s", times, made.Raw)
	}

	Expect(t, c.Do("PATCH "+path, Body{"paused": true}), "paused", "true", "nextAt", "null", "needsYou", "false")
	c.Refused("PATCH "+path, Body{"cron": "soon", "name": "Other"}, 422, "cron line")
	Expect(t, c.Do("PATCH "+path, Body{"paused": false, "prompt": "Sweep up", "surface": ""}),
		"name", "Tidy", "prompt", "Sweep up", "nextAt", made.Get("nextAt").Str)

	run := c.Do("POST "+path+"/run", nil)
	Expect(t, run, "manual", "true")
	failed := Becomes(t, func() JSON { return c.Get(path) },
		"runs.0.id", run.Get("id").Str, "runs.0.state", "failed", "failures", "1", "needsYou", "true")
	Expect(t, failed, "paused", "false")
	Expect(t, c.Get("/api/tasks/"+failed.Get("runs.0.task_id").Str), "prompt", "Sweep up")
	Expect(t, c.Get("/api/schedules?needsYou=1"), "schedules.0.runs.#", "1")

	c.Do("DELETE "+path, nil)
	c.Refused("POST "+path+"/run", nil, 404, "no schedule")
}
