package apitest

import (
	"path/filepath"
	"strings"
	"testing"

	"commander/shared/transcript"
)

func toolOutput(t *testing.T, c Client, p project) {
	root := p.claudeRoot(c)
	conversation := NewTranscript(t, p.dir).Prompt("Why does it deadlock?")
	side := filepath.Join(root, "projects", transcript.Population(p.dir), conversation.ID, "tool-results", "b1.txt")
	WriteFile(t, side, strings.Repeat("ok\n", 100_000)+"fatal: deadlock in 数据库\n")
	spilled := conversation.Run("make test", "Output too large. Full output saved to: "+side)
	short := conversation.Run("make vet", "possible deadlock")
	p.stage(c, conversation)

	search := "/api/transcripts/search?project=" + p.id + "&q=deadlock"
	Expect(t, c.Get(search), "hits.#.role", `["user"]`)
	first := c.Get(search + "&tools=1&limit=2")
	Expect(t, first, "hits.#.role", `["user","tool"]`, "hits.1.messageId", short, "complete", "true")
	Expect(t, c.Get(search+"&tools=1&cursor="+first.Get("nextCursor").Str),
		"hits.#", "1", "hits.0.messageId", spilled, "hits.0.line", "100001", "nextCursor", "null")
	Expect(t, c.Get(search+"+%E6%95%B0%E6%8D%AE&role=tool"), "hits.#", "1", "hits.0.tool", "Bash")
	Expect(t, c.Get("/api/claude-sessions/"+conversation.ID+"/tool-output?q=deadlock&length=40&messageId="+spilled),
		"text", "fatal: deadlock in 数据库\n", "line", "100001", "matched", "true")
}
