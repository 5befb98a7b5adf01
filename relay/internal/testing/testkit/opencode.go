package testkit

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"commander/shared/testtool"
)

// OpenCodeModel is the model that a home's OpenCode starts with, and OpenCodeOtherModel another that it has.
const (
	OpenCodeModel      = "anthropic/claude-sonnet-4-5"
	OpenCodeOtherModel = "anthropic/claude-haiku-4-5"
)

// addOpenCode makes the pinned OpenCode ready to answer a prompt. Unlike a fresh one, it asks before it writes.
func (h *Home) addOpenCode() error {
	h.OpenCodeRoot = filepath.Join(h.Dir, ".local", "share", "opencode")
	h.OpenCode = OpenCodeAPI(h.Repo)
	h.Env = slices.Clip(append(h.Env,
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true", // it tries to install a package for plugins at each start
	))
	// The last rule that matches wins, so their order matters.
	config := fmt.Sprintf(`{
  "model": %q,
  "enabled_providers": ["anthropic"],
  "provider": {"anthropic": {"options": {"baseURL": "%s/v1"}}},
  "permission": {"edit": "ask", "bash": {"*": "ask", "ls": "allow", "seq *": "allow", "%s *": "allow"}}
}`, OpenCodeModel, h.OpenCode.URL, allowedRunner)
	program, err := testtool.Path("opencode")
	if err != nil {
		return err
	}
	return errors.Join(
		write(filepath.Join(h.Dir, ".config", "opencode"), "opencode.json", config),
		os.Symlink(program, filepath.Join(h.Dir, "bin", "opencode")),
	)
}

// OpenCodeAPI is [ClaudeAPI] with OpenCode's tools. It lacks [plan] and [mcp], and BACKGROUND is as RUN. A request's
// Conversation is OpenCode's own id. The calls of an [API.Script] are passed on as they are.
func OpenCodeAPI(repo string) *API {
	return newAPI("POST /v1/messages", func(a *API, w http.ResponseWriter, r *http.Request) {
		body := readJSON(r)
		req := readClaudeRequest(r.Header, body)
		req.Conversation = r.Header.Get("X-Session-Id")
		req.Subagent = r.Header.Get("X-Parent-Session-Id") != ""

		blocks, pace := []object{say("Mock generated title")}, time.Duration(0)
		if body.Get("tools.#").Int() > 0 {
			if a.refuseMessage(w, r, req, body) {
				return
			}
			usual := inOpenCodeTools(claudeReply(req, repo))
			blocks, pace = a.scriptedOr(req, usual), paceOf(req)
		}
		streamClaude(newStream(w, r), claudeMessage(req.Model, blocks), blocks, pace)
	})
}

// inOpenCodeTools turns the calls of Claude's tools among blocks into those of OpenCode's.
func inOpenCodeTools(blocks []object) []object {
	for i, block := range blocks {
		input, _ := block["input"].(object)
		switch block["name"] {
		case "Bash":
			blocks[i] = use("bash", object{"command": input["command"], "description": input["description"]})
		case "Read":
			blocks[i] = use("read", object{"filePath": input["file_path"]})
		case "Write":
			blocks[i] = use("write", object{"filePath": input["file_path"], "content": input["content"]})
		case "Agent":
			kind := strings.TrimSuffix(input["subagent_type"].(string), "-purpose")
			blocks[i] = use("task", with(input, object{"subagent_type": kind}))
		case "AskUserQuestion":
			var questions []object
			for _, q := range input["questions"].([]object) {
				questions = append(questions, object{
					"question": q["question"], "header": q["header"],
					"options": q["options"], "multiple": q["multiSelect"],
				})
			}
			blocks[i] = use("question", object{"questions": questions})
		}
	}
	return blocks
}
