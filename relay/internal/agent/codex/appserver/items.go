package appserver

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/google/uuid"
	"github.com/kballard/go-shellquote"

	"commander/relay/internal/agent/driver"
	"commander/shared/transcript"
)

// maxStreamed bounds what is kept of a reply in case it is cut off. A chat shows less.
const maxStreamed = 1 << 20

// item is a step of a turn. Each type sets only its own fields.
type item struct {
	Type, ID, Status string
	ClientID         string
	Text             string
	Summary          []string

	Command          string
	AggregatedOutput string
	ExitCode         int
	Changes          []change

	Tool                string
	Arguments           any
	Result              json.RawMessage
	Error               failure
	Prompt, Query, Path string
}

type change struct {
	Path, Diff string
	Kind       struct {
		Type     string
		MovePath string `json:"move_path"`
	}
}

// call is one that has no result yet. A subagent's has no message.
type call struct {
	message transcript.Message
	tool    transcript.Tool
}

// unshown are the types of item that are neither a message nor a call.
var unshown = map[string]bool{
	"hookPrompt": true, "functionCallOutput": true, "subAgentActivity": true, "sleep": true,
	"enteredReviewMode": true, "exitedReviewMode": true,
}

// tool returns the call that an item is, under the name that the transcript has for it.
func (it item) tool() (tool transcript.Tool, isCall bool) {
	tool.ID = it.ID
	switch it.Type {
	case "commandExecution":
		tool.Name, tool.Command = "exec_command", withoutShell(it.Command)
		tool.Summary, tool.Input = tool.Command, object{"cmd": tool.Command}
	case "fileChange":
		tool.Name = "apply_patch"
		var paths []string
		for _, c := range it.Changes {
			tool.Edits = append(tool.Edits, c.edit())
			paths = append(paths, c.Path)
		}
		tool.Summary = strings.Join(paths, ", ")
	case "mcpToolCall", "dynamicToolCall":
		tool.Name, tool.Input = it.Tool, it.Arguments
	case "collabAgentToolCall":
		tool.Name, tool.Summary, tool.Input = it.Tool, it.Prompt, object{"message": it.Prompt}
	case "webSearch":
		tool.Name, tool.Summary = "web_search", it.Query
	case "imageView":
		tool.Name, tool.Summary = "view_image", it.Path
	case "imageGeneration":
		tool.Name = "image_generation"
	default:
		return tool, false
	}
	tool.Summary = transcript.CleanTitle(tool.Summary)
	return tool, true
}

// withoutShell returns the script of a line such as /bin/bash -lc 'ls'. Only one of the system's shells is left out,
// since the user must see any other program that they allow.
func withoutShell(line string) string {
	words, err := shellquote.Split(line)
	if err != nil || len(words) != 3 {
		return line
	}
	program, flag, script := words[0], words[1], words[2]
	if systemShell.MatchString(program) && (flag == "-lc" || flag == "-c") {
		return script
	}
	return line
}

var systemShell = regexp.MustCompile(`^(/usr(/local)?|/opt/homebrew)?/bin/(ba|z|da)?sh$`)

func (c change) edit() transcript.Edit {
	switch {
	case c.Kind.Type == "add":
		return transcript.Edit{Path: c.Path, New: c.Diff}
	case c.Kind.Type == "delete":
		return transcript.Edit{Path: c.Path, Old: c.Diff, Deleted: true}
	case c.Kind.MovePath != "":
		return transcript.Edit{Path: c.Path, Patch: "*** Move to: " + c.Kind.MovePath + "\n" + c.Diff}
	}
	return transcript.Edit{Path: c.Path, Patch: c.Diff}
}

func (it item) result() transcript.Result {
	if it.Status == "declined" {
		return driver.Unfinished(true)
	}
	var mcp struct{ Content []struct{ Type, Text string } }
	_ = json.Unmarshal(it.Result, &mcp) // other items have a result of another form
	result := transcript.Result{Failed: it.Status == "failed" || it.ExitCode != 0}
	texts := []string{it.AggregatedOutput, it.Error.Message}
	for _, block := range mcp.Content {
		texts = append(texts, block.Text)
		if block.Type == "image" {
			result.Images++
		}
	}
	result.Text = driver.Paragraphs(texts...)
	return result
}

func (s *session) itemStarted(n notice) error {
	if n.Item.Type == "userMessage" {
		s.keepStreamed() // a prompt cuts the reply short
		s.promptRead(n.Item)
	} else if tool, isCall := n.Item.tool(); isCall {
		s.showCall(tool)
	}
	return nil
}

func (s *session) itemCompleted(n notice) error {
	it := n.Item
	tool, isCall := it.tool()
	switch {
	case it.Type == "":
		return driver.ErrBroken
	case isCall:
		tool.Result = new(it.result())
		s.showCall(tool)
	case it.Type == "userMessage":
		s.promptRead(it)
	case it.Type == "agentMessage", it.Type == "plan":
		if it.Type == "plan" && s.turn != nil {
			s.turn.plan = it.Text
		}
		s.showReply(it.ID, it.Text, "")
	case it.Type == "reasoning":
		s.showReply(it.ID, "", driver.Paragraphs(it.Summary...))
	case it.Type == "contextCompaction":
		s.chat.Show(driver.Remark(transcript.EventCompaction, ""))
	case !unshown[it.Type]:
		return driver.UnknownError(it.Type)
	}
	return nil
}

// showReply keeps the item's id, which the transcript has too, unless it is so short that it may come again.
func (s *session) showReply(id, text, thinking string) {
	const shortestUnique = 16
	if text == "" && thinking == "" {
		return
	}
	if len(id) < shortestUnique {
		id = uuid.NewString()
	}
	m := driver.Reply(id)
	m.Text, m.Thinking = text, thinking
	s.streamed.Reset()
	s.chat.Show(m)
}

// showCall shows a new call, or the result of one.
func (s *session) showCall(tool transcript.Tool) {
	c := s.calls[tool.ID]
	if c == nil {
		c = &call{message: driver.Reply(uuid.NewString())}
		s.calls[tool.ID] = c
	}
	if tool.Result != nil {
		delete(s.calls, tool.ID)
	}
	c.tool = tool
	s.chat.Show(c.shown())
}

func (c *call) shown() transcript.Message {
	m := c.message
	m.Tools = []transcript.Tool{c.tool}
	return m
}

// endCalls gives a result to the calls that a turn has left open. A command may run on, and then gets its own later.
func (s *session) endCalls(wentWell bool) {
	for id, c := range s.calls {
		isShown, isCommand := c.message.ID != "", c.tool.Command != ""
		if !isShown || c.tool.Result != nil {
			continue
		}
		c.tool.Result = new(driver.Unfinished(false))
		if wentWell && isCommand {
			c.tool.Result = &transcript.Result{Text: "It is still running."}
		}
		s.chat.Show(c.shown())
		if !isCommand {
			delete(s.calls, id)
		}
	}
}

func (s *session) streamText(n notice) error {
	if s.streamed.Len() < maxStreamed {
		s.streamed.WriteString(n.Delta)
	}
	s.chat.Stream(n.Delta, "")
	return nil
}

// streamThinking takes a delta, or the start of another paragraph.
func (s *session) streamThinking(n notice) error {
	s.chat.Stream("", cmp.Or(n.Delta, "\n\n"))
	return nil
}

func (s *session) planUpdated(n notice) error {
	plan := []transcript.Todo{}
	for _, step := range n.Plan {
		status := strings.Replace(step.Status, "inProgress", "in_progress", 1)
		plan = append(plan, transcript.Todo{Text: step.Step, Status: status})
	}
	s.chat.Show(driver.Plan(plan))
	return nil
}
