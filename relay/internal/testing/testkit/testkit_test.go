package testkit_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"commander/relay/internal/testing/testkit"
	"commander/shared/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

func run(t *testing.T, h *testkit.Home, want, name string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if out, err := h.Command(ctx, name, args...).CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
		t.Fatalf("%s %q: %v; want %q in:\n%s", name, args, err, want, out)
	}
}

func TestTestsHavePostgresButNoHomeAndNoNetwork(t *testing.T) {
	t.Parallel()
	conn, err := pgconn.Connect(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if files, err := os.ReadDir(os.Getenv("HOME")); err != nil || len(files) > 0 {
		t.Errorf("HOME holds %v, error %v", files, err)
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if runtime.GOOS == "linux" && i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Errorf("interface %s is up", i.Name)
		}
	}
}

func TestClaudeRunsCommandsAndResumes(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	first := `RUN: echo "it's $((6*7))" | tee ran.txt`
	run(t, h, "Done with the tools.", "claude", "-p", first)
	ran := h.Claude.WaitFor(t, func(r testkit.Request) bool { return r.AfterTool })
	if !strings.Contains(ran.ToolResult, "it's 42") {
		t.Errorf("the command gave %s", ran.ToolResult)
	}

	run(t, h, "Mock reply.", "claude", "-p", "--resume", ran.Conversation, "again")
	if got := h.Claude.Wait(t, "again").History; !slices.Equal(got, []string{first, "again"}) {
		t.Errorf("the model got %q", got)
	}

	run(t, h, "", "claude", "-p", "BACKGROUND: true")
	started := h.Claude.WaitFor(t, func(r testkit.Request) bool {
		return r.AfterTool && r.Prompt == "BACKGROUND: true"
	})
	if !strings.Contains(started.ToolResult, "background") {
		t.Errorf("the background command gave %s", started.ToolResult)
	}
}

func TestCodexRunsCommandsAndResumes(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	run(t, h, "The tool finished.", "codex", "exec", "RUN: cat README.md")
	ran := h.Codex.WaitFor(t, func(r testkit.Request) bool { return r.AfterTool })
	if !strings.Contains(ran.ToolResult, "# "+filepath.Base(h.Repo)) {
		t.Errorf("the command gave %s", ran.ToolResult)
	}

	run(t, h, "Mock reply to: again", "codex", "exec", "resume", ran.Conversation, "again")
	if got := h.Codex.Wait(t, "again").History; !slices.Equal(got, []string{"RUN: cat README.md", "again"}) {
		t.Errorf("the model got %q", got)
	}
}

func TestOpenCodeRunsCommandsAndResumes(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	run(t, h, "Done with the tools.", "opencode", "run", "[tool]")
	ran := h.OpenCode.WaitFor(t, func(r testkit.Request) bool { return r.AfterTool })
	if !strings.Contains(ran.ToolResult, "README.md") {
		t.Errorf("the command gave %s", ran.ToolResult)
	}

	run(t, h, "Mock reply.", "opencode", "run", "--session", ran.Conversation, "again")
	if got := h.OpenCode.Wait(t, "again").History; !slices.Equal(got, []string{"[tool]", "again"}) {
		t.Errorf("the model got %q", got)
	}
}
