package acp

import (
	"fmt"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/transcript"
	"commander/shared/version"
)

// greeting is the answer to initialize.
type greeting struct {
	Version      int `json:"protocolVersion"`
	Capabilities struct {
		Load     bool                 `json:"loadSession"`
		Prompts  struct{ Image bool } `json:"promptCapabilities"`
		MCP      struct{ HTTP bool }  `json:"mcpCapabilities"`
		Sessions struct {
			Resume, Fork *struct{}
		} `json:"sessionCapabilities"`
	} `json:"agentCapabilities"`
}

func (s *session) Start() {
	params := object{
		"protocolVersion":    protocolVersion,
		"clientInfo":         object{"name": "commander", "title": "Commander", "version": version.Version},
		"clientCapabilities": object{"elicitation": object{"form": object{}, "url": object{}}},
	}
	driver.Invoke(s.rpc, "initialize", params, func(g greeting, failure *driver.RPCError) {
		switch {
		case failure != nil:
			s.abort("could not start", failure)
		case g.Version != protocolVersion:
			const words = "%s speaks version %d of the Agent Client Protocol, and Commander speaks version %d."
			s.chat.Abort(fmt.Sprintf(words, s.chat.Title(), g.Version, protocolVersion))
		default:
			s.agent = g
			s.open()
		}
	})
}

func (s *session) abort(what string, failure *driver.RPCError) {
	s.chat.Abort(s.chat.Title() + " " + what + ": " + explain(failure))
}

// opener returns the method that opens the conversation, or "" if the agent has none.
func (s *session) opener() string {
	can := s.agent.Capabilities
	switch kind := s.config.Kind; {
	case kind == model.Fork && can.Sessions.Fork != nil:
		return "session/fork"
	case kind == model.Fork:
		return ""
	case kind != model.Resume:
		return "session/new"
	case can.Sessions.Resume != nil: // which replays nothing
		return "session/resume"
	case can.Load:
		return "session/load"
	case s.config.Journal != nil: // it goes on, although the agent starts afresh
		return "session/new"
	}
	return ""
}

// open starts, resumes or forks the conversation, and then sets it up.
func (s *session) open() {
	method := s.opener()
	if method == "" {
		s.chat.Abort(fmt.Sprintf("%s cannot %s a conversation in a chat.", s.chat.Title(), s.config.Kind))
		return
	}
	if name, found := s.unreachableServer(); found {
		const words = "%s cannot call an MCP server at a url, and its persona has %s."
		s.chat.Abort(fmt.Sprintf(words, s.chat.Title(), name))
		return
	}
	params := object{"cwd": s.config.Dir, "mcpServers": append([]object{}, s.config.MCPServers...)}
	isNew := method == "session/new"
	if !isNew {
		params["sessionId"] = s.config.NativeID
	}
	s.isReplaying = !isNew

	type opened struct {
		ID string `json:"sessionId"`
		offer
	}
	driver.Invoke(s.rpc, method, params, func(o opened, failure *driver.RPCError) {
		s.id = o.ID
		if !isNew && s.config.Kind == model.Resume {
			s.id = s.config.NativeID
		}
		if failure == nil {
			failure = s.identify()
		}
		if failure != nil {
			s.abort("could not open the conversation", failure)
			return
		}
		if isNew && s.config.Kind == model.Resume {
			s.add(driver.Remark(transcript.EventNotice,
				s.chat.Title()+" cannot reopen a conversation, so it does not remember the messages above."))
		}
		s.takeOffer(o.offer)
		s.setUp()
	})
}

// identify tells the chat which conversation it is on.
func (s *session) identify() *driver.RPCError {
	if s.id == "" {
		return &driver.RPCError{Message: "it gave no id"}
	}
	conversation := transcript.ConversationKey(s.id)
	if s.config.Journal != nil {
		var err error
		if conversation, err = s.config.Journal.Open(s.id); err != nil {
			return &driver.RPCError{Message: "its journal cannot be written: " + err.Error()}
		}
	}
	s.chat.Move(conversation, driver.Any)
	return nil
}
