package line

import (
	"context"
	"encoding/json"
	"errors"
)

// request begins a stream. The protocol only grows: a call keeps its name and its arguments, and may gain more.
type request struct {
	Call string            `json:"call"`
	Args []json.RawMessage `json:"args"`
}

type reply struct {
	Result  any      `json:"result"`
	Problem *Problem `json:"problem,omitempty"`
}

// ErrNotSent means that the line had ended before a call, which therefore had no effect.
var ErrNotSent = errors.New("the line has ended")

// CodeUnknownCall is the code of a call that the other end is too old to have.
const CodeUnknownCall = "unknown_call"

// Begin sends a request. The stream is closed when ctx ends, or by the function that comes with it.
func (l *Line) Begin(ctx context.Context, call string, args ...any) (*Stream, func(), error) {
	opened, err := l.session.OpenStream()
	if err != nil {
		return nil, nil, ErrNotSent
	}
	s := &Stream{line: l, stream: opened}
	stop := context.AfterFunc(ctx, func() { s.Close() })
	release := func() {
		stop()
		s.Close()
	}
	if err := s.Send(map[string]any{"call": call, "args": args}); err != nil {
		release()
		return nil, nil, err
	}
	return s, release, nil
}

// Result waits for a reply, and returns its error. into may be nil.
func (s *Stream) Result(into any) error {
	if into == nil {
		into = new(json.RawMessage)
	}
	answer := reply{Result: into}
	if err := s.Receive(&answer); err != nil {
		return err
	}
	return answer.Problem.Err()
}

// Reply answers a request, for a call that has more to do with its stream afterwards.
func (s *Stream) Reply(result any, cause error) error {
	s.hasReplied = true
	err := s.Send(reply{result, ProblemOf(cause)})
	if err != nil && !errors.Is(err, ErrBroken) { // the result is what cannot be sent
		_ = s.Send(reply{nil, ProblemOf(err)})
	}
	return err
}
