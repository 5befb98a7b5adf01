package schedule_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/relay/internal/server/alert/alerttest"
	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/model"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

type body = apitest.Body

// start starts a node with the agent "script", which runs its prompt in a shell and exits.
func start(t *testing.T, adjust ...func(*node.Config, *testkit.Home)) *nodetest.Node {
	t.Helper()
	t.Parallel()
	n := nodetest.Start(t, adjust...)
	const agents = "[script]\ncommand = ['sh', '-c']\nprompt = ['{prompt}']\n"
	must.Succeed(t, os.WriteFile(filepath.Join(n.Config.DataDir, "agents.toml"), []byte(agents), 0o600))
	return n
}

type schedule struct {
	n        *nodetest.Node
	id, path string
}

func add(n *nodetest.Node, as apitest.Client, fields body) schedule {
	n.T.Helper()
	request := body{"project_id": n.Repo, "cron": apitest.YearlyCron(), "agent": "script", "prompt": "true"}
	maps.Copy(request, fields)
	id := as.Do("POST /api/schedules", request).Get("id").Str
	return schedule{n, id, "/api/schedules/" + id}
}

func (s schedule) dueAt(at time.Time) { apitest.MakeDue(s.n.T, s.n.Config.DatabaseURL, s.id, at) }

// fire has the schedule's time come, and sweeps.
func (s schedule) fire() {
	s.n.T.Helper()
	s.dueAt(time.Now())
	apitest.Expect(s.n.T, s.n.Do("POST /api/admin/sweep", nil), "failures", "[]")
}

func (s schedule) now() apitest.JSON { return s.n.Get(s.path) }

func (s schedule) becomes(pairs ...string) apitest.JSON {
	s.n.T.Helper()
	return apitest.Becomes(s.n.T, s.now, pairs...)
}

func (s schedule) hasProblem(part string) {
	s.n.T.Helper()
	if now := s.now(); !strings.Contains(now.Get("problem").Str, part) {
		s.n.T.Errorf("the problem is not %q: %s", part, now.Raw)
	}
}

func TestARunStartsOnceWithTwoNodesSweepingAndWaitsInTheInbox(t *testing.T) {
	one := start(t)
	two := one.Beside("two")
	alerts := alerttest.Webhook(one.Client)
	s := add(one, two.Client, body{"name": "Nightly", "agent": "claude", "prompt": "check the logs"})
	s.dueAt(time.Now())
	var sweeps sync.WaitGroup
	for _, n := range []*nodetest.Node{one, two, one, two, one, two} {
		sweeps.Go(func() { apitest.Expect(t, n.Do("POST /api/admin/sweep", nil), "failures", "[]") })
	}
	sweeps.Wait()

	done := s.becomes("runs.#.state", `["done"]`)
	session := done.Get("runs.0.session_id").Str
	apitest.Expect(t, done, "runs.0.late", "", "runs.0.manual", "")
	apitest.Expect(t, two.Get("/api/sessions"), "sessions.#.id", `["`+session+`"]`, "sessions.0.node", "one")
	apitest.Expect(t, two.Get("/api/inbox"), "rows.0.session.id", session, "rows.0.session.unread", "done")
	apitest.Expect(t, alerts.Await(1).JSON, "event", "done", "sessionId", session)
	if history := one.Home.Claude.Wait(t, "check the logs").History; len(history) != 1 {
		t.Errorf("the model got %q", history)
	}
	apitest.Expect(t, one.Get("/api/projects/"+one.Repo+"/birth?agent=claude"), "kind", "blank")

	one.Do("PATCH "+s.path, body{"agent": "script", "prompt": "true"})
	s.fire()
	s.becomes("runs.#.state", `["done","done"]`)
	apitest.Expect(t, one.Get("/api/inbox?sessions="+session), "rows.0.session.state", "archived",
		"rows.0.session.unread", "done")
}

func TestARunStartsAtItsTimeWithoutASweepAndMissedTimesGiveOneLateRun(t *testing.T) {
	n := start(t, func(cfg *node.Config, _ *testkit.Home) { cfg.SweepEvery = time.Hour })
	s := add(n, n.Client, body{"worktree": true, "prompt": "touch made"})
	due := time.Now().Add(time.Second).Truncate(time.Millisecond)
	s.dueAt(due)
	run := s.becomes("runs.#.state", `["done"]`).Get("runs.0")
	if run.Get("startedAt").Time().Before(due) || !run.Get("dueAt").Time().Equal(due) {
		t.Errorf("it was due at %s: %s", due, run.Raw)
	}
	task := n.Get("/api/tasks/" + run.Get("task_id").Str)
	apitest.Expect(t, task, "attempts.0.session_id", run.Get("session_id").Str, "attempts.0.files", "1")

	next := s.now().Get("nextAt")
	n.Stop()
	s.dueAt(next.Time().AddDate(-3, 0, 0))
	n.Restart()
	s.becomes("runs.#.state", `["done","done"]`, "runs.0.late", "true", "nextAt", next.Str, "runs.0.missed", "2")
}

func TestARunIsSkippedWhileTheLastIsStillGoing(t *testing.T) {
	n := start(t)
	s := add(n, n.Client, body{"prompt": "read line"})
	s.fire()
	session := "/api/sessions/" + s.becomes("runs.0.state", "running").Get("runs.0.session_id").Str
	s.fire()
	apitest.Expect(t, n.Do("POST "+s.path+"/run", nil), "state", "skipped", "reason", "the last run was still going")
	apitest.Expect(t, s.now(), "runs.#.state", `["skipped","skipped","running"]`, "failures", "0")

	for range 50 {
		n.Do("POST "+s.path+"/run", nil)
	}
	apitest.Expect(t, n.Get("/api/sessions"), "sessions.#", "1")
	n.Do("POST "+session+"/stop", nil)
	s.fire()
	s.becomes("runs.0.state", "running", "runs.#", "50", "failures", "0")
}

func TestARunWhosePromptBeginsNoTurnFails(t *testing.T) {
	n := start(t)
	alerts := alerttest.Webhook(n.Client)
	s := add(n, n.Client, body{"prompt": `printf '\033]7501;state=idle\007'; read line`})
	s.fire()
	id := s.becomes("runs.0.state", "running").Get("runs.0.session_id").Str
	apitest.Becomes(t, func() apitest.JSON { return n.Get("/api/sessions/" + id) }, "activity", "idle")
	n.Do("POST /api/admin/sweep", nil)
	apitest.Expect(t, s.now(), "runs.0.state", "running")

	db, err := pgx.Connect(t.Context(), n.Config.DatabaseURL)
	must.Succeed(t, err)
	defer func() { _ = db.Close(t.Context()) }()
	_, err = db.Exec(t.Context(), `UPDATE sessions SET active_at = active_at - interval '1 hour'`)
	must.Succeed(t, err)
	n.Do("POST /api/admin/sweep", nil)
	s.becomes("runs.0.state", "failed", "needsYou", "true")
	s.hasProblem("began no turn")
	apitest.Expect(t, alerts.Await(1).JSON, "event", "schedule_failed")
}

func TestARunThatWasCutOffAsItStartedIsStartedOnce(t *testing.T) {
	n := start(t)
	s := add(n, n.Client, nil)
	run, err := n.Node.Store.AddManualRun(t.Context(), uuid.MustParse(s.id))
	must.Succeed(t, err)
	apitest.Expect(t, s.now(), "runs.0.state", model.Starting)
	n.Restart()
	n.Do("POST /api/admin/sweep", nil)
	n.Do("POST /api/admin/sweep", nil)
	s.becomes("runs.#.state", `["done"]`)
	apitest.Expect(t, n.Get("/api/sessions"), "sessions.#.id", `["`+run.ID.String()+`"]`)
}

func TestAScheduleThatKeepsFailingPausesAndAlerts(t *testing.T) {
	n := start(t)
	s := add(n, n.Client, body{"prompt": "test -f ok"})
	ends := func(state, failures string) {
		t.Helper()
		s.fire()
		s.becomes("runs.0.state", state, "failures", failures)
	}
	ok := filepath.Join(n.Home.Repo, "ok")
	ends("failed", "1")
	must.Succeed(t, os.WriteFile(ok, nil, 0o600))
	ends("done", "0")
	must.Succeed(t, os.Remove(ok))
	ends("failed", "1")
	ends("failed", "2")
	apitest.Expect(t, s.now(), "paused", "false")

	alerts := alerttest.Webhook(n.Client)
	ends("failed", "3")
	apitest.Expect(t, s.now(), "paused", "true", "nextAt", "null", "needsYou", "true")
	s.hasProblem("3 failed runs in a row; the last time, its agent exited with code 1")
	apitest.Eventually(t, func() string {
		for _, alert := range alerts.Got() {
			if alert.Get("title").Str == "Schedule 1 has been paused" && alert.Get("scheduleId").Str == s.id {
				return ""
			}
		}
		return "no alert tells of the pause"
	})
	apitest.Expect(t, n.Do("PATCH "+s.path, body{"paused": false}), "failures", "0", "problem", "", "needsYou", "false")
}

func TestAScheduleWhosePersonaProjectOrMachineIsGoneSaysSoAndStartsNothing(t *testing.T) {
	n := start(t)
	alerts := alerttest.Webhook(n.Client)
	failsWith := func(s schedule, cause string, alert int) {
		t.Helper()
		s.hasProblem(cause)
		s.fire()
		if run := s.becomes("runs.#.state", `["failed"]`, "needsYou", "true"); !strings.Contains(run.Raw, cause) {
			t.Errorf("the run does not say %q: %s", cause, run.Raw)
		}
		apitest.Expect(t, alerts.Await(alert).JSON, "event", "schedule_failed", "scheduleId", s.id)
	}

	n.Do("POST /api/personas", body{"name": "tidy", "agent": "script"})
	withPersona := add(n, n.Client, body{"persona": "tidy"})
	n.Do("DELETE /api/personas/tidy", nil)
	failsWith(withPersona, "persona tidy has been deleted", 1)

	project := n.Project(t.TempDir())
	inProject := add(n, n.Client, body{"project_id": project})
	n.Do("DELETE /api/projects/"+project, nil)
	failsWith(inProject, "project has been removed", 2)
	n.Refused("POST "+inProject.path+"/run", nil, 409, "project has been removed")

	two := n.Beside("two")
	onMachine := add(n, n.Client, body{"project_id": two.Repo, "agent": "claude"})
	two.Stop()
	onMachine.dueAt(time.Now())
	n.Do("POST /api/admin/sweep", nil)
	onMachine.hasProblem("machine two is down")
	apitest.Expect(t, onMachine.now(), "runs", "[]", "needsYou", "false")
	n.Do("DELETE /api/nodes/two", nil)
	failsWith(onMachine, "has been removed", 3)

	apitest.Expect(t, n.Get("/api/sessions"), "sessions", "[]")
}

func TestAScheduleEndsWithTheTokenThatLastSaidWhatItDoes(t *testing.T) {
	n := start(t)
	alerts := alerttest.Webhook(n.Client)
	guest := n.NewToken("full", "session-manager")
	made, edited, renamed := add(n, guest, nil), add(n, n.Client, nil), add(n, n.Client, nil)
	guest.Do("PATCH "+edited.path, body{"prompt": "echo mine"})
	guest.Do("PATCH "+renamed.path, body{"name": "Other"})
	guest.Do("POST /api/sign-out", nil)

	apitest.Expect(t, n.Get("/api/schedules"), "schedules.#.paused", "[true,true,false]", "schedules.0.nextAt", "null")
	made.hasProblem("revoked")
	n.Refused("POST "+made.path+"/run", nil, 409, "revoked")
	made.fire()
	apitest.Expect(t, alerts.Await(1).JSON, "event", "schedule_paused", "scheduleId", made.id)
	apitest.Expect(t, made.now(), "runs", "[]")

	apitest.Expect(t, n.Do("PATCH "+made.path, body{"paused": false}), "paused", "false", "problem", "")
	made.fire()
	made.becomes("runs.#.state", `["done"]`)
}
