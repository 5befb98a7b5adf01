package attach

import (
	"context"

	"commander/relay/internal/cli/client"
	"commander/shared/model/wire"
)

// event is a new connection, a frame, or the loss of the connection.
type event struct {
	socket *client.Socket
	frame  wire.Frame
	err    error
}

func (c Config) join(ctx context.Context) (*client.Socket, error) {
	socket, err := c.Client.Join(ctx, c.Session, !c.ReadOnly)
	if err == nil {
		context.AfterFunc(ctx, socket.Close)
	}
	return socket, err
}

// listen reads the socket, and those that replace it, until ctx ends or there is an error that will not pass.
func (c Config) listen(ctx context.Context, socket *client.Socket, events chan<- event) {
	tell := func(e event) {
		select {
		case events <- e:
		case <-ctx.Done():
		}
	}
	for delay := firstRetry; ; delay = min(2*delay, retryLimit) {
		var err error
		if socket == nil {
			socket, err = c.join(ctx)
		}
		if err == nil {
			tell(event{socket: socket})
			err = readFrames(socket, func(f wire.Frame) {
				tell(event{frame: f})
				delay = firstRetry
			})
		}
		socket = nil
		tell(event{err: err})
		if !client.Passing(err) || client.Sleep(ctx, delay) != nil {
			return
		}
	}
}

// readFrames hands on each frame until the socket fails. Then it closes the socket, and returns the cause.
func readFrames(socket *client.Socket, take func(wire.Frame)) error {
	defer socket.Close()
	for {
		f, err := socket.Read()
		if err != nil {
			return err
		}
		take(f)
	}
}
