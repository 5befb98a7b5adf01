package node_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/relay/internal/host/proc"
	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

// standIn puts a shell script ahead of an agent's CLI on the PATH.
func standIn(t *testing.T, agent, text string) func(*node.Config, *testkit.Home) {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, agent), "#!/bin/sh\n"+text+"\n")
	return func(c *node.Config, _ *testkit.Home) { c.Env = c.Env.With("PATH", dir+":"+c.Env.Get("PATH")) }
}

// listAsWorker writes a roster in which a process holds a new conversation, and returns its id.
func listAsWorker(t *testing.T, home *testkit.Home, pid int) string {
	t.Helper()
	id := uuid.NewString()
	p, _ := proc.Lookup(pid)
	write(t, filepath.Join(home.ClaudeRoot, "daemon", "roster.json"),
		fmt.Sprintf(`{"workers": {"abc": {"pid": %d, "procStart": %q, "sessionId": %q}}}`, pid, p.Start, id))
	return id
}

func TestANodeThatABackgroundWorkerStartedEndsItsSessions(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	listAsWorker(t, n.Home, os.Getpid())
	s := script(n, "sleep 60 & echo $! >child; wait")
	child := processIn(t, n.Home, "child")
	if expect(t, s.Post("stop"), "ending.exitCode", "129"); running(child) {
		t.Error("the child outlived its session")
	}
}

func TestOfTheProgramsUnderCodexsRootOnlyItsDaemonIsSpared(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, standIn(t, "codex", `installed=$CODEX_PACKAGES/standalone/codex
mkdir -p "${installed%/*}" && cp "$(command -v perl)" "$installed"
for role in app-server sandbox; do
	"$installed" -e 'use POSIX; setsid; open F, ">$ARGV[0]"; print F "$$\n"; close F; sleep 60' $role >/dev/null 2>&1 &
done
exec "$installed" -e 'open F, ">cli"; print F "$$\n"; close F; sleep 60'`), func(c *node.Config, home *testkit.Home) {
		c.Env = c.Env.With("CODEX_PACKAGES", filepath.Join(home.CodexRoot, "packages"))
	})
	s := n.Start(n.Repo, "codex")
	daemon, tool := processIn(t, n.Home, "app-server"), processIn(t, n.Home, "sandbox")
	t.Cleanup(func() { _ = syscall.Kill(daemon.PID, syscall.SIGKILL) })
	processIn(t, n.Home, "cli")
	if expect(t, s.Post("stop"), "ending.exitCode", "129"); !running(daemon) || running(tool) {
		t.Errorf("running: the daemon %t, a tool command %t", running(daemon), running(tool))
	}
}

func TestInputDuringARestartReachesTheNewProcess(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, `[ -f ending ] && exec sed s/^/got-/; `+
		`trap 'echo >ending' HUP; echo >ready; while :; do sleep 1; done`)
	written(t, n.Home, "ready")
	var restart sync.WaitGroup
	defer restart.Wait()
	restart.Go(func() { n.Try("POST "+s.Path+"/restart-cc", nil) })
	written(t, n.Home, "ending")
	s.Send("hello")
	s.Shows("got-hello")
}

// mute is a Claude that reports nothing, and writes a transcript at once.
const mute = `while [ "$1" != --session-id ]; do shift; done
dir=$HOME/.claude/projects/-any; mkdir -p "$dir"
echo '{"type":"user","uuid":"'$2'","sessionId":"'$2'","message":{"role":"user","content":"hello"}}' >"$dir/$2.jsonl"
echo ready; exec cat`

func TestAutoForksTheSessionLastViewedOrTypedIn(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, standIn(t, "claude", mute))
	forks := func(want apitest.Session) {
		t.Helper()
		expect(t, n.Get("/api/projects/"+n.Repo+"/birth?agent=claude"), "from", want.Get("claude_session_id").Str)
	}
	first := n.Start(n.Repo, "claude")
	ws := first.Open()
	ws.Sees("ready")
	ws.Type("one")
	ws.Sees("one")
	second := n.Start(n.Repo, "claude")
	second.Shows("ready")
	forks(first) // to be new is not to be used

	ws.Type("two")
	ws.Sees("two")
	forks(first)
	events := n.Events()
	viewed := second.Post("viewed").Get("activeAt").Str
	events.Await("session", "session.activeAt", viewed)
	forks(second)
	ws.Type("three")
	ws.Sees("three")
	forks(first)

	prompted := n.Start(n.Repo, "claude", body{"prompt": "hello"})
	prompted.Shows("ready")
	forks(prompted)
}

func TestOnlyClaudeAttachesToAWorkerWithoutATranscript(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, standIn(t, "claude", `echo "$*"; exec cat`))
	id := listAsWorker(t, n.Home, os.Getpid())
	resume := body{"project_id": n.Repo, "agent": "codex", "birth": "resume", "from": id}
	n.Refused("POST /api/sessions", resume, 422, "another agent")
	n.Start(n.Repo, "claude", body{"birth": "resume", "from": id}).Shows("attach abc")
}

func TestACLIThatAWrapperRunsInASessionOfItsOwnIsRestarted(t *testing.T) {
	const wrapper = `PATH=${PATH#*:} exec perl -e 'use POSIX; fork and wait and exit; setsid; exec @ARGV' claude "$@"`
	c := startCLI(t, "claude", standIn(t, "claude", wrapper))
	s := c.open()
	c.say(s, "one")
	s.Post("restart-cc")
	c.say(s, "two", "one")
}

func TestCodexIsLinkedByWhateverItsOwnProcessShows(t *testing.T) {
	t.Parallel()
	const id, newer = "019a0000-0000-7000-8000-123456789abc", "019a0000-0000-7000-8000-fedcba987654"
	for name, text := range map[string]string{
		"a whole id in the title": `printf '\033]0;` + id + `\007'; exec cat`,
		"a title and no locks": `mkdir -p sessions/2026/01/02; for id in ` + id + " " + newer + `; do
			: >sessions/2026/01/02/rollout-2026-01-02T03-04-05-$id.jsonl; done
			printf '\033]0;` + id[:29] + `...\007'; exec cat`,
		"a lock and no title": `mkdir -p thread-writer-locks; cd thread-writer-locks; : >` + newer + `.lock
			exec perl -e 'open F, ">` + id + `.lock"; flock F, 2; <STDIN>'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := nodetest.Start(t, standIn(t, "codex", "cd ~/.codex\n"+text))
			n.Start(n.Repo, "codex").Becomes("claude_session_id", id)
		})
	}
}

func TestALinkThatOnlyLooksLikeAnIDIsRefused(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := n.Start(n.Repo, "shell")
	for _, link := range []string{"x" + uuid.NewString() + "y", uuid.Nil.String()} {
		n.Refused("PATCH "+s.Path, body{"claude_session_id": link}, 422, "UUID")
	}
}

func TestASlowWriteNeverMarksAViewedSessionUnreadAgain(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, `for step in working done working; do printf '\033]7501;state=%s\007' $step; echo >$step; `+
		`while [ -f $step ]; do sleep 0.05; done; done; exec cat`)
	s.Becomes("activity", "working")
	finish := func(step string) {
		t.Helper()
		written(t, n.Home, step)
		if err := os.Remove(filepath.Join(n.Home.Repo, step)); err != nil {
			t.Fatal(err)
		}
	}
	db, err := pgx.Connect(t.Context(), n.Config.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	var viewing sync.WaitGroup
	defer viewing.Wait()
	defer func() { _ = db.Close(t.Context()) }()
	queued := func(want int) {
		t.Helper()
		apitest.Eventually(t, func() string {
			var got int
			const waiting = `
				WITH first AS (
					SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))
				SELECT count(*) FROM pg_locks
				WHERE NOT granted AND (pid IN (TABLE first) OR pg_blocking_pids(pid) && ARRAY(TABLE first))`
			err := db.QueryRow(t.Context(), waiting).Scan(&got)
			if err != nil || got < want {
				return fmt.Sprint(got, " writes wait: ", err)
			}
			return ""
		})
	}
	if _, err := db.Exec(t.Context(), "BEGIN; SELECT FROM sessions FOR UPDATE"); err != nil {
		t.Fatal(err)
	}
	finish("working")
	queued(1)
	finish("done")
	written(t, n.Home, "working")
	viewing.Go(func() { n.Try("POST "+s.Path+"/viewed", nil) })
	queued(2)
	if _, err := db.Exec(t.Context(), "COMMIT"); err != nil {
		t.Fatal(err)
	}
	viewing.Wait()
	expect(t, s.Post("stop"), "unread", "null")
}
