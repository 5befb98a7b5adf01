package appserver

import (
	"encoding/json"
	"slices"
	"strings"

	"commander/relay/internal/agent/driver"
)

// bulky are the notifications that Codex is asked not to send. The items have the same in the end.
var bulky = []string{
	"item/commandExecution/outputDelta", "item/fileChange/outputDelta", "item/fileChange/patchUpdated",
	"turn/diff/updated",
}

// ignored are the starts of the notifications that a chat has no use for.
var ignored = append([]string{
	"thread/", "account/", "app/", "hook/", "mcpServer/", "model/", "modelProvider/", "project/", "remoteControl/",
	"skills/", "fs/", "autoApprovalReview/", "item/autoApprovalReview/", "item/commandExecution/terminalInteraction",
	"item/mcpToolCall/progress", "turn/moderationMetadata", "deprecationNotice", "configWarning",
}, bulky...)

func isIgnored(method string) bool {
	return slices.ContainsFunc(ignored, func(start string) bool { return strings.HasPrefix(method, start) })
}

// notice is a notification. Each method sets only its own fields.
type notice struct {
	ThreadID  string
	Turn      turnNews
	Item      item
	Delta     string
	Plan      []struct{ Step, Status string }
	RequestID json.RawMessage
	Message   string
	Error     failure
	WillRetry bool

	ThreadSettings settings
}

func (s *session) Hear(line []byte) error {
	return s.rpc.Hear(line, func(c driver.Call) error {
		if c.IsRequest() {
			return s.ask(c)
		}
		handle := handlers[c.Method]
		if handle == nil && isIgnored(c.Method) {
			return nil
		}
		if handle == nil {
			return driver.UnknownError(c.Method)
		}
		var n notice
		if err := driver.Decode(c.Params, &n); err != nil {
			return err
		}
		if n.ThreadID != "" && n.ThreadID != s.thread {
			s.hearSubagent(c.Method, n)
			return nil
		}
		return handle(s, n)
	})
}

var handlers = map[string]func(*session, notice) error{
	"turn/started":      (*session).turnStarted,
	"turn/completed":    (*session).turnCompleted,
	"turn/plan/updated": (*session).planUpdated,
	"error":             (*session).erred,
	"warning":           (*session).warned,
	"guardianWarning":   (*session).warned,

	"item/started":                    (*session).itemStarted,
	"item/completed":                  (*session).itemCompleted,
	"item/agentMessage/delta":         (*session).streamText,
	"item/plan/delta":                 (*session).streamText,
	"item/reasoning/textDelta":        (*session).streamThinking,
	"item/reasoning/summaryTextDelta": (*session).streamThinking,
	"item/reasoning/summaryPartAdded": (*session).streamThinking,

	"serverRequest/resolved":  (*session).resolved,
	"thread/settings/updated": (*session).settingsUpdated,
}

// hearSubagent keeps only what a subagent's requests need, and whether it is at work.
func (s *session) hearSubagent(method string, n notice) {
	switch method {
	case "turn/started":
		s.subagents[n.ThreadID] = n.Turn.ID
	case "turn/completed":
		delete(s.subagents, n.ThreadID)
		s.reportOutcome()
	case "item/started":
		if tool, isCall := n.Item.tool(); isCall {
			s.calls[tool.ID] = &call{tool: tool}
		}
	case "item/completed":
		delete(s.calls, n.Item.ID)
	case "serverRequest/resolved":
		_ = s.resolved(n) // it never fails
	}
}
