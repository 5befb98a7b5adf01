package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/proc"
	"commander/shared/model"
)

func rootWith(t *testing.T, files map[string]string) agent.Root {
	t.Helper()
	root := agent.Root{Root: model.Root{Path: t.TempDir()}}
	for name, text := range files {
		file := filepath.Join(root.Path, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

var (
	self, _  = proc.Lookup(os.Getpid())
	alive    = fmt.Sprintf(`"pid": %d, "procStart": %q`, self.PID, self.Start)
	ownFile  = fmt.Sprintf("sessions/%d.json", self.PID)
	old, now = uuid.UUID{1}, uuid.UUID{2}
)

func TestOnlyAWorkerThatReallyRunsHolds(t *testing.T) {
	worker := func(short, identity, source string) string {
		const entry = `%q: {%s, "sessionId": %q, "cwd": "/w", "cliVersion": "2.1", "rvAuth": "secret", ` +
			`"dispatch": {"source": %q}}`
		return fmt.Sprintf(entry, short, identity, now, source)
	}
	root := rootWith(t, map[string]string{"daemon/roster.json": `{"workers": {` + strings.Join([]string{
		worker("live", alive, "shell"),
		worker("dead", `"pid": 4194305, "procStart": "1"`, "shell"),
		worker("recycled", fmt.Sprintf(`"pid": %d, "procStart": "1"`, self.PID), "shell"),
		worker("odd", `"pid": "none", "procStart": 1`, "shell"),
		worker("spare", alive, "spare"),
		worker("--flag", alive, "shell"),
	}, ",") + `}}`})
	want := []model.Holder{
		{
			Conversation: now,
			Kind:         "daemon",
			Short:        "live",
			PID:          self.PID,
			Cwd:          "/w",
			CLIVersion:   "2.1",
			Root:         root.Path,
		},
	}
	if got, err := (Agent{}).Holders(root); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAWorkersOwnStateWinsOverALaggingOrTornRoster(t *testing.T) {
	lagging := fmt.Sprintf(`{"workers": {"abc": {%s, "replPid": %d, "sessionId": %q}}}`, alive, self.PID, old)
	for roster, torn := range map[string]bool{lagging: false, lagging[:40]: true, "": true} {
		own := fmt.Sprintf(`{%s, "sessionId": %q, "kind": "bg", "jobId": "abc", "status": "busy"}`, alive, now)
		root := rootWith(t, map[string]string{"daemon/roster.json": roster, ownFile: own})
		got, err := Agent{}.Holders(root)
		if len(got) != 1 || got[0].Conversation != now || got[0].Short != "abc" || (err != nil) != torn {
			t.Errorf("roster %q: got %+v, %v", roster, got, err)
		}
		seen := Agent{}.Observe(agent.Process{PID: 4194305, Launch: agent.Launch{Root: root, Worker: "abc"}})
		if seen.Conversation != now || seen.Activity != model.Working {
			t.Errorf("roster %q: an attached process is at %+v", roster, seen)
		}
	}
}

func TestAFileLeftByAKilledProcessSaysNothing(t *testing.T) {
	left := fmt.Sprintf(`{"pid": %d, "procStart": "1", "sessionId": %q, "status": "busy"}`, self.PID, old)
	root := rootWith(t, map[string]string{ownFile: left})
	holders, _ := Agent{}.Holders(root)
	seen := Agent{}.Observe(agent.Process{PID: self.PID, Launch: agent.Launch{Root: root}})
	if seen.Conversation != uuid.Nil || len(holders) != 0 {
		t.Errorf("saw %+v, held by %+v", seen, holders)
	}
}

func TestTheConfigVariableIsSetOnlyWhereItKeepsTheUserSignedIn(t *testing.T) {
	for name, c := range map[string]struct {
		root, settings string
		named, want    bool
	}{
		"the default":                       {".claude", ".claude.json", false, false},
		"another account":                   {".claude-work", ".claude.json", true, true},
		"the default, named":                {".claude", ".claude.json", true, false},
		"the default, as the variable uses": {".claude", ".claude/.claude.json", true, true},
	} {
		home := rootWith(t, map[string]string{c.settings: "{}"}).Path
		root := agent.Root{Root: model.Root{Path: filepath.Join(home, c.root)}, Named: c.named}
		env := agent.Environment{"HOME=" + home, "CLAUDE_CONFIG_DIR=/other"}
		cmd, err := Agent{}.Command(agent.Launch{Root: root, Env: env})
		var want string
		if c.want {
			want = root.Path
		}
		if got := cmd.Env.Get("CLAUDE_CONFIG_DIR"); err != nil || got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
