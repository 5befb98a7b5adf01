package session

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine"
	"commander/relay/internal/server/birth"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
)

// preparation is a start that has been checked, and has not yet changed anything but transcripts that were missing.
type preparation struct {
	row     model.Session // as it will be recorded
	launch  agent.Launch
	command protocol.Command
}

// launchFor returns how to carry out a decision under an account.
func (m *Manager) launchFor(row model.Session, decision birth.Start, root agent.Root) agent.Launch {
	launch := agent.Launch{
		Kind:   decision.Kind,
		ID:     decision.ID,
		From:   decision.From,
		Worker: decision.Worker.Short,
		Root:   root,
		Dir:    row.WorkDir(),
		Env:    row.Env,
		Tuning: row.Tuning,

		Session:    row.ID,
		Definition: definitionOf(m.agent(row.Agent)),
		Options: model.Options{
			Surface:        row.Surface,
			Model:          row.Model,
			PermissionMode: row.PermissionMode,
			Args:           row.Args,
			Tools:          row.Tools,
		},
	}
	switch {
	case launch.Kind == model.Resume || launch.Kind == model.Attach: // the conversation has its id
	case !m.agent(row.Agent).Traits().TakesID || !m.converses(row):
		launch.ID = uuid.Nil
	case launch.ID == uuid.Nil:
		launch.ID = uuid.New()
	}
	return launch
}

// prepare checks everything that can be checked before a start, and puts back the files that it needs.
func (m *Manager) prepare(ctx context.Context, next plan) (preparation, error) {
	row, decision := next.row, next.decision
	if err := m.checkStartable(ctx, row); err != nil {
		return preparation{}, err
	}
	root, err := m.launchRoot(ctx, row, decision)
	if err != nil {
		return preparation{}, err
	}
	if row.ForkPoint, decision, err = m.pinFork(ctx, row, decision, root); err != nil {
		return preparation{}, err
	}

	launch := m.launchFor(row, decision, root)
	if launch.Equipment, err = m.equipmentOf(ctx, row); err != nil {
		return preparation{}, err
	}
	if row.HasTools() { // the token works from the claim on
		row.ToolsToken = auth.NewToken()
		launch.ToolsToken = row.ToolsToken
	}
	launch.Prompt = next.prompt
	launch.Again = next.before != nil
	haveArgsRun := next.oldArgs && launch.Kind != model.Blank
	launch.Placed = row.Cwd != "" || haveArgsRun
	if launch.Kind == model.Resume || launch.Kind == model.Fork {
		launch.Archived, err = m.Transcripts.RestoreCopy(ctx, launch.From, decision.Copy, root.Root, launch.Dir)
		if err != nil {
			return preparation{}, err
		}
		if launch.NativeID, err = m.nativeID(ctx, launch.From); err != nil {
			return preparation{}, err
		}
	}

	command, err := m.processes.Prepare(ctx, row.Agent, launch)
	if missing, ok := errors.AsType[*machine.NoProgramError](err); ok {
		err = fault.Conflict("%s was not found on the PATH of node %q; %s", missing.Name, m.Node, missing.Install).
			WithCode(protocol.SpawnFailed)
	}
	return preparation{row: linked(row, launch, decision), launch: launch, command: command}, err
}

// checkStartable refuses a start on a node that is stopping, or without the session's agent or folders.
func (m *Manager) checkStartable(ctx context.Context, row model.Session) error {
	if m.isStopping() {
		return fault.Unavailable("node %q is shutting down; try again once it is back", m.Node)
	}
	if m.Agents.Named(row.Agent) == nil {
		return m.errNoAgent(row.Agent)
	}
	return m.checkFolders(ctx, row)
}

// launchRoot returns where a process's conversation is kept, or the zero Root if it has none.
func (m *Manager) launchRoot(ctx context.Context, row model.Session, decision birth.Start) (agent.Root, error) {
	switch {
	case m.agent(row.Agent).Traits().HasAccounts():
		return m.rootFor(row, decision)
	case m.converses(row) || decision.Kind == model.Resume:
		return m.JournalRoot(ctx, row.Agent)
	}
	return agent.Root{}, nil
}

// nativeID returns the id by which a conversation's own agent knows it.
func (m *Manager) nativeID(ctx context.Context, id uuid.UUID) (string, error) {
	entry, err := m.Store.Conversation(ctx, id, 0)
	if fault.IsNotFound(err) { // a fork that has only just been written
		return id.String(), nil
	}
	return entry.NativeID, err
}

// linked returns a row with the account and the conversation that a launch puts it on.
func linked(row model.Session, launch agent.Launch, decision birth.Start) model.Session {
	row.Account, row.Link, row.LinkOrigin = launch.Root.Name, nil, launch.Kind
	if launch.ID != uuid.Nil {
		row.Link = &launch.ID
	}
	if launch.Kind == model.Resume || launch.Kind == model.Attach {
		row.LinkOrigin = model.Transcript
	}
	if launch.Kind == model.Attach {
		row.Birth = decision.Birth()
	}
	return row
}
