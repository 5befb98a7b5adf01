package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

var nodeQuery = `SELECT name, url, version, heartbeat_at, name IN (SELECT name FROM up_nodes) AS up,
	` + nodeProgress + ` AS indexing, ` + machineColumn + ` FROM nodes WHERE NOT forgotten`

const rootColumns = "id, node, agent, name, path, status, error, scanned_at"

// Nodes lists the nodes by name, each with its configured roots.
func (s *Store) Nodes(ctx context.Context) ([]Node, error) {
	nodes, err := list[Node](ctx, s.pool, nodeQuery+` ORDER BY lower(normalize(name, NFD)), name`)
	if err != nil {
		return nil, err
	}
	roots, err := list[Root](ctx, s.pool,
		`SELECT `+rootColumns+` FROM roots WHERE position IS NOT NULL ORDER BY position`)
	for i := range nodes {
		nodes[i].Roots = []Root{}
		for _, r := range roots {
			if r.Node == nodes[i].Name {
				nodes[i].Roots = append(nodes[i].Roots, r)
			}
		}
	}
	return nodes, err
}

// Node returns one node, without its roots.
func (s *Store) Node(ctx context.Context, name string) (Node, error) {
	return one[Node](ctx, s.pool, errNoNode(name), nodeQuery+` AND name = $1`, name)
}

// RegisterNode marks n as up and replaces its roots, which it returns with
// their ids. It refuses a name under which another data directory is up.
func (s *Store) RegisterNode(ctx context.Context, n Node, instance uuid.UUID) ([]Root, error) {
	var roots []Root
	err := s.inTx(ctx, func(tx pgx.Tx) error {
		const message = "another node named %q is up on this database; give this one its own name with --node"
		taken := fault.Conflict(message, n.Name)
		err := change(ctx, tx, taken, `
			INSERT INTO nodes (name, instance, url, version, heartbeat_at, client)
			VALUES ($1, $2, $3, $4, now(), current_setting('application_name'))
			ON CONFLICT (name) DO UPDATE SET instance = $2, url = $3, version = $4, heartbeat_at = now(),
				forgotten = false, client = excluded.client, server = NULL
			WHERE (nodes.instance = $2 OR nodes.name NOT IN (SELECT name FROM up_nodes))
				AND nodes.name NOT IN (SELECT name FROM machines)`, n.Name, instance, n.URL, n.Version)
		if err != nil {
			return err
		}
		roots, err = replaceRoots(ctx, tx, n)
		return err
	})
	return roots, err
}

// replaceRoots makes n's roots the node's configured ones. An earlier root keeps its row, but has no position.
func replaceRoots(ctx context.Context, tx pgx.Tx, n Node) ([]Root, error) {
	err := exec(ctx, tx, `UPDATE roots SET position = NULL, status = 'unscanned', error = '' WHERE node = $1`, n.Name)
	if err != nil {
		return nil, err
	}
	roots := make([]Root, len(n.Roots))
	for i, r := range n.Roots {
		roots[i], err = one[Root](ctx, tx, nil, `
			INSERT INTO roots (node, agent, path, name, position) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (node, agent, path) DO UPDATE SET name = $4, position = $5
			RETURNING `+rootColumns, n.Name, r.Agent, r.Path, r.Name, i)
		if err != nil {
			return nil, err
		}
	}
	return roots, nil
}

// AddRoot gives a registered node one more root, after those that it has.
func (s *Store) AddRoot(ctx context.Context, r Root) (Root, error) {
	return one[Root](ctx, s.pool, nil, `
		INSERT INTO roots (node, agent, path, name, position)
		VALUES ($1, $2, $3, $4, (SELECT count(position) FROM roots WHERE node = $1))
		ON CONFLICT (node, agent, path) DO UPDATE SET name = $4, position = excluded.position
		RETURNING `+rootColumns, r.Node, r.Agent, r.Path, r.Name)
}

// Heartbeat keeps a node up for another 30 seconds. Soon after the last one, it writes nothing.
// Nor does it for a machine, which is up only by its link.
func (s *Store) Heartbeat(ctx context.Context, name string) error {
	return exec(ctx, s.pool, heartbeatSQL, name)
}

const heartbeatSQL = `UPDATE nodes SET heartbeat_at = now(), forgotten = false
	WHERE name = $1 AND server IS NULL AND (heartbeat_at BETWEEN now() - interval '4 seconds' AND now()) IS NOT TRUE`

// MarkNodeDown records a clean shutdown, so that nobody waits out the heartbeat.
func (s *Store) MarkNodeDown(ctx context.Context, name string) error {
	return exec(ctx, s.pool, `UPDATE nodes SET heartbeat_at = NULL WHERE name = $1`, name)
}

// ForgetNode drops a lost node from the list and parks its sessions. Its
// projects and conversations stay, and it is listed again if it comes back.
// A machine is removed even while it is up, and cannot come back by itself.
func (s *Store) ForgetNode(ctx context.Context, name string) error {
	node, err := s.Node(ctx, name)
	if err != nil {
		return err
	}
	if node.Machine != nil {
		return s.removeMachine(ctx, name)
	}
	if node.Up {
		return fault.Conflict("node %q is up; stop it before you forget it", name)
	}
	if err := s.ParkNode(ctx, name); err != nil {
		return err
	}
	return exec(ctx, s.pool, `UPDATE nodes SET forgotten = true WHERE name = $1`, name)
}

func errNoNode(name string) error {
	return fault.NotFound("there is no node named %.100q", name)
}

// SetRootStatus records the outcome of a scan.
func (s *Store) SetRootStatus(ctx context.Context, root int64, status, cause string) error {
	return exec(ctx, s.pool, `UPDATE roots SET status = $2, error = $3, scanned_at = now() WHERE id = $1`,
		root, status, cause)
}

// SetIndexing records a node's progress.
func (s *Store) SetIndexing(ctx context.Context, node string, p Indexing) error {
	return exec(ctx, s.pool, `UPDATE nodes SET indexing_done = $2, indexing_total = $3 WHERE name = $1`,
		node, p.Done, p.Total)
}
