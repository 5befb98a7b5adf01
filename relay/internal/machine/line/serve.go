package line

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"commander/shared/fault"
)

// Calls are what one end of a line answers, by name.
type Calls map[string]reflect.Value

// Offer adds each method of T as the call "part.Method".
//
// A method may take a context, which ends if the caller gives up, but not if the line is lost: a merge is not to stop
// half way for that. It may take the call's [*Stream], and then its context ends only as it returns. It may return a
// result, an error, or both.
func Offer[T any](calls Calls, part string, methods T) {
	value := reflect.ValueOf(&methods).Elem()
	for i := range value.NumMethod() {
		calls[part+"."+value.Type().Method(i).Name] = value.Method(i)
	}
}

// Serve answers up to atOnce calls at a time, until the line ends. Some may still be under way then.
func (l *Line) Serve(ctx context.Context, calls Calls, atOnce int) {
	room := make(chan struct{}, atOnce)
	for {
		select {
		case room <- struct{}{}:
		case <-l.Lost():
			return
		}
		accepted, err := l.session.AcceptStream()
		if err != nil {
			l.Close()
			return
		}
		go func() {
			defer func() { <-room }()
			calls.answer(ctx, &Stream{line: l, stream: accepted})
		}()
	}
}

// answer reads a stream's request, and replies to it unless the method has.
func (c Calls) answer(ctx context.Context, s *Stream) {
	defer s.Close()
	// The server may send a chat's past. A machine has only small things to ask.
	limit := MaxValue
	if s.line.isServer {
		limit = maxData
	}
	var asked request
	_, body, err := s.receive(limit)
	if err != nil || unmarshal(body, &asked) != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	result, err := c.invoke(ctx, cancel, s, asked)
	if !s.hasReplied {
		_ = s.Reply(result, err) // the caller may have gone
	}
}

// invoke calls the method that a request names. It calls cancel if the caller gives up.
func (c Calls) invoke(ctx context.Context, cancel func(), s *Stream, asked request) (result any, err error) {
	method, isKnown := c[asked.Call]
	if !isKnown {
		return nil, fault.New(http.StatusNotImplemented, "its Commander is too old for this").WithCode(CodeUnknownCall)
	}
	args, takesStream, err := argumentsFor(ctx, method.Type(), s, asked.Args)
	if err != nil {
		return nil, err
	}
	if !takesStream {
		go func() {
			s.AwaitClose()
			if !s.line.IsLost() {
				cancel()
			}
		}()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s failed: %v", asked.Call, cause)
		}
	}()
	return resultOf(method.Call(args))
}

// argumentsFor fills a method's parameters: its context, its stream, and all others from what was sent.
func argumentsFor(
	ctx context.Context,
	method reflect.Type,
	s *Stream,
	sent []json.RawMessage,
) (args []reflect.Value, takesStream bool, err error) {
	for parameter := range method.Ins() {
		arg := reflect.New(parameter)
		switch target := arg.Interface().(type) {
		case *context.Context:
			*target = ctx
		case **Stream:
			*target = s
			takesStream = true
		default:
			if len(sent) > 0 { // an older caller leaves the newer ones out
				err = errors.Join(err, unmarshal(sent[0], target))
				sent = sent[1:]
			}
		}
		args = append(args, arg.Elem())
	}
	return args, takesStream, err
}

// resultOf sorts what a method has returned.
func resultOf(returned []reflect.Value) (result any, err error) {
	for _, value := range returned {
		if value.Type() == reflect.TypeFor[error]() {
			err, _ = value.Interface().(error)
		} else {
			result = value.Interface()
		}
	}
	return result, err
}
