// Package streamjson drives a chat through Claude Code's stream-JSON mode.
//
// What the CLI prints is read by the transcript's own parser, so a chat's history and the messages after it
// fit exactly.
package streamjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/transcript"
	"commander/shared/transcript/claude"
)

type object = driver.Object

// session is the [driver.Driver].
type session struct {
	chat  driver.Chat
	modes []string // those that a start accepts

	turn       bool            // the CLI has begun one, and given no result yet
	delegating bool            // a subagent is at work, which may outlast the turn
	prompts    map[string]bool // those of this turn and later ones, by id; true once the CLI has taken it up
	tracks     bool            // the CLI says when it takes a prompt up
	awaited    map[string]func(response)
	retrying   string // the id of this turn's notice about retries
}

// New returns the driver for a CLI that has these permission modes.
func New(c driver.Chat, modes []string) driver.Driver {
	return &session{chat: c, modes: modes, prompts: map[string]bool{}, awaited: map[string]func(response){}}
}

func (*session) Admit(dir string) []string { return []string{"--add-dir", dir} }

func (s *session) Start() {
	_ = s.control(object{"subtype": "initialize"}, s.initialized) // nothing waits to be read yet
}

func (s *session) Activity() string {
	if s.turn || s.delegating || len(s.prompts) > 0 {
		return model.Working
	}
	return model.Idle
}

func (s *session) Interrupt() error {
	// Messages that wait behind a turn go next, as in a terminal. With no turn yet, they are what is to be stopped.
	return s.control(object{"subtype": "interrupt", "cancel_queued": !s.turn}, nil)
}

// control sends a request. The function then, unless it is nil, is given the response.
func (s *session) control(request object, then func(response)) error {
	id := uuid.NewString()
	err := s.chat.Write(object{"type": "control_request", "request_id": id, "request": request})
	if err == nil && then != nil {
		s.awaited[id] = then
	}
	return err
}

// Send gives the prompt its own id, which the transcript will have for it too.
func (s *session) Send(p driver.Prompt) (transcript.Message, error) {
	var images []object
	for _, image := range p.Images {
		source := object{"type": "base64", "media_type": image.Type, "data": image.Data}
		images = append(images, object{"type": "image", "source": source})
	}
	record := object{"type": "user", "uuid": p.ID, "message": object{"role": "user", "content": content(p, images)}}
	if err := s.chat.Write(record); err != nil {
		return transcript.Message{}, err
	}
	s.prompts[p.ID] = false

	for _, image := range images {
		delete(image, "source") // they are only counted
	}
	record["promptSource"] = "sdk"
	if shown, ok := parse(record); ok {
		return shown, nil
	}
	return p.Message(), nil // it reads like a note of the CLI's own
}

// content is a list of blocks, because the CLI joins plain strings that wait together into one text.
// A slash command stays a string, as it would be if it were typed.
func content(p driver.Prompt, images []object) any {
	switch {
	case !p.HasText():
		return images
	case strings.HasPrefix(p.Text, "/") && len(images) == 0:
		return p.Text
	}
	return append(slices.Clip(images), object{"type": "text", "text": p.Text})
}

// parse returns the message that a transcript would have for a record, if any.
func parse(record object) (transcript.Message, bool) {
	timestamp, _ := record["timestamp"].(string)
	record["timestamp"] = cmp.Or(timestamp, time.Now().UTC().Format(time.RFC3339Nano))
	// None of these can fail on plain values and bytes in memory.
	line, _ := json.Marshal(record)
	source := bytes.NewReader(append(line, '\n'))
	primary := transcript.File{Kind: transcript.KindPrimary}
	reader, _ := transcript.NewReader(claude.Format{}, primary, source, transcript.View{Full: true})
	messages, _, _ := reader.Page(1)
	if len(messages) == 0 {
		return transcript.Message{}, false
	}
	return messages[0], true
}
