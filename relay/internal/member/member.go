// Package member is the process that runs a machine for a server elsewhere. It has no database and no user's token.
//
// One that has joined dials its server, with [Member.StayJoined]. One that is reached over SSH waits on a Unix socket,
// with [Member.Await], and each login passes its bytes there with [Relay]. Either way it outlasts its links.
package member

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/line"
	"commander/relay/internal/machine/local"
	"commander/relay/internal/machine/served"
)

// Member is this computer, with its data directory taken.
type Member struct {
	Dir      datadir.Dir
	Instance uuid.UUID
	Log      *slog.Logger
	// Patience is that of [line.Config].
	Patience time.Duration

	local  *local.Machine
	served *served.Machine
	undo   []func() // what Close does, last first
}

// Open takes a data directory, and gives it an identity if it has none.
func Open(dir datadir.Dir, log *slog.Logger) (*Member, error) {
	if _, err := dir.Read(datadir.Token); err == nil {
		return nil, fmt.Errorf("the data directory %s is a server's; give this machine its own with --data-dir", dir)
	}
	unlock, err := dir.Lock()
	if err != nil {
		return nil, err
	}
	identity, err := dir.Identity()
	if err == nil {
		err = dir.Remember(identity)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return &Member{Dir: dir, Instance: identity.Instance, Log: log, undo: []func(){unlock}}, nil
}

// Start takes up the agents that an earlier process left.
func (m *Member) Start(ctx context.Context, computer *local.Machine) (err error) {
	m.local = computer
	stopJournals := computer.KeepJournals(computer.Roots)
	m.undo = append(m.undo, stopJournals, computer.Hosts.Close)
	if m.served, err = served.New(ctx, computer, m.Instance); err != nil {
		return err
	}
	return m.listenForTools()
}

// Close leaves the agents to their hosts, which wait for the next process as they would for a server.
func (m *Member) Close() {
	for _, undo := range slices.Backward(m.undo) {
		undo()
	}
}

// serve answers a server until the link or ctx ends.
func (m *Member) serve(ctx context.Context, conn io.ReadWriteCloser) {
	l := line.New(conn, line.Config{Patience: m.Patience})
	stop := context.AfterFunc(ctx, l.Close)
	defer stop()
	m.served.Serve(l)
}

// dismissal returns why the server wants the process to end, as an error if that is a failure.
func (m *Member) dismissal() (isDismissed bool, err error) {
	why := m.served.Dismissal()
	switch {
	case why == nil:
		return false, nil
	case why.IsFailure:
		return true, errors.New(why.Message)
	case why.IsRemoved:
		_ = os.Remove(m.Dir.Path(datadir.Membership)) // one that is dialled has none
	}
	m.Log.Info(why.Message)
	return true, nil
}
