package acp

import (
	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/transcript"
)

// Journal keeps a conversation. Each message comes once, when it is final, and a call's result comes after it.
type Journal interface {
	// Open is called first, and returns the conversation's id.
	Open(nativeID string) (uuid.UUID, error)
	Add(m transcript.Message) error
	// Finish adds the result of the call in the message with that id.
	Finish(message string, call transcript.Tool) error
	// Describe records those that are not empty.
	Describe(title, model string) error
}

// add shows a message that is final.
func (s *session) add(m transcript.Message) {
	s.recordCalls()
	s.chat.Show(m)
	s.record(func(j Journal) error { return j.Add(m) })
}

// record writes to the journal, if there is one. The chat goes on after a failure, and says so once.
func (s *session) record(write func(Journal) error) {
	if s.config.Journal == nil || s.id == "" {
		return
	}
	err := write(s.config.Journal)
	if err != nil && !s.journalFailed {
		s.chat.Show(driver.Remark(transcript.EventError, "History will lack some of this conversation: "+err.Error()))
	}
	s.journalFailed = err != nil
}
