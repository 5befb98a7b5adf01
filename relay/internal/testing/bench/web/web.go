// Package web measures the console in Chromium: the JavaScript that a first
// terminal costs, and the time that switching sessions takes.
package web

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
	"commander/shared/testtool"
)

var resultLine = regexp.MustCompile(`(?m)^measured (.*)$`)

// Run drives relay/console/e2e/measure.ts against the built server.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		var result struct {
			ScriptBytes               float64
			AgentMs, ShellMs, AgainMs []float64
		}
		Measure(ctx, r, "measure", &result)
		switching := func(to string, samples []float64) bench.Row {
			return bench.Budget("Switching to "+to, bench.Middle(samples), 100, "ms")
		}
		return []bench.Row{
			bench.Budget("Compressed JavaScript before the first terminal paints", result.ScriptBytes/1000, 300, "KB"),
			switching("a live session that has a tab", result.AgainMs),
			switching("a live agent for the first time", result.AgentMs),
			switching("a live shell of 1,000 lines for the first time", result.ShellMs),
		}
	})
}

// Measure runs a project of the console's Playwright configuration, and decodes the result that it prints.
func Measure(ctx context.Context, r *rig.Rig, project string, result any) {
	dir := filepath.Join(rig.Must(testtool.Root()), "relay", "console")
	playwright := filepath.Join(dir, "node_modules", ".bin", "playwright")
	cmd := exec.CommandContext(ctx, playwright, "test", "--project="+project)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(),
		"TESTBED_URL="+r.URL,
		"TESTBED_TOKEN="+r.Token,
		"TESTBED_HOME="+r.Home.Dir,
		"TESTBED_REPO="+r.Home.Repo,
		"TESTBED_CLAUDE_ROOT="+r.Home.ClaudeRoot,
		"TESTBED_CODEX_ROOT="+r.Home.CodexRoot)
	out, err := cmd.CombinedOutput()
	if err != nil {
		rig.Check(fmt.Errorf("playwright: %w: %s", err, out))
	}
	line := resultLine.FindSubmatch(out)
	if line == nil {
		rig.Check(fmt.Errorf("playwright printed no result: %s", out))
	}
	rig.Check(json.Unmarshal(line[1], result))
}
