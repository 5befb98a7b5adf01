package apitest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/shared/transcript"
)

// Transcript is a made-up conversation of Claude Code's, in which the agent edits files.
type Transcript struct {
	ID  string
	cwd string
	t   testing.TB

	records bytes.Buffer
	parent  any
}

// NewTranscript starts a conversation in a folder.
func NewTranscript(t testing.TB, cwd string) *Transcript {
	return &Transcript{ID: uuid.NewString(), cwd: cwd, t: t}
}

func (c *Transcript) add(kind string, message Body, more Body) (id string) {
	id = uuid.NewString()
	message["role"] = kind
	record := Body{
		"type": kind, "uuid": id, "parentUuid": c.parent, "sessionId": c.ID, "cwd": c.cwd, "message": message,
		"timestamp": time.Now().UTC().Format(time.RFC3339Nano),
	}
	maps.Copy(record, more)
	if err := json.NewEncoder(&c.records).Encode(record); err != nil {
		c.t.Fatal(err)
	}
	c.parent = id
	return id
}

// Prompt adds what the user asks.
func (c *Transcript) Prompt(text string) *Transcript {
	c.add("user", Body{"content": text}, nil)
	return c
}

// Call adds a call that succeeds, and returns its message's id. detail is what the CLI notes beside the result.
func (c *Transcript) Call(tool string, input, detail Body) (messageID string) {
	call := "toolu_" + rand.Text()
	messageID = c.add("assistant", Body{
		"id":      "msg_" + rand.Text(),
		"model":   "claude-sonnet-4-5",
		"usage":   Body{"input_tokens": 100, "output_tokens": 10},
		"content": []Body{{"type": "tool_use", "id": call, "name": tool, "input": input}},
	}, nil)
	result := Body{"type": "tool_result", "tool_use_id": call, "content": "Done."}
	c.add("user", Body{"content": []Body{result}}, Body{"toolUseResult": detail})
	return messageID
}

// Write adds a call that writes a whole file, whose path starts in the conversation's folder.
func (c *Transcript) Write(path, content string) (messageID string) {
	return c.Call("Write", Body{"file_path": filepath.Join(c.cwd, path), "content": content}, nil)
}

// Edit adds a call that replaces some text.
func (c *Transcript) Edit(path, old, text string) (messageID string) {
	return c.Call("Edit", Body{"file_path": filepath.Join(c.cwd, path), "old_string": old, "new_string": text}, nil)
}

// Save writes the conversation under a root, and returns the file.
func (c *Transcript) Save(root string) string {
	c.t.Helper()
	path := filepath.Join(root, "projects", transcript.Population(c.cwd), c.ID+".jsonl")
	WriteFile(c.t, path, c.records.String())
	return path
}

// WriteFile writes a file, and the folders that lead to it.
func WriteFile(t testing.TB, path, content string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// ReadFile returns a file's text.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	return string(must(t, func() ([]byte, error) { return os.ReadFile(path) }))
}

// Rescan returns once the index is level with the disks.
func (c Client) Rescan() {
	c.T.Helper()
	Eventually(c.T, func() string {
		if !c.Do("POST /api/admin/rescan", nil).Get("done").Bool() {
			return "the scan is not done"
		}
		return ""
	})
}

// Run adds a command and what it printed, and returns the id of the call's message.
func (c *Transcript) Run(command, output string) (messageID string) {
	call := Body{"type": "tool_use", "id": "toolu_" + transcript.Digest(c.ID, command), "name": "Bash"}
	call["input"] = Body{"command": command}
	messageID = c.add("assistant", Body{"content": []Body{call}}, nil)
	c.add("user", Body{"content": []Body{{"type": "tool_result", "tool_use_id": call["id"], "content": output}}}, nil)
	return messageID
}
