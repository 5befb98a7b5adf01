package machine

import (
	"context"
	"net"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/protocol"
	"commander/shared/model"
)

// Processes are the runs of a machine's sessions, whichever of its hosts has each. They outlive the server.
type Processes interface {
	// Watch takes up the runs that an earlier server left, and ends the processes that belong to none. From then
	// on it calls changed, which must not block, whenever a session's runs have changed.
	Watch(ctx context.Context, changed func(session uuid.UUID)) error
	// Sessions lists those that have a run.
	Sessions() []uuid.UUID
	// Runs returns a session's runs as last heard, without asking. One that has ended stays until it is forgotten.
	Runs(session uuid.UUID) []protocol.Run

	Starter

	// Refresh returns a run with all that its files and screen say at this moment.
	Refresh(ctx context.Context, run uuid.UUID) (protocol.Run, error)
	Input(ctx context.Context, input protocol.Input) error
	Answer(ctx context.Context, answer protocol.Answer) error
	// End returns the run once its process, and all that it started, are gone.
	End(ctx context.Context, end protocol.End) (protocol.Run, error)
	Forget(ctx context.Context, forget protocol.Forget) error

	// Screen returns what is saved for when the process has ended. It is a NotFound fault if its host died.
	Screen(ctx context.Context, run uuid.UUID) (model.Screen, error)
	// Text returns what is visible.
	Text(ctx context.Context, run uuid.UUID) (string, error)
	Use(ctx context.Context, query protocol.UseQuery) (protocol.Use, error)

	// View takes a WebSocket whose handshake is done, and returns once it has been greeted. If that fails, the
	// socket is still the caller's.
	View(ctx context.Context, view protocol.View, socket net.Conn) (Viewer, error)
	// Describe tells a session's viewers and its host of a change to its row.
	Describe(ctx context.Context, label protocol.Label) error
	// NoteViewed says that some session has become the active one, so the hosts must report the next key in any other.
	NoteViewed(ctx context.Context)

	// Holders lists every process that has a conversation open. One that descends from a run is marked with that run's
	// session, and a run's hold on its own conversation is left out. The errors are keyed by the path of a root.
	Holders() ([]model.Holder, map[string]error)
}

// Starter is the part of [Processes] that starts them.
type Starter interface {
	// CheckLaunch refuses options that the agent does not have.
	CheckLaunch(agentName string, launch agent.Launch) error
	// CheckSurface refuses a surface that the machine cannot show.
	CheckSurface(surface string) error
	// Prepare finds the program for a launch, and runs what has to come before it. The launch's environment is
	// added to the machine's.
	Prepare(ctx context.Context, agentName string, launch agent.Launch) (protocol.Command, error)
	// Try refuses a program that does not run, as in the middle of an upgrade.
	Try(ctx context.Context, command protocol.Command, dir string) error
	// Start starts a run on the newest host, and that host too if need be. Repeating it does nothing.
	Start(ctx context.Context, start protocol.Start) (protocol.Run, error)
}

// Viewer is a socket that a machine serves.
type Viewer interface {
	// Serve returns once the socket has closed, with the reason if this side closed it. Until then, it calls revive
	// whenever the viewer asks for the session's process to be started again.
	Serve(revive func() error) (dropped string)
	// Drop closes it.
	Drop(why string)
}

// NoProgramError means that an agent's program is not on the machine's PATH.
type NoProgramError struct {
	Name    string
	Install string // how to get it
}

func (e *NoProgramError) Error() string { return e.Name + " was not found on the PATH" }
