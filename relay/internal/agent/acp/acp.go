// Package acp drives a chat through the Agent Client Protocol, which many agents speak.
//
// The client offers no files and no terminal, so the agent runs its own tools. An agent takes one prompt at a time,
// and answers it only when the turn ends. What it replays of a conversation is dropped: the chat has the transcript.
package acp

import (
	"cmp"
	"encoding/json"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
)

const (
	protocolVersion = 1
	// authRequired is the code of the error from an agent that is signed out.
	authRequired = -32000
)

type object = driver.Object

// Config says which conversation to open, and how.
type Config struct {
	Dir string
	// Kind is model.Blank, Resume or Fork. The last two need the agent's NativeID of the conversation.
	Kind, NativeID string
	// Want is set before the first prompt.
	Want driver.Settings
	// Modes has the protocol's id for each mode that a start accepts, where "" leaves the choice to the agent.
	// If it is nil, a start accepts whatever the agent offers.
	Modes map[string]string
	// ModeNotice, if set, begins the chunk of a reply in which the agent says that it has another mode.
	ModeNotice string
	// MCPServers are as the protocol has them.
	MCPServers []driver.Object
	// Journal, if set, keeps the conversation of an agent whose own files Commander cannot read.
	Journal Journal
}

// session is the [driver.Driver].
type session struct {
	chat   driver.Chat
	rpc    *driver.RPC
	config Config

	agent   greeting
	id      string // the agent's own
	isReady bool
	options options

	queue driver.Queue
	turn  *turn // nil between turns
	// isReplaying lasts from a load to the first prompt, since an agent may go on after it has answered.
	isReplaying   bool
	reply         reply
	calls         []*call // of this turn
	journalFailed bool
}

// New returns the driver for one process.
func New(c driver.Chat, config Config) driver.Driver {
	return &session{chat: c, rpc: driver.NewRPC(c), config: config}
}

// explain returns an error's words. Those of an internal error are often only in its data.
func explain(failure *driver.RPCError) string {
	var data struct{ Details, Message string }
	_ = json.Unmarshal(failure.Data, &data) // it may be anything
	text := driver.Paragraphs(driver.Unwrapped(failure.Message), cmp.Or(data.Details, data.Message))
	if failure.Code == authRequired {
		return driver.Paragraphs(text, "If it is signed out, sign in from a terminal session first.")
	}
	return text
}

func (s *session) Activity() string {
	switch {
	case !s.isReady:
		return ""
	case s.turn != nil:
		return model.Working
	}
	return model.Idle
}

func (s *session) Hear(line []byte) error {
	return s.rpc.Hear(line, func(c driver.Call) error {
		switch {
		case c.Method == "session/update":
			return s.update(c.Params)
		case c.Method == "session/request_permission" && c.IsRequest():
			return s.askPermission(c)
		case c.Method == "elicitation/create" && c.IsRequest():
			return s.elicit(c)
		case c.Method == "$/cancel_request":
			return s.takeBack(c.Params)
		case c.Method == "fs/write_text_file" && c.IsRequest():
			// It is never offered. Some agents send it all the same, for an editor's sake, and write the file too.
			return s.rpc.Decline(c)
		case c.Method == "elicitation/complete":
			return nil
		case c.Method[0] == '_' && !c.IsRequest(): // an extension, which the protocol says to ignore
			return nil
		}
		return driver.UnknownError(c.Method)
	})
}

// Close implements [driver.Closer]. It keeps what the process had said of a turn that it did not finish.
func (s *session) Close() {
	s.endReply()
	s.recordCalls()
}
