package node

import (
	"cmp"
	"context"
	"time"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/alert"
	"commander/relay/internal/server/session"
	"commander/relay/internal/server/socket"
	"commander/shared/auth"
	"commander/shared/live"
)

// usualPing is how often a socket's peer is asked whether it is there.
const usualPing = 20 * time.Second

// startAlerts starts what sends the node's alerts, and those of its machines.
func (n *Node) startAlerts() {
	n.alerts = alert.New(alert.Config{
		Store:   n.Store,
		Marks:   datadir.Marks(n.Dir.Path(datadir.SentAlerts)),
		Log:     n.cfg.Log,
		Node:    n.Name,
		Console: n.URL,
	})
	n.onClose(n.alerts.Close)
}

func (n *Node) startHosts(ctx context.Context) error {
	n.local.Hosts = n.cfg.hostsOf(n.local, n.identity.Instance)
	n.onClose(n.local.Hosts.Close)
	return n.Store.SetKeepsAgents(ctx, n.Name, n.cfg.KeepAgents > 0)
}

func (n *Node) startSessions(ctx context.Context) (err error) {
	var lost <-chan struct{}
	if n.link != nil {
		lost = n.link.line.Lost()
	}
	n.sessions, err = session.New(ctx, session.Config{
		Store:       n.Store,
		Machine:     n.machine,
		Log:         n.cfg.Log,
		Node:        n.Name,
		Lost:        lost,
		Agents:      n.machine.Catalog(),
		Roots:       n.roots,
		Transcripts: n.transcripts(),
		JournalRoot: n.journals.of,
		ChatPast:    n.chatPast,
		ParkAfter:   n.cfg.ParkAfter,
		Alerted:     n.alerts.Wake,
	})
	if err != nil {
		return err
	}
	n.onClose(n.sessions.Close)
	return nil
}

func (n *Node) startSockets(origins auth.Origins) {
	n.sockets = socket.New(socket.Config{
		Store:     n.Store,
		Nodes:     n.fleet.reach,
		Log:       n.cfg.Log,
		Node:      n.Name,
		Origins:   origins,
		BaseURL:   n.baseURL,
		Refuse:    refuse,
		PingEvery: cmp.Or(n.cfg.PingEvery, usualPing),
	})
	n.onClose(n.sockets.Close)
	// Before the sockets close, so that viewers are told why.
	n.onClose(func() {
		if n.cfg.KeepAgents == 0 {
			n.sessions.ParkAll()
		}
	})
}

// Agents counts the sessions that have a process. After Close, they are those that go on.
func (n *Node) Agents() int { return n.sessions.Live() }

// ShutDown is closed once the node has been told to shut down, and has parked its sessions. It is then to be closed.
func (n *Node) ShutDown() <-chan struct{} { return n.shutDown }

func (n *Node) shutdown(context.Context) (live.Shutdown, error) {
	parked := n.sessions.Live()
	n.sessions.ParkAll()
	n.shuttingDown.Do(func() { close(n.shutDown) })
	return live.Shutdown{Parked: parked - n.sessions.Live()}, nil
}
