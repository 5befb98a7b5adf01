package store

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

// MachinesChanged is the kind of [Change] for a machine that was added or removed, or has another link. It has no id.
const MachinesChanged = "machines"

// machineColumn is a node's [model.Machine], or null.
const machineColumn = `(SELECT jsonb_build_object('server', server, 'ssh', ssh, 'platform', platform,
		'agents', agents, 'roundTripMs', round_trip_ms, 'load', load, 'cpus', cpus, 'problem', problem)
	FROM machines m WHERE m.name = nodes.name) AS machine`

// Machine is how a server reaches a machine.
type Machine struct {
	Name     string
	Instance uuid.UUID
	Server   string
	// SSH is the target of one that is dialled, and Folder names its data directory there.
	SSH, Folder string
	Link        *uuid.UUID
}

const machineQuery = `SELECT name, instance, server, ssh, folder, link FROM machines JOIN nodes USING (name)`

// Machines lists all that have not been removed.
func (s *Store) Machines(ctx context.Context) ([]Machine, error) {
	return list[Machine](ctx, s.pool, machineQuery)
}

// AddMachine records one that is dialled, or records it anew.
func (s *Store) AddMachine(ctx context.Context, m Machine) error {
	return s.inTx(ctx, func(tx pgx.Tx) error { return addMachine(ctx, tx, m, nil, true) })
}

// addMachine gives a machine its name. The name of a node that has been removed comes with that node's projects and
// history, so another data directory gets it only if mayInherit.
func addMachine(ctx context.Context, tx pgx.Tx, m Machine, credential []byte, mayInherit bool) error {
	twins, err := column[string](ctx, tx,
		`SELECT name FROM nodes WHERE instance = $1 AND name <> $2 AND NOT forgotten`, m.Instance, m.Name)
	if err != nil {
		return err
	}
	if len(twins) > 0 {
		return fault.Conflict("that machine is here already, as %q; remove that first to give it another name",
			twins[0]).WithCode("name_taken")
	}
	taken := fault.Conflict("the name %q is taken; choose another with --node. To put this machine in the place of "+
		"that one, remove that with `commander node rm`, "+
		"and then give its name to `commander node invite` or `node add`", m.Name).WithCode("name_taken")
	err = change(ctx, tx, taken, `
		INSERT INTO nodes (name, instance, url, version, server, keeps_agents) VALUES ($1, $2, '', '', $3, true)
		ON CONFLICT (name) DO UPDATE SET instance = $2, server = $3, keeps_agents = true, forgotten = false,
			client = NULL, heartbeat_at = NULL
		WHERE nodes.instance = $2 AND nodes.server IS NOT NULL OR nodes.forgotten AND $4`,
		m.Name, m.Instance, m.Server, mayInherit)
	if err != nil {
		return err
	}
	return exec(ctx, tx, `INSERT INTO machines (name, credential, ssh, folder) VALUES ($1, $2, $3, $4)
		ON CONFLICT (name) DO UPDATE SET credential = $2, ssh = $3, folder = $4, link = NULL, problem = ''`,
		m.Name, credential, m.SSH, m.Folder)
}

// ErrRemoved refuses a machine that does not belong to the installation.
var ErrRemoved error = fault.Unauthorized("the server does not know this machine, which may have been removed; " +
	"to join again, get a new command with `commander node invite`").WithCode(model.CodeMachineRemoved)

// ErrLinkReplaced means that a machine has been removed, or has a newer link.
var ErrLinkReplaced = errors.New("the link has been replaced")

// Link is a link to a machine that has just begun.
type Link struct {
	ID uuid.UUID
	// Node has the machine's name, version and roots, and its server's URL.
	Node     Node
	Server   string
	Platform string
}

// LinkMachine gives a machine a link in place of any other, and replaces its roots, which it returns with their ids.
// The machine is up from its first [Store.PulseMachine].
func (s *Store) LinkMachine(ctx context.Context, l Link) (roots []Root, err error) {
	n := l.Node
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		err := change(ctx, tx, ErrRemoved, `UPDATE machines SET link = $2, platform = $3, problem = '' WHERE name = $1`,
			n.Name, l.ID, l.Platform)
		if err != nil {
			return err
		}
		err = exec(ctx, tx, `UPDATE nodes SET server = $2, url = $3, version = $4, heartbeat_at = NULL WHERE name = $1`,
			n.Name, l.Server, n.URL, n.Version)
		if err != nil {
			return err
		}
		roots, err = replaceRoots(ctx, tx, n)
		return err
	})
	return roots, err
}

// PulseMachine keeps a machine up, and records how it is doing. It uses only the fields of state that change
// while a link lasts.
func (s *Store) PulseMachine(ctx context.Context, name string, link uuid.UUID, state model.Machine) error {
	return change(ctx, s.pool, ErrLinkReplaced, `
		WITH linked AS (
			UPDATE machines SET agents = coalesce($3::text[], '{}'), round_trip_ms = $4, load = $5, cpus = $6
			WHERE name = $1 AND link = $2 RETURNING name)
		UPDATE nodes SET heartbeat_at = now() WHERE name IN (SELECT name FROM linked)`,
		name, link, state.Agents, state.RoundTripMS, state.Load, state.CPUs)
}

// UnlinkMachine marks a machine as down, unless it has a newer link.
func (s *Store) UnlinkMachine(ctx context.Context, name string, link uuid.UUID) error {
	return exec(ctx, s.pool, `
		WITH lost AS (UPDATE machines SET link = NULL WHERE name = $1 AND link = $2 RETURNING name)
		UPDATE nodes SET heartbeat_at = NULL WHERE name IN (SELECT name FROM lost)`, name, link)
}

// UnlinkMachinesOf marks as down the machines of a server that has just started, and gives them its URL.
func (s *Store) UnlinkMachinesOf(ctx context.Context, server, url string) error {
	return exec(ctx, s.pool, `UPDATE nodes SET heartbeat_at = NULL, url = $2 WHERE server = $1`, server, url)
}

// SetMachineProblem says why a machine has no link.
func (s *Store) SetMachineProblem(ctx context.Context, name, problem string) error {
	return exec(ctx, s.pool, `UPDATE machines SET problem = $2 WHERE name = $1`, name, problem)
}

// AnnounceSessionsOf has a node's sessions shown anew, as when it can no longer be reached.
func (s *Store) AnnounceSessionsOf(ctx context.Context, node string) error {
	return exec(ctx, s.pool, `SELECT pg_notify('commander', $1 || ':' || s.id)
		FROM sessions s JOIN projects p ON p.id = s.project_id
		WHERE p.node = $2 AND (s.state = 'open' OR s.process = 'live')`, SessionChanged, node)
}

// removeMachine revokes a machine, linked or not. Its server hears of that, and ends the link.
func (s *Store) removeMachine(ctx context.Context, name string) error {
	batch := &pgx.Batch{} // which is one transaction
	batch.Queue(`DELETE FROM machines WHERE name = $1`, name)
	batch.Queue(`UPDATE nodes SET forgotten = true, heartbeat_at = NULL WHERE name = $1`, name)
	batch.Queue(`DELETE FROM outside_holders WHERE node = $1`, name)
	batch.Queue(parkSessions+` AND project_id IN (SELECT id FROM projects WHERE node = $1)`, name)
	return s.pool.SendBatch(ctx, batch).Close()
}

// NodesConcerned returns the nodes that have the session or the conversation of a change. It returns none for a
// change that may concern any.
func (s *Store) NodesConcerned(ctx context.Context, c Change) ([]string, error) {
	switch {
	case c.Kind == SessionChanged:
		return column[string](ctx, s.pool,
			`SELECT node FROM sessions s JOIN projects p ON p.id = s.project_id WHERE s.id = $1`, c.ID)
	case c.Kind == ConversationChanged && c.ID != uuid.Nil:
		return column[string](ctx, s.pool,
			`SELECT DISTINCT node FROM files f JOIN roots r ON r.id = f.root_id WHERE conversation = $1`, c.ID)
	}
	return nil, nil
}
