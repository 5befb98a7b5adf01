package remote

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/websock"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
)

// dropLimit is how long a machine is given to close a socket properly, before the server simply does.
const dropLimit = 2 * time.Second

// viewer passes a WebSocket's bytes to and from the machine, as they are. So the host's pings reach the browser, and
// its measure of a slow viewer takes in the whole way.
type viewer struct {
	stream     *line.Stream
	socket     net.Conn
	why        atomic.Pointer[string] // the server has dropped it
	isReviving atomic.Bool
}

func (p *processes) View(ctx context.Context, view protocol.View, socket net.Conn) (machine.Viewer, error) {
	s, err := p.m.beginLasting(ctx, "Runs.View", view)
	if err != nil {
		return nil, err
	}
	return &viewer{stream: s, socket: socket}, nil
}

func (v *viewer) Serve(revive func() error) (dropped string) {
	var running sync.WaitGroup
	defer running.Wait()
	defer v.close()
	running.Go(v.passKeys)

	v.stream.OnValue = func(value json.RawMessage) {
		var signal protocol.Signal
		_ = json.Unmarshal(value, &signal) // one that cannot be read asks for nothing
		if websock.Reason(signal.Drop).IsKnown() {
			dropped = signal.Drop
		}
		if signal.Revive {
			v.startReviving(&running, revive)
		}
	}
	_, _ = io.Copy(v.socket, v.stream) // however it ends, so does the socket
	if why := v.why.Load(); why != nil {
		return *why
	}
	return dropped
}

// startReviving calls revive and sends the machine its result, unless an earlier call is still under way.
func (v *viewer) startReviving(running *sync.WaitGroup, revive func() error) {
	if v.isReviving.Swap(true) {
		return
	}
	running.Go(func() {
		refusal := protocol.ProblemOf(revive())
		v.isReviving.Store(false)
		_ = v.stream.Send(protocol.Signal{Revived: true, Refusal: refusal}) // Serve hears of a lost link
	})
}

func (v *viewer) passKeys() {
	keys := make([]byte, 32<<10)
	for {
		n, err := v.socket.Read(keys)
		if err != nil {
			v.close()
			return
		}
		if _, err := v.stream.Write(keys[:n]); err != nil {
			return
		}
	}
}

func (v *viewer) close() {
	v.socket.Close()
	v.stream.Close()
}

// Drop does not depend on the machine, which may be the reason why a token was revoked.
func (v *viewer) Drop(why string) {
	if v.why.CompareAndSwap(nil, &why) {
		time.AfterFunc(dropLimit, v.close)
		go func() { _ = v.stream.Send(protocol.Signal{Drop: why}) }()
	}
}
