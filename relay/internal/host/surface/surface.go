// Package surface is the seam between a session and the way its process is
// shown: as a terminal or as a chat.
//
// A session starts a [Process] through a [Kind], and calls Begin once it is ready for
// reports. When the child has exited, and the session has ended whatever it
// left behind, it calls Close.
package surface

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/fanout"
	"commander/relay/internal/host/frame"
	"commander/shared/model"
	"commander/shared/transcript"
)

// Kind is one way of showing a process.
type Kind interface {
	// Start starts the child as the leader of a new session.
	Start(s Spec) (Process, error)
	// Still returns the first frame for a viewer of a session that has no process.
	Still(session model.Session, past Past) []byte
}

// Past is what a session showed before: a terminal's saved screen, or the end of a chat's conversation.
type Past struct {
	Screen   model.Screen         `json:"screen"`
	Messages []transcript.Message `json:"messages"`
	// Truncated says that earlier messages were left out.
	Truncated bool `json:"truncated"`
}

// Spec is what to start.
type Spec struct {
	Cmd     *exec.Cmd
	Session model.Session
	// Title names the agent for people.
	Title string
	// Drive returns a chat's driver. It is nil for an agent that has none.
	Drive func(driver.Chat) driver.Driver
	// Prompt is the first prompt. A terminal's is already among the arguments.
	Prompt string
	// Past stays above the new output.
	Past Past
	// Hub has the session's viewers.
	Hub *fanout.Hub
	// Report hears what the process says about itself. It may call the Process,
	// so call it with no lock held, after Begin, and only from the Process's own goroutines or from Handle and Input.
	Report func(Report)
	// Drawn is signalled, if it has room, when the process shows something new.
	Drawn chan<- struct{}
	// Pending returns the texts that the agent may be asking about, for a request of some kind.
	Pending func(kind string) []string
	// Guard runs all the work that the Process starts by itself. If that panics, it ends this session alone.
	Guard func(work func())
}

// Signal wakes whoever reads a channel, such as a Spec's Drawn. It never waits.
func Signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Report is news about a process. Its zero fields are no news.
type Report struct {
	Activity   string // model.Working, Waiting or Idle, or Unknown
	WaitingFor string
	// Request comes with Waiting. The pointer stays the same for as long as the request is open.
	Request *model.Request
	Outcome string // at a turn's end: model.Done or Failed, or "" for a turn that the user interrupted
	Title   string

	// Trouble is the agent's words for why the turn has failed, or for the limit or overload that it waits at.
	Trouble       string
	TroubleStatus int // of the model's API, if known
	// Failure is what the host makes of them.
	Failure    *model.TurnError
	Allowances *model.Allowances

	Conversation   uuid.UUID
	Model          string
	PermissionMode string
	Tuning         *model.Tuning
}

// Unknown is the Activity of a process that has stopped saying what it does.
const Unknown = "unknown"

// What an agent may be waiting for. There can be others.
const (
	ForPermission = "permission"
	ForQuestion   = "question"
	ForTrust      = "trust"   // of the folder, before the first prompt
	ForStartup    = "startup" // any other dialog before the first prompt
	ForPlan       = "plan"    // the offer to carry out a plan, after its turn
	ForDialog     = "dialog"  // any other dialog or menu between turns
)

// InTurn reports whether an agent is working on a prompt, or waiting to go on with one.
func InTurn(activity, waitingFor string) bool {
	betweenTurns := slices.Contains([]string{ForTrust, ForStartup, ForPlan, ForDialog}, waitingFor)
	return activity == model.Working || (activity == model.Waiting && !betweenTurns)
}

// Process is a running child as its viewers see it. It is safe for concurrent
// use, and no method but Input, Answer and Close waits for the child or a viewer.
type Process interface {
	// Begin greets the hub's viewers and starts to pass output on.
	Begin()
	// Join greets q and adds it to the hub, with no gap or overlap.
	Join(q *fanout.Queue)
	// Handle takes a frame from a client that may type, other than resize,
	// revive and focus. It returns [frame.ErrMalformed] for one it does not know.
	Handle(f frame.Client) error
	// Input gives the child a script's text. If that is submitted to an agent, it returns once the agent has it.
	Input(ctx context.Context, text string, submit bool) error
	// Answer returns once the child has taken an answer to its open request. If it is refused, nothing was sent.
	Answer(ctx context.Context, a model.Answer) error
	// Resize sets the size, where there is one.
	Resize(cols, rows int)
	// Text returns what is visible.
	Text() string
	// LastWords returns text whose end says why the child failed, if it did.
	LastWords() string
	// Screen returns what is saved for when the process has ended.
	Screen() model.Screen
	// LastOutput is when the Screen last changed, or zero if it never has.
	LastOutput() time.Time
	// Keep says that the child is about to be ended, and that its farewell must not wipe what is shown.
	Keep()
	// Close passes on the last of the output and frees everything. It may come without Begin.
	Close()
}
