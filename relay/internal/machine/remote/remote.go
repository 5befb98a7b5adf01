// Package remote is a [machine.Machine] at the other end of a line, where package served answers.
//
//	m, err := remote.Greet(ctx, line.New(conn, line.Config{IsServer: true}))
//	m.Adopt(name, liveSessions)
//
// A Machine lasts as long as its line, and the next link makes a new one. Nothing that a machine sends is trusted:
// each answer is bounded, and checked for all that the server relies on.
package remote

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/version"
)

// Machine is one link to another computer.
type Machine struct {
	Greeting Greeting

	line      *line.Line
	name      string
	ahead     time.Duration // how far its clock is ahead of the server's
	processes *processes
	catalog   *catalog
}

var _ machine.Machine = (*Machine)(nil)

// Greet asks a machine what it is. That changes nothing there, even if it has another link.
func Greet(ctx context.Context, l *line.Line) (*Machine, error) {
	ctx, cancel := context.WithTimeout(ctx, quickLimit)
	defer cancel()
	m := &Machine{line: l, name: "new"}
	m.catalog = &catalog{m: m}
	greeting, err := ask[Greeting](ctx, m, "Link.Greet", Protocol, version.Version)
	if err != nil {
		return nil, err
	}
	m.ahead = time.Until(greeting.Clock)
	m.Greeting, err = checkGreeting(greeting)
	return m, err
}

// Adopt gives the machine its name, and the sessions that may have a process there. It comes before any other use.
// The machine ends the runs of all other sessions, and whatever it says of those is disregarded.
func (m *Machine) Adopt(name string, sessions []uuid.UUID) {
	m.name = name
	m.processes = newProcesses(m, sessions)
}

// Status asks how the machine is doing.
func (m *Machine) Status(ctx context.Context) (Status, error) {
	status, err := ask[Status](ctx, m, "Link.Status")
	status = checkStatus(status)
	status.Redrawn = slices.DeleteFunc(status.Redrawn, func(id uuid.UUID) bool { return !m.processes.isAdopted(id) })
	return status, err
}

// Dismiss has the machine's process end, once the line is closed.
func (m *Machine) Dismiss(ctx context.Context, why Dismissal) error {
	ctx, cancel := context.WithTimeout(ctx, quickLimit)
	defer cancel()
	return m.tell(ctx, "Link.Dismiss", why)
}

// Processes implements [machine.Machine].
func (m *Machine) Processes() machine.Processes { return m.processes }

// Catalog implements [machine.Machine].
func (m *Machine) Catalog() machine.Catalog { return m.catalog }

// Layout implements [machine.Machine].
func (m *Machine) Layout() machine.Layout { return m.Greeting.Layout }

// Agents implements [machine.Machine].
func (m *Machine) Agents(ctx context.Context, withVersions bool) model.Agents {
	agents, err := ask[model.Agents](ctx, m, "Machine.Agents", withVersions)
	if err != nil {
		return model.Agents{Agents: []model.Agent{}, Problems: []string{fault.From(err).Message}}
	}
	return checkAgents(agents)
}

// CheckUp implements [machine.Machine].
func (m *Machine) CheckUp(ctx context.Context) (model.Checkup, error) {
	return ask[model.Checkup](ctx, m, "Machine.CheckUp")
}

// JournalRoot implements [machine.Machine].
func (m *Machine) JournalRoot(ctx context.Context, agentName string) (string, error) {
	root, err := ask[string](ctx, m, "Machine.JournalRoot", agentName)
	return root, m.checkPaths(err, root)
}
