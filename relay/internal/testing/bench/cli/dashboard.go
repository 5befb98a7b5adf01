package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/creack/pty"

	"commander/relay/internal/host/vt"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const (
	crowdProjects, crowdEach = 10, 20
	paintRuns                = 15
	idleTime                 = 10 * time.Second
)

// Dashboard measures `commander top` on 200 live sessions, in a window that is tall enough for all of them.
func Dashboard(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		for i := range crowdProjects {
			dir := filepath.Join(r.Home.Dir, fmt.Sprint("project-", i))
			rig.Check(os.Mkdir(dir, 0o700))
			project := r.Project(dir)
			for j := range crowdEach {
				r.Start(project, "shell", apitest.Body{"name": fmt.Sprintf("session-%d-%d", i, j)})
			}
		}
		var took []time.Duration
		for range paintRuns {
			withDashboard(ctx, r, func(_ int, painted time.Duration) { took = append(took, painted) })
		}
		var idle float64
		withDashboard(ctx, r, func(pid int, _ time.Duration) {
			time.Sleep(time.Second) // for the preview
			idle = rig.CPUShare(idleTime, rig.Process(pid))
		})
		return []bench.Row{
			bench.Budget("The dashboard, from its start until 200 sessions are painted", bench.Median(took), 150, "ms"),
			bench.Budget("CPU of an idle dashboard with 200 sessions", idle, 1, "% of a core"),
		}
	})
}

// withDashboard starts a dashboard, and calls use once it shows every session.
func withDashboard(ctx context.Context, r *rig.Rig, use func(pid int, painted time.Duration)) {
	const cols, rows = 160, 220
	ctx, cancel := context.WithTimeout(ctx, apitest.Patience+idleTime)
	defer cancel()
	cmd := r.Home.Command(ctx, r.Binary, "top", "--data-dir", r.Server.DataDir)
	screen := vt.New(cols, rows, vt.Options{})
	began := time.Now()
	terminal := rig.Must(pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows}))
	defer terminal.Close()
	buf := make([]byte, 64<<10)
	for strings.Count(screen.Text(), "  session-") < crowdProjects*crowdEach {
		screen.Feed(nil, buf[:rig.Must(terminal.Read(buf))])
		rig.Must(terminal.Write(screen.Replies()))
	}
	painted := time.Since(began)
	go io.Copy(io.Discard, terminal) //nolint:errcheck // it ends with the terminal
	use(cmd.Process.Pid, painted)
	rig.Must(terminal.WriteString("q"))
	rig.Check(cmd.Wait())
}
