// Package appserver drives a chat through `codex app-server`, which speaks JSON-RPC.
//
// A process holds one thread, and those of its subagents, whose requests are asked but whose work is not shown.
package appserver

import (
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/version"
)

type object = driver.Object

// Config says which thread to open, and how.
type Config struct {
	Dir string
	// Kind is model.Blank, Resume or Fork. The last two start From a thread.
	Kind string
	From uuid.UUID

	Model  string
	Tuning model.Tuning
}

// session is the [driver.Driver].
type session struct {
	chat   driver.Chat
	rpc    *driver.RPC
	config Config

	thread  string
	isReady bool
	model   string
	tuning  model.Tuning

	queue     driver.Queue
	turn      *turn             // nil between turns
	subagents map[string]string // the turns that are under way, by thread
	outcome   string            // of the last turn, until they have finished too
	calls     map[string]*call
	streamed  strings.Builder // the text of the reply that is being written

	isOfferingPlan bool
}

// New returns the driver for one process.
func New(c driver.Chat, config Config) driver.Driver {
	return &session{
		chat:      c,
		rpc:       driver.NewRPC(c),
		config:    config,
		subagents: map[string]string{},
		calls:     map[string]*call{},
	}
}

func (s *session) Start() {
	params := object{
		"clientInfo": object{"name": "commander", "title": "Commander", "version": version.Version},
		// Plan mode, questions and changes of settings are all experimental.
		"capabilities": object{"experimentalApi": true, "optOutNotificationMethods": bulky},
	}
	driver.Invoke(s.rpc, "initialize", params, func(_ struct{}, failure *driver.RPCError) {
		if failure != nil {
			s.abort("could not start", failure)
			return
		}
		_ = s.rpc.Notify("initialized", nil) // if it cannot be sent, the next call says so
		s.open()
		s.listModels()
	})
}

func (s *session) abort(what string, failure *driver.RPCError) {
	s.chat.Abort(s.chat.Title() + " " + what + ": " + failure.Message)
}

// open starts, resumes or forks the thread, and then sets it up.
func (s *session) open() {
	method, params := "thread/start", s.config.threadParams()
	if kind := s.config.Kind; kind == model.Resume || kind == model.Fork {
		method = "thread/" + kind
		params["threadId"], params["excludeTurns"] = s.config.From, true
	}
	type opened struct {
		Thread struct{ ID uuid.UUID }
		settings
	}
	driver.Invoke(s.rpc, method, params, func(o opened, failure *driver.RPCError) {
		if failure == nil && o.Thread.ID == uuid.Nil {
			failure = &driver.RPCError{Message: "it gave no id"}
		}
		if failure != nil {
			s.abort("could not open the conversation", failure)
			return
		}
		s.thread = o.Thread.ID.String()
		s.chat.Move(o.Thread.ID, driver.Any)
		s.takeSettings(o.settings)
		s.setUp()
	})
}

func (s *session) Activity() string {
	switch {
	case !s.isReady:
		return ""
	case s.turn != nil || len(s.subagents) > 0:
		return model.Working
	}
	return model.Idle
}
