package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
	"commander/shared/fault"
	"commander/shared/model"
)

const (
	// callLimit is beyond what any call takes, a merge with its hooks included.
	callLimit = 10 * time.Minute
	// quickLimit is for the calls that have no caller to give up on them.
	quickLimit = 30 * time.Second
)

// ask makes a call and returns its result.
func ask[T any](ctx context.Context, m *Machine, call string, args ...any) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	_, release, err := m.begin(ctx, &result, call, args...)
	if err == nil {
		release()
	}
	return result, err
}

// askQuickly is ask for the methods that take no context.
func askQuickly[T any](m *Machine, call string, args ...any) (T, error) {
	ctx, cancel := context.WithTimeout(context.Background(), quickLimit)
	defer cancel()
	return ask[T](ctx, m, call, args...)
}

// tell makes a call that has no result.
func (m *Machine) tell(ctx context.Context, call string, args ...any) error {
	_, err := ask[json.RawMessage](ctx, m, call, args...)
	return err
}

// tellQuickly is tell for the methods that take no context.
func (m *Machine) tellQuickly(call string, args ...any) error {
	_, err := askQuickly[json.RawMessage](m, call, args...)
	return err
}

// begin makes a call whose stream goes on after its result, until release is called or ctx ends.
func (m *Machine) begin(
	ctx context.Context,
	result any,
	call string,
	args ...any,
) (s *line.Stream, release func(), err error) {
	if s, release, err = m.line.Begin(ctx, call, args...); err != nil {
		return nil, nil, m.explain(ctx, err)
	}
	if err := s.Result(result); err != nil {
		release()
		return nil, nil, m.explain(ctx, err)
	}
	return s, release, nil
}

// beginLasting is begin for a stream that lasts until it is closed. ctx bounds only the wait for the answer.
func (m *Machine) beginLasting(ctx context.Context, call string, args ...any) (*line.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	s, _, err := m.line.Begin(context.Background(), call, args...)
	if err != nil {
		return nil, m.explain(ctx, err)
	}
	stop := context.AfterFunc(ctx, func() { s.Close() })
	defer stop()
	if err := s.Result(nil); err != nil {
		s.Close()
		return nil, m.explain(ctx, err)
	}
	return s, nil
}

// explain turns the line's errors into faults, and leaves the machine's own as they are.
func (m *Machine) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, line.ErrNotSent):
		return model.ErrUnreachable(m.name)
	case errors.Is(err, line.ErrBroken):
		silence := fault.Unavailable("the machine %q did not answer, and may have done this all the same; "+
			"look before you try again", m.name)
		return silence.WithCode(model.CodeNodeDown).WithCause(errors.Join(machine.ErrUnanswered, ctx.Err()))
	case errors.Is(err, line.ErrProtocol):
		return m.errNonsense(errors.Join(machine.ErrUnanswered, err))
	case fault.From(err).Code == line.CodeUnknownCall:
		return fault.Conflict("the machine %q has Commander %s, which is too old for this; upgrade it there",
			m.name, m.Greeting.Version).WithCode("machine_too_old")
	}
	return err
}

func (m *Machine) errNonsense(cause error) error {
	return fault.New(http.StatusBadGateway, "the machine %q gave an answer that cannot be used; "+
		"give it the same version of Commander as the server", m.name).WithCause(cause)
}

// oneEach refuses a list of answers that does not match its questions.
func oneEach[T any](m *Machine, questions int, answers []T, err error) ([]T, error) {
	if err == nil && len(answers) != questions {
		return nil, m.errNonsense(fmt.Errorf("%d answers to %d questions", len(answers), questions))
	}
	return answers, err
}

// checkPaths passes err on, or else refuses a path that the server could not keep.
func (m *Machine) checkPaths(err error, paths ...string) error {
	for _, path := range paths {
		if err == nil && !isPath(path) {
			err = m.errNonsense(fmt.Errorf("%.100q is not a path", path))
		}
	}
	return err
}
