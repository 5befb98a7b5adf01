//go:build faults

package faulttest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/testing/must"
	"commander/shared/transcript"
)

// tokensPerTurn is the output that each reply is billed for.
const tokensPerTurn = 7

// conversation is what the test knows to be true of one.
type conversation struct {
	id     string
	data   []byte
	turns  int
	purged bool
}

func (w *world) path(c *conversation) string {
	return "projects/" + transcript.Population(w.home.Repo) + "/" + c.id + ".jsonl"
}

func (w *world) file(c *conversation) string { return filepath.Join(w.home.ClaudeRoot, w.path(c)) }

func (c *conversation) word(turn int) string { return fmt.Sprintf("word%sx%dx", c.id[:8], turn) }

// talk appends a turn, in two writes that split it anywhere.
func (w *world) talk(c *conversation) {
	c.turns++
	record := func(kind string, message body) []byte {
		line := must.Get(json.Marshal(body{
			"type":         kind,
			"uuid":         uuid.NewString(),
			"sessionId":    c.id,
			"cwd":          w.home.Repo,
			"entrypoint":   "cli",
			"promptSource": "typed",
			"timestamp":    time.Now().UTC(),
			"message":      message,
		}))
		return append(line, '\n')
	}
	turn := slices.Concat(
		record("user", body{"role": "user", "content": c.word(c.turns)}),
		record("assistant", body{
			"id":      "msg_" + uuid.NewString(),
			"role":    "assistant",
			"model":   "m",
			"usage":   body{"input_tokens": 1, "output_tokens": tokensPerTurn},
			"content": []body{{"type": "text", "text": strings.Repeat(uuid.NewString()+" ", w.rng.IntN(500))}},
		}))
	must.Succeed(w.t, os.MkdirAll(filepath.Dir(w.file(c)), 0o700))
	f := must.Get(os.OpenFile(w.file(c), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer f.Close()
	cut := w.rng.IntN(len(turn))
	must.Get(f.Write(turn[:cut]))
	w.pause(8)
	must.Get(f.Write(turn[cut:]))
	c.data = append(c.data, turn...)
}

func (w *world) begin() {
	c := &conversation{id: uuid.NewString()}
	w.conversations = append(w.conversations, c)
	w.talk(c)
}

func (w *world) kept() []*conversation {
	return slices.DeleteFunc(slices.Clone(w.conversations), func(c *conversation) bool { return c.purged })
}
