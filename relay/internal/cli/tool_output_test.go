package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/transcript"
)

func TestToolOutputIsSearchedAndPrintedWhole(t *testing.T) {
	u := newUser(t)
	recorded := u.record(plum, "2026-03-01", "Why the panic?", "make")
	output := strings.Repeat("ok  é\n", 60_000) + "\x1b[31mpanic\x1b[0m: \x1b]0;title\anil map\n"
	result, err := json.Marshal(apitest.Body{"type": "user", "message": apitest.Body{
		"content": []apitest.Body{{"type": "tool_result", "tool_use_id": "call", "content": output}},
	}})
	must.Succeed(t, err)
	file := filepath.Join(u.Home.ClaudeRoot, "projects", transcript.Population(u.Home.Repo), plum+".jsonl")
	must.Succeed(t, os.WriteFile(file, append(append(recorded, result...), '\n'), 0o600))
	u.Do("POST /api/admin/rescan", nil)

	apitest.Expect(t, u.json("search", "panic"), "#.role", `["user","tool"]`)
	hits := u.json("search", "panic", "--role", "tool")
	apitest.Expect(t, hits, "#", "1", "0.tool", "Bash", "0.line", "60001")
	screen, _ := u.atTerminal(200, "search", "nil", "map")
	contains(t, screen, "Bash output, line 60001:")

	printed := u.run("output", "aaaa1111", hits.Get("0.messageId").Str)
	if lines := strings.Split(strings.TrimSpace(printed), "\n"); len(lines) != 60_001 ||
		!strings.HasPrefix(lines[60_000], "panic: ") || strings.Contains(printed, "\x1b") {
		t.Errorf("%d lines were printed, of which the last is %q", len(lines), lines[len(lines)-1])
	}
	u.fails(exitNotFound, "no such call", "output", "aaaa1111", plum[:35]+"1")
}
