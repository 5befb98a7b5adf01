package testkit

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// CodexAPI starts a scripted Responses API. The newest prompt chooses the reply:
//
//	RUN: cmd          runs cmd in Codex's sandbox; one that takes over a few seconds outlives the turn
//	ESCALATE: cmd     asks the user, then runs cmd outside the sandbox
//	[plan], [ask]     in Plan mode, a plan; a question
//	[edit]            a patch that adds notes.txt, which needs the user in a read-only sandbox
//	[mcp]             calls the tool of [Home.AddMCP]
//	SPAWN             a subagent
//	THINK             reasoning, then a reply
//	SLOW, [slow]      a stream of 4 s; of 20 s
//	FAIL, [err400]    HTTP 400
//
// Anything else gets "Mock reply to: <prompt>", and a tool's result "The tool finished.". Each reply reports 1000
// tokens of input, 200 of them cached, and 50 of output. [API.Script] gives a prompt calls of your own.
func CodexAPI() *API {
	return newAPI("POST /v1/responses", func(a *API, w http.ResponseWriter, r *http.Request) {
		body := readJSON(r)
		if body.Get("text.format").IsObject() {
			streamCodex(newStream(w, r), []object{answer(`{"title":"Mock generated title"}`, "final_answer")}, 0)
			return
		}
		req := readCodexRequest(r.Header, body)
		if a.admit(req, r.Header, body.Get(`input.#(role=="user")#`).Raw).asResponsesAPI(w, r) {
			return
		}
		pace := paceOf(req)
		switch {
		case strings.Contains(req.Prompt, "FAIL"), keyword(req) == "err400":
			writeJSON(w, http.StatusBadRequest, object{"error": object{"message": "scripted failure"}})
			return
		case strings.Contains(req.Prompt, "SLOW"):
			pace = 4 * time.Second
		}
		items := codexReply(req, body)
		if next, ok := a.nextCall(req); ok {
			items = []object{next.forCodex(body)}
		}
		streamCodex(newStream(w, r), items, pace)
	})
}

func readCodexRequest(h http.Header, body gjson.Result) Request {
	req := Request{
		Conversation: h.Get("Thread-Id"), Subagent: h.Get("X-Openai-Subagent") != "",
		Model: body.Get("model").Str, History: []string{},
	}
	for _, item := range body.Get("input").Array() {
		if strings.HasSuffix(item.Get("type").Str, "call_output") {
			req.AfterTool, req.ToolResult = true, item.Get("output").Raw
			req.results++
		}
		// Codex sends its own context as the user's too, in tags.
		text := item.Get("content.#.text|@reverse|0").Str
		if item.Get("role").Str == "user" && !strings.HasPrefix(text, "<") {
			req.addPrompt(text)
		}
	}
	return req
}

func codexReply(req Request, body gjson.Result) []object {
	switch verb, cmd := command(req.Prompt); {
	case req.AfterTool:
		return []object{answer("The tool finished.", "final_answer")}
	case verb == "ESCALATE":
		args := object{"cmd": cmd, "sandbox_permissions": "require_escalated", "justification": "May I run this?"}
		return []object{call(body, "exec_command", args)}
	case verb != "":
		return []object{answer("Running it now.", "commentary"), call(body, "exec_command", object{"cmd": cmd})}
	case keyword(req) == "plan":
		return []object{answer("<proposed_plan>\n"+plan+"</proposed_plan>", "final_answer")}
	case keyword(req) == "ask":
		question := with(databaseQuestion, object{"id": "database"})
		delete(question, "multiSelect")
		return []object{call(body, "request_user_input", object{"questions": []object{question}})}
	case keyword(req) == "edit":
		patch := "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: notes.txt\n+hello\n*** End Patch\nEOF"
		return []object{call(body, "exec_command", object{"cmd": patch})}
	case keyword(req) == "mcp":
		return []object{call(body, "deploy", object{})}
	case strings.Contains(req.Prompt, "SPAWN"):
		return []object{call(body, "spawn_agent", object{"message": "Child task: count the files"})}
	case strings.Contains(req.Prompt, "THINK"):
		summary := []object{{"type": "summary_text", "text": "**Weighing options**"}}
		thought := object{
			"type":              "reasoning",
			"id":                "rs_" + rand.Text(),
			"summary":           summary,
			"encrypted_content": "bW9jaw==",
		}
		return []object{thought, answer("Thought about it.", "final_answer")}
	}
	return []object{answer(fmt.Sprintf("Mock reply to: %.200s", req.Prompt), "final_answer")}
}

func answer(text, phase string) object {
	return object{
		"type": "message", "role": "assistant", "id": "msg_" + rand.Text(), "phase": phase,
		"content": []object{{"type": "output_text", "text": text}},
	}
}

// call calls a tool, in the namespace where the request offers it.
func call(body gjson.Result, tool string, args object) object {
	item := object{
		"type":      "function_call",
		"id":        "fc_" + rand.Text(),
		"call_id":   "call_" + rand.Text(),
		"name":      tool,
		"arguments": jsonText(args),
	}
	for _, offered := range body.Get("[tools,input.#.tools]|@flatten:{\"deep\":true}").Array() {
		if offered.Get(`tools.#(name=="` + tool + `")`).Exists() {
			item["namespace"] = offered.Get("name").Str
		}
	}
	return item
}

func streamCodex(s stream, items []object, pace time.Duration) {
	id := "resp_" + rand.Text()
	s.send("response.created", object{"response": object{"id": id}})
	for i, item := range items {
		if content, ok := item["content"].([]object); ok {
			empty := with(item, object{"content": []object{}})
			s.send("response.output_item.added", object{"output_index": i, "item": empty})
			s.words(content[0]["text"].(string), pace, func(word string) {
				delta := object{"item_id": item["id"], "output_index": i, "content_index": 0, "delta": word}
				s.send("response.output_text.delta", delta)
			})
		}
		s.send("response.output_item.done", object{"output_index": i, "item": item})
	}
	usage := object{
		"input_tokens": 1000, "input_tokens_details": object{"cached_tokens": 200},
		"output_tokens": 50, "output_tokens_details": object{"reasoning_tokens": 10}, "total_tokens": 1050,
	}
	s.send("response.completed", object{"response": object{"id": id, "usage": usage}})
}
