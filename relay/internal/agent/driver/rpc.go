package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
)

// The codes of JSON-RPC that a driver answers with.
const (
	methodNotFound = -32601
	invalidParams  = -32602
)

// RPC is one end of JSON-RPC, with a message on each line.
//
// It is not a library's connection, because those wait, run handlers on goroutines of their own, and hang up at a line
// that is too long.
type RPC struct {
	chat    Chat
	calls   int                                         // how many it has made, which numbers them
	awaited map[string]func(json.RawMessage, *RPCError) // by the call's id
}

// RPCError is the agent's refusal of a call.
type RPCError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// Call is a request from the agent or, without an ID, a notification.
type Call struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// IsRequest reports whether the agent waits for an answer.
func (c Call) IsRequest() bool { return c.ID != nil && string(c.ID) != "null" }

// NewRPC returns the end that writes to c.
func NewRPC(c Chat) *RPC {
	return &RPC{chat: c, awaited: map[string]func(json.RawMessage, *RPCError){}}
}

// Invoke calls a method. The function then is given the result or the error, even if the call cannot be written.
func Invoke[Result any](r *RPC, method string, params any, then func(Result, *RPCError)) {
	r.calls++
	id := r.calls
	finish := func(data json.RawMessage, failure *RPCError) {
		var result Result
		if failure == nil && data != nil && Decode(data, &result) != nil {
			failure = &RPCError{Message: "its answer to " + method + " cannot be read"}
		}
		then(result, failure)
	}
	if err := r.write(Object{"id": id, "method": method, "params": params}); err != nil {
		finish(nil, &RPCError{Message: err.Error()})
		return
	}
	r.awaited[strconv.Itoa(id)] = finish
}

// Notify sends a notification.
func (r *RPC) Notify(method string, params any) error {
	return r.write(Object{"method": method, "params": params})
}

// Respond answers the request with that id.
func (r *RPC) Respond(id json.RawMessage, result any) error {
	return r.write(Object{"id": id, "result": result})
}

func (r *RPC) write(message Object) error {
	message["jsonrpc"] = "2.0"
	return r.chat.Write(message)
}

// Hear takes a line. A request that handle fails on is refused, since the agent would otherwise wait for ever.
func (r *RPC) Hear(line []byte, handle func(Call) error) error {
	var m struct {
		Call
		Result json.RawMessage `json:"result"`
		Error  *RPCError       `json:"error"`
	}
	if err := Decode(line, &m); err != nil {
		return err
	}
	// Each side numbers its own requests, so only the method tells one from a response.
	if m.Method == "" {
		finish := r.awaited[string(m.ID)]
		if finish == nil {
			return ErrBroken
		}
		delete(r.awaited, string(m.ID))
		if m.Error != nil {
			m.Error.Message = cmp.Or(m.Error.Message, "it gave no reason")
		}
		finish(m.Result, m.Error)
		return nil
	}

	err := handle(m.Call)
	if err != nil && m.IsRequest() {
		refusal := RPCError{Code: methodNotFound, Message: CannotShow(r.chat, m.Method)}
		if errors.Is(err, ErrBroken) {
			refusal.Code = invalidParams
		}
		_ = r.write(Object{"id": m.ID, "error": refusal}) // an agent that reads nothing waits for nothing
	}
	return err
}

// Decline refuses a request without telling the user, for one that the agent does well without.
func (r *RPC) Decline(c Call) error {
	refusal := RPCError{Code: methodNotFound, Message: "this client does not offer " + c.Method}
	return r.write(Object{"id": c.ID, "error": refusal})
}

// Decode reads JSON from an agent. A field of an unexpected type is left out, and the rest is still read.
func Decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	isOnlyAField := isMismatch && mismatch.Field != ""
	if err == nil || isOnlyAField {
		return nil
	}
	return ErrBroken
}
