// Package screen says what an agent's terminal shows: its prompt, a dialog, or neither.
//
// Each agent's package implements [Reader] for its own CLI, from the parts here. A reader recognises
// the prompt itself, so a screen that it has never seen is not the prompt, and gets no text.
// The package does no I/O.
package screen

import (
	"strings"

	"commander/relay/internal/host/vt"
)

// Reader understands the screens of one CLI.
type Reader interface {
	// App is the CLI's name for itself in its status reports.
	App() string
	// Read says what a picture shows. The hint is the CLI's own description of its screen, if it gives one, and
	// otherwise the message of its last status report.
	Read(p vt.Picture, hint string) View
	// Objection says why the prompt cannot take a text at all, or returns "".
	Objection(text string) string
	// Rejects reports whether the picture has the CLI's refusal of a slash command, such as "/nosuch".
	Rejects(p vt.Picture, command string) bool
}

// View is what a screen shows. The zero View is a screen that is not understood.
type View struct {
	Prompt *Prompt // set only while the agent's own prompt has the keyboard
	Dialog *Dialog
	// Suspended says that the CLI has stopped itself, and waits for a shell to bring it back.
	Suspended bool
	// Receipts counts the prompts that the agent has stored after a [Prompt.Order], or the times that its QueueKey
	// has reached the prompt, where it tells.
	Receipts int
}

// Prompt is where a person writes to the agent.
type Prompt struct {
	// Draft is what the prompt holds, as it is drawn. It is empty while there is only a placeholder.
	Draft string
	// Completions are the commands on offer, with their aliases, of which Enter would take the first.
	Completions []string
	// Exchange is set for a CLI that may report nothing of a turn which is over at once.
	Exchange Exchange
	// QueueKey, if the CLI has one, submits the draft as Enter does, but confirms no dialog.
	QueueKey string
	// Exposed says that a dialog may open over a draft at any moment, and would take its Enter.
	Exposed bool
	// IsWary says that the CLI takes an Enter right after a paste for a part of it, and its QueueKey only in a turn.
	IsWary bool
	// Order, if the CLI takes orders, is pasted to submit the draft, in place of any key.
	Order string
}

// Exchange is the conversation on the screen, if that ends in a reply.
type Exchange struct {
	// Prompt is the first row of the last prompt. If that has scrolled off, PromptEnd has the rows that are left of it.
	Prompt, PromptEnd string
	All               string
	// Ended says that the turn is marked as over. The user may have turned that mark off.
	Ended bool
}

// Follows reports whether e has come since before, in reply to text.
func (e Exchange) Follows(before Exchange, text string) bool {
	if e.All == "" || e == before {
		return false
	}
	if e.Prompt == "" {
		return Shows(e.PromptEnd, text)
	}
	start := placeholder.Split(e.Prompt, 2)[0]
	return strings.HasPrefix(letters(text), letters(start))
}
