package testkit

import (
	"crypto/rand"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// ClaudeAPI starts a scripted Messages API. The file tools work in repo. The newest prompt chooses the reply:
//
//	RUN: cmd                    runs cmd, unasked
//	BACKGROUND: cmd             the same, as a background task that outlives the turn
//	ESCALATE: cmd               runs cmd if Claude's permission mode, or the user, allows it
//	TOOL: name {json}           calls that tool
//	READ: path                  reads that file
//	[tool] [parallel] [big]     ls; thinking, ls and a Read; 40,000 lines of output
//	[env] [toolerr]             printenv; a Read that fails
//	[write] [edit] [ask]        `touch created.txt`, a Write of notes.txt and a question, which all need the user
//	[ask2]                      two questions, the second of several choices
//	[plan]                      in plan mode, writes a plan and asks to leave that mode
//	[mcp]                       calls the tool of [Home.AddMCP]
//	[agent] [agentwrite]        a subagent; one that needs the user
//	[slow] [md]                 a stream of 20 s; Markdown
//	[err400] [err401] [err529]  that HTTP status
//
// Anything else gets "Mock reply.", and a tool's result "Done with the tools.". Each reply reports 100 tokens of
// input, 30 of cache creation, 1000 of cache read and 20 of output. [API.Script] gives a prompt calls of your own.
func ClaudeAPI(repo string) *API {
	return newAPI("POST /v1/messages", func(a *API, w http.ResponseWriter, r *http.Request) {
		body := readJSON(r)
		req := readClaudeRequest(r.Header, body)
		blocks, pace := claudeSideReply(req, body), time.Duration(0)
		if blocks == nil {
			if a.refuseMessage(w, r, req, body) {
				return
			}
			blocks = a.scriptedOr(req, claudeReply(req, repo))
			if keyword(req) == "plan" {
				blocks = append(writePlan(body.Raw), blocks...)
			}
			pace = paceOf(req)
		}
		w.Header().Set("Request-Id", "req_"+rand.Text())
		message := claudeMessage(req.Model, blocks)
		if body.Get("stream").Bool() {
			streamClaude(newStream(w, r), message, blocks, pace)
		} else {
			writeJSON(w, http.StatusOK, message)
		}
	})
}

// refuseMessage records a step that came to the Messages API, and reports whether it has answered with a failure.
func (a *API) refuseMessage(w http.ResponseWriter, r *http.Request, req Request, body gjson.Result) bool {
	heard := body.Get(`messages.#(role!="assistant")#`).Raw
	if a.admit(req, r.Header, heard).asMessagesAPI(w) {
		return true
	}
	status, kind := claudeFailure(req)
	if status != 0 {
		writeMessagesError(w, status, kind, "scripted failure")
	}
	return status != 0
}

// statusOverloaded is the Messages API's own.
const statusOverloaded = 529

func writeMessagesError(w http.ResponseWriter, status int, kind, message string) {
	writeJSON(w, status, object{"type": "error", "error": object{"type": kind, "message": message}})
}

// scriptedOr returns the next call of the prompt's [API.Script] or, without one, the usual reply.
func (a *API) scriptedOr(req Request, usual []object) []object {
	if next, ok := a.nextCall(req); ok {
		return []object{use(next.Tool, next.Input.(object))}
	}
	return usual
}

// paceOf returns the time over which the reply to a request is spread.
func paceOf(req Request) time.Duration {
	if keyword(req) == "slow" {
		return slowPace
	}
	return 0
}

var (
	reminder  = regexp.MustCompile(`(?s)<system-reminder>.*?</system-reminder>`)
	bracketed = regexp.MustCompile(`\[(\w+)\]`)
)

func readClaudeRequest(h http.Header, body gjson.Result) Request {
	req := Request{
		Conversation: h.Get("X-Claude-Code-Session-Id"), Subagent: h.Get("X-Claude-Code-Agent-Id") != "",
		Model: body.Get("model").Str, History: []string{},
	}
	for _, message := range body.Get("messages").Array() {
		content := message.Get("content")
		switch message.Get("role").Str {
		case "assistant": // the prompt has been answered
			req.AfterTool, req.ToolResult, req.Notice = false, "", true
		case "user":
			// A prompt that follows a refused call comes in the same message, after its result.
			if result := content.Get(`#(type=="tool_result")`); result.Exists() {
				req.AfterTool, req.ToolResult, req.Notice = true, result.Get("content").Raw, false
				req.results++
			}
			texts := content.Get(`#(type=="text")#.text`)
			if content.Type == gjson.String {
				texts = content
			}
			for _, text := range texts.Array() {
				typed := strings.TrimSpace(reminder.ReplaceAllString(text.Str, ""))
				if typed != "" && !strings.Contains(typed, "<task-notification>") {
					req.addPrompt(typed)
				}
			}
			for _, data := range content.Get(`#(type=="image")#.source.data`).Array() {
				req.Images = append(req.Images, len(data.Str))
			}
		}
	}
	return req
}

// claudeSideReply answers the calls that the CLI makes for itself. It returns nil for a step of the conversation.
func claudeSideReply(req Request, body gjson.Result) []object {
	switch format := body.Get("output_config.format").Raw + body.Get("output_format").Raw; {
	case strings.Contains(format, `"title"`):
		return []object{say(`{"title":"Mock generated title"}`)}
	case strings.Contains(format, `"name"`):
		return []object{say(`{"name":"mock-generated-name"}`)}
	case strings.HasPrefix(req.Prompt, "CRITICAL: Respond with TEXT ONLY"):
		return []object{say("<analysis>ok</analysis>\n<summary>Mock summary of the earlier conversation.</summary>")}
	case strings.HasPrefix(req.Prompt, "[SUGGESTION"):
		return []object{say("")}
	case body.Get("tools.#").Int() == 0:
		return []object{say("ok")}
	}
	return nil
}

// keyword returns the word in brackets that chooses the first reply to a prompt, or "".
func keyword(req Request) string {
	match := bracketed.FindStringSubmatch(req.Prompt)
	if match == nil || req.AfterTool || req.Notice {
		return ""
	}
	return match[1]
}

func claudeFailure(req Request) (status int, kind string) {
	switch keyword(req) {
	case "err400":
		return http.StatusBadRequest, "invalid_request_error"
	case "err401":
		return http.StatusUnauthorized, "authentication_error"
	case "err529":
		return statusOverloaded, "overloaded_error"
	}
	return 0, ""
}

func claudeReply(req Request, repo string) []object {
	if req.AfterTool {
		return []object{say("Done with the tools.")}
	}
	if verb, cmd := command(req.Prompt); verb != "" && !req.Notice {
		if verb != "ESCALATE" {
			cmd = allowedRunner + " '" + strings.ReplaceAll(cmd, "'", `'\''`) + "'"
		}
		input := object{"command": cmd, "description": "Run a command", "run_in_background": verb == "BACKGROUND"}
		return []object{use("Bash", input)}
	}
	if path, ok := strings.CutPrefix(req.Prompt, "READ: "); ok && !req.Notice {
		return []object{use("Read", object{"file_path": path})}
	}
	if call, ok := strings.CutPrefix(req.Prompt, "TOOL: "); ok && !req.Notice {
		name, input, _ := strings.Cut(call, " ")
		fields, _ := gjson.Parse(input).Value().(object) // without them, the tool says what it lacks
		return []object{use(name, fields)}
	}
	return keywordReply(keyword(req), repo)
}

func keywordReply(keyword, repo string) []object {
	ls := bash("ls", "List files")
	switch keyword {
	case "tool":
		return []object{say("Listing the files."), ls}
	case "parallel":
		thought := object{"type": "thinking", "thinking": "Two things to look at.", "signature": "bW9jaw=="}
		read := use("Read", object{"file_path": filepath.Join(repo, "README.md")})
		return []object{thought, say("Checking both."), ls, read}
	case "big":
		return []object{bash("seq 1 40000", "Large output")}
	case "env":
		return []object{bash(allowedRunner+" printenv", "Show environment")}
	case "toolerr":
		return []object{use("Read", object{"file_path": filepath.Join(repo, "missing.txt")})}
	case "write":
		return []object{bash("touch created.txt", "Create a file")}
	case "edit":
		return []object{use("Write", object{"file_path": filepath.Join(repo, "notes.txt"), "content": "hello\n"})}
	case "ask":
		return []object{use("AskUserQuestion", object{"questions": []object{databaseQuestion}})}
	case "ask2":
		return []object{use("AskUserQuestion", object{"questions": []object{databaseQuestion, featuresQuestion}})}
	case "plan":
		return []object{use("ExitPlanMode", object{})}
	case "mcp":
		return []object{use("mcp__shop__deploy", object{})}
	case "agent", "agentwrite":
		task := object{
			"description":   "Survey the repo",
			"subagent_type": "general-purpose",
			"prompt":        "[tool] list the files",
		}
		if keyword == "agentwrite" {
			task["prompt"] = "[write] make the file"
		}
		return []object{say("Delegating."), use("Agent", task)}
	case "slow":
		return []object{say(strings.Repeat("slow ", 200))}
	case "md":
		return []object{say("# Plan\n\n- **bold** item\n- 日本語 and émoji 🎉\n\n```go\nfunc main() {}\n```\n")}
	}
	return []object{say("Mock reply.")}
}

const plan = "# Drop the old tables\n\n1. Copy the rows.\n2. Drop the tables.\n"

var (
	databaseQuestion = object{
		"question": "Which database?", "header": "DB", "multiSelect": false,
		"options": []object{{"label": "SQLite", "description": "File"}, {"label": "Postgres", "description": "Server"}},
	}
	featuresQuestion = object{
		"question": "Which features?", "header": "Features", "multiSelect": true,
		"options": []object{
			{"label": "Search", "description": "Full text"},
			{"label": "Export", "description": "As CSV"},
			{"label": "Audit", "description": "A log of changes"},
		},
	}
)

var planFile = regexp.MustCompile(`/[\w./-]+/plans/[\w-]+\.md`)

// writePlan saves the plan where the request says that the CLI looks for it.
func writePlan(request string) []object {
	file := planFile.FindString(request)
	if file == "" {
		return nil
	}
	return []object{use("Write", object{"file_path": file, "content": plan})}
}

var commandPrompt = regexp.MustCompile(`(?s)\b(RUN|BACKGROUND|ESCALATE): (.+)`)

// command splits a prompt that asks for a shell command.
func command(prompt string) (verb, cmd string) {
	if match := commandPrompt.FindStringSubmatch(prompt); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

func say(text string) object { return object{"type": "text", "text": text} }

func use(tool string, input object) object {
	return object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": tool, "input": input}
}

func bash(cmd, description string) object {
	return use("Bash", object{"command": cmd, "description": description})
}

func claudeMessage(model string, blocks []object) object {
	stop := "end_turn"
	if blocks[len(blocks)-1]["type"] == "tool_use" {
		stop = "tool_use"
	}
	return object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": model,
		"content": blocks, "stop_reason": stop, "stop_sequence": nil, "usage": claudeUsage(20),
	}
}

func claudeUsage(output int) object {
	return object{
		"input_tokens":                100,
		"cache_creation_input_tokens": 30,
		"cache_read_input_tokens":     1000,
		"output_tokens":               output,
		"cache_creation":              object{"ephemeral_5m_input_tokens": 30, "ephemeral_1h_input_tokens": 0},
	}
}

func streamClaude(s stream, message object, blocks []object, pace time.Duration) {
	empty := with(message, object{"content": []object{}, "stop_reason": nil, "usage": claudeUsage(1)})
	s.send("message_start", object{"message": empty})
	for i, block := range blocks {
		start := func(blank object) {
			s.send("content_block_start", object{"index": i, "content_block": with(block, blank)})
		}
		delta := func(kind, field string, value any) {
			s.send("content_block_delta", object{"index": i, "delta": object{"type": kind, field: value}})
		}
		switch block["type"] {
		case "text":
			start(object{"text": ""})
			s.words(block["text"].(string), pace, func(word string) { delta("text_delta", "text", word) })
		case "thinking":
			start(object{"thinking": "", "signature": ""})
			delta("thinking_delta", "thinking", block["thinking"])
			delta("signature_delta", "signature", block["signature"])
		default:
			start(object{"input": object{}})
			delta("input_json_delta", "partial_json", jsonText(block["input"]))
		}
		s.send("content_block_stop", object{"index": i})
	}
	s.send("message_delta", object{
		"delta": object{"stop_reason": message["stop_reason"], "stop_sequence": nil},
		"usage": object{"output_tokens": 20},
	})
	s.send("message_stop", object{})
}
