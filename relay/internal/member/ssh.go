package member

import (
	"context"
	"time"

	"commander/relay/internal/host/idle"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/hosts"
)

const (
	// buildEntry, in the data directory, says which program has it.
	buildEntry = "build"
	// lonelyLimit is how long the process stays without a link or an agent. The next link starts it again.
	lonelyLimit = 10 * time.Minute
)

// Await serves the links that [Relay] brings, until ctx ends or there is nothing left to stay for.
func (m *Member) Await(ctx context.Context) error {
	if err := m.Dir.Write(buildEntry, hosts.Build()); err != nil {
		return err
	}
	socket := protocol.Dir(m.Dir)
	socket.RemoveSocket() // of a process that was killed
	listener, err := socket.Listen()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	go m.leaveIfLonely(ctx, cancel)
	for {
		conn, err := listener.Accept()
		if ctx.Err() != nil {
			_, err := m.dismissal()
			return err
		}
		if err != nil {
			return err
		}
		go func() {
			m.serve(ctx, conn)
			if m.served.Dismissal() != nil {
				cancel()
			}
		}()
	}
}

// leaveIfLonely calls leave once two looks in a row have found neither a link nor an agent.
func (m *Member) leaveIfLonely(ctx context.Context, leave func()) {
	wasLonely := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-idle.After(ctx, lonelyLimit):
		}
		isLonely := m.served.Line() == nil && len(m.local.Processes().Sessions()) == 0
		if isLonely && wasLonely {
			leave()
		}
		wasLonely = isLonely
	}
}
