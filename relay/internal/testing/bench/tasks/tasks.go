// Package tasks measures how soon a task is answered, and its attempts are ready, in a large repository.
package tasks

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const (
	files    = 20_000
	attempts = 5
	rounds   = 3
	// setup is as short as can be, so that it hides none of Commander's own time.
	setup = "test -f README.md"
)

// Run sets tasks of five Claude attempts beside five bare worktrees, in turns.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		fill(ctx, r)
		r.Do("PATCH /api/projects/"+r.Repo, apitest.Body{"scripts": apitest.Body{"setup": setup}})
		var answers, ours, bare []time.Duration
		for round := range rounds {
			answered, ready := throughCommander(ctx, r)
			answers = append(answers, answered)
			ours = append(ours, ready)
			bare = append(bare, byHand(ctx, r, round))
		}
		return []bench.Row{
			bench.Budget("A task of five attempts, until it is answered", bench.Median(answers), 200, "ms"),
			{
				Name: "Five attempts on 20,000 files, until all are ready", Ours: bench.Median(ours), Unit: "ms",
				PeerName: "git worktree add", Peer: bench.Median(bare), Limit: 1.3,
			},
		}
	})
}

func sh(ctx context.Context, r *rig.Rig, script string) {
	if out, err := r.Home.Command(ctx, "/bin/sh", "-ec", script).CombinedOutput(); err != nil {
		r.T.Fatalf("%s: %v: %s", script, err, out)
	}
}

// fill commits files of about 1 kB, a hundred to a folder, and leaves an ignored one for .worktreeinclude.
func fill(ctx context.Context, r *rig.Rig) {
	for i := range files {
		dir := filepath.Join(r.Home.Repo, "src", fmt.Sprint(i/100))
		rig.Check(os.MkdirAll(dir, 0o700))
		text := strings.Repeat(fmt.Sprintf("export const value%d = %d;\n", i, i), 32)
		rig.Check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.ts", i)), []byte(text), 0o600))
	}
	sh(ctx, r, `echo .env | tee .gitignore > .worktreeinclude; echo KEY=1 > .env
		git add .; git -c gc.auto=0 commit -qm files; git gc -q`)
}

func throughCommander(ctx context.Context, r *rig.Rig) (answered, ready time.Duration) {
	sh(ctx, r, "sync") // so that neither side waits for the other's writes
	request := apitest.Body{"project_id": r.Repo, "prompt": "Fix the login", "attempts": make([]struct{}, attempts)}
	events := r.Events()
	defer events.Close()
	start := time.Now()
	task := r.Do("POST /api/tasks", request)
	answered = time.Since(start)
	events.Until("every attempt to be ready", func(frame apitest.JSON) bool {
		const countReady = `tasks.0.attempts.#(state=="ready")#|#`
		return frame.Get("type").Str == "task" && r.Get("/api/tasks?quick=1&limit=1").Get(countReady).Int() == attempts
	})
	ready = time.Since(start)
	for _, id := range task.Get("attempts.#.session_id").Array() {
		r.Do("DELETE /api/sessions/"+id.Str, nil)
	}
	return answered, ready
}

func byHand(ctx context.Context, r *rig.Rig, round int) time.Duration {
	sh(ctx, r, "sync")
	start := time.Now()
	for i := range attempts {
		sh(ctx, r, fmt.Sprintf(`git worktree add -q ../bare-%d-%d; cd ../bare-%[1]d-%[2]d; %s`, round, i, setup))
	}
	return time.Since(start)
}
