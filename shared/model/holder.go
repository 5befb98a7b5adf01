package model

import (
	"fmt"

	"github.com/google/uuid"

	"commander/shared/fault"
)

// Daemon is the background worker that holds a conversation.
type Daemon struct {
	Short      string `json:"short"`
	Live       bool   `json:"live"`
	Cwd        string `json:"cwd"`
	CLIVersion string `json:"cliVersion"`
	Root       string `json:"root"`
}

// The kinds of [Holder].
const (
	HeldBySession  = "session"  // one of Commander's
	HeldByDaemon   = "daemon"   // a background worker of the agent's own daemon
	HeldByTerminal = "terminal" // a process that the user started elsewhere
)

// Holder is a live process that has a conversation open.
type Holder struct {
	Conversation uuid.UUID `json:"conversation"`
	Node         string    `json:"node"`
	Kind         string    `json:"kind" enum:"session,daemon,terminal"`
	Cwd          string    `json:"cwd,omitempty"`

	SessionID *uuid.UUID `json:"sessionId,omitempty"`
	Name      string     `json:"name,omitempty" doc:"The session's name"`
	NodeDown  bool       `json:"nodeDown,omitempty" doc:"Its node cannot be reached, though its agent may be running"`

	PID        int    `json:"pid,omitempty"`
	Short      string `json:"short,omitempty" doc:"A worker's short id"`
	CLIVersion string `json:"cliVersion,omitempty"`
	Root       string `json:"root,omitempty" doc:"The path of the root that it runs under"`
}

// InUse returns the fault that refuses a second process on h's conversation.
func (h Holder) InUse() error { return h.Refuse("or fork the conversation") }

// Refuse is the fault that names h and ends with what the user might do otherwise.
func (h Holder) Refuse(otherwise string) error {
	var who string
	switch {
	case h.NodeDown && h.Kind == HeldBySession:
		who = fmt.Sprintf("the session %q (%s), as far as is known: node %s cannot be reached, and its agents may "+
			"be going on. Bring it back, remove it if it is lost", h.Name, h.SessionID, h.Node)
	case h.NodeDown:
		who = fmt.Sprintf("a process outside Commander, as far as is known: node %s cannot be reached, and that may "+
			"be going on. Bring the node back, remove it if it is lost", h.Node)
	case h.Kind == HeldBySession:
		who = fmt.Sprintf("the session %q (%s); open that session, stop it", h.Name, h.SessionID)
	case h.Kind == HeldByDaemon:
		const worker = "the background worker %s on node %s; attach to it in a terminal session there, stop it"
		who = fmt.Sprintf(worker, h.Short, h.Node)
	default:
		who = fmt.Sprintf("a terminal outside Commander (pid %d on node %s); close it there", h.PID, h.Node)
	}
	refusal := fault.Conflict("conversation %s is running in %s, %s", h.Conversation, who, otherwise)
	return refusal.WithCode("conversation_in_use")
}
