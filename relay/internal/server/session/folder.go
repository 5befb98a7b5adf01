package session

import (
	"context"

	"commander/relay/internal/host/protocol"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// AcceptFolder implements [live.Starts].
func (m *Manager) AcceptFolder(ctx context.Context, p model.Project) error {
	mark, err := m.Machine.Folders().Mark(p.Path)
	if err != nil {
		return err
	}
	return m.Store.MarkFolder(ctx, p.ID, mark)
}

// checkFolders refuses to start a session anywhere but in the folder that it had.
func (m *Manager) checkFolders(ctx context.Context, row model.Session) error {
	if err := m.Machine.Folders().Check(row.Dir); err != nil {
		return fault.Conflict("%v; put it back, or move the project", err).WithCode(protocol.SpawnFailed)
	}
	now, err := m.Machine.Folders().Mark(row.Dir)
	if err != nil {
		return err
	}
	if row.Folder != nil && now.IsUnmountedSince(*row.Folder) {
		return fault.Conflict("the folder %s is not the one that the project had, and looks like a drive that is not "+
			"mounted; mount it, or add the folder as a project again to use it as it is", row.Dir).
			WithCode(protocol.SpawnFailed)
	}
	if row.Folder == nil || *row.Folder != now {
		if err := m.Store.MarkFolder(ctx, row.ProjectID, now); err != nil {
			return err
		}
	}

	if row.Cwd == "" || m.Machine.Folders().Check(row.Cwd) == nil {
		return nil
	}
	// The start is refused only once, so that the user knows of the change of folder and is not stuck.
	if err := m.Store.RecordProgress(ctx, m.Node, row.ID, store.Progress{Cwd: new("")}); err != nil {
		return err
	}
	return fault.Conflict("the folder %s, which the agent had moved to, is gone; "+
		"start the session again to go on in the project's folder, %s", row.Cwd, row.Dir).
		WithCode(protocol.SpawnFailed)
}
