// Package wire has a struct for each frame of Commander's sockets. docs/socket.md and docs/reference/chat.md say when each is
// sent. A frame travels as a JSON object with its fields and a "type".
//
// To add a frame, declare it and list it in one of the [Groups]. That puts it in the OpenAPI document, from which the
// console's types are generated.
package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"sync"
)

// Frame is any frame, in either direction.
type Frame interface {
	// FrameType returns the value of its "type".
	FrameType() string
}

// Group is the frames that travel one way on one kind of socket.
type Group struct {
	Name   string // in the OpenAPI document
	Doc    string
	Frames []Frame
}

// Groups lists every frame, once.
func Groups() []Group {
	return []Group{
		{"SessionServerFrame", "What /ws sends for any session", []Frame{
			Status{}, SessionDead{}, Error{}, Unreachable{},
		}},
		{"SessionClientFrame", "What /ws takes for any session", []Frame{Revive{}, Focus{}}},
		{"TerminalServerFrame", "What /ws also sends for a terminal", []Frame{Snapshot{}, Output{}, Resized{}}},
		{"TerminalClientFrame", "What /ws also takes for a terminal", []Frame{Input{}, Resize{}}},
		{"ChatServerFrame", "What /ws also sends for a chat", []Frame{
			ChatHistory{}, ChatDelta{}, ChatMessage{}, ChatRequest{}, ChatResolved{}, ChatSettings{}, ChatSkipped{},
		}},
		{"ChatClientFrame", "What /ws also takes for a chat", []Frame{
			ChatSend{}, ChatAnswer{}, ChatSet{}, ChatInterrupt{},
		}},
		{"EventFrame", "What /ws/events sends", []Frame{
			SessionChanged{},
			SessionRemoved{},
			ProjectChanged{},
			TaskChanged{},
			ScheduleChanged{},
			ConversationChanged{},
			Resync{},
		}},
	}
}

// Encode returns f as it travels, with its type first.
func Encode(f Frame) []byte {
	var buf bytes.Buffer
	buf.WriteString(`{"type":"` + f.FrameType() + `"`)
	start := buf.Len()
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(f); err != nil {
		panic(err) // frames hold only plain values
	}
	data := bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
	if string(data[start:]) == "{}" {
		return append(data[:start], '}')
	}
	data[start] = ',' // in place of the brace that opens the fields
	return data
}

var structByType = sync.OnceValue(func() map[string]reflect.Type {
	structs := map[string]reflect.Type{}
	for _, group := range Groups() {
		for _, f := range group.Frames {
			structs[f.FrameType()] = reflect.TypeOf(f)
		}
	}
	return structs
})

// Unknown is a frame of a type that this version does not have. It is to be ignored.
type Unknown struct {
	Type string `json:"type"`
}

// FrameType implements [Frame].
func (f Unknown) FrameType() string { return f.Type }

// Decode returns a frame as a value of its own struct, or as an [Unknown].
func Decode(data []byte) (Frame, error) {
	var head Unknown
	if bytes.HasPrefix(data, []byte(OutputStart)) { // nearly all of the bytes, so they are read only once
		head.Type = Output{}.FrameType()
	} else if err := json.Unmarshal(data, &head); err != nil {
		return nil, err
	}
	kind, known := structByType()[head.Type]
	if !known {
		return head, nil
	}
	f := reflect.New(kind)
	if err := json.Unmarshal(data, f.Interface()); err != nil {
		return nil, err
	}
	return f.Elem().Interface().(Frame), nil
}
