package served

import (
	"context"
	"encoding/json"
	"io"
	"net"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/line"
)

// View gives a host the stream, as if it were the viewer's socket.
func (r runs) View(ctx context.Context, s *line.Stream, view protocol.View) error {
	ours, theirs := net.Pipe()
	defer ours.Close()
	viewer, err := r.processes.View(ctx, view, theirs)
	if err != nil {
		return err
	}
	_ = s.Reply(nil, nil) // if it fails, so does the reading below

	revived := make(chan error, 1)
	s.OnValue = func(value json.RawMessage) {
		var signal protocol.Signal
		_ = json.Unmarshal(value, &signal) // one that cannot be read asks for nothing
		if signal.Drop != "" {
			viewer.Drop(signal.Drop)
		}
		if signal.Revived {
			revived <- signal.Refusal.Err()
		}
	}
	go func() {
		defer close(revived)
		defer ours.Close()
		_, _ = io.Copy(ours, s) // however it ends, the host learns that the viewer is gone
	}()
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		defer ours.Close()
		_, _ = io.Copy(s, ours) // likewise
	}()

	dropped := viewer.Serve(func() error {
		if err := s.Send(protocol.Signal{Revive: true}); err != nil {
			return err
		}
		refusal, isAnswered := <-revived
		if !isAnswered {
			return line.ErrBroken
		}
		return refusal
	})
	<-shown
	return s.Send(protocol.Signal{Drop: dropped})
}
