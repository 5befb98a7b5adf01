// Package brief writes a Markdown handoff from which a fresh agent can continue a conversation.
//
// Give a [Builder] the messages of a transcript.Reader's full view, oldest first and from as many files as the
// history spans, then call [Builder.Markdown]. No model is called. Memory is bounded, and the result is at most
// about 4,000 tokens in any script, however long the conversation. Abandoned branches are left out.
package brief

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"commander/shared/transcript"
)

const (
	kept      = 200 // entries in each list
	keptFirst = 20  // of the instructions, since standing rules tend to come early

	keptSteps   = 5  // of the calls since the last prompt
	keptWaiting = 32 // of the calls without a result

	shortAnswer = 10 // tokens; a prompt of no more may mean little without the question that it answers
)

// How many tokens each kind of line may take.
const (
	pathRoom     = 200
	commandRoom  = 80
	outputRoom   = 90
	sentenceRoom = 60
	questionRoom = 45
)

// Builder gathers what a brief needs. The zero Builder is ready to use.
type Builder struct {
	goal         string
	instructions []string
	dropped      int // instructions that were not kept
	compaction   string
	plan         string // the latest that the agent proposed
	files        []change
	moreFiles    bool
	failures     []failure
	todos        []transcript.Todo
	waiting      []transcript.Tool // calls without a result so far

	prompt   string   // the latest
	answered bool     // whether reply came after it
	reply    string   // the latest
	steps    []string // the latest calls since the prompt
	ending   string   // how the last turn was cut short
}

type change struct {
	path    string
	deleted bool
}

type failure struct {
	command, output string
	times           int
}

// Add takes the next message. Of one marked Sidechain, which is a subagent's, only the files it changed count.
func (b *Builder) Add(m transcript.Message) {
	switch {
	case m.Abandoned:
		return
	case m.Sidechain:
		for _, tool := range m.Tools {
			if tool.Result != nil && !tool.Result.Failed {
				b.changed(tool.Edits)
			}
		}
		return
	case m.Role == transcript.RoleUser, m.Event == transcript.EventRequest, m.Event == transcript.EventTask:
		b.instruct(m)
	case m.Role == transcript.RoleAssistant:
		b.ending = ""
		if m.Text != "" {
			b.reply, b.answered = clip(m.Text, budget), true
		}
		if m.Proposal != "" {
			b.plan = clip(m.Proposal, budget)
		}
	case m.Event == transcript.EventCompaction && m.Text != "":
		b.compaction = clip(m.Text, budget)
	case m.Event == transcript.EventInterrupt:
		b.ending = "The user interrupted the last turn."
	case m.Event == transcript.EventError:
		b.ending = "The last model call failed: " + line(m.Text, sentenceRoom)
	}
	for _, tool := range m.Tools {
		b.use(tool)
	}
}

func (b *Builder) instruct(m transcript.Message) {
	text := clip(m.Text, budget/2)
	if m.Images > 0 {
		text = strings.TrimSpace(text + " [with an image, not included]")
	}
	filler := isFiller(text)
	question := b.question()
	if question != "" && b.goal != "" && tokens(text) <= shortAnswer {
		text += " [in answer to the agent's: " + question + "]"
	}
	b.prompt = text
	b.answered = false
	b.steps, b.waiting = nil, nil
	b.ending = ""
	switch {
	case filler:
	case b.goal == "":
		b.goal = text
	case len(b.instructions) == 0 || b.instructions[len(b.instructions)-1] != text:
		b.instructions = append(b.instructions, text)
		if len(b.instructions) > kept {
			b.instructions = slices.Delete(b.instructions, keptFirst, keptFirst+1)
			b.dropped++
		}
	}
}

// question returns the last paragraph of the latest turn's reply, if that asks something.
func (b *Builder) question() string {
	last := b.reply[strings.LastIndex(b.reply, "\n\n")+1:]
	if !b.answered || !strings.ContainsAny(last, "?？") {
		return ""
	}
	return line(last, questionRoom)
}

// fillers are the prompts that mean nothing without the reply before them.
var fillers = []string{
	"", "hi", "hi there", "hello", "hello there", "hey", "thanks",
	"y", "yes", "ok", "okay", "continue", "go on", "go ahead", "proceed",
}

func isFiller(text string) bool {
	return slices.Contains(fillers, strings.ToLower(strings.TrimRight(text, ".! ")))
}

func (b *Builder) use(tool transcript.Tool) {
	result := tool.Result
	i := slices.IndexFunc(b.waiting, func(t transcript.Tool) bool { return t.ID == tool.ID })
	if i >= 0 && result != nil {
		tool = b.waiting[i]
		b.waiting = slices.Delete(b.waiting, i, i+1)
	} else if tool.Name != "" {
		b.steps = push(b.steps, step(tool), keptSteps)
	}
	if tool.Plan != nil {
		b.todos = nil
		for _, todo := range tool.Plan {
			b.setTodo(todo)
		}
	}
	switch {
	case result == nil:
		b.waiting = push(b.waiting, outline(tool), keptWaiting)
	case result.Declined:
		b.steps = push(b.steps, "The user refused "+step(tool), keptSteps)
	case tool.Command != "":
		b.ran(line(tool.Command, commandRoom), result)
	case result.Failed:
	case tool.Todo != nil:
		todo := *tool.Todo
		todo.ID = cmp.Or(todo.ID, result.Todo)
		b.setTodo(todo)
	default:
		b.changed(tool.Edits)
	}
}

func (b *Builder) changed(edits []transcript.Edit) {
	for _, edit := range edits {
		path := line(edit.Path, pathRoom)
		b.files = slices.DeleteFunc(b.files, func(c change) bool { return c.path == path })
		b.moreFiles = b.moreFiles || len(b.files) == kept
		b.files = push(b.files, change{path, edit.Deleted}, kept)
	}
}

// outline drops the bulk of a call that has to be remembered.
func outline(tool transcript.Tool) transcript.Tool {
	small := transcript.Tool{
		ID:      tool.ID,
		Name:    tool.Name,
		Summary: tool.Summary,
		Command: line(tool.Command, commandRoom),
		Todo:    tool.Todo,
	}
	for _, edit := range tool.Edits[:min(len(tool.Edits), kept)] {
		small.Edits = append(small.Edits, transcript.Edit{Path: line(edit.Path, pathRoom), Deleted: edit.Deleted})
	}
	return small
}

func step(tool transcript.Tool) string {
	return line(tool.Name, 20) + " " + code(line(cmp.Or(tool.Command, tool.Summary), 40))
}

// ran keeps a command only while its latest run is a failure.
func (b *Builder) ran(command string, result *transcript.Result) {
	times := 1
	if i := slices.IndexFunc(b.failures, func(f failure) bool { return f.command == command }); i >= 0 {
		times += b.failures[i].times
		b.failures = slices.Delete(b.failures, i, i+1)
	}
	if result.Failed {
		b.failures = push(b.failures, failure{command, line(complaints(result.Text), outputRoom), times}, kept)
	}
}

var complaint = regexp.MustCompile(`(?i)\b(?:fail(?:ed|ure)?|error|panic|fatal|exception)\b|[a-z]Error\b`)

// complaints drops what lies between the first line of a long output and the first that tells of a failure.
func complaints(output string) string {
	const searched = 256 << 10 // bytes, at the end
	first, rest, _ := strings.Cut(strings.TrimSpace(output), "\n")
	rest = transcript.Uncoloured(rest[max(len(rest)-searched, 0):])
	if len(rest) < 200 || complaint.MatchString(first) {
		return output
	}
	if found := complaint.FindStringIndex(rest); found != nil {
		if start := strings.LastIndexByte(rest[:found[0]], '\n'); start > 0 {
			return clip(first, 10) + " […]" + rest[start:]
		}
	}
	return output
}

func (b *Builder) setTodo(todo transcript.Todo) {
	todo.Text = line(todo.Text, sentenceRoom)
	i := slices.IndexFunc(b.todos, func(t transcript.Todo) bool { return t.ID != "" && t.ID == todo.ID })
	closed := todo.Status == "completed" || todo.Status == "deleted"
	switch {
	case i >= 0 && closed:
		b.todos = slices.Delete(b.todos, i, i+1)
	case i >= 0:
		b.todos[i].Text = cmp.Or(todo.Text, b.todos[i].Text)
		b.todos[i].Status = cmp.Or(todo.Status, b.todos[i].Status)
	case !closed && todo.Text != "" && len(b.todos) < kept:
		b.todos = append(b.todos, todo)
	}
}

func push[T any](list []T, item T, most int) []T {
	if len(list) >= most {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}
