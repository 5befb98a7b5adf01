// Package births measures what Commander adds to a CLI's own time to its first paint.
package births

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/google/uuid"

	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/vt"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const rounds = 9

// prompts are what each CLI draws once it takes input.
var prompts = map[string]string{"claude": "❯", "codex": "›", "opencode": "Build ·", "gemini": "Type your message"}

// Run compares each kind of birth with the same command on a bare PTY.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) (rows []bench.Row) {
		measure := func(agent, kind string, request apitest.Body, args func() []string) {
			var ours, bare []time.Duration
			for range rounds {
				ours = append(ours, throughCommander(r, agent, kind, request))
				bare = append(bare, onBarePTY(ctx, r, agent, args()))
			}
			// The fastest of each, because the CLI's own time varies by more than the budget.
			alone := slices.Min(bare)
			added := max(slices.Min(ours)-alone, 0)
			limit := max(50*time.Millisecond, alone/20)
			name := fmt.Sprintf("Added to first paint: %s, %s (%d ms alone)", agent, kind, alone.Milliseconds())
			rows = append(rows, bench.Budget(name, bench.Millis(added), bench.Millis(limit), "ms"))
		}
		fixed := func(args ...string) func() []string { return func() []string { return args } }
		from := func(birth, id string) apitest.Body { return apitest.Body{"birth": birth, "from": id} }

		id := conversation(r, "claude")
		withNewID := func() []string { return []string{"--session-id", uuid.NewString()} }
		measure("claude", "blank", apitest.Body{"birth": "blank"}, withNewID)
		measure("claude", "resume", apitest.Body{"birth": "auto"}, fixed("--resume", id))
		measure("claude", "fork", from("fork", id), fixed("--resume", id, "--fork-session"))

		thread := conversation(r, "codex")
		measure("codex", "blank", apitest.Body{"birth": "blank"}, fixed("--no-daemon"))
		measure("codex", "resume", apitest.Body{"birth": "auto"}, fixed("resume", thread, "--no-daemon"))
		measure("codex", "fork", from("fork", thread), fixed("fork", thread, "--no-daemon"))

		native := r.Get("/api/claude-sessions/" + conversation(r, "opencode")).Get("nativeId").Str
		measure("opencode", "blank", apitest.Body{"birth": "blank"}, fixed())
		measure("opencode", "resume", from("resume", native), fixed("--session", native))
		measure("opencode", "fork", from("fork", native), fixed("--session", native, "--fork"))

		chat := conversation(r, "gemini")
		measure("gemini", "blank", apitest.Body{"birth": "blank"}, fixed())
		resume := geminiResume(r, chat)
		measure("gemini", "fork", from("fork", chat), resume) // a fork is the resume of a copy
		measure("gemini", "resume", from("resume", chat), resume)

		rig.Check(r.Home.Command(ctx, "claude", "--bg", "in the background").Run())
		worker := r.Home.Claude.Wait(r.T, "in the background").Conversation
		measure("claude", "attach", from("resume", worker), fixed("attach", worker[:8]))
		return rows
	})
}

func conversation(r *rig.Rig, agent string) string {
	s := r.Start(r.Repo, agent, apitest.Body{"birth": "blank", "prompt": "hello there"})
	s.Becomes("unread", "done")
	id := s.Link("")
	r.Do("DELETE "+s.Path, nil)
	r.Rescan()
	return id
}

// geminiResume returns what gives the arguments of a bare resume. That first puts the conversation back as it is now,
// since Gemini may delete one that was resumed and got no prompt.
func geminiResume(r *rig.Rig, chat string) func() []string {
	pattern := filepath.Join(r.Home.GeminiRoot, "tmp/*/chats/session-*-"+chat[:8]+".jsonl")
	file := rig.Must(filepath.Glob(pattern))[0]
	content := rig.Must(os.ReadFile(file))
	return func() []string {
		for _, left := range rig.Must(filepath.Glob(pattern)) {
			rig.Check(os.Remove(left))
		}
		rig.Check(os.WriteFile(file, content, 0o600))
		return []string{"--resume", chat}
	}
}

func throughCommander(r *rig.Rig, agent, kind string, request apitest.Body) time.Duration {
	start := time.Now()
	s := r.Start(r.Repo, agent, request)
	ws := s.Open()
	ws.Sees(prompts[agent])
	took := time.Since(start)
	apitest.Expect(r.T, s.JSON, "birth.kind", kind)
	ws.Close()
	r.Do("DELETE "+s.Path, nil)
	return took
}

// onBarePTY answers the CLI's queries, as any terminal would.
func onBarePTY(ctx context.Context, r *rig.Rig, agent string, args []string) time.Duration {
	screen, buf := vt.New(120, 40, vt.Options{}), make([]byte, 32<<10)
	cmd := r.Home.Command(ctx, agent, args...)
	start := time.Now()
	master := rig.Must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40}))
	defer master.Close()
	for !strings.Contains(screen.Text(), prompts[agent]) {
		n, err := master.Read(buf)
		if err != nil {
			rig.Check(fmt.Errorf("%s %q ended before its prompt: %w\n%s", agent, args, err, screen.Text()))
		}
		screen.Feed(nil, buf[:n])
		rig.Must(bytes.NewReader(screen.Replies()).WriteTo(master))
	}
	took := time.Since(start)
	nobody := func() proc.Spared { return proc.Spared{} }
	family := proc.Family{Marker: "COMMANDER_BENCH=", Leader: cmd.Process.Pid, Spared: nobody}
	family.End(3 * time.Second)
	_ = cmd.Wait() // it was hung up on
	return took
}
