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

	"github.com/tidwall/gjson"

	"commander/shared/testtool"
)

// GeminiModel is the model that a home's Gemini CLI starts with, and GeminiOtherModel another that it has.
const (
	GeminiModel      = "gemini-3.8-flash"
	GeminiOtherModel = "gemini-3.1-pro-preview"
)

// addGemini makes the pinned Gemini CLI ready to answer a prompt. It trusts the home's repository.
func (h *Home) addGemini() error {
	h.GeminiRoot = filepath.Join(h.Dir, ".gemini")
	h.Gemini = GeminiAPI(h.Repo)
	h.Env = slices.Clip(append(h.Env,
		"GEMINI_API_KEY=dummy",
		"GOOGLE_GEMINI_BASE_URL="+h.Gemini.URL,
		"METADATA_SERVER_DETECTION=none",
	))
	settings := object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":  object{"usageStatisticsEnabled": false},
		"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"model":    object{"name": GeminiModel},
	}
	policy := fmt.Sprintf(`[[rule]]
toolName = "run_shell_command"
commandPrefix = ["ls", "seq", %q]
decision = "allow"
priority = 100
allowRedirection = true
`, allowedRunner)
	program, err := testtool.Path("gemini")
	if err != nil {
		return err
	}
	return errors.Join(
		write(h.GeminiRoot, "settings.json", jsonText(settings)),
		write(h.GeminiRoot, "trustedFolders.json", jsonText(object{h.Repo: "TRUST_FOLDER"})),
		write(filepath.Join(h.GeminiRoot, "policies"), "scripted.toml", policy),
		os.Symlink(program, filepath.Join(h.Dir, "bin", "gemini")),
	)
}

// GeminiAPI is [ClaudeAPI] with Gemini CLI's tools. It lacks [mcp], and [plan] needs plan mode. "SAY: text" gets that
// text in one chunk. A request names no Conversation. Each reply reports 1000 tokens of input, 200 of them cached,
// 40 of output and 10 of thought.
func GeminiAPI(repo string) *API {
	return newAPI("POST /v1beta/models/{call}", func(a *API, w http.ResponseWriter, r *http.Request) {
		body := readJSON(r)
		model, method, _ := strings.Cut(r.PathValue("call"), ":")
		if method == "countTokens" {
			writeJSON(w, http.StatusOK, object{"totalTokens": 100})
			return
		}
		req := readGeminiRequest(model, body)
		parts := geminiSideReply(body)
		if parts == nil {
			if a.admit(req, r.Header, body.Get(`contents.#(role!="model")#`).Raw).asGeminiAPI(w) {
				return
			}
			if status, _ := claudeFailure(req); status != 0 {
				writeJSON(w, status, object{"error": object{"code": status, "message": "scripted failure"}})
				return
			}
			parts = a.geminiReply(req, repo)
		}
		if method == "generateContent" {
			writeJSON(w, http.StatusOK, geminiChunk(model, parts, true))
			return
		}
		streamGemini(newStream(w, r), req, parts)
	})
}

func readGeminiRequest(model string, body gjson.Result) Request {
	req := Request{Model: model, History: []string{}}
	req.Subagent = body.Get(`tools.0.functionDeclarations.#(name=="complete_task")`).Exists()
	for _, content := range body.Get(`contents.#(role=="user")#`).Array() {
		for _, part := range content.Get("parts").Array() {
			text := strings.TrimSpace(part.Get("text").Str)
			isGeminisOwn := strings.HasPrefix(text, "<session_context>") || strings.HasPrefix(text, "User has manually")
			switch {
			case part.Get("functionResponse").Exists():
				req.AfterTool, req.ToolResult = true, part.Get("functionResponse.response").Raw
				req.results++
			case part.Get("inlineData").Exists():
				req.Images = append(req.Images, len(part.Get("inlineData.data").Str))
			case text != "" && !isGeminisOwn:
				req.addPrompt(text)
			}
		}
	}
	return req
}

// geminiSideReply answers the calls that the CLI makes for itself. It returns nil for a step of the conversation.
func geminiSideReply(body gjson.Result) []object {
	switch {
	case body.Get("generationConfig.responseJsonSchema").Exists(): // which model to use, or whether it is in a loop
		return []object{{"text": `{"complexity_reasoning":"ok","complexity_score":1}`}}
	case body.Get("tools.0.functionDeclarations.#").Int() > 0:
		return nil
	case strings.Contains(body.Get("systemInstruction").Raw, "state_snapshot"):
		return []object{{"text": "<state_snapshot>Mock summary.</state_snapshot>"}}
	}
	return []object{{"text": "Mock generated title"}}
}

func (a *API) geminiReply(req Request, repo string) (parts []object) {
	if next, ok := a.nextCall(req); ok {
		return []object{geminiCall(next.Tool, next.Input.(object))}
	}
	switch {
	case req.Subagent && req.AfterTool:
		return []object{geminiCall("complete_task", object{"result": object{"response": "Subagent finished."}})}
	case strings.Contains(req.Prompt, "[plan]") && req.results == 0:
		return []object{geminiCall("write_file", object{"file_path": "plan.md", "content": plan})}
	case strings.Contains(req.Prompt, "[plan]") && req.results == 1:
		return []object{geminiCall("exit_plan_mode", object{"plan_filename": "plan.md"})}
	case strings.HasPrefix(req.Prompt, "SAY: "):
		return []object{{"text": strings.TrimPrefix(req.Prompt, "SAY: ")}}
	case keyword(req) == "slow": // numbered, or the CLI would take it for a loop
		for i := range 200 {
			parts = append(parts, object{"text": fmt.Sprintf("slow slow %d ", i)})
		}
		return parts
	}
	for _, block := range claudeReply(req, repo) {
		parts = append(parts, inGeminiParts(block)...)
	}
	return parts
}

func geminiCall(name string, args object) object {
	return object{"functionCall": object{"name": name, "args": args}}
}

// inGeminiParts translates a block of Claude's reply.
func inGeminiParts(block object) (parts []object) {
	input, _ := block["input"].(object)
	switch block["name"] {
	case "Bash":
		args := object{"command": input["command"], "is_background": input["run_in_background"] == true}
		return []object{geminiCall("run_shell_command", args)}
	case "Read":
		return []object{geminiCall("read_file", input)}
	case "Write":
		return []object{geminiCall("write_file", input)}
	case "Agent":
		return []object{geminiCall("invoke_agent", object{"agent_name": "generalist", "prompt": input["prompt"]})}
	case "AskUserQuestion":
		var questions []object
		for _, q := range input["questions"].([]object) {
			questions = append(questions, with(q, object{"type": "choice"}))
		}
		return []object{geminiCall("ask_user", object{"questions": questions})}
	}
	if thought, ok := block["thinking"].(string); ok {
		return []object{{"text": "**Thinking** " + thought, "thought": true}}
	}
	text, _ := block["text"].(string)
	for _, word := range strings.SplitAfter(text, " ") {
		parts = append(parts, object{"text": word})
	}
	return parts
}

func geminiChunk(model string, parts []object, isLast bool) object {
	candidate := object{"content": object{"role": "model", "parts": parts}}
	chunk := object{"candidates": []object{candidate}, "modelVersion": model}
	if isLast {
		candidate["finishReason"] = "STOP"
		chunk["usageMetadata"] = object{
			"promptTokenCount": 1000, "cachedContentTokenCount": 200,
			"candidatesTokenCount": 40, "thoughtsTokenCount": 10, "totalTokenCount": 1050,
		}
	}
	return chunk
}

func streamGemini(s stream, req Request, parts []object) {
	for i, part := range parts {
		isLast := i == len(parts)-1
		s.sendData(geminiChunk(req.Model, []object{part}, isLast))
		s.pause(paceOf(req) / time.Duration(len(parts)))
	}
}
