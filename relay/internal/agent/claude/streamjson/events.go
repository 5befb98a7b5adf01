package streamjson

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/agent/driver"
	"commander/shared/transcript"
)

// event is a line of the CLI's output. Each type sets only its own fields.
type event struct {
	Type           string `json:"type"`
	Subtype        string `json:"subtype"`
	UUID           string `json:"uuid"`
	Timestamp      string `json:"timestamp"`
	Parent         string `json:"parent_tool_use_id"` // set in a subagent's events
	SessionID      string `json:"session_id"`
	Model          string `json:"model"`
	PermissionMode string `json:"permissionMode"`

	Message       json.RawMessage `json:"message"`
	ToolResult    json.RawMessage `json:"tool_use_result"`
	IsAPIError    bool            `json:"is_api_error_message"`
	CommandOutput string          `json:"local_command_source"`
	Command       struct {
		Name string `json:"command"`
		Args string `json:"args"`
	} `json:"local_command_run"`

	Stream struct {
		Type  string `json:"type"`
		Delta struct {
			Text     string `json:"text"`
			Thinking string `json:"thinking"`
		} `json:"delta"`
	} `json:"event"`

	IsError        bool     `json:"is_error"`
	TerminalReason string   `json:"terminal_reason"`
	StartupFailure string   `json:"startup_failure_reason"`
	Turns          int      `json:"num_turns"`
	Errors         []string `json:"errors"`
	Result         string   `json:"result"`
	APIStatus      int      `json:"api_error_status"`

	Limits Limits `json:"rate_limit_info"`

	Prompt string `json:"command_uuid"`
	State  string `json:"state"`

	Tasks       []task `json:"tasks"`
	Summary     string `json:"summary"`
	Attempt     int    `json:"attempt"`
	MaxRetries  int    `json:"max_retries"`
	ErrorStatus int    `json:"error_status"`

	RequestID string   `json:"request_id"`
	Request   ask      `json:"request"`
	Response  response `json:"response"`
}

// task is something that runs in the background.
type task struct {
	Type string `json:"task_type"`
}

func (s *session) Hear(line []byte) error {
	var e event
	if err := driver.Decode(line, &e); err != nil {
		return err
	}
	if e.Parent != "" { // it has a transcript of its own
		return nil
	}
	switch e.Type {
	case "stream_event":
		s.stream(e)
	case "assistant", "user":
		s.message(e)
	case "system":
		s.system(e)
	case "command_lifecycle":
		s.progress(e.Prompt, e.State)
	case "result":
		s.result(e)
	case "control_request":
		return s.open(e.RequestID, e.Request)
	case "control_cancel_request":
		s.chat.Withdraw(driver.Is(e.RequestID))
	case "control_response":
		if then := s.awaited[e.Response.RequestID]; then != nil {
			delete(s.awaited, e.Response.RequestID)
			then(e.Response)
		}
	case "rate_limit_event":
		s.chat.Allow(e.Limits.Allowances(time.Now()))
	case "conversation_reset", "tool_progress", "tool_use_summary", "auth_status", "keep_alive":
	default:
		return driver.UnknownError(e.Type)
	}
	return nil
}

func (s *session) stream(e event) {
	if e.Stream.Type == "message_start" {
		s.chat.Retract() // of a stream that broke, and is being retried
	}
	s.chat.Stream(e.Stream.Delta.Text, e.Stream.Delta.Thinking)
}

// message gives an event the names that the transcript has for the same record.
func (s *session) message(e event) {
	record := object{
		"type":              e.Type,
		"uuid":              e.UUID,
		"timestamp":         e.Timestamp,
		"message":           e.Message,
		"isApiErrorMessage": e.IsAPIError,
	}
	if e.ToolResult != nil {
		record["toolUseResult"] = e.ToolResult
	}
	if e.CommandOutput != "" {
		record["type"] = "system"
		record["subtype"] = "local_command"
		record["content"] = e.CommandOutput
	}
	m, ok := parse(record)
	// Prompts were shown when they were sent. What looks like one here is the CLI's own, such as a skill's text.
	if !ok || m.Role == transcript.RoleUser {
		return
	}
	s.chat.Show(m)
	if e.Command.Name == "model" && strings.HasPrefix(m.Text, "Set model to") {
		s.switched(driver.Settings{Model: strings.TrimSpace(e.Command.Args)})
	}
}

func (s *session) system(e event) {
	switch e.Subtype {
	case "init":
		s.begin(e)
	case "status":
		s.switched(driver.Settings{Mode: e.PermissionMode})
	case "background_tasks_changed": // a command, such as a dev server, is no work of the model's
		s.delegating = slices.Contains(e.Tasks, task{"local_agent"})
	case "task_notification":
		if e.Summary != "" {
			s.chat.Show(driver.Remark(transcript.EventNotice, e.Summary))
		}
	case "api_retry":
		s.showRetry(e)
	}
}
