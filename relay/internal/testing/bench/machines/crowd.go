package machines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
	"commander/relay/internal/testing/boxtest"
)

const crowd, sessionsEach = 100, 10

// RunCrowd measures a server whose many machines are idle. They are processes beside it, each with a home of its own.
func RunCrowd(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		for i := range crowd {
			project := join(ctx, r, fmt.Sprint("box", i))
			for range sessionsEach {
				r.Start(project, "shell", apitest.Body{"args": []string{"-c", "exec cat"}})
			}
		}
		server := rig.Process(r.Server.PID())
		const settling, watched = 20 * time.Second, time.Minute // which has a sweep and a scan of each
		time.Sleep(settling)
		share := rig.CPUShare(watched, server)
		apitest.Expect(r.T, r.Get("/api/nodes"), "nodes.#(up==true)#|#", fmt.Sprint(crowd+1))
		const what = "A server with 100 machines of 10 idle sessions"
		return []bench.Row{
			bench.Budget(what+", CPU", share, 10, "% of a core"),
			bench.Budget(what+", memory", rig.ResidentMiB(server), 500, "MiB"),
		}
	})
}

// join starts a machine, and returns a project on it.
func join(ctx context.Context, r *rig.Rig, name string) string {
	home := filepath.Join(r.Home.Dir, name)
	rig.Check(os.Mkdir(home, 0o700))
	code := r.Do("POST /api/node-invites", apitest.Body{"name": name}).Get("code").Str
	cmd := r.Home.Command(context.WithoutCancel(ctx), r.Binary, "join", r.URL, code, "--keep-agents=0")
	cmd.Env = []string{"HOME=" + home, "PATH=/usr/bin:/bin", "SHELL=/bin/sh"}
	rig.Check(cmd.Start())
	r.T.Cleanup(func() { _ = errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()) })
	boxtest.AwaitUp(r.Client, name, true)
	return r.Do("POST /api/projects", apitest.Body{"path": home, "node": name}).Get("id").Str
}
